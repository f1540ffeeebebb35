/* SPDX-License-Identifier: MIT */
/*
 * libprofctl: profile a phase of your own program. Link with "pkg-config --cflags --libs profctl".
 *
 * A function that can fail returns NULL or -1 and sets errno. Strings are copied, so they stay the
 * caller's.
 */
#ifndef PROFCTL_H
#define PROFCTL_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/*
 * Options
 *
 * They mirror the flags of "profctl init". Zero is the default in every number, and values are
 * checked by profctl_session_init(). One thread at a time may change a set of options.
 */
struct profctl_options;

#define PROFCTL_OPTION_STACKS (1U << 0) /* count whole stacks */
#define PROFCTL_OPTION_KERNEL_VERBOSE (1U << 1) /* buckets inside kernel code too */
#define PROFCTL_OPTION_HOOKS (1U << 2) /* call other kernel modules' tick hooks */
#define PROFCTL_OPTION_NO_TABLES (1U << 3) /* keep only the ledger */
#define PROFCTL_OPTION_NO_PIN (1U << 4) /* hold no reference to any file */
#define PROFCTL_OPTION_BY_THREAD (1U << 5) /* label ticks with their process and thread */
#define PROFCTL_OPTION_BY_CPU (1U << 6) /* with their CPU */
#define PROFCTL_OPTION_BY_TIME (1U << 7) /* with their time slice */

/* The defaults: a flat profile of the CPU time of this process and its later children. */
struct profctl_options *profctl_options_new(void);

/* NULL is fine. Sessions do not refer to their options. */
void profctl_options_free(struct profctl_options *options);

/* Replaces the PROFCTL_OPTION_* flags. EINVAL: an unknown flag. */
int profctl_options_set_flags(struct profctl_options *options, unsigned int flags);

/*
 * A session with a name outlives the program, until it is freed. EINVAL: the name is not 1 to 31
 * letters, digits, '.', '_' and '-'.
 */
int profctl_options_set_name(struct profctl_options *options, const char *name);

/* What to profile; the last of these three calls holds. @path is a cgroup2 folder. */
void profctl_options_set_pid(struct profctl_options *options, pid_t pid);
void profctl_options_set_system(struct profctl_options *options);
int profctl_options_set_cgroup(struct profctl_options *options, const char *path);

/* Narrows the system or a cgroup to the CPUs added. EINVAL: @cpu is 8,192 or more. */
int profctl_options_add_cpu(struct profctl_options *options, unsigned int cpu);

/*
 * What a tick stands for: "cpu-time", "wall", "off-cpu", "cycles", "instructions", "cache-misses",
 * "branch-misses", "page-faults" or "context-switches" (else EINVAL). The first two tick at a rate,
 * the others once in a period of so many events.
 */
int profctl_options_set_event(struct profctl_options *options, const char *event);
void profctl_options_set_rate(struct profctl_options *options, unsigned int hz);
void profctl_options_set_period(struct profctl_options *options, uint64_t events);

void profctl_options_set_bucket(struct profctl_options *options, unsigned int bytes);
void profctl_options_set_memory(struct profctl_options *options, uint64_t bytes);
void profctl_options_set_depth(struct profctl_options *options, unsigned int frames);
void profctl_options_set_slice(struct profctl_options *options, uint64_t nanoseconds);

/* Measures only the code modules added, such as "libm". EINVAL: empty. E2BIG: over 16 KiB. */
int profctl_options_add_only(struct profctl_options *options, const char *module);

/* Counts the addresses from @low up to @high as a code module. E2BIG: over 64 ranges. */
int profctl_options_add_range(struct profctl_options *options, uint64_t low, uint64_t high,
			      unsigned int bucket);

/*
 * Sessions
 *
 * Any thread may use a session, until one frees or closes it. Given NULL, the verbs fail with
 * EINVAL, so a program that could not get a session runs on unprofiled. They fail with ENOENT once
 * another process has freed the session.
 */
struct profctl_session;

/*
 * Creates a session, zeroed and off; @options may be NULL. Without a name it ends with the program.
 *
 * Under "profctl record --paused", options that give no name and no other target return record's
 * session instead, as record set it up.
 *
 * ENODEV: the module is not loaded. EPROTO: it is of another version. EACCES: no access to
 * /dev/profctl, or lockdown. EPERM: the options need CAP_PERFMON. EINVAL: a bad value. EEXIST: the
 * name is taken. EDQUOT, EUSERS: too many sessions. EOPNOTSUPP: the machine cannot count the event.
 * ENOPKG: stacks were asked for, and the profctl program is not installed.
 */
struct profctl_session *profctl_session_init(const struct profctl_options *options);

/* Both return the previous state, 1 for on and 0 for off, and are safe in a signal handler. */
int profctl_session_on(struct profctl_session *session);
int profctl_session_off(struct profctl_session *session);

/* Zeroes the counts. EBUSY: a dump is under way. */
int profctl_session_clear(struct profctl_session *session);

/* Discard the dumped ticks, once the file is safely written. */
#define PROFCTL_SESSION_DUMP_CLEAR (1U << 0)

