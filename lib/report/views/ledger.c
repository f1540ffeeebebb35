// SPDX-License-Identifier: MIT
/* The ledger at the head of a report, and the warnings that follow from it. */
#include <stdlib.h>
#include <string.h>

#include "formats/display.h"
#include "profile/event_counts.h"
#include "profile/skid.h"
#include "profile/timers.h"
#include "profile/waits.h"
#include "views/head.h"

/* Below this, the interval of a share of 50% is wider than ten points each way. */
#define FEW_TICKS 100
#define NO_ROOM "there was no room, so record with more --memory"

static const struct entry {
	const char *name;
	const char *meaning;
	/* For a warning, unless the counter is 0. */
	const char *loss;
	const char *cause;
	bool in_ticks;
	/* Only some engines keep it. */
	bool optional;
	bool of_wall_time;
} entries[] = {
	{ "user", "in user code", .in_ticks = true },
	{ "kernel", "in kernel code", .in_ticks = true },
	{ "idle", "with nothing to run", .in_ticks = true },
	{ "miss", "outside the measured code", .in_ticks = true },
	{ "dropped", "not counted, for lack of room", "ticks dropped", .in_ticks = true,
	  .cause = NO_ROOM },
	{ "taken", "in all", .in_ticks = true },
	{ STATE_RUNNING, "of threads on a CPU", .in_ticks = true, .of_wall_time = true },
	{ STATE_RUNNABLE, "of threads that waited for one", .in_ticks = true,
	  .of_wall_time = true },
	{ STATE_BLOCKED, "of threads that waited for anything else", .in_ticks = true,
	  .of_wall_time = true },
	{ "thread_time", "what those three should add up to, by the clock", .in_ticks = true,
	  .of_wall_time = true },
	{ "interrupts", .meaning = "samples; a late one weighs several ticks" },
	{ "deferred", "finished after the interrupt", .in_ticks = true },
	{ "lost_labels", "counted without some labels", "ticks that lost labels", .in_ticks = true,
	  .cause = NO_ROOM },
	{ "lost_stacks", "counted without a stack", "ticks that lost their stack", .in_ticks = true,
	  .cause = NO_ROOM },
	{ "lost_buckets", "counted only in a module's total", "ticks that lost their offset",
	  .in_ticks = true, .cause = NO_ROOM },
	{ "lost_processes", "children not followed", "child processes not followed",
	  .cause = NO_ROOM },
	{ "lost_waits", "waits not timed", "waits not timed", .cause = NO_ROOM },
	{ "denied_processes", "processes that gained privilege", "processes no longer followed",
	  .cause = "they gained privilege, so only root can profile them" },
	{ "unsampled", "periods without a sample, beside those taken", .optional = true },
	{ COUNTER_EVENTS, "no ticks, but all that was counted, with the unsampled",
	  .optional = true },
};

/* The first entries are the parts that add up to the next. */
#define NR_PARTS 5
/* These follow that sum. */
#define NR_WALL_ENTRIES 4
/* Beside this many ticks, the states may be off by one part in that many. */
#define WALL_MARGIN 10
#define WALL_TOLERANCE 50

static const struct entry *find_entry(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
		if (!strcmp(entries[i].name, name))
			return &entries[i];
	}
	return NULL;
}

/* For a line of a further event's ledger, such as "instructions.taken"; else NULL. */
static const struct entry *find_further_entry(const char *name)
{
	return strchr(name, '.') ? find_entry(strrchr(name, '.') + 1) : NULL;
}

static const char *show_counter(const struct profile *profile, struct document *document,
				const char *name)
{
	return display_number(document, COLUMN_COUNT, (int64_t)profile_counter(profile, name));
}

static void add_line(const struct selection *selection, struct document *document)
{
	const struct profile *profile = selection->profile;
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%s ticks:", show_counter(profile, document, "taken"));
	for (size_t i = 0; i < NR_PARTS; i++)
		g_string_append_printf(text, "%s %s %s", i ? "," : "",
				       show_counter(profile, document, entries[i].name),
				       entries[i].name);
	document_add_text(document, NULL, "Ledger", text->str);
}

static struct row *add_row(const struct profile *profile, struct table *table,
			   const struct entry *entry, uint64_t count)
{
	uint64_t taken = profile_counter(profile, "taken");
	struct row *row = table_add_row(table);
	int64_t ns;

	table_put_text(table, entry->name);
	table_put_number(table, (int64_t)count);
	if (entry->in_ticks && taken)
		table_put_real(table, 100 * ((double)count / (double)taken));
	else
		table_put_nothing(table);
	if (entry->in_ticks && profile->period && profile_measures_time(profile) &&
	    !__builtin_mul_overflow(count, profile->period, &ns))
		table_put_number(table, ns);
	else
		table_put_nothing(table);
	table_put_text(table, entry->meaning);
	return row;
}

static void add_stack_rows(const struct selection *selection, struct table *table)
{
	static const struct entry ends[] = {
		[STACK_COMPLETE] = { "complete_stacks", "reach the entry", .in_ticks = true },
		[STACK_CUT] = { "cut_stacks", "deeper than the limit", .in_ticks = true },
		[STACK_BROKEN] = { "broken_stacks", "a caller was not found", .in_ticks = true },
	};
	const struct profile *profile = selection->profile;
	uint64_t ticks[STACK_UNKNOWN + 1] = {};

	for (unsigned int i = 0; i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];

		ticks[sample->stack->end] += sample->values[0];
	}
	if (!ticks[STACK_COMPLETE] && !ticks[STACK_CUT] && !ticks[STACK_BROKEN])
		return;
	for (enum stack_end end = STACK_COMPLETE; end <= STACK_BROKEN; end++)
		add_row(profile, table, &ends[end], ticks[end]);
}

