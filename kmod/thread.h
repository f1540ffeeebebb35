/* SPDX-License-Identifier: GPL-2.0-only */
/* What each thread in scope is doing, and since when. Only for sessions that time waits. */
#ifndef PROFCTL_THREAD_H
#define PROFCTL_THREAD_H

#include <linux/irq_work.h>
#include <linux/spinlock.h>

#include "policy.h"
#include "set.h"

struct profctl_sample;
struct profctl_session;
struct profctl_waker;
struct pt_regs;
struct task_struct;

/*
 * The rate does not bound how many waits end. Waits differ too much in length for one to stand for
 * others, so a CPU that is booked this far ahead does without wakers, and counts a wait as a miss
 * unless that was longer than the excess.
 */
#define PROFCTL_MAX_WAITS_AHEAD_NS (30 * NSEC_PER_MSEC)

/* One of the two kinds of time off a CPU. @owed: ticks that have no stack yet. */
struct profctl_thread_wait {
	struct profctl_grid grid;
	u64 owed;
};

/**
 * struct profctl_thread - a thread
 * @lock: guards the rest, with interrupts off. It nests inside the scheduler's locks, so nothing
 *	may be woken under it. A thread whose @state is not RUNNING cannot start to while it is held.
 * @state: enum profctl_thread_state, or 0 if that is not known yet
 * @flags: the PROFCTL_WAIT_* that only held as it left the CPU
 * @waker: the ticket of whoever ended its wait, or 0
 * @since: when its time was last added up
 * @credit_ns: how much longer it has run than its ticks say
 * @runnable: its time in that state
 * @blocked: the same
 */
struct profctl_thread {
	raw_spinlock_t lock;
	u16 state;
	u16 flags;
	u32 waker;
	u64 since;
	s64 credit_ns;
	struct profctl_thread_wait runnable;
	struct profctl_thread_wait blocked;
};

/* Touched only by its own CPU, with interrupts off. */
struct profctl_threads_cpu {
	struct irq_work charge;
	struct profctl_session *session;
	u64 random;
	u64 next_look;
};

/**
 * struct profctl_threads - all of them
 * @tasks: no references: a task is taken out in its last context switch, and is freed by RCU later
 * @threads: indexed by a task's slot in @tasks
 * @from: time counts from here: the last ON or CLEAR
 * @until: and up to here: the last OFF, or U64_MAX. Stored after @from, with release semantics.
 * @cpus: each CPU's own
 * @wakers: see waker.c; NULL without stacks
 * @last_ticket: of @wakers
 * @adding: held to add to @tasks
 *
 * States are followed while the session is off too, so that ON need not stop the world to learn them.
 */
struct profctl_threads {
	struct profctl_set tasks;
	struct profctl_thread *threads;
	u64 from;
	u64 until;
	struct profctl_threads_cpu __percpu *cpus;
	struct profctl_waker *wakers;
	atomic_t last_ticket ____cacheline_aligned_in_smp;
	raw_spinlock_t adding;
};

/* thread.c: the states. The first five do nothing in a session that times no waits. */
int profctl_threads_init(struct profctl_session *session);
void profctl_threads_stop(struct profctl_session *session);
void profctl_threads_destroy(struct profctl_session *session);
void profctl_threads_turn(struct profctl_session *session, bool on);
void profctl_threads_clear(struct profctl_session *session);
void profctl_threads_gather(struct profctl_session *session);
void profctl_threads_switch(void *session, bool preempt, struct task_struct *prev,
			    struct task_struct *next, unsigned int prev_state);
void profctl_threads_tick(struct profctl_session *session, struct pt_regs *regs, u64 weight);

/* With interrupts off. NULL if @task has none. */
struct profctl_thread *profctl_thread_lock(struct profctl_threads *threads,
					   const struct task_struct *task);
void profctl_thread_enter(struct profctl_session *session, struct profctl_thread *thread,
			  const struct task_struct *task, enum profctl_thread_state state, u64 now);
void profctl_thread_forget(struct profctl_session *session, const struct task_struct *task);

static inline void profctl_thread_unlock(struct profctl_thread *thread)
{
	__acquire(&thread->lock);
	raw_spin_unlock(&thread->lock);
}

static inline bool profctl_thread_is_owed(const struct profctl_thread *thread)
{
	return thread->runnable.owed || thread->blocked.owed;
}

/* charge.c: the ticks of waits. The last two do nothing in a session that times no waits. */
void profctl_charge_current(struct irq_work *work);
void profctl_charge_misses(struct profctl_session *session, struct profctl_thread *thread);
void profctl_charge_prepare(struct profctl_session *session);
bool profctl_charge_open_waits(struct profctl_session *session, bool may_stop);

/* waker.c */
int profctl_wakers_init(struct profctl_session *session);
void profctl_wakers_destroy(struct profctl_session *session);
u32 profctl_waker_new_ticket(struct profctl_threads *threads);
void profctl_waker_note(struct profctl_session *session, u32 ticket);
void profctl_waker_recall(struct profctl_session *session, struct profctl_sample *sample);
void profctl_waker_prepare(struct profctl_session *session, u64 now);

#endif
