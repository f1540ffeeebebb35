// SPDX-License-Identifier: MIT
#include "usage/usage.h"

#include <unistd.h>

#include "base/clock.h"
#include "target/proc.h"
#include "target/targets.h"
#include "usage/exits.h"

/* What a command had as a copy of profctl stays its peak until it outgrows that. */
#define NOTABLE_INHERITANCE (4 << 20)
#define INHERITANCE_SLACK (512 << 10)

struct usage {
	const struct profctl_options *options;
	/* NULL if the kernel does not tell this user. */
	struct exits *exits;
	bool is_first_span;
	bool is_short;
	/* CLOCK_BOOTTIME */
	uint64_t start_ns, end_ns;
	/* From a pid to its struct reading. */
	GHashTable *at_start, *at_end;
	/* struct reading, of the whole machine. */
	GArray *exited;
};

static GHashTable *new_readings(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static const struct reading *find(GHashTable *readings, pid_t pid)
{
	return g_hash_table_lookup(readings, GINT_TO_POINTER(pid));
}

static void read_once(GHashTable *readings, pid_t pid)
{
	struct reading reading;

	if (!find(readings, pid) && reading_take(pid, &reading))
		g_hash_table_insert(readings, GINT_TO_POINTER(pid),
				    g_memdup2(&reading, sizeof(reading)));
}

static GHashTable *read_scope(const struct usage *usage)
{
	g_autoptr(GArray) pids = targets_processes(usage->options);
	GHashTable *readings = new_readings();

	for (guint i = 0; i < pids->len; i++)
		read_once(readings, g_array_index(pids, int, i));
	return readings;
}

struct usage *usage_start(const struct profctl_options *options)
{
	struct usage *usage = g_new(struct usage, 1);

	*usage = (struct usage){
		.options = options,
		.exits = exits_listen(),
		.is_first_span = true,
		.exited = g_array_new(FALSE, FALSE, sizeof(struct reading)),
	};
	usage->at_start = read_scope(usage);
	usage->start_ns = clock_ns(CLOCK_BOOTTIME);
	return usage;
}

void usage_free(struct usage *usage)
{
	if (!usage)
		return;
	exits_close(usage->exits);
	g_hash_table_unref(usage->at_start);
	g_clear_pointer(&usage->at_end, g_hash_table_unref);
	g_array_unref(usage->exited);
	g_free(usage);
}

/* A process scope has the later children of its members, which only their parents know of. */
static void read_later_children(struct usage *usage)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(int));
	GHashTableIter members;
	void *pid;

	g_hash_table_iter_init(&members, usage->at_start);
	while (g_hash_table_iter_next(&members, &pid, NULL))
		g_array_append_vals(pids, &(int){ GPOINTER_TO_INT(pid) }, 1);
	for (guint i = 0; i < pids->len; i++) {
		g_autoptr(GArray) children = proc_children(g_array_index(pids, int, i));

		read_once(usage->at_end, g_array_index(pids, int, i));
		for (guint at = 0; at < children->len; at++) {
			int child = g_array_index(children, int, at);
			struct proc_stat stat;

			if (!find(usage->at_start, child) &&
			    proc_read_stat(child, PROC_WHOLE, &stat) &&
			    stat.start_ns + PROC_TIME_STEP_NS > usage->start_ns)
				g_array_append_val(pids, child);
		}
	}
}

void usage_read(struct usage *usage)
{
	bool is_short = false;
	g_autoptr(GArray) exited = usage->exits ? exits_take(usage->exits, &is_short) : NULL;

	usage->end_ns = clock_ns(CLOCK_BOOTTIME);
	usage->is_short |= is_short;
	if (exited)
		g_array_append_vals(usage->exited, exited->data, exited->len);
	g_clear_pointer(&usage->at_end, g_hash_table_unref);
	usage->at_end = read_scope(usage);
	if (usage->options->init.flags & PROFCTL_USER)
		read_later_children(usage);
}

void usage_go_on(struct usage *usage)
{
	g_hash_table_unref(usage->at_start);
	usage->at_start = g_steal_pointer(&usage->at_end);
	usage->start_ns = usage->end_ns;
	usage->is_first_span = false;
	usage->is_short = false;
	g_array_set_size(usage->exited, 0);
}

static void add_key(void *pid, void *reading, void *set)
{
	g_hash_table_add(set, pid);
}

static GHashTable *sampled_pids(const struct profile *profile)
{
	GHashTable *pids = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < profile->label_sets->len; i++) {
		const struct label *pid = label_set_find(profile->label_sets->pdata[i], LABEL_PID);

		if (pid && pid->number)
			g_hash_table_add(pids, GINT_TO_POINTER(pid->number));
	}
	return pids;
}

/* A parent mostly exits after its children, so going back in time meets it first. */
static void add_exited_members(const struct usage *usage, const GArray *exited, bool has_command,
			       GHashTable *members)
{
	bool is_system = !(usage->options->init.flags & (PROFCTL_USER | PROFCTL_CGROUP));

	for (guint known = UINT_MAX; known != g_hash_table_size(members);) {
		known = g_hash_table_size(members);
		for (guint i = exited->len; i--;) {
			const struct reading *reading = &g_array_index(exited, struct reading, i);
			bool is_new = reading->end_ns && reading->start_ns >= usage->start_ns;

			if (is_system || (has_command && reading->parent == getpid()) ||
			    (is_new &&
			     g_hash_table_contains(members, GINT_TO_POINTER(reading->parent))))
				g_hash_table_add(members, GINT_TO_POINTER(reading->pid));
		}
	}
}

