/* SPDX-License-Identifier: MIT */
/* Processes and threads as /proc shows them. Any of them may be gone at any time. */
#ifndef TARGET_PROC_H
#define TARGET_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <glib.h>
#include <linux/profctl.h>

/* In place of a thread: all of a process's together. */
#define PROC_WHOLE 0

/* The times in struct proc_stat are rounded down to this. */
#define PROC_TIME_STEP_NS 10000000

struct proc_stat {
	char comm[PROFCTL_COMM_SIZE];
	/* As ps shows it: 'R', 'S', 'D', 'T', 'Z' and so on. */
	char state;
	bool is_kernel_thread;
	pid_t parent;
	uint32_t cpu;
	uint64_t minor_faults, major_faults;
	uint64_t user_ns, system_ns;
	/* CLOCK_BOOTTIME */
	uint64_t start_ns;
};

/* Arrays of int. The last has the cgroups below @folder too. */
GArray *proc_processes(void);
GArray *proc_threads(pid_t pid);
GArray *proc_children(pid_t pid);
GArray *proc_cgroup_processes(const char *folder);

/* @folder and the folders below it, level by level. */
GPtrArray *proc_cgroups(const char *folder);

/* The text of /proc/PID/task/TID/NAME, for g_free(), or NULL. */
char *proc_read(pid_t pid, pid_t tid, const char *name);

/* Its command line, with NULs between the words. Empty if it is gone, or has none. */
GBytes *proc_read_arguments(pid_t pid);

/* The number after @key in a text of proc_read(), or 0. @text may be NULL. */
uint64_t proc_number(const char *text, const char *key);

/* A thread's number in its own PID namespace; @tid itself if it is gone. */
pid_t proc_inner_id(pid_t pid, pid_t tid);

/* Returns how many bytes could be read. It takes the right to ptrace, and stops nothing. */
size_t proc_read_memory(pid_t tid, uint64_t address, void *to, size_t size);

/* False if it is gone. */
bool proc_read_stat(pid_t pid, pid_t tid, struct proc_stat *stat);

static inline bool proc_has_exited(const struct proc_stat *stat)
{
	return stat->state == 'Z' || stat->state == 'X';
}

#endif
