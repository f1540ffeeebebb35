// SPDX-License-Identifier: MIT
/* The figures of a diff: wall time, CPU time and peak memory, from the stats of its runs. */
#include <string.h>

#include "diff/parts.h"

static const struct diff_figure blanks[NR_FIGURES] = {
	[FIGURE_WALL] = { .name = "wall_time", .title = "Wall time", .type = COLUMN_NANOSECONDS },
	[FIGURE_CPU] = { .name = "cpu_time", .title = "CPU time", .type = COLUMN_NANOSECONDS },
	[FIGURE_MEMORY] = { .name = "peak_memory", .title = "Memory", .type = COLUMN_BYTES },
};

/* Each is the sum of these. */
static const uint32_t parts[NR_FIGURES] = {
	[FIGURE_WALL] = STAT_BIT(STAT_WALL_NS),
	[FIGURE_CPU] = STAT_BIT(STAT_USER_NS) | STAT_BIT(STAT_SYSTEM_NS),
	[FIGURE_MEMORY] = STAT_BIT(STAT_PEAK_BYTES),
};

/* "wall", "wall-time" and "Wall_time" are one; so are "memory" and "peak". */
static bool is_named(const struct diff_figure *figure, const char *value)
{
	g_autofree char *name = g_strdelimit(g_ascii_strdown(value, -1), "- ", '_');
	g_auto(GStrv) words = g_strsplit(figure->name, "_", -1);

	return !strcmp(name, figure->name) ||
	       (strcmp(name, "time") != 0 && g_strv_contains((const char *const *)words, name));
}

void diff_init_figures(struct diff *diff)
{
	const char *value = diff->options.report.value;

	memcpy(diff->figures, blanks, sizeof(blanks));
	for (enum figure figure = 0; value && !diff->options.timers && figure < NR_FIGURES;
	     figure++) {
		if (is_named(&blanks[figure], value))
			diff->chosen_figure = &diff->figures[figure];
	}
	diff->are_whole_runs = true;
}

void diff_add_to_figures(struct diff *diff, enum side side, const struct profile *profile)
{
	const struct stats *total = stats_total(profile);

	diff->are_whole_runs &= total && total->is_whole_run;
	for (enum figure figure = 0; total && figure < NR_FIGURES; figure++) {
		uint64_t sum = 0;

		if ((total->known & parts[figure]) != parts[figure])
			continue;
		for (enum stat_kind kind = 0; kind < NR_STATS; kind++)
			sum += parts[figure] & STAT_BIT(kind) ? total->values[kind] : 0;
		series_add(&diff->figures[figure].row.cost.series[side], (double)sum);
		diff->figures[figure].nr_runs++;
	}
}

bool diff_has_figure(const struct diff *diff, const struct diff_figure *figure)
{
	return figure->nr_runs && figure->nr_runs == diff->runs->len;
}

/* They are counted exactly, and so vary only from run to run. */
struct change diff_estimate_figure(const struct diff *diff, const struct diff_figure *figure,
				   double risk)
{
	const struct design exact[NR_SIDES] = { { diff->design[BEFORE].runs, 0 },
						{ diff->design[AFTER].runs, 0 } };

	return change_estimate(figure->row.cost.series, exact, risk);
}
