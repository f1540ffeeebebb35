// SPDX-License-Identifier: MIT
/* The view stats: what the kernel has counted for the recording and for each process. */
#include "profile/stats.h"

#include "formats/display.h"
#include "profile/event_counts.h"
#include "views/filters.h"
#include "views/head.h"
#include "views/pattern.h"
#include "views/ratios.h"
#include "views/tally.h"
#include "views/views.h"

static const struct column columns[NR_STATS] = {
	[STAT_WALL_NS] = { "wall_ns", "Wall", .type = COLUMN_NANOSECONDS },
	[STAT_USER_NS] = { "user_ns", "User", .type = COLUMN_NANOSECONDS },
	[STAT_SYSTEM_NS] = { "system_ns", "System", .type = COLUMN_NANOSECONDS },
	[STAT_PEAK_BYTES] = { "peak_bytes", "Peak", .type = COLUMN_BYTES },
	[STAT_MINOR_FAULTS] = { "minor_faults", "Faults", COLUMN_COUNT, .dispensable = 2 },
	[STAT_MAJOR_FAULTS] = { "major_faults", "Major", COLUMN_COUNT, .dispensable = 4 },
	[STAT_VOLUNTARY_SWITCHES] = { "voluntary_switches", "Waits", COLUMN_COUNT,
				      .dispensable = 2 },
	[STAT_INVOLUNTARY_SWITCHES] = { "involuntary_switches", "Preempted", COLUMN_COUNT,
					.dispensable = 3 },
	[STAT_READ_BYTES] = { "read_bytes", "Read", COLUMN_BYTES, .dispensable = 1 },
	[STAT_WRITTEN_BYTES] = { "written_bytes", "Written", COLUMN_BYTES, .dispensable = 1 },
	[STAT_DISK_READ_BYTES] = { "disk_read_bytes", "From disk", COLUMN_BYTES, .dispensable = 5 },
	[STAT_DISK_WRITTEN_BYTES] = { "disk_written_bytes", "To disk", COLUMN_BYTES,
				      .dispensable = 5 },
};

static struct cell cell_of(const struct stats *stats, enum stat_kind kind)
{
	return stats->known & STAT_BIT(kind) ? cell_number((int64_t)stats->values[kind]) :
					       (struct cell){};
}

static void describe_total(struct document *document, const struct stats *total)
{
	static const struct {
		const char *title;
		const char *words[NR_STATS];
	} lines[] = {
		{ "Time",
		  { [STAT_WALL_NS] = "wall",
		    [STAT_USER_NS] = "user",
		    [STAT_SYSTEM_NS] = "system" } },
		{ "Memory", { [STAT_PEAK_BYTES] = "at the peak of the largest process" } },
		{ "Faults", { [STAT_MINOR_FAULTS] = "minor", [STAT_MAJOR_FAULTS] = "major" } },
		{ "Switches",
		  { [STAT_VOLUNTARY_SWITCHES] = "voluntary",
		    [STAT_INVOLUNTARY_SWITCHES] = "involuntary" } },
		{ "I/O",
		  { [STAT_READ_BYTES] = "read",
		    [STAT_WRITTEN_BYTES] = "written",
		    [STAT_DISK_READ_BYTES] = "from disk",
		    [STAT_DISK_WRITTEN_BYTES] = "to disk" } },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
		g_autoptr(GString) text = g_string_new(NULL);

		for (enum stat_kind kind = 0; kind < NR_STATS; kind++) {
			if (lines[i].words[kind] && cell_of(total, kind).present)
				g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
						       display_number(document, columns[kind].type,
								      cell_of(total, kind).number),
						       lines[i].words[kind]);
		}
		document_add_text(document, NULL, lines[i].title, text->str);
	}
}

static struct table *add_table(struct document *document, const struct profile *profile,
			       const char *name, const char *title)
{
	struct table *table = document_add_table(document, name, title);

	table->in_csv = true;
	table_add_column(table, "level", NULL, COLUMN_TEXT);
	table_add_column(table, "cpu_ns", NULL, COLUMN_NANOSECONDS);
	g_array_append_vals(table->columns, columns, NR_STATS);
	table_add_column(table, LABEL_PID, "PID", COLUMN_ID);
	table_add_column(table, LABEL_PROCESS, "Process", COLUMN_TEXT);
	table_add_totals(table, profile);
	table->order = "cpu_ns";
	return table;
}

static void add_row(struct table *table, const struct stats *stats)
{
	struct cell cpu = cell_of(stats, STAT_USER_NS);

	cpu.number = (int64_t)(stats->values[STAT_USER_NS] + stats->values[STAT_SYSTEM_NS]);
	table_add_row(table);
	table_put_text(table, stats->pid ? "process" : "total");
	table_put(table, cpu);
	for (enum stat_kind kind = 0; kind < NR_STATS; kind++)
		table_put(table, cell_of(stats, kind));
	table_put(table, stats->pid ? cell_number(stats->pid) : (struct cell){});
	table_put_text(table, stats->name);
}

static void add_processes(struct selection *selection, struct document *document)
{
	const GArray *all = selection->profile->stats;
	g_autofree struct candidate *candidates = g_new0(struct candidate, all->len);
	struct table *table = add_table(document, selection->profile, "processes", "Processes");
	const struct choice choice = { "process", STEM_NONE, candidates, all->len };
	g_autofree bool *picked = NULL;

	for (guint i = 1; i < all->len; i++) {
		const struct stats *stats = &g_array_index(all, struct stats, i);

		candidates[i] = (struct candidate){ stats->name, NULL, true, stats->pid };
	}
	picked = filters_pick(selection, &choice, selection->options->processes, true);
	for (guint i = 1; i < all->len; i++) {
		if (picked[i])
			add_row(table, &g_array_index(all, struct stats, i));
	}
}

static bool lacks_a_process(const struct profile *profile)
{
	g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < profile->stats->len; i++)
		g_hash_table_add(pids, GUINT_TO_POINTER(
					       g_array_index(profile->stats, struct stats, i).pid));
	for (guint i = 0; i < profile->label_sets->len; i++) {
		const struct label *pid = label_set_find(profile->label_sets->pdata[i], LABEL_PID);

		if (pid && !g_hash_table_contains(pids, GUINT_TO_POINTER(pid->number)))
			return true;
	}
	return false;
}

bool stats_build(struct selection *selection, struct document *document, GError **error)
{
	const struct profile *profile = selection->profile;
	const struct stats *total = stats_total(profile);
	struct event_count events[PROFILE_MAX_VALUES];
	struct table *table;

	if (!total && !event_counts_list(profile, events))
		return error_fail(
			error,
			"the profile has no stats; record, watch and compare take them, but dump and a filter into a new profile do not");
	head_hide_shares(document);
	table = add_table(document, profile, "total", NULL);
	table->programs_only = true;
	add_row(table, total ?: &(struct stats){ .name = "" });
	table_put_totals(table, profile);
	if (!total)
		return true;
	describe_total(document, total);
	add_processes(selection, document);
	if (lacks_a_process(selection->profile))
		document_hint(document,
			      "some that have ticks are not listed: kernel threads never are, and "
			      "processes that exit only for root, outside a PID namespace");
	return true;
}
