// SPDX-License-Identifier: MIT
#include "profile/event_counts.h"

#include <string.h>

/* The value of the first event, after its ticks. */
#define FIRST 1

static char *line_name(const struct profile *profile, unsigned int index, const char *line)
{
	return index == FIRST ? g_strdup(line) :
				g_strconcat(profile->value_types[index].name, ".", line, NULL);
}

static uint64_t read_line(const struct profile *profile, unsigned int index, const char *line)
{
	g_autofree char *name = line_name(profile, index, line);

	return profile_counter(profile, name);
}

void event_counts_add(struct profile *profile, unsigned int index, const char *line, uint64_t value)
{
	g_autofree char *name = line_name(profile, index, line);

	profile_add_counter(profile, name, value);
}

static bool has_ledger(const struct profile *profile, unsigned int index)
{
	g_autofree char *name = line_name(profile, index, "taken");

	return profile_has_counter(profile, name);
}

static struct event_count count_of(const struct profile *profile, unsigned int index)
{
	double taken = (double)read_line(profile, index, "taken"), sum = 0;
	double busy = taken - (double)read_line(profile, index, "idle");
	double samples = (double)read_line(profile, index, "interrupts");
	struct event_count count = { .index = index,
				     .name = profile->value_types[index].name,
				     .total = read_line(profile, index, COUNTER_EVENTS),
				     .scale = 1 };

	for (guint i = 0; i < profile->samples->len; i++)
		sum += (double)((const struct sample *)profile->samples->pdata[i])->values[index];
	if (!count.total && sum > 0 && sum < (double)INT64_MAX)
		count.total = (uint64_t)sum;
	if (busy > 0 && sum > 0) {
		count.scale += (double)read_line(profile, index, "unsampled") / taken;
		count.step = sum / busy * (samples > 0 && samples < taken ? taken / samples : 1);
	}
	return count;
}

size_t event_counts_list(const struct profile *profile,
			 struct event_count counts[PROFILE_MAX_VALUES])
{
	size_t count = 1;

	if (strcmp(profile->kind, PROFILE_KIND_TICKS) != 0 || !has_ledger(profile, FIRST))
		return 0;
	for (unsigned int index = FIRST + 1; index < profile->nr_values; index++) {
		if (has_ledger(profile, index))
			counts[count++] = count_of(profile, index);
	}
	if (count == 1 && profile_measures_time(profile))
		return 0;
	counts[0] = count_of(profile, FIRST);
	return count;
}
