// SPDX-License-Identifier: MIT
/* From a report of ThreadSanitizer in a journal to samples. */
#include "collect/races_reports.h"

#include <inttypes.h>
#include <string.h>

#include "profile/hash.h"

/* As many as JavaScript, and so most readers of JSON, can count exactly. */
#define ID_BITS 53

struct builder {
	struct journal_reader *journal;
	struct profile *profile;
	struct races_code *code;
	GArray *labels;
};

static void add_text(struct builder *builder, const char *key, const char *text)
{
	if (text && *text)
		g_array_append_vals(
			builder->labels,
			&(struct label){ key, .text = profile_string(builder->profile, text) }, 1);
}

static void add_number(struct builder *builder, const char *key, uint64_t number)
{
	g_array_append_vals(builder->labels, &(struct label){ key, .number = (int64_t)number }, 1);
}

static void add_extent(struct builder *builder, uint64_t size, uint64_t offset)
{
	add_number(builder, LABEL_RACE_SIZE, size);
	if (offset < size)
		add_number(builder, LABEL_RACE_OFFSET, offset);
}

static void describe_variable(struct builder *builder, const struct race_report *report)
{
	const struct mapping *mapping =
		reader_location(builder->journal, report->module_frame)->mapping;
	g_autofree char *fd = g_strdup_printf("%" PRIu64, report->place);
	const struct race_global *global = NULL;

	add_text(builder, LABEL_RACE_STORAGE, race_storage_name(report->storage));
	if (report->storage == RACE_STORAGE_GLOBAL)
		global = races_code_global(builder->code, mapping, report->place);
	if (global) {
		add_text(builder, LABEL_RACE_VARIABLE, global->name);
		add_extent(builder, global->size, report->place - global->address);
	} else if (report->storage == RACE_STORAGE_HEAP) {
		add_extent(builder, report->block_size, report->place);
	} else if (report->storage == RACE_STORAGE_FD) {
		add_text(builder, LABEL_RACE_VARIABLE, fd);
	}
}

static void describe_thread(struct builder *builder, const struct race_stack *part)
{
	const char *name = reader_text(builder->journal, part->thread_name);
	g_autofree char *number = g_strdup_printf("T%d", part->thread);

	if (part->thread < 0)
		return;
	add_text(builder, LABEL_THREAD,
		 *name				  ? name :
		 part->thread == RACE_MAIN_THREAD ? "main" :
						    number);
	if (part->tid)
		add_number(builder, LABEL_TID, part->tid);
}

static void describe_access(struct builder *builder, const struct race_stack *part)
{
	static const char *const words[2][2] = { { "read", "write" },
						 { "atomic read", "atomic write" } };

	add_text(builder, LABEL_RACE_ACCESS,
		 words[!!(part->flags & RACE_ATOMIC)][!!(part->flags & RACE_WRITE)]);
	add_number(builder, LABEL_RACE_BYTES, part->bytes);
}

/* @location is in the runtime's stand-in for some function, whose own name is wanted. */
static void describe_call(struct builder *builder, const struct location *location)
{
	g_autoptr(GRegex) pattern = g_regex_new(
		"^(?:_+interceptor_(?:trampoline_)?|__tsan_)?([^(]*)", G_REGEX_RAW, 0, NULL);
	const struct function *function = location->nr_lines ?
						  location->lines[location->nr_lines - 1].function :
						  NULL;
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *name = NULL;

	if (function && !function->unnamed && g_regex_match(pattern, function->name, 0, &match))
		name = g_match_info_fetch(match, 1);
	add_text(builder, LABEL_RACE_CALL, name);
}

/*
 * The sanitizer gives an address once for each function that is inlined there, if it has a
 * symbolizer. What goes beyond that number is recursion. The runtime's own frames are left out, so
 * that a sample falls in the code that called memcpy() or malloc().
 */
static const struct stack *tidy_stack(struct builder *builder, const struct stack *raw)
{
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	const struct location *call = NULL;
	uint32_t repeats;

	for (uint32_t i = 0; i < raw->depth; i += repeats) {
		struct location *location = raw->locations[i];

		repeats = 1;
		while (i + repeats < raw->depth && raw->locations[i + repeats] == location)
			repeats++;
		if (races_code_is_runtime(builder->code, location)) {
			call = kept->len ? call : location;
			continue;
		}
		for (uint32_t left = MAX(repeats / MAX(location->nr_lines, 1), 1); left; left--)
			g_ptr_array_add(kept, location);
	}
	if (call)
		describe_call(builder, call);
	if (!kept->len)
		return reader_stack(builder->journal, 0);
	return profile_stack(builder->profile, (struct location **)kept->pdata, kept->len,
			     raw->end);
}

static void add_part(struct builder *builder, const struct race_stack *part, enum race_part which)
{
	const struct value_type type = { part->flags & RACE_ACCESS ? RACE_ACCESSES : RACE_STACKS,
					 "count" };
	const struct stack *stack = tidy_stack(builder,
					       reader_stack(builder->journal, part->stack));

	add_text(builder, LABEL_RACE_PART, race_part_name(which));
	describe_thread(builder, part);
	if (part->flags & RACE_ACCESS)
		describe_access(builder, part);
	reader_add(builder->journal, stack,
		   reader_labels(builder->journal, 0, (struct label *)builder->labels->data,
				 builder->labels->len),
		   &type, (int64_t[]){ 1 }, 1);
}

void races_add_report(struct journal_reader *journal, struct profile *profile,
		      struct races_code *code, const struct race_report *report)
{
	g_autoptr(GArray) labels = g_array_new(false, false, sizeof(struct label));
	struct builder builder = { journal, profile, code, labels };
	const struct journal_header *header = reader_header(journal);
	const char *kind = reader_text(journal, report->kind);
	uint64_t id = hash_number(hash_number(0, header->start_ns), header->pid);
	unsigned int shared;

	if (!*kind || report->storage >= NR_RACE_STORAGES) {
		reader_damaged(journal);
		return;
	}
	add_number(&builder, LABEL_RACE,
		   hash_number(id, reader_ref(journal, report)) >> (64 - ID_BITS));
	add_text(&builder, LABEL_RACE_KIND, kind);
	describe_variable(&builder, report);
	shared = labels->len;
	for (enum race_part which = 0; which < NR_RACE_PARTS; which++) {
		g_array_set_size(labels, shared);
		if (which == RACE_PART_THIS || report->parts[which].flags & RACE_PRESENT)
			add_part(&builder, &report->parts[which], which);
	}
	profile_add_note(profile, NOTE_HINT, NULL, RACES_HINT);
}
