// SPDX-License-Identifier: MIT
/* The agent's list of generated code is a perf map in all but form, so it is made into one. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "collect/jvm.h"
#include "jvm/format.h"
#include "symbols/symbols.h"

static FILE *write_map(struct journal_reader *journal)
{
	FILE *map = fdopen(memfd_create("jvm.map", MFD_CLOEXEC), "w");
	const struct jvm_code *code;

	if (!map)
		return NULL;
	reader_for_each(journal, code, JVM_CODE) {
		g_autofree char *name = g_strdup(reader_text(journal, code->name));

		fprintf(map, "%" PRIx64 " %x %s\n", code->address, code->size,
			g_strdelimit(name, "\n", ' '));
	}
	if (!fflush(map))
		return map;
	fclose(map);
	return NULL;
}

/* The hints on missing names were made before the JVM's code was named, so they are made again. */
static void renew_hints(struct symbolizer *symbolizer, struct profile *profile)
{
	for (unsigned int i = profile->notes->len; i--;) {
		const struct note *note = &g_array_index(profile->notes, struct note, i);

		if (note->kind == NOTE_HINT && !strcmp(note->topic, NOTE_TOPIC_NAMES))
			g_array_remove_index(profile->notes, i);
	}
	symbolizer_finish(symbolizer);
}

static void name_mapping(struct journal_reader *journal, struct profile *profile,
			 struct mapping *mapping)
{
	g_autoptr(Symbolizer) symbolizer = symbolizer_new(profile);
	FILE *map = write_map(journal);

	if (!map) {
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "Java methods could not be named: %s.", g_strerror(errno));
		return;
	}
	symbolizer_name_perf_map(symbolizer, mapping, fileno(map));
	fclose(map);
	renew_hints(symbolizer, profile);
}

void jvm_name_ticks(struct journal_reader *journal, struct profile *profile)
{
	for (unsigned int i = 0; i < profile->mappings->len; i++) {
		struct mapping *mapping = profile->mappings->pdata[i];

		if (mapping->kind == MAPPING_ANON && mapping->pid == reader_header(journal)->pid)
			name_mapping(journal, profile, mapping);
	}
}
