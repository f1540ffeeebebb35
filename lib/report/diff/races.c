// SPDX-License-Identifier: MIT
#include "diff/races.h"

#include "diff/parts.h"
#include "formats/brief_name.h"
#include "views/races_match.h"

enum status {
	STATUS_NEW,
	STATUS_GONE,
	STATUS_KEPT,
	NR_STATUSES
};

static const char *const status_names[NR_STATUSES] = { "new", "gone", "kept" };

/* A race in one run. The first of those that match stands for them all, in @seen and @latest. */
struct sighting {
	struct race_key key;
	const struct diff_run *run;
	bool has_accesses;
	const char *kind;
	const char *variable;
	struct sighted_place {
		const char *function, *brief_function, *file;
		uint32_t line;
	} places[2];

	bool seen[NR_SIDES];
	/* The one whose lines are shown: from after the change, if it is still there. */
	const struct sighting *latest;
};

struct race_diff {
	struct race_matcher *matcher;
	GStringChunk *texts;
	GPtrArray *sightings;
	GPtrArray *distinct; /* some of @sightings */
	bool was_checked[NR_SIDES];
	bool has_unnamed;
	GError *unchecked; /* about the first run in which nothing was */
};

struct race_diff *race_diff_new(void)
{
	struct race_diff *races = g_new0(struct race_diff, 1);

	races->matcher = race_matcher_new(RACE_MATCH_FUNCTIONS);
	races->texts = g_string_chunk_new(4096);
	races->sightings = g_ptr_array_new_with_free_func(g_free);
	races->distinct = g_ptr_array_new();
	return races;
}

void race_diff_free(struct race_diff *races)
{
	g_clear_error(&races->unchecked);
	g_ptr_array_unref(races->distinct);
	g_ptr_array_unref(races->sightings);
	g_string_chunk_free(races->texts);
	race_matcher_free(races->matcher);
	g_free(races);
}

static const char *keep(struct race_diff *races, const char *text)
{
	return text ? g_string_chunk_insert_const(races->texts, text) : NULL;
}

static struct sighted_place keep_place(struct race_diff *races, const struct race_place *place)
{
	g_autofree char *brief = NULL;

	if (!place->frame)
		return (struct sighted_place){};
	brief = brief_name_bare(place->frame->name);
	races->has_unnamed |= !place->frame->function || place->frame->function->unnamed;
	return (struct sighted_place){ keep(races, place->frame->name), keep(races, brief),
				       keep(races, place->file), place->line };
}

static void add_sighting(struct race_diff *races, const struct diff_run *run,
			 const struct race *race)
{
	g_autofree char *variable = race_describe_variable(race);
	const struct sighting sighting = {
		.key = race_matcher_key(races->matcher, race),
		.run = run,
		.has_accesses = race->has_accesses,
		.kind = keep(races, race->kind),
		.variable = keep(races, variable),
		.places = { keep_place(races, &race->places[RACE_PART_THIS]),
			    keep_place(races, &race->places[RACE_PART_OTHER]) },
	};

	g_ptr_array_add(races->sightings, g_memdup2(&sighting, sizeof(sighting)));
}

void race_diff_add_run(struct race_diff *races, const struct diff_run *run,
		       struct selection *selection)
{
	g_autoptr(GPtrArray) list = NULL;
	g_autoptr(GError) error = NULL;

	if (!races_were_checked(selection->profile, &error)) {
		if (!races->unchecked)
			g_propagate_prefixed_error(&races->unchecked, g_steal_pointer(&error),
						   "--fail-on-new-race: %s: ", run->name);
		return;
	}
	races->was_checked[run->side] = true;
	list = races_list(selection);
	for (unsigned int i = 0; i < list->len; i++)
		add_sighting(races, run, list->pdata[i]);
}

/* So that a vague report from before the change excuses no new race while an old one fits it. */
static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = *(struct sighting *const *)left;
	const struct sighting *b = *(struct sighting *const *)right;

	return race_key_unknowns(&a->key) - race_key_unknowns(&b->key) ?:
		       (int)a->run->side - (int)b->run->side;
}

