// SPDX-License-Identifier: MIT
#include "perf_data/values.h"

#include <inttypes.h>

#include "profile/event_counts.h"
#include "profile/skid.h"
#include "profile/wire.h"

/* The ticks take two values. */
#define MAX_SAMPLED_EVENTS (PROFILE_MAX_VALUES - 1)
#define TICKS_AMOUNT 1

/* For a file that does not name its events. */
static const char *const hardware_names[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "cycles",
	[PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
	[PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
	[PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branches",
	[PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
};

static const char *const software_names[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = "cpu-clock",
	[PERF_COUNT_SW_TASK_CLOCK] = "task-clock",
	[PERF_COUNT_SW_PAGE_FAULTS] = "page-faults",
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = "context-switches",
	[PERF_COUNT_SW_CPU_MIGRATIONS] = "cpu-migrations",
};

static bool is_software(const struct recorded_event *event, uint64_t config)
{
	return event->attributes.type == PERF_TYPE_SOFTWARE && event->attributes.config == config;
}

static bool is_clock(const struct recorded_event *event)
{
	return is_software(event, PERF_COUNT_SW_CPU_CLOCK) ||
	       is_software(event, PERF_COUNT_SW_TASK_CLOCK);
}

bool values_can_idle(const struct recorded_event *event)
{
	return is_clock(event) || (event->attributes.type != PERF_TYPE_SOFTWARE &&
				   event->attributes.type != PERF_TYPE_TRACEPOINT);
}

/* Without what only says how it was sampled, as in "cycles:ppp" or "cycles/period=1000/". */
static char *name_of(const struct recorded_event *event)
{
	uint64_t type = event->attributes.type, config = event->attributes.config;
	const char *name = event->name, *end;

	if (!name && type == PERF_TYPE_HARDWARE && config < G_N_ELEMENTS(hardware_names))
		name = hardware_names[config];
	if (!name && type == PERF_TYPE_SOFTWARE && config < G_N_ELEMENTS(software_names))
		name = software_names[config];
	if (!name)
		return g_strdup_printf("event-%" PRIu64 "-0x%" PRIx64, type, config);
	end = strrchr(name, ':');
	if (!end || end[1 + strspn(end + 1, "pPS")])
		end = type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_HARDWARE ?
			      strstr(name, "/period=") ?: strstr(name, "/freq=") :
			      NULL;
	return end && end > name ? g_strndup(name, end - name) : g_strdup(name);
}

static const struct recorded_event *choose_ticking(const struct recording *recording,
						   bool is_surveyed)
{
	const struct recorded_event *first = NULL;

	for (unsigned int i = 0; i < recording->events->len; i++) {
		const struct recorded_event *event = recording->events->pdata[i];

		if (is_surveyed && event->nr_samples)
			return event;
		if (!first && !is_software(event, PERF_COUNT_SW_DUMMY))
			first = event;
	}
	return first ?: recording->events->pdata[0];
}

struct profile *values_start(struct values *values, const struct recording *recording,
			     bool is_surveyed)
{
	g_autofree char *name = NULL;
	struct profile *profile;

	values->ticking = choose_ticking(recording, is_surveyed);
	values->events[values->ticking->index].index = TICKS_AMOUNT;
	name = name_of(values->ticking);
	profile = profile_new_ticks(is_clock(values->ticking) ? PROFILE_EVENT_CPU_TIME : name, 0);
	if (values->ticking->attributes.precise_ip && !is_clock(values->ticking))
		profile_set_skid(profile, SKID_NONE);
	return profile;
}

static bool add_value(struct event_value *value, struct profile *profile,
		      const struct recorded_event *event, GError **error)
{
	struct value_type type = { .unit = is_clock(event) ? "nanoseconds" : "count" };
	g_autofree char *stem = name_of(event);
	g_autofree char *name = g_strdup(stem);

	if (profile->nr_values == PROFILE_MAX_VALUES)
		return error_fail(error,
				  "the profile is too large: the limit is %d events with samples; "
				  "record fewer at a time",
				  MAX_SAMPLED_EVENTS);
	for (unsigned int number = 2; profile_find_value(profile, name) >= 0; number++) {
		g_free(name);
		name = g_strdup_printf("%s-%u", stem, number);
	}
	type.name = name;
	value->index = profile_add_value_type(profile, &type);
	return true;
}

bool values_count(struct values *values, struct profile *profile,
		  const struct recorded_event *event, uint64_t period, int64_t *amounts,
		  GError **error)
{
	struct event_value *value = &values->events[event->index];

	if (!value->index && !add_value(value, profile, event, error))
		return false;
	/* The other half of what a value can hold is left to the samples that were lost. */
	if (period > INT64_MAX / 2 - value->sum)
		return wire_damaged(error, "its periods add up to more than can be counted");
	value->sum += period;
	amounts[value->index] = (int64_t)period;
	if (event == values->ticking) {
		amounts[0] = 1;
		values->period = !value->nr_samples || values->period == period ? period : 0;
		values->squares += (double)period * (double)period;
	}
	value->nr_samples++;
	return true;
}

void values_finish(const struct values *values, const struct recording *recording,
		   struct profile *profile)
{
	uint64_t sum = values->events[values->ticking->index].sum;
	g_autoptr(GString) others = g_string_new(NULL);
	g_autofree char *name = name_of(values->ticking);

	profile->period = values->period;
	if (!profile->period && sum)
		profile->mean_period = (uint64_t)(values->squares / (double)sum);
	for (unsigned int i = 0; i < recording->events->len; i++) {
		const struct event_value *value = &values->events[i];

		if (value->index <= TICKS_AMOUNT)
			continue;
		event_counts_add(profile, value->index, "taken", value->nr_samples);
		g_string_append_printf(others, "%s--value %s (%" PRIu64 " samples)",
				       others->len ? ", " : "",
				       profile->value_types[value->index].name, value->nr_samples);
	}
	if (others->len)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "Ticks and the ledger are of %s. For the other events, give %s.",
				 name, others->str);
}
