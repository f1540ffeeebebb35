// SPDX-License-Identifier: MIT
/* The view races: a table of them, then each with its source and stacks. */
#include "views/races.h"

#include <inttypes.h>
#include <string.h>

#include "formats/brief_name.h"
#include "formats/display.h"
#include "views/head.h"
#include "views/races_sides.h"
#include "views/sums.h"

#define DEFAULT_DETAILS 20
#define MAX_NAMED_PROGRAMS 5

static void add_column(struct table *table, const char *prefix, const char *key,
		       enum column_type type)
{
	table_add_column(table, document_printf(table->document, "%s%s", prefix, key), NULL, type);
}

static void add_place_columns(struct table *table, const char *prefix, const char *line_title)
{
	add_column(table, prefix, "module", COLUMN_TEXT);
	add_column(table, prefix, "function", COLUMN_TEXT);
	add_column(table, prefix, "file", COLUMN_TEXT);
	table_add_column(table, document_printf(table->document, "%sline", prefix), line_title,
			 COLUMN_ID);
}

static void put_place(struct table *table, const struct race_place *place)
{
	table_put_text(table, place->frame ? place->frame->module->name : NULL);
	table_put_text(table, place->frame ? place->frame->name : NULL);
	table_put_text(table, place->line ? place->file : NULL);
	table_put(table, place->line ? cell_number(place->line) : (struct cell){});
}

static void put_number(struct table *table, const struct label *label)
{
	table_put(table, label && !label->text ? cell_number(label->number) : (struct cell){});
}

static void add_access_columns(struct table *table, const char *prefix, const char *title)
{
	table_add_column(table, NULL, title, COLUMN_TEXT);
	add_place_columns(table, prefix, "Line");
	add_column(table, prefix, "access", COLUMN_TEXT);
	add_column(table, prefix, "bytes", COLUMN_BYTES);
	add_column(table, prefix, "call", COLUMN_TEXT);
	add_column(table, prefix, "thread", COLUMN_TEXT);
	add_column(table, prefix, "tid", COLUMN_ID);
}

static void put_access(struct table *table, const struct race *race, enum race_part part)
{
	const struct race_place *place = &race->places[part];
	g_autofree char *name = place->frame ? brief_name_bare(place->frame->name) : NULL;

	table_put_text(table, name ?: race->parts[part] ? "[not restored]" : NULL);

	put_place(table, place);
	table_put_text(table, race_text(race, part, LABEL_RACE_ACCESS));
	put_number(table, race_label(race, part, LABEL_RACE_BYTES));
	table_put_text(table, race_text(race, part, LABEL_RACE_CALL));
	table_put_text(table, race_text(race, part, LABEL_THREAD));
	put_number(table, race_label(race, part, LABEL_TID));
}

static struct table *add_table(struct document *document, bool of_races, bool shows_counts)
{
	struct table *table = document_add_table(document, of_races ? "races" : "other_reports",
						 of_races ? "Races" : "Other reports");

	table->in_csv = of_races;
	table_add_column(table, "race", "No.", COLUMN_ID);
	table_add_column(table, "reports", shows_counts ? "Reports" : NULL, COLUMN_COUNT)
		->dispensable = 3;
	table_add_column(table, "kind", of_races ? NULL : "Kind", COLUMN_TEXT);
	table_add_column(table, "variable", "Variable", COLUMN_TEXT)->dispensable = of_races ? 0 :
											       2;
	add_access_columns(table, "", "Function");
	add_access_columns(table, "other_", "Other function");
	add_column(table, "", "storage", COLUMN_TEXT);
	add_column(table, "", "size", COLUMN_BYTES);
	add_column(table, "", "offset", COLUMN_ID);
	add_place_columns(table, "origin_", NULL);
	add_column(table, "", "process", COLUMN_TEXT);
	return table;
}