static void match(struct race_diff *races)
{
	g_ptr_array_sort(races->sightings, compare_sightings);
	for (unsigned int i = 0; i < races->sightings->len; i++) {
		struct sighting *sighting = races->sightings->pdata[i];
		struct sighting *first = race_matcher_offer(races->matcher, &sighting->key,
							    sighting);
		enum side side = sighting->run->side;

		if (first == sighting)
			g_ptr_array_add(races->distinct, first);
		if (first == sighting || (side == AFTER && !first->seen[AFTER]))
			first->latest = sighting;
		first->seen[side] = true;
	}
}

static enum status status_of(const struct sighting *race)
{
	if (!race->seen[BEFORE])
		return STATUS_NEW;
	return race->seen[AFTER] ? STATUS_KEPT : STATUS_GONE;
}

static unsigned int count(const struct race_diff *races, enum status status)
{
	unsigned int sum = 0;

	for (unsigned int i = 0; i < races->distinct->len; i++) {
		const struct sighting *race = races->distinct->pdata[i];

		sum += race->has_accesses && status_of(race) == status;
	}
	return sum;
}

bool diff_judge_races(struct diff *diff, GError **error)
{
	struct race_diff *races = diff->races;

	if (diff->options.gates_races && races->unchecked) {
		g_propagate_error(error, g_steal_pointer(&races->unchecked));
		return false;
	}
	match(races);
	diff->new_races = count(races, STATUS_NEW);
	return true;
}

static void add_place_columns(struct table *table, const char *prefix, const char *title)
{
	struct document *document = table->document;

	table_add_column(table, NULL, title, COLUMN_TEXT);
	table_add_column(table, document_printf(document, "%sfunction", prefix), NULL, COLUMN_TEXT);
	table_add_column(table, document_printf(document, "%sfile", prefix), NULL, COLUMN_TEXT);
	table_add_column(table, document_printf(document, "%sline", prefix), "Line", COLUMN_ID);
}

static void add_row(struct table *table, const struct sighting *race, enum status status)
{
	table_add_row(table)->strong = status == STATUS_NEW;
	table_put_text(table, status_names[status]);
	table_put_text(table, race->kind);
	table_put_text(table, race->variable);
	for (const struct sighted_place *place = race->places; place < race->places + 2; place++) {
		table_put_text(table, place->brief_function);
		table_put_text(table, place->function);
		table_put_text(table, place->line ? place->file : NULL);
		table_put(table, place->line ? cell_number(place->line) : (struct cell){});
	}
}

static void add_table(const struct race_diff *races, struct document *document, bool of_races)
{
	struct table *table = document_add_table(document, of_races ? "races" : "other_reports",
						 of_races ? "Races" : "Other reports");

	table->opens = table->fixed = true;
	table_add_column(table, "status", "Status", COLUMN_TEXT);
	table_add_column(table, "kind", of_races ? NULL : "Kind", COLUMN_TEXT);
	table_add_column(table, "variable", of_races ? "Variable" : NULL, COLUMN_TEXT);
	add_place_columns(table, "", "Function");
	add_place_columns(table, "other_", "Other function");
	for (enum status status = 0; status < NR_STATUSES; status++) {
		for (unsigned int i = 0; i < races->distinct->len; i++) {
			const struct sighting *race = races->distinct->pdata[i];

			if (race->has_accesses == of_races && status_of(race) == status)
				add_row(table, race->latest, status);
		}
	}
	table->programs_only = !table->rows->len;
}

void diff_add_races(const struct diff *diff, struct document *document)
{
	const struct race_diff *races = diff->races;
	const char *gate = diff->new_races ? "failed" : "passed";

	if (!races->was_checked[BEFORE] || !races->was_checked[AFTER])
		return;
	add_table(races, document, true);
	add_table(races, document, false);
	document_add_text(document, NULL, "Races",
			  document_printf(document, "%u new, %u gone, %u kept%s%s", diff->new_races,
					  count(races, STATUS_GONE), count(races, STATUS_KEPT),
					  diff->options.gates_races ? "; the gate " : "",
					  diff->options.gates_races ? gate : ""));
	document_add_fact(document, "new_races", COLUMN_COUNT, cell_number(diff->new_races));
	document_add_text(document, "race_gate", NULL, diff->options.gates_races ? gate : "");
	if (races->has_unnamed)
		document_warn(document,
			      "some races are in code without names, which cannot be "
			      "matched between builds; record builds that are not stripped");
}