/*
 * Writes the ticks so far to @path, in the format of its ending, or as text to standard output if
 * @path is NULL. The work is done by the profctl program, which raises no SIGCHLD and which wait()
 * does not see. Signals to the calling thread wait until it is done.
 *
 * ENOPKG: that program is not installed. EIO: it failed and gave the cause on standard error; the
 * ticks are still in the session.
 */
int profctl_session_dump(struct profctl_session *session, const char *path, unsigned int flags);

/*
 * Ends the session and frees @session; NULL is fine. Record's session, and in a forked child the
 * parent's, are only closed.
 */
void profctl_session_free(struct profctl_session *session);

/* Reaches a named session, such as "default" of "profctl init". ENOENT: there is none. */
struct profctl_session *profctl_session_open(const char *name);

/* Frees @session and leaves a named session as it is. NULL is fine. */
void profctl_session_close(struct profctl_session *session);

/*
 * Marks
 *
 * Under "profctl record --calls", adds an event called @name to the calling thread's call tree and
 * timeline. Otherwise, or given NULL, it does nothing. Safe in a signal handler; keeps errno.
 */
void profctl_mark(const char *name);

/*
 * Timers
 *
 * Named regions that nest, with a tree for each thread. They need no set-up, no kernel module and no
 * privilege. With PROFCTL_TIMERS=FILE in the environment they are saved at exit, and under
 * "profctl record" they are in its file and label its ticks.
 *
 * A name is 1 to 4,096 bytes, and only its text counts. Starting a timer that is running is a
 * recursion, which is counted but not timed again. Stopping one stops those still running inside it.
 * Misuse gets one warning on standard error, so results need no check.
 *
 * EINVAL: a bad name. ENOENT: the timer to stop is not running in this thread. E2BIG: past a limit.
 * EBUSY: called from a signal handler or an allocator, in the middle of another of these calls.
 */
int profctl_timer_start(const char *name);
int profctl_timer_stop(const char *name);

/* For names that do not end with a NUL. */
int profctl_timer_start_n(const char *name, size_t length);
int profctl_timer_stop_n(const char *name, size_t length);

/* Stands for a name, which then need not be read. It serves every thread, and is never freed. */
struct profctl_timer;

struct profctl_timer *profctl_timer_handle(const char *name);
int profctl_timer_start_handle(struct profctl_timer *timer);
int profctl_timer_stop_handle(struct profctl_timer *timer);

/* Times from here to the end of the block, whether that is left by return, goto or an exception. */
#define PROFCTL_TIMER_SCOPE(name) PROFCTL_TIMER_SCOPE_AT(name, __COUNTER__)

/* Only for that macro. */
#define PROFCTL_TIMER_SCOPE_AT(name, number) PROFCTL_TIMER_SCOPE_AS(name, number)
#define PROFCTL_TIMER_SCOPE_AS(name, number)                                        \
	struct profctl_timer *const profctl_scope_##number                          \
		__attribute__((__cleanup__(profctl_timer_scope_end), __unused__)) = \
			profctl_timer_scope_begin(name)
struct profctl_timer *profctl_timer_scope_begin(const char *name);
void profctl_timer_scope_end(struct profctl_timer *const *timer);

/*
 * Turns a measure on or off: "wall", which alone is on by default; "user", "system", or "cpu" for
 * both; or one of the counters "cycles", "instructions", "cache-references", "cache-misses",
 * "branches", "branch-misses", "page-faults", "context-switches" and "cpu-migrations".
 * PROFCTL_TIMERS_OPTIONS, a list such as "cpu,cycles,no-wall", has the last word.
 *
 * EINVAL: no such option. EBUSY: it would be a change, and a timer has already started.
 */
int profctl_timers_set_option(const char *name, int on);

/*
 * While timers are disabled, no thread's starts count; timers that are running go on until their
 * stop. Both return the previous state, 1 for enabled and 0 for disabled.
 */
int profctl_timers_enable(void);
int profctl_timers_disable(void);

/* Zeroes the timers of all threads. Those that are running count from now. */
void profctl_timers_reset(void);

/* CLOCK_MONOTONIC, and the calling thread's CPU time, in nanoseconds. Any may be NULL. */
void profctl_timers_stamp(int64_t *wall, int64_t *user, int64_t *system);

/* Over all threads, ended ones too, instead of the calling one. */
#define PROFCTL_TIMER_ALL_THREADS (1U << 0)

/*
 * One figure of a timer, over all its places in the tree: "calls", "recursions", "wall", "self",
 * "max", "min", "user", "system" or a counter. Times are in nanoseconds, and a call that is running
 * counts up to now.
 *
 * EINVAL: no such figure. ENOENT: the timer has never run. ENODATA: the figure is not measured, or
 * is unavailable on this machine.
 */
int profctl_timer_query(const char *name, const char *figure, unsigned int flags, int64_t *value);

/*
 * Writes the timers of all threads to @path, in the format of its ending; they keep running. In
 * @path, %p is the pid, %r the MPI rank or else the pid, %h the host and %% a percent sign. The work
 * is done as for profctl_session_dump(), with the same errors.
 */
int profctl_timers_save(const char *path);

/* The same as text, on standard output. */
int profctl_timers_print(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