static void add_row(struct table *table, const struct race *race, unsigned int number)
{
	g_autofree char *variable = race_describe_variable(race);
	enum race_part first = race_first_part(race);

	table_add_row(table);
	table_put_number(table, number);
	table_put_number(table, race->reports);
	table_put_text(table, race->kind);
	table_put_text(table, variable);
	put_access(table, race, RACE_PART_THIS);
	put_access(table, race, RACE_PART_OTHER);
	table_put_text(table, race_storage_name(race->storage));
	put_number(table, race_label(race, first, LABEL_RACE_SIZE));
	put_number(table, race_label(race, first, LABEL_RACE_OFFSET));
	put_place(table, &race->places[RACE_PART_ORIGIN]);
	table_put_text(table, race_text(race, first, LABEL_PROCESS));
}

static const char *plural(int64_t count)
{
	return count == 1 ? "" : "s";
}

static void describe_checks(const struct selection *selection, struct document *document)
{
	const struct profile *profile = selection->profile;
	int64_t checks = races_count(profile, profile->samples, RACE_CHECKS);
	int index = profile_find_value(profile, RACE_CHECKS);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%" PRId64 " run%s", checks, plural(checks));
	for (unsigned int i = 0; checks && i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];
		const struct label *name = label_set_find(sample->labels, LABEL_PROCESS);
		unsigned int named = g_hash_table_size(names);

		if (!sample->values[index] || !name || !name->text ||
		    !g_hash_table_add(names, (void *)name->text) || named > MAX_NAMED_PROGRAMS)
			continue;
		g_string_append_printf(text, "%s%s", named ? ", " : " of ",
				       named < MAX_NAMED_PROGRAMS ? name->text : "and others");
	}
	document_add_text(document, NULL, "Checked", checks ? text->str : NULL);
	document_add_fact(document, "checked_runs", COLUMN_COUNT, cell_number(checks));
}

static void describe_counts(const struct selection *selection, struct document *document,
			    unsigned int races, unsigned int others)
{
	const struct profile *profile = selection->profile;
	int64_t suppressed = races_count(profile, profile->samples, RACE_SUPPRESSED);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "%u race%s", races, plural(races));
	if (others)
		g_string_append_printf(text, ", %u other report%s", others, plural(others));
	if (suppressed)
		g_string_append_printf(text, "; at least %" PRId64 " suppressed", suppressed);
	document_add_text(document, NULL, "Found", text->str);
	document_add_fact(document, "races", COLUMN_COUNT, cell_number(races));
	document_add_fact(document, "other_reports", COLUMN_COUNT, cell_number(others));
	document_add_fact(document, "suppressed", COLUMN_COUNT, cell_number(suppressed));
}

/* As a warning, it also reaches the reader of a CSV, which has only the races. */
static void warn_of_others(struct document *document, const GPtrArray *races)
{
	g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < races->len; i++) {
		const struct race *race = races->pdata[i];

		if (!race->has_accesses && g_hash_table_add(kinds, (void *)race->kind))
			g_string_append_printf(text, "%s%s", text->len ? ", " : "", race->kind);
	}
	if (text->len)
		document_warn(document, "ThreadSanitizer also reported: %s", text->str);
}

static void explain_gaps(struct document *document, const GPtrArray *races)
{
	bool has_half = false, has_forgotten = false;

	for (unsigned int i = 0; i < races->len; i++) {
		const struct race *race = races->pdata[i];

		if (race->has_accesses && race->parts[RACE_PART_THIS] &&
		    race->parts[RACE_PART_OTHER])
			has_forgotten |= !race->places[RACE_PART_OTHER].frame;
		else
			has_half |= race->has_accesses;
	}
	if (has_half)
		document_warn(
			document,
			"some races lack an access, as the profile was saved through a filter; give the filter to this view, on the whole profile");
	if (has_forgotten)
		document_hint(document, "ThreadSanitizer had forgotten an earlier stack; with "
					"TSAN_OPTIONS=history_size=7 it remembers more");
}

static void add_stacks(struct table *table, const struct selection *selection,
		       const struct race *race, unsigned int number)
{
	for (enum race_part part = 0; part < NR_RACE_PARTS; part++) {
		unsigned int first_row = table->rows->len;

		if (!race->places[part].frame)
			continue;
		table_add_row(table);
		table_put_stack(table, 2, selection, race->parts[part]->stack);
		for (unsigned int i = first_row; i < table->rows->len; i++) {
			struct row *row = table->rows->pdata[i];

			row->cells[0] = cell_number(number);
			row->cells[1] = (struct cell){ true, .text = race_part_name(part) };
		}
	}
}

