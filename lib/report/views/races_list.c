// SPDX-License-Identifier: MIT
#include "views/races_list.h"

#include <string.h>

#include "formats/brief_name.h"
#include "views/folding.h"
#include "views/owners.h"
#include "views/races_match.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct report {
	struct race race;
	struct race_key key;
	bool passes;
};

const struct label *race_label(const struct race *race, enum race_part part, const char *key)
{
	return race->parts[part] ? label_set_find(race->parts[part]->labels, key) : NULL;
}

const char *race_text(const struct race *race, enum race_part part, const char *key)
{
	return race->parts[part] ? label_set_text(race->parts[part]->labels, key) : NULL;
}

bool profile_has_races(const struct profile *profile)
{
	return profile_find_value(profile, RACE_ACCESSES) >= 0;
}

static int64_t value_of(const struct profile *profile, const struct sample *sample,
			const char *value)
{
	int index = profile_find_value(profile, value);

	return index < 0 ? 0 : sample->values[index];
}

int64_t races_count(const struct profile *profile, const GPtrArray *samples, const char *value)
{
	int index = profile_find_value(profile, value);
	int64_t sum = 0;

	for (unsigned int i = 0; index >= 0 && i < samples->len; i++)
		sum += ((const struct sample *)samples->pdata[i])->values[index];
	return sum;
}

bool races_were_checked(const struct profile *profile, GError **error)
{
	if (!profile_has_races(profile))
		return error_fail(error, "the profile has no value '" RACE_ACCESSES
					 "'; " RACES_HOW_TO_BUILD ", then record with --races");
	if (races_count(profile, profile->samples, RACE_CHECKS) ||
	    races_count(profile, profile->samples, RACE_ACCESSES) ||
	    races_count(profile, profile->samples, RACE_STACKS))
		return true;
	return error_fail(error, "no program was checked for races; " RACES_HOW_TO_BUILD);
}

GArray *race_spell_stack(const struct selection *selection, const struct stack *stack)
{
	GArray *places = g_array_new(false, false, sizeof(struct race_place));

	for (uint32_t i = 0; stack->end != STACK_LOST && i < stack->depth; i++) {
		const struct location *location = stack->locations[i];
		struct frames own = selection_location(selection, location);

		for (unsigned int inlined = 0; inlined < own.depth; inlined++) {
			struct race_place place = { own.frames[inlined], location->mapping, "", 0 };

			if (location->nr_lines) {
				place.file = location->lines[inlined].file;
				place.line = location->lines[inlined].number;
			}
			g_array_append_val(places, place);
		}
	}
	return places;
}

/* A race in std::vector is the doing of whoever shares the vector. */
static struct race_place find_place(const struct selection *selection, const struct stack *stack)
{
	g_autoptr(GArray) places = race_spell_stack(selection, stack);

	for (unsigned int i = 0; i < places->len; i++) {
		const struct race_place *place = &g_array_index(places, struct race_place, i);

		if (owners_of(selection, place->frame) != OWNER_STANDARD)
			return *place;
	}
	return places->len ? g_array_index(places, struct race_place, 0) : (struct race_place){};
}

static void add_part(struct selection *selection, struct race *race, enum race_part part,
		     struct sample *sample)
{
	const char *storage = label_set_text(sample->labels, LABEL_RACE_STORAGE);
	int64_t accesses = value_of(selection->profile, sample, RACE_ACCESSES);

	race->parts[part] = folding_apply(selection->folding, sample);
	race->places[part] = find_place(selection, race->parts[part]->stack);
	race->kind = label_set_text(sample->labels, LABEL_RACE_KIND) ?: "unknown";
	race->has_accesses |= accesses != 0;
	/* More than 1 if a file has been merged with itself. */
	race->reports = accesses ?: value_of(selection->profile, sample, RACE_STACKS);
	for (enum race_storage each = 0; each < NR_RACE_STORAGES; each++) {
		if (!g_strcmp0(storage, race_storage_name(each)))
			race->storage = each;
	}
}

static enum race_part part_of(const struct sample *sample)
{
	const char *name = label_set_text(sample->labels, LABEL_RACE_PART);
	enum race_part part = 0;

	while (part < NR_RACE_PARTS && g_strcmp0(name, race_part_name(part)))
		part++;
	return part;
}

