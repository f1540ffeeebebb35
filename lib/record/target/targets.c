// SPDX-License-Identifier: MIT
#include "target/targets.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "kmod/policy.h"
#include "target/proc.h"

/* A parent is idle if it ran for less than this part of the recording. */
#define IDLE_DIVISOR 20
#define LEAST_BUSY_NS 50000000

struct listed {
	pid_t pid;
	struct proc_stat stat;
};

bool targets_add_pid(struct profctl_options *options, pid_t pid, uint32_t flags)
{
	uint32_t at = 0;

	while (at < options->init.nr_targets && options->targets[at].pid != (uint32_t)pid)
		at++;
	if (at == G_N_ELEMENTS(options->targets))
		return false;
	options->init.nr_targets = MAX(options->init.nr_targets, at + 1);
	options->targets[at].pid = pid;
	options->targets[at].flags |= flags;
	profctl_options_set_pid(options, (pid_t)options->targets->pid);
	return true;
}

bool targets_add_name(struct profctl_options *options, const char *pattern)
{
	size_t size = strlen(pattern) + 1;

	if (size > sizeof(options->names) - options->init.names_size)
		return false;
	memcpy(options->names + options->init.names_size, pattern, size);
	options->init.names_size += size;
	return true;
}

/* struct listed, of all but this one. */
static GArray *list_processes(void)
{
	GArray *list = g_array_new(FALSE, FALSE, sizeof(struct listed));
	g_autoptr(GArray) pids = proc_processes();

	for (guint i = 0; i < pids->len; i++) {
		struct listed process = { .pid = g_array_index(pids, int, i) };

		if (process.pid != getpid() &&
		    proc_read_stat(process.pid, PROC_WHOLE, &process.stat))
			g_array_append_val(list, process);
	}
	return list;
}

static void add_once(GPtrArray *names, const char *name)
{
	if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
		g_ptr_array_add(names, g_strdup(name));
}

char **targets_find_names(const char *pattern)
{
	g_autoptr(GArray) list = list_processes();
	GPtrArray *names = g_ptr_array_new();

	for (int by_part = 0; by_part <= 1 && !names->len; by_part++) {
		for (guint i = 0; i < list->len; i++) {
			const struct proc_stat *stat = &g_array_index(list, struct listed, i).stat;

			if (by_part ? !stat->is_kernel_thread && strcasestr(stat->comm, pattern) :
				      profctl_policy_comm_matches(pattern, stat->comm))
				add_once(names, stat->comm);
		}
	}
	g_ptr_array_add(names, NULL);
	return (char **)g_ptr_array_free(names, FALSE);
}

static bool holds(GHashTable *pids, pid_t pid)
{
	return g_hash_table_contains(pids, GINT_TO_POINTER(pid));
}

/* Numbers wrap around, so a child may be listed before its parent. */
static void add_descendants(GHashTable *pids, const GArray *list)
{
	for (guint known = 0; known < g_hash_table_size(pids);) {
		known = g_hash_table_size(pids);
		for (guint i = 0; i < list->len; i++) {
			const struct listed *process = &g_array_index(list, struct listed, i);

			if (holds(pids, process->stat.parent))
				g_hash_table_add(pids, GINT_TO_POINTER(process->pid));
		}
	}
}

static void add_listed(const struct profctl_options *options, GArray *pids)
{
	g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) list = list_processes();

	for (uint32_t i = 0; i < options->init.nr_targets; i++) {
		if (options->targets[i].flags & PROFCTL_TARGET_TREE)
			g_hash_table_add(chosen, GINT_TO_POINTER(options->targets[i].pid));
	}
	add_descendants(chosen, list);
	for (uint32_t i = 0; i < options->init.nr_targets; i++)
		g_hash_table_add(chosen, GINT_TO_POINTER(options->targets[i].pid));
	for (guint i = 0; i < list->len; i++) {
		const struct listed *process = &g_array_index(list, struct listed, i);

		if (holds(chosen, process->pid) ||
		    profctl_policy_follows(options->names, options->init.names_size,
					   process->stat.comm))
			g_array_append_val(pids, process->pid);
	}
}

GArray *targets_processes(const struct profctl_options *options)
{
	GArray *pids;

	if (options->init.flags & PROFCTL_CGROUP)
		return proc_cgroup_processes(options->cgroup);
	if (!(options->init.flags & PROFCTL_USER))
		return proc_processes();
	pids = g_array_new(FALSE, FALSE, sizeof(int));
	if (profctl_options_list_targets(options))
		add_listed(options, pids);
	else
		g_array_append_val(pids, options->pid);
	return pids;
}

char *targets_describe(const struct profctl_options *options)
{
	GString *text;

	if (options->init.flags & PROFCTL_CGROUP)
		return g_strconcat("cgroup ", options->cgroup, NULL);
	if (!(options->init.flags & PROFCTL_USER))
		return g_strdup("system");
	if (!profctl_options_list_targets(options))
		return g_strdup_printf("process %d", options->pid);

	text = g_string_new(NULL);
	for (uint32_t i = 0; i < options->init.nr_targets; i++)
		g_string_append_printf(text, "%s%s %u", text->len ? ", " : "",
				       options->targets[i].flags & PROFCTL_TARGET_TREE ? "tree of" :
											 "process",
				       options->targets[i].pid);
	for (size_t at = 0; at < options->init.names_size; at += strlen(options->names + at) + 1)
		g_string_append_printf(text, "%sname %s", text->len ? ", " : "",
				       options->names + at);
	return g_string_free(text, FALSE);
}

static uint64_t running_ns(const struct profile *profile)
{
	bool is_cpu_time = !strcmp(profile->event, PROFILE_EVENT_CPU_TIME);

	return profile_counter(profile, is_cpu_time ? "taken" : "running") * profile->period;
}

void targets_hint_at_tree(struct profile *profile, pid_t pid)
{
	g_autoptr(GHashTable) tree = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) list = NULL;
	uint64_t started = clock_convert(profile->start_ns, CLOCK_REALTIME, CLOCK_BOOTTIME),
		 their_ns = 0;
	unsigned int count = 0;

	if (!profile->start_ns || running_ns(profile) > profile->duration_ns / IDLE_DIVISOR)
		return;
	list = list_processes();
	g_hash_table_add(tree, GINT_TO_POINTER(pid));
	add_descendants(tree, list);
	for (guint i = 0; i < list->len; i++) {
		const struct listed *process = &g_array_index(list, struct listed, i);

		if (process->pid == pid || !holds(tree, process->pid) ||
		    process->stat.start_ns > started)
			continue;
		their_ns += process->stat.user_ns + process->stat.system_ns;
		count++;
	}
	if (their_ns >= MAX(LEAST_BUSY_NS, running_ns(profile)))
		profile_add_note(
			profile, NOTE_HINT, NULL,
			"Process %d hardly ran, and --pid leaves out the children that it had "
			"already; --tree %d takes in %s.",
			pid, pid, count == 1 ? "that one" : "those");
}
