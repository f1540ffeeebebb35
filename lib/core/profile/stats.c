// SPDX-License-Identifier: MIT
#include "profile/stats.h"

void stats_add(struct profile *profile, const struct stats *stats)
{
	struct stats copy = *stats;

	copy.name = profile_string(profile, stats->name);
	g_array_append_val(profile->stats, copy);
}

const struct stats *stats_total(const struct profile *profile)
{
	return profile->stats->len ? &g_array_index(profile->stats, struct stats, 0) : NULL;
}

void stats_sum(struct stats *sum, const struct stats *more)
{
	for (enum stat_kind kind = 0; kind < NR_STATS; kind++)
		sum->values[kind] = kind == STAT_PEAK_BYTES ?
					    MAX(sum->values[kind], more->values[kind]) :
					    sum->values[kind] + more->values[kind];
	sum->known &= more->known;
	sum->is_whole_run &= more->is_whole_run;
}

void stats_merge(struct profile *profile, const struct profile *other)
{
	if (!stats_total(profile) || !stats_total(other)) {
		g_array_set_size(profile->stats, 0);
		return;
	}
	stats_sum(&g_array_index(profile->stats, struct stats, 0), stats_total(other));
	for (guint i = 1; i < other->stats->len; i++)
		stats_add(profile, &g_array_index(other->stats, struct stats, i));
}