static void add_rows(const struct selection *selection, struct table *table, bool every_counter)
{
	const struct profile *profile = selection->profile;
	bool is_wall = !strcmp(profile->event, PROFILE_EVENT_WALL_TIME);

	for (size_t i = 0;
	     i < (every_counter ? G_N_ELEMENTS(entries) : NR_PARTS + 1 + NR_WALL_ENTRIES); i++) {
		uint64_t count = profile_counter(profile, entries[i].name);

		if ((!count && entries[i].optional) || (!is_wall && entries[i].of_wall_time))
			continue;
		add_row(profile, table, &entries[i], count)->strong = i == NR_PARTS;
	}
	if (!every_counter)
		return;
	for (unsigned int i = 0; i < profile->ledger->len; i++) {
		const struct counter *counter = &g_array_index(profile->ledger, struct counter, i);
		const struct entry *like = find_further_entry(counter->name);

		if (!find_entry(counter->name))
			add_row(profile, table,
				&(struct entry){ counter->name,
						 .meaning = like ? like->meaning : NULL },
				counter->value);
	}
	add_stack_rows(selection, table);
}

void head_add_ledger(const struct selection *selection, struct document *document,
		     enum head_size size)
{
	static const char unavailable[] =
		"ledger unavailable: the file was written by another tool, or is part of a profile";
	struct table *table = document_add_table(document, "ledger", "Ledger");
	const struct profile *profile = selection->profile;

	table->fixed = true;
	table->opens = true;
	table->in_csv = size == HEAD_LEDGER;
	table->programs_only = size < HEAD_FULL || !profile->ledger->len;
	table_add_column(table, "name", "", COLUMN_TEXT);
	table_add_column(table, "ticks", "Ticks", COLUMN_COUNT);
	table_add_column(table, "percent", "Share", COLUMN_PERCENT);
	table_add_column(table, "ns", "Time", COLUMN_NANOSECONDS)->dispensable = 1;
	table_add_column(table, NULL, "", COLUMN_TEXT)->dispensable = 2;

	if (!strcmp(profile->kind, PROFILE_KIND_EVENTS)) {
		document_add_text(document, NULL, "Ledger", "no ticks; only events were recorded");
		return;
	}
	if (!profile->ledger->len && profile_is_timers(profile) && size != HEAD_LEDGER)
		return;
	if (!profile->ledger->len) {
		if (size == HEAD_LEDGER)
			document_warn(document, "%s", unavailable);
		document_add_text(document, NULL, "Ledger",
				  size == HEAD_LEDGER ? "none" : unavailable);
		return;
	}
	add_rows(selection, table, size == HEAD_LEDGER);
	if (table->programs_only)
		add_line(selection, document);
}

static void warn_of_losses(const struct profile *profile, struct document *document)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
		uint64_t count = profile_counter(profile, entries[i].name);

		sum += i < NR_PARTS ? count : 0;
		/* A reader of another tool's file adds its own note, with that tool's remedy. */
		if (count && entries[i].loss && !profile_is_imported(profile))
			document_warn(document, "%s: %s; %s", entries[i].loss,
				      show_counter(profile, document, entries[i].name),
				      entries[i].cause);
	}
	for (unsigned int i = 0; i < profile->ledger->len; i++) {
		const char *name = g_array_index(profile->ledger, struct counter, i).name;
		const struct entry *like = find_further_entry(name);

		if (like && like->loss)
			document_warn(document, "%s: %s; %s", name,
				      show_counter(profile, document, name), like->cause);
	}
	if (sum != profile_counter(profile, "taken"))
		document_warn(document, "the ledger does not balance: its parts add up to %s ticks",
			      display_number(document, COLUMN_COUNT, (int64_t)sum));
}

static void check_wall_time(const struct profile *profile, struct document *document)
{
	int64_t by_clock = (int64_t)profile_counter(profile, "thread_time"), sum = 0;

	for (unsigned int state = PROFCTL_THREAD_RUNNING; state_name(state); state++)
		sum += (int64_t)profile_counter(profile, state_name(state));
	if (llabs(sum - by_clock) > by_clock / WALL_TOLERANCE + WALL_MARGIN)
		document_warn(
			document,
			"the states add up to %s ticks, and the threads lasted for %s; many of them are too short to sample, so raise --rate",
			display_number(document, COLUMN_COUNT, sum),
			display_number(document, COLUMN_COUNT, by_clock));
}

void head_add_notes(const struct selection *selection, struct document *document)
{
	const struct profile *profile = selection->profile;

	warn_of_losses(profile, document);
	check_wall_time(profile, document);
	for (unsigned int i = 0; i < selection->modules->len; i++) {
		const struct module *module = selection->modules->pdata[i];

		if (module->mapping->stale)
			document_warn(document,
				      "%s is stale: it was overwritten after it ran, so it is no "
				      "source of names",
				      module->mapping->path);
	}
	for (unsigned int i = 0; i < selection->unmatched->len; i++)
		document_warn(document, "%s", (const char *)selection->unmatched->pdata[i]);
	for (unsigned int i = 0; i < profile->notes->len; i++) {
		const struct note *note = &g_array_index(profile->notes, struct note, i);

		if (note_is_of_skid(note))
			continue;
		(note->kind == NOTE_WARNING ? document_warn : document_hint)(document, "%s",
									     note->text);
	}
	if (selection->measure.ticks && selection->all.value > 0 &&
	    selection->all.value < FEW_TICKS)
		document_hint(document, "so few ticks give rough shares; record for longer%s",
			      profile_is_imported(profile)   ? "" :
			      profile_measures_time(profile) ? ", or at a higher --rate" :
			      profile->period > 1	     ? ", or with a lower --period" :
							       "");
}
