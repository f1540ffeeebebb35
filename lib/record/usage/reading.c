// SPDX-License-Identifier: MIT
#include "usage/reading.h"

#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "base/clock.h"
#include "target/proc.h"

#define SECTOR_SIZE 512
#define OF_IO                                                       \
	(STAT_BIT(STAT_READ_BYTES) | STAT_BIT(STAT_WRITTEN_BYTES) | \
	 STAT_BIT(STAT_DISK_READ_BYTES) | STAT_BIT(STAT_DISK_WRITTEN_BYTES))

static struct stats stats_of_stat(const struct proc_stat *stat)
{
	return (struct stats){
		.known = READING_OF_PROCESS,
		.values = { [STAT_USER_NS] = stat->user_ns,
			    [STAT_SYSTEM_NS] = stat->system_ns,
			    [STAT_MINOR_FAULTS] = stat->minor_faults,
			    [STAT_MAJOR_FAULTS] = stat->major_faults },
	};
}

/* It takes the right to ptrace. */
static void read_io(pid_t pid, pid_t tid, struct stats *stats)
{
	g_autofree char *io = proc_read(pid, tid, "io");

	stats->known |= io ? OF_IO : 0;
	stats->values[STAT_READ_BYTES] = proc_number(io, "rchar:");
	stats->values[STAT_WRITTEN_BYTES] = proc_number(io, "wchar:");
	stats->values[STAT_DISK_READ_BYTES] = proc_number(io, "\nread_bytes:");
	stats->values[STAT_DISK_WRITTEN_BYTES] = proc_number(io, "\nwrite_bytes:");
}

static void add_thread(struct reading *reading, pid_t tid)
{
	g_autofree char *status = proc_read(reading->pid, tid, "status");
	struct proc_stat stat;
	struct stats thread;

	if (!status || !proc_read_stat(reading->pid, tid, &stat) || proc_has_exited(&stat))
		return;
	thread = stats_of_stat(&stat);
	thread.known = ALL_STATS & ~OF_IO;
	thread.values[STAT_PEAK_BYTES] = proc_number(status, "\nVmHWM:") << 10;
	thread.values[STAT_VOLUNTARY_SWITCHES] = proc_number(status, "\nvoluntary_ctxt_switches:");
	thread.values[STAT_INVOLUNTARY_SWITCHES] = proc_number(status,
							       "\nnonvoluntary_ctxt_switches:");
	read_io(reading->pid, tid, &thread);
	stats_sum(&reading->threads, &thread);
}

/* /proc rounds each time down to a hundredth of a second, while the process's clock has their sum. */
static void refine_times(pid_t pid, struct stats *stats)
{
	uint64_t *user = &stats->values[STAT_USER_NS], *system = &stats->values[STAT_SYSTEM_NS],
		 all;
	struct timespec time;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) || clock_gettime(clock, &time))
		return;
	all = time.tv_sec * NS_PER_SECOND + time.tv_nsec;
	if (all > *user + *system)
		*(*system > *user ? system : user) += all - *user - *system;
}

static bool read_process(pid_t pid, struct reading *reading, struct proc_stat *stat)
{
	if (!proc_read_stat(pid, PROC_WHOLE, stat) || stat->is_kernel_thread)
		return false;
	*reading = (struct reading){
		.pid = pid,
		.parent = stat->parent,
		.start_ns = stat->start_ns,
		.process = stats_of_stat(stat),
		.threads.known = ALL_STATS,
	};
	memcpy(reading->comm, stat->comm, sizeof(reading->comm));
	refine_times(pid, &reading->process);
	return true;
}

bool reading_take(pid_t pid, struct reading *reading)
{
	g_autoptr(GArray) tids = NULL;
	struct proc_stat stat;

	if (!read_process(pid, reading, &stat))
		return false;
	tids = proc_threads(pid);
	for (guint i = 0; i < tids->len; i++)
		add_thread(reading, g_array_index(tids, int, i));
	return !proc_has_exited(&stat) || tids->len > 1;
}

static uint64_t ns_of(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000ULL;
}

pid_t reading_reap(pid_t pid, int *status, struct reading *reading, struct stats *family)
{
	struct proc_stat stat;
	bool is_read = read_process(pid, reading, &stat);
	struct rusage usage = {};

	*family = (struct stats){ .is_whole_run = true };
	read_io(pid, PROC_WHOLE, family);
	pid = wait4(pid, status, 0, &usage);
	family->known |= ALL_STATS & ~(STAT_BIT(STAT_READ_BYTES) | STAT_BIT(STAT_WRITTEN_BYTES));
	family->values[STAT_USER_NS] = ns_of(usage.ru_utime);
	family->values[STAT_SYSTEM_NS] = ns_of(usage.ru_stime);
	family->values[STAT_PEAK_BYTES] = (uint64_t)usage.ru_maxrss << 10;
	family->values[STAT_MINOR_FAULTS] = usage.ru_minflt;
	family->values[STAT_MAJOR_FAULTS] = usage.ru_majflt;
	family->values[STAT_VOLUNTARY_SWITCHES] = usage.ru_nvcsw;
	family->values[STAT_INVOLUNTARY_SWITCHES] = usage.ru_nivcsw;
	family->values[STAT_DISK_READ_BYTES] = (uint64_t)usage.ru_inblock * SECTOR_SIZE;
	family->values[STAT_DISK_WRITTEN_BYTES] = (uint64_t)usage.ru_oublock * SECTOR_SIZE;

	if (!is_read)
		*reading = (struct reading){};
	reading->end_ns = clock_ns(CLOCK_BOOTTIME);
	/* No child lives without a fault. */
	if (reading->process.values[STAT_MINOR_FAULTS] == family->values[STAT_MINOR_FAULTS])
		reading->threads = *family;
	else
		reading->threads = reading->process;
	return pid;
}