/* @threads are all that it has had. Returns false if there is no telling what came before the span. */
static bool find_stats(const struct usage *usage, const struct reading *last, struct stats threads,
		       struct stats *stats)
{
	const struct reading *first = find(usage->at_start, last->pid);
	uint64_t end_ns = last->end_ns ?: usage->end_ns;

	if (!first && last->start_ns + PROC_TIME_STEP_NS < usage->start_ns)
		return false;
	*stats = (struct stats){ .pid = last->pid,
				 .name = last->comm,
				 .known = threads.known | STAT_BIT(STAT_WALL_NS) };
	for (enum stat_kind kind = 0; kind < NR_STATS; kind++) {
		bool by_process = last->process.known & STAT_BIT(kind);
		uint64_t now = by_process ? last->process.values[kind] : threads.values[kind];
		uint64_t before =
			first && kind != STAT_PEAK_BYTES ?
				(by_process ? &first->process : &first->threads)->values[kind] :
				0;

		stats->values[kind] = now - MIN(before, now);
	}
	stats->values[STAT_WALL_NS] = end_ns - CLAMP(last->start_ns, usage->start_ns, end_ns);
	if (first)
		stats->values[STAT_WALL_NS] = MIN(stats->values[STAT_WALL_NS],
						  usage->end_ns - usage->start_ns);
	return true;
}

static void add_process(const struct usage *usage, const struct reading *last, struct stats threads,
			GArray *rows)
{
	struct stats stats;

	if (find_stats(usage, last, threads, &stats))
		g_array_append_val(rows, stats);
}

/* Returns how many processes that have ticks are left without a row. */
static unsigned int find_rows(struct usage *usage, const struct command *command,
			      const struct profile *profile, GArray *rows)
{
	const GArray *exited = usage->exits || !command ? usage->exited : command->reaped;
	g_autoptr(GHashTable) sampled = sampled_pids(profile), members = sampled_pids(profile);
	g_autoptr(GHashTable) lost_threads = g_hash_table_new(NULL, NULL);
	struct reading *reading;
	GHashTableIter living;
	void *pid;

	g_hash_table_foreach(usage->at_start, add_key, members);
	g_hash_table_foreach(usage->at_end, add_key, members);
	add_exited_members(usage, exited, command, members);
	for (guint i = 0; i < exited->len; i++) {
		reading = &g_array_index(exited, struct reading, i);
		if (!reading->end_ns)
			g_hash_table_insert(lost_threads, GINT_TO_POINTER(reading->pid), reading);
		else if (reading->end_ns >= usage->start_ns &&
			 g_hash_table_contains(members, GINT_TO_POINTER(reading->pid)))
			add_process(usage, reading, reading->threads, rows);
	}
	/* An orphan that is not ours is known only by its ticks. */
	g_hash_table_iter_init(&living, sampled);
	while (g_hash_table_iter_next(&living, &pid, NULL))
		read_once(usage->at_end, GPOINTER_TO_INT(pid));
	g_hash_table_iter_init(&living, usage->at_end);
	while (g_hash_table_iter_next(&living, NULL, (void **)&reading)) {
		struct stats threads = reading->threads;

		if (find(lost_threads, reading->pid))
			stats_sum(&threads, &find(lost_threads, reading->pid)->threads);
		add_process(usage, reading, threads, rows);
	}
	for (guint i = 0; i < rows->len; i++)
		g_hash_table_remove(sampled,
				    GUINT_TO_POINTER(g_array_index(rows, struct stats, i).pid));
	return g_hash_table_size(sampled);
}

static struct stats total_of_command(const struct usage *usage, const struct command *command,
				     uint64_t peak_of_rows)
{
	const struct reading *held = find(usage->at_start, command->pid);
	uint64_t inherited = held ? held->threads.values[STAT_PEAK_BYTES] : 0;
	struct stats total = command->stats;

	if (usage->exits && !usage->is_short && peak_of_rows)
		total.values[STAT_PEAK_BYTES] = peak_of_rows;
	else if (inherited > NOTABLE_INHERITANCE &&
		 total.values[STAT_PEAK_BYTES] < inherited + INHERITANCE_SLACK)
		total.known &= ~STAT_BIT(STAT_PEAK_BYTES);
	return total;
}

void usage_describe(struct usage *usage, const struct command *command, struct profile *profile)
{
	g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct stats));
	unsigned int missing = find_rows(usage, command, profile, rows);
	struct stats total = { .known = ALL_STATS };

	for (guint i = 0; i < rows->len; i++)
		stats_sum(&total, &g_array_index(rows, struct stats, i));
	total.values[STAT_WALL_NS] = usage->end_ns - usage->start_ns;
	if (command && command->family_exited && usage->is_first_span)
		total = total_of_command(usage, command, total.values[STAT_PEAK_BYTES]);
	else if (usage->is_short || (missing && !usage->exits))
		total.known &= STAT_BIT(STAT_WALL_NS);
	stats_add(profile, &total);
	for (guint i = 0; i < rows->len; i++)
		stats_add(profile, &g_array_index(rows, struct stats, i));
}