static GPtrArray *gather_reports(struct selection *selection)
{
	g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GHashTable) passing = g_hash_table_new(NULL, NULL);
	GPtrArray *reports = g_ptr_array_new_with_free_func(g_free);
	const GPtrArray *samples = selection->profile->samples;

	for (unsigned int i = 0; i < selection->passing->len; i++)
		g_hash_table_add(passing,
				 (void *)((struct sample *)selection->passing->pdata[i])->labels);
	for (unsigned int i = 0; i < samples->len; i++) {
		struct sample *sample = samples->pdata[i];
		const struct label *id = label_set_find(sample->labels, LABEL_RACE);
		enum race_part part = id ? part_of(sample) : NR_RACE_PARTS;
		struct report *report;

		if (part == NR_RACE_PARTS)
			continue;
		report = g_hash_table_lookup(by_id, &id->number);
		if (!report) {
			report = g_new0(struct report, 1);
			g_ptr_array_add(reports, report);
			g_hash_table_insert(by_id, (void *)&id->number, report);
		}
		add_part(selection, &report->race, part, sample);
		/* Nearly every thread is created under main(), which is no reason to pass. */
		report->passes |= part <= RACE_PART_OTHER &&
				  g_hash_table_contains(passing, sample->labels);
	}
	return reports;
}

static int best_known_first(const void *left, const void *right)
{
	const struct report *a = *(struct report *const *)left, *b = *(struct report *const *)right;

	return race_key_unknowns(&a->key) - race_key_unknowns(&b->key);
}

/* Among equals they stay in the order of the reports, since the first may have caused the rest. */
static int compare_races(const void *left, const void *right)
{
	const struct race *a = *(struct race *const *)left, *b = *(struct race *const *)right;

	return COMPARE(b->has_accesses, a->has_accesses) ?: COMPARE(b->reports, a->reports);
}

GPtrArray *races_list(struct selection *selection)
{
	g_autoptr(RaceMatcher) matcher = race_matcher_new(RACE_MATCH_LINES);
	g_autoptr(GPtrArray) reports = gather_reports(selection);
	GPtrArray *races = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < reports->len; i++) {
		struct report *report = reports->pdata[i];

		report->key = race_matcher_key(matcher, &report->race);
	}
	g_ptr_array_sort(reports, best_known_first);
	for (unsigned int i = 0; i < reports->len; i++) {
		const struct report *report = reports->pdata[i];
		g_autofree struct race *fresh = g_memdup2(&report->race, sizeof(*fresh));
		struct race *race;

		if (!report->passes)
			continue;
		race = race_matcher_offer(matcher, &report->key, fresh);
		if (race == fresh)
			g_ptr_array_add(races, g_steal_pointer(&fresh));
		else
			race->reports += report->race.reports;
	}
	g_ptr_array_sort(races, compare_races);
	return races;
}

/* By the time of the report, the sanitizer has forgotten the block. */
static bool is_freeing(const struct race *race, enum race_part part)
{
	const char *call = race_text(race, part, LABEL_RACE_CALL);

	return race->has_accesses && call &&
	       (!strcmp(call, "free") || g_str_has_prefix(call, "operator delete"));
}

char *race_describe_variable(const struct race *race)
{
	const char *name = race_text(race, race_first_part(race), LABEL_RACE_VARIABLE);
	const char *owner = race_text(race, RACE_PART_ORIGIN, LABEL_THREAD) ?: "a thread";
	const struct frame *origin = race->places[RACE_PART_ORIGIN].frame;
	g_autofree char *maker = origin ? brief_name_bare(origin->name) : NULL;

	switch (race->storage) {
	case RACE_STORAGE_GLOBAL:
		return g_strdup(name ?: "unnamed global");
	case RACE_STORAGE_HEAP:
		return g_strjoin(" from ", "heap block", maker, NULL);
	case RACE_STORAGE_STACK:
		return g_strconcat("stack of ", owner, NULL);
	case RACE_STORAGE_TLS:
		return g_strconcat("thread-local of ", owner, NULL);
	case RACE_STORAGE_FD:
		return g_strjoin(" ", "descriptor", name, NULL);
	default:
		if (is_freeing(race, RACE_PART_THIS) || is_freeing(race, RACE_PART_OTHER))
			return g_strdup("freed heap block");
		return race->has_accesses ? g_strdup("[unknown]") : NULL;
	}
}