/* Of the races that @lists have kept, in their order. */
static bool add_details(struct selection *selection, struct document *document,
			const GPtrArray *races, struct table *const lists[2], GError **error)
{
	g_autoptr(Listing) listing = listing_new(selection, document, error);
	uint64_t room = selection->options->top ?: DEFAULT_DETAILS, shown = 0;
	struct table *stacks;

	if (!listing)
		return false;
	stacks = document_add_table(document, "stacks", NULL);
	stacks->programs_only = true;
	add_column(stacks, "", "race", COLUMN_ID);
	add_column(stacks, "", "part", COLUMN_TEXT);
	table_add_stack(stacks);
	for (unsigned int list = 0; list < 2; list++) {
		for (unsigned int i = 0; i < lists[list]->rows->len; i++) {
			unsigned int number = table_row(lists[list], i)->cells[0].number;

			add_stacks(stacks, selection, races->pdata[number - 1], number);
			if (i < room)
				races_add_sides(listing, races->pdata[number - 1], number);
			shown += i < room;
		}
	}
	if (shown < races->len && !selection->options->top)
		document_hint(document,
			      "%" PRIu64 " of %u are shown with their source; --top all shows all",
			      shown, races->len);
	return true;
}

static bool has_repeats(const GPtrArray *races)
{
	for (unsigned int i = 0; i < races->len; i++) {
		if (((const struct race *)races->pdata[i])->reports > 1)
			return true;
	}
	return false;
}

static bool add_all(struct selection *selection, struct document *document, const char *sort,
		    GError **error)
{
	g_autoptr(GPtrArray) races = races_list(selection);
	struct table *const lists[] = { add_table(document, true, has_repeats(races)),
					add_table(document, false, has_repeats(races)) };

	for (unsigned int i = 0; i < races->len; i++) {
		const struct race *race = races->pdata[i];

		add_row(lists[!race->has_accesses], race, i + 1);
	}
	lists[1]->programs_only = !lists[1]->rows->len;
	describe_checks(selection, document);
	describe_counts(selection, document, lists[0]->rows->len, lists[1]->rows->len);
	warn_of_others(document, races);
	explain_gaps(document, races);
	return selection->options->brief ||
	       (document_arrange(document, sort, selection->options->top, selection->most_rows,
				 error) &&
		add_details(selection, document, races, lists, error));
}

/* With ticks, the hints at missing names are about those, most often in the sanitizer's symbolizer. */
static void drop_hints(const struct selection *selection, struct document *document)
{
	const struct profile *profile = selection->profile;
	bool has_ticks = !strcmp(profile->kind, PROFILE_KIND_TICKS);

	for (unsigned int i = 0; i < profile->notes->len; i++) {
		const struct note *note = &g_array_index(profile->notes, struct note, i);
		unsigned int index;

		if (((has_ticks && !strcmp(note->topic, NOTE_TOPIC_NAMES)) ||
		     (!selection->options->brief && !strcmp(note->text, RACES_HINT))) &&
		    g_ptr_array_find_with_equal_func(document->hints, note->text, g_str_equal,
						     &index))
			g_ptr_array_remove_index(document->hints, index);
	}
}

bool races_build(struct selection *selection, struct document *document, GError **error)
{
	const struct report_options *options = selection->options;

	head_hide_shares(document);
	drop_hints(selection, document);
	if (!races_were_checked(selection->profile, options->brief ? NULL : error)) {
		/* The head has the cause. record has said the rest, and prints that head. */
		if (!options->brief && profile_has_races(selection->profile))
			report_pass_on_warnings(document, options);
		return options->brief;
	}
	return add_all(selection, document, options->sort, error);
}

bool races_add_to_page(struct selection *selection, struct document *document, GError **error)
{
	return !races_were_checked(selection->profile, NULL) ||
	       add_all(selection, document, NULL, error);
}
