// SPDX-License-Identifier: MIT
#include "timers/samples.h"

#include "profile/merge.h"

enum {
	VALUE_CALLS,
	VALUE_WALL,
	VALUE_EXTRA,
	NR_VALUES
};

static const struct value_type usual_types[] = { { "calls", "count" }, { "wall", "nanoseconds" } };

struct profile *timers_new_profile(void)
{
	struct profile *profile = profile_new(PROFILE_KIND_TIMERS, usual_types, VALUE_EXTRA);

	profile->default_value = VALUE_WALL;
	return profile;
}

bool timers_are_all_it_has(const struct profile *profile)
{
	/* A recording in which no collector has named a value is given this one. */
	return profile_is_timers(profile) ||
	       (profile->timer_trees->len && !profile_find_value(profile, "events"));
}

static bool all_measured(const struct profile *profile, enum timer_measure measure)
{
	for (unsigned int i = 0; i < profile->timer_trees->len; i++) {
		if (!(timers_tree(profile, i)->measured & MEASURE_BIT(measure)))
			return false;
	}
	return true;
}

/* Leaves MEASURE_WALL in @extra if there is to be no third value. */
static bool find_extra(const struct profile *profile, const char *value, enum timer_measure *extra,
		       GError **error)
{
	g_autoptr(GString) names = g_string_new(usual_types[VALUE_CALLS].name);

	*extra = MEASURE_WALL;
	if (!value || !g_ascii_strcasecmp(value, names->str))
		return true;
	for (enum timer_measure measure = 0; measure < NR_MEASURES; measure++) {
		if (!all_measured(profile, measure))
			continue;
		*extra = measure;
		if (!g_ascii_strcasecmp(value, measure_name(measure)))
			return true;
		g_string_append_printf(names, ", %s", measure_name(measure));
	}
	return error_fail(error, "the timers have no value '%s' in all threads; they have %s",
			  value, names->str);
}

static const struct label_set *labels_of(struct profile *profile, const struct timer_tree *tree)
{
	const struct label labels[] = {
		{ LABEL_PID, .number = tree->pid },   { LABEL_PROCESS, .text = tree->process_name },
		{ LABEL_TID, .number = tree->tid },   { LABEL_THREAD, .text = tree->thread_name },
		{ LABEL_RANK, .number = tree->rank },
	};

	return profile_labels(profile, labels, G_N_ELEMENTS(labels) - (tree->rank < 0));
}

static const struct stack *stack_of(struct profile *profile, struct mapping *mapping,
				    const struct timer_tree *tree, const struct timer *timer)
{
	struct line line = { .function = profile_function(profile, &(struct function){
									   .name = timer->name }) };
	struct location *locations[TIMERS_MAX_DEPTH];

	locations[0] = profile_named_location(profile, mapping, LOCATION_TOTAL, 0, &line, 1);
	if (timer->parent)
		memcpy((void *)(locations + 1),
		       timers_at(tree, timer->parent - 1)->stack->locations,
		       timer->depth * sizeof(*locations));
	return profile_stack(profile, locations, timer->depth + 1, STACK_COMPLETE);
}

static bool add_samples(struct profile *profile, struct timer_tree *tree, enum timer_measure extra,
			uint64_t *sums)
{
	struct mapping *mapping = profile_mapping(
		profile, &(struct mapping){ .path = "[timers]", .names = NAMES_SYMBOLS });
	g_autofree uint64_t *walls = timers_self(tree, MEASURE_WALL);
	g_autofree uint64_t *extras = timers_self(tree, extra);

	tree->labels = labels_of(profile, tree);
	for (unsigned int i = 0; i < tree->timers->len; i++) {
		struct timer *timer = timers_at(tree, i);
		int64_t values[] = { (int64_t)timer->calls, (int64_t)walls[i], (int64_t)extras[i] };

		if (!magnitudes_add(sums, values, NR_VALUES))
			return false;
		timer->stack = stack_of(profile, mapping, tree, timer);
		profile_add(profile, timer->stack, tree->labels, values);
	}
	return true;
}

static struct profile *copy_facts(const struct profile *profile, enum timer_measure extra)
{
	g_autoptr(GPtrArray) no_samples = g_ptr_array_new();
	struct profile *copy = profile_extract(profile, no_samples);
	const struct value_type types[] = {
		usual_types[VALUE_CALLS],
		usual_types[VALUE_WALL],
		{ measure_name(extra), extra < FIRST_COUNTER ? "nanoseconds" : "count" },
	};

	copy->kind = profile_string(copy, PROFILE_KIND_TIMERS);
	copy->event = profile_string(copy, "");
	copy->period = 0;
	copy->mean_period = 0;
	copy->nr_values = extra == MEASURE_WALL ? VALUE_EXTRA : NR_VALUES;
	for (unsigned int i = 0; i < NR_VALUES; i++)
		copy->value_types[i] = (struct value_type){ profile_string(copy, types[i].name),
							    profile_string(copy, types[i].unit) };
	copy->default_value = all_measured(profile, MEASURE_WALL) ? VALUE_WALL : VALUE_CALLS;
	profile_remove_notes(copy, NOTE_TOPIC_NAMES);
	profile_remove_notes(copy, NOTE_TOPIC_FIND_TIMERS);
	for (unsigned int i = 0; i < profile->ledger->len; i++) {
		const struct counter *counter = &g_array_index(profile->ledger, struct counter, i);

		profile_add_counter(copy, counter->name, counter->value);
	}
	return copy;
}

struct profile *timers_as_samples(const struct profile *profile, const char *value, GError **error)
{
	g_autoptr(Profile) result = NULL;
	uint64_t sums[NR_VALUES] = {};
	enum timer_measure extra = MEASURE_WALL;

	if (!profile->timer_trees->len && !profile_is_timers(profile)) {
		error_fail(error,
			   "the profile has no timers; they come from a program that calls "
			   "profctl_timer_start(), under 'profctl record -- COMMAND' or with "
			   "PROFCTL_TIMERS=FILE");
		return NULL;
	}
	if (!find_extra(profile, value, &extra, error))
		return NULL;
	result = copy_facts(profile, extra);
	timers_copy(result, profile);
	for (unsigned int i = 0; i < result->timer_trees->len; i++) {
		if (!add_samples(result, timers_tree(result, i), extra, sums)) {
			error_fail(error, "the timers are too large to add up");
			return NULL;
		}
	}
	return g_steal_pointer(&result);
}
