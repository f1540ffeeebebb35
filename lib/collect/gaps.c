// SPDX-License-Identifier: MIT
/* What a recording's journals lack, in a sentence for each cause. */
#include <string.h>

#include "collect/journal.h"

#define MAX_NAMED 3
#define MAX_WARNINGS 100

enum gap {
	GAP_UNFINISHED,
	GAP_FULL,
	GAP_DAMAGED,
	GAP_UNSEEN,
	NR_GAPS
};

static const struct {
	const char *before;
	const char *after;
} sentences[] = {
	[GAP_UNFINISHED] = { "", " crashed, was killed or had not ended. What was collected until "
				 "then is here." },
	[GAP_FULL] = { "there was no room for some events of ",
		       ". Set TMPDIR to a folder with more space, or raise ulimit -f, -n or -v." },
	[GAP_DAMAGED] = { "some events of ",
			  " were overwritten, perhaps through a stray pointer, and are left out." },
	[GAP_UNSEEN] = { "no events can be seen in ",
			 ". Nothing can be loaded into a program that is statically linked, is "
			 "set-user-ID, or is started without LD_PRELOAD." },
};

/* For each gap, the names of those that have it, without repeats. */
struct gaps {
	GPtrArray *names[NR_GAPS];
};

static void add(struct gaps *gaps, enum gap gap, const char *name)
{
	GPtrArray *names = gaps->names[gap];

	if (names->len <= MAX_NAMED &&
	    !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
		g_ptr_array_add(names, g_strdup(name));
}

static void note(struct profile *profile, const GPtrArray *names, enum gap gap)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (unsigned int i = 0; i < MIN(names->len, MAX_NAMED); i++)
		g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
	if (names->len)
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_INCOMPLETE,
				 "The profile is incomplete: %s%s%s%s", sentences[gap].before,
				 list->str, names->len > MAX_NAMED ? " and others" : "",
				 sentences[gap].after);
}

static void check_journal(struct gaps *gaps, struct journal_reader *journal,
			  const struct outcome *outcome)
{
	const struct journal_header *header = reader_header(journal);
	g_autofree char *name = g_strdup_printf("%s (process %u)", header->process, header->pid);
	/* Some runtimes exit by a system call of their own. */
	bool is_known_to_have_exited = header->pid == outcome->pid && outcome->exited;

	if (header->state == JOURNAL_RUNNING && header->flags & JOURNAL_SEES_END &&
	    !is_known_to_have_exited)
		add(gaps, GAP_UNFINISHED, name);
	if (header->refused)
		add(gaps, GAP_FULL, name);
	if (journal->is_damaged)
		add(gaps, GAP_DAMAGED, name);
}

/* From a pid to the header of the last journal that the preloaded library made in that process. */
static GHashTable *index_latest(GPtrArray *journals)
{
	GHashTable *latest = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < journals->len; i++) {
		const struct journal_header *header = reader_header(journals->pdata[i]);

		if (header->flags & JOURNAL_SEES_END)
			g_hash_table_insert(latest, GUINT_TO_POINTER(header->pid), (void *)header);
	}
	return latest;
}

static void check_start(struct gaps *gaps, GHashTable *latest, uint32_t pid, uint64_t time_ns,
			const char *program)
{
	const struct journal_header *header = g_hash_table_lookup(latest, GUINT_TO_POINTER(pid));

	if (pid && (!header || header->start_ns < time_ns))
		add(gaps, GAP_UNSEEN, program);
}

static void pass_on_warnings(struct journal_reader *journal, struct profile *profile)
{
	const struct journal_text *warning;
	unsigned int count = 0;

	reader_for_each(journal, warning, JOURNAL_WARNING) {
		size_t room = warning->record.size - sizeof(*warning);

		if (count++ < MAX_WARNINGS)
			profile_add_note(profile, NOTE_WARNING, NULL, "%.*s", (int)room,
					 warning->text);
	}
}

void collect_note_gaps(GPtrArray *journals, const struct outcome *outcome, struct profile *profile)
{
	g_autoptr(GHashTable) latest = index_latest(journals);
	struct gaps gaps;

	for (enum gap gap = 0; gap < NR_GAPS; gap++)
		gaps.names[gap] = g_ptr_array_new_with_free_func(g_free);
	if (outcome->preloaded)
		check_start(&gaps, latest, outcome->pid, 0, outcome->program);
	for (unsigned int i = 0; i < journals->len; i++) {
		struct journal_reader *journal = journals->pdata[i];
		const struct journal_exec *exec;

		check_journal(&gaps, journal, outcome);
		reader_for_each(journal, exec, JOURNAL_EXEC)
			check_start(&gaps, latest, exec->pid, exec->time_ns,
				    reader_text(journal, exec->path));
		pass_on_warnings(journal, profile);
	}
	for (enum gap gap = 0; gap < NR_GAPS; gap++) {
		note(profile, gaps.names[gap], gap);
		g_ptr_array_unref(gaps.names[gap]);
	}
}
