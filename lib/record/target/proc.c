// SPDX-License-Identifier: MIT
#include "target/proc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"

#define PF_KTHREAD 0x00200000

/* As proc(5) numbers the fields of "stat". */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_USER_TIME = 14,
	STAT_SYSTEM_TIME = 15,
	STAT_START_TIME = 22,
	STAT_CPU = 39,
};

static GArray *list_numbers(const char *folder)
{
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
	const char *name;

	while (entries && (name = g_dir_read_name(entries))) {
		int number = (int)strtol(name, NULL, 10);

		if (number)
			g_array_append_val(numbers, number);
	}
	return numbers;
}

GArray *proc_processes(void)
{
	return list_numbers("/proc");
}

GArray *proc_threads(pid_t pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/task", pid);

	return list_numbers(folder);
}

/* @text may be NULL. A process in another PID namespace is listed as 0. */
static void add_pids(GArray *pids, char *text)
{
	for (char *word; (word = strsep(&text, "\n "));) {
		int pid = (int)strtol(word, NULL, 10);

		if (pid)
			g_array_append_val(pids, pid);
	}
}

GArray *proc_children(pid_t pid)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(int));
	g_autoptr(GArray) tids = proc_threads(pid);

	for (guint i = 0; i < tids->len; i++) {
		g_autofree char *text = proc_read(pid, g_array_index(tids, int, i), "children");

		add_pids(pids, text);
	}
	return pids;
}

static void add_members(GArray *pids, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "cgroup.procs", NULL);
	g_autofree char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	add_pids(pids, text);
}

GPtrArray *proc_cgroups(const char *folder)
{
	GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(folders, g_strdup(folder));
	for (guint i = 0; i < folders->len; i++) {
		g_autoptr(GDir) entries = g_dir_open(folders->pdata[i], 0, NULL);
		const char *name;

		while (entries && (name = g_dir_read_name(entries))) {
			g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);

			if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
			    !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
				g_ptr_array_add(folders, g_steal_pointer(&path));
		}
	}
	return folders;
}

GArray *proc_cgroup_processes(const char *folder)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(int));
	g_autoptr(GPtrArray) folders = proc_cgroups(folder);

	for (guint i = 0; i < folders->len; i++)
		add_members(pids, folders->pdata[i]);
	return pids;
}

char *proc_read(pid_t pid, pid_t tid, const char *name)
{
	g_autofree char *path = tid == PROC_WHOLE ?
					g_strdup_printf("/proc/%d/%s", pid, name) :
					g_strdup_printf("/proc/%d/task/%d/%s", pid, tid, name);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

GBytes *proc_read_arguments(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
	char *words = NULL;
	size_t size = 0;

	g_file_get_contents(path, &words, &size, NULL);
	return g_bytes_new_take(words, size);
}

uint64_t proc_number(const char *text, const char *key)
{
	const char *found = text ? strstr(text, key) : NULL;

	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

pid_t proc_inner_id(pid_t pid, pid_t tid)
{
	g_autofree char *status = proc_read(pid, tid, "status");
	char *at = status ? strstr(status, "\nNSpid:") : NULL;

	for (at = at ? at + strlen("\nNSpid:") : ""; *at == '\t';)
		tid = (pid_t)strtol(at + 1, &at, 10);
	return tid;
}

size_t proc_read_memory(pid_t tid, uint64_t address, void *to, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	struct iovec remote = { (void *)address, size };
	ssize_t count = process_vm_readv(tid, &(struct iovec){ to, size }, 1, &remote, 1, 0);

	return MAX(count, 0);
}

bool proc_read_stat(pid_t pid, pid_t tid, struct proc_stat *stat)
{
	g_autofree char *text = proc_read(pid, tid, "stat");
	char *name = text ? strchr(text, '(') : NULL, *rest = name ? strrchr(name, ')') : NULL;
	uint64_t clock_tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK), fields[STAT_CPU + 1];

	if (!rest || strlen(rest) < strlen(") R "))
		return false;
	*stat = (struct proc_stat){ .state = rest[strlen(") ")] };
	memcpy(stat->comm, name + 1, MIN(rest - name - 1, PROFCTL_COMM_SIZE - 1));
	rest += strlen(") R");
	for (int field = STAT_STATE + 1; field <= STAT_CPU; field++)
		fields[field] = strtoull(rest, &rest, 10);
	stat->is_kernel_thread = fields[STAT_FLAGS] & PF_KTHREAD;
	stat->parent = (pid_t)fields[STAT_PARENT];
	stat->cpu = fields[STAT_CPU];
	stat->minor_faults = fields[STAT_MINOR_FAULTS];
	stat->major_faults = fields[STAT_MAJOR_FAULTS];
	stat->user_ns = fields[STAT_USER_TIME] * clock_tick_ns;
	stat->system_ns = fields[STAT_SYSTEM_TIME] * clock_tick_ns;
	stat->start_ns = fields[STAT_START_TIME] * clock_tick_ns;
	return true;
}
