// SPDX-License-Identifier: GPL-2.0-only
/*
 * A deferred tick keeps nothing of its process alive: a reference to the address space or to a file
 * would outlast wait(), and leave a program's text busy or its mount in use. So what the tick needs
 * of the process must be noted before that can exit, and a worker would often come too late.
 *
 * Each CPU has a thread for this, its scout. It has the lowest real-time priority, so it runs before
 * the interrupted task goes on. It waits for nothing, its work is bounded, and its time is booked as
 * the tick's. Where a real-time task keeps it from running, a work item stands in for it.
 */

#include <linux/sched/mm.h>
#include <linux/smpboot.h>
#include <uapi/linux/sched/types.h>

#include "scout.h"
#include "session.h"
#include "waiter.h"

#define STAND_IN_DELAY_MS 5

struct scout {
	struct llist_head ticks;
	struct irq_work wake;
	bool is_at_work;
	atomic_t is_boosted;
};

static DEFINE_PER_CPU(struct scout, scouts);
static DEFINE_PER_CPU(struct task_struct *, scout_threads);

static void survey(struct profctl_deferred *tick)
{
	if (mmap_read_trylock(tick->mm)) {
		profctl_layout_survey(tick);
		mmap_read_unlock(tick->mm);
	} else if (profctl_waiter_add(tick)) {
		return;
	}
	profctl_defer_hand_over(tick);
}

static int has_ticks(unsigned int cpu)
{
	return !llist_empty(&per_cpu(scouts, cpu).ticks);
}

static void survey_ticks_of(unsigned int cpu)
{
	struct llist_node *ticks = llist_del_all(&per_cpu(scouts, cpu).ticks);
	struct profctl_deferred *tick, *next;

	llist_for_each_entry_safe(tick, next, llist_reverse_order(ticks), queued) {
		survey(tick);
		cond_resched();
	}
}

static void end_boost(unsigned int cpu)
{
	if (atomic_xchg(&per_cpu(scouts, cpu).is_boosted, false))
		sched_set_fifo_low(per_cpu(scout_threads, cpu));
}

static void run_scout(unsigned int cpu)
{
	struct scout *scout = per_cpu_ptr(&scouts, cpu);

	/* Taking the ticks is a full barrier, which pairs with that in stand_in(). */
	WRITE_ONCE(scout->is_at_work, true);
	survey_ticks_of(cpu);
	WRITE_ONCE(scout->is_at_work, false);
	end_boost(cpu);
}

/* A scout that has been preempted has ticks that nobody else can reach, and may hold mmap_lock. */
static void boost_if_preempted(unsigned int cpu)
{
	const struct sched_attr highest = { .sched_policy = SCHED_FIFO,
					    .sched_priority = MAX_RT_PRIO - 1 };
	struct task_struct *thread = per_cpu(scout_threads, cpu);

	if (profctl_task_is_on_cpu(thread))
		return;
	sched_setattr_nocheck(thread, &highest);
	/* Fully ordered, as is end_boost(): if the scout has finished meanwhile, one of us sees it. */
	atomic_xchg(&per_cpu(scouts, cpu).is_boosted, true);
	if (!READ_ONCE(per_cpu(scouts, cpu).is_at_work))
		end_boost(cpu);
}

static void stand_in(struct work_struct *work)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (has_ticks(cpu))
			survey_ticks_of(cpu);
		profctl_witnesses_put_folios(cpu);

		/* If the scout has taken the ticks, this sees that it is at work. */
		smp_mb();
		if (READ_ONCE(per_cpu(scouts, cpu).is_at_work)) {
			boost_if_preempted(cpu);
			queue_delayed_work(profctl_workqueue, to_delayed_work(work),
					   msecs_to_jiffies(STAND_IN_DELAY_MS));
		}
	}
}

static DECLARE_DELAYED_WORK(stand_in_work, stand_in);

/* The thread of a CPU that is on its way in or out is parked, or not there yet. */
static void wake_scout(struct irq_work *wake)
{
	struct task_struct *thread = __this_cpu_read(scout_threads);

	if (thread)
		wake_up_process(thread);
	/* This task outranks the scout, and on PREEMPT_RT the thread that would end the delay. */
	if (current->prio < MAX_RT_PRIO)
		mod_delayed_work(profctl_workqueue, &stand_in_work, 0);
	else
		queue_delayed_work(profctl_workqueue, &stand_in_work,
				   msecs_to_jiffies(STAND_IN_DELAY_MS));
}

void profctl_scout_wake(void)
{
	irq_work_queue(&this_cpu_ptr(&scouts)->wake);
}

/* The tick comes back through profctl_defer_hand_over(). */
void profctl_scout_send(struct profctl_deferred *tick)
{
	llist_add(&tick->queued, &this_cpu_ptr(&scouts)->ticks);
	profctl_scout_wake();
}

/*
 * Takes up the ticks that no scout has begun on. Not in the caller: a path is relative to current's
 * root, and a caller that is exiting has none.
 */
void profctl_scouts_flush(void)
{
	mod_delayed_work(profctl_workqueue, &stand_in_work, 0);
	flush_delayed_work(&stand_in_work);
}

static void set_priority(unsigned int cpu)
{
	sched_set_fifo_low(per_cpu(scout_threads, cpu));
}

static struct smp_hotplug_thread scout_thread = {
	.store = &scout_threads,
	.setup = set_priority,
	.thread_should_run = has_ticks,
	.thread_fn = run_scout,
	.thread_comm = "profctl/%u",
};

int __init profctl_scouts_init(void)
{
	unsigned int cpu;

	/* On PREEMPT_RT any other kind would itself wait for a thread. */
	for_each_possible_cpu(cpu)
		per_cpu(scouts, cpu).wake = IRQ_WORK_INIT_HARD(wake_scout);
	return smpboot_register_percpu_thread(&scout_thread);
}

/* There is no session, and so no tick. */
void profctl_scouts_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(scouts, cpu).wake);
	profctl_scouts_flush();
	cancel_delayed_work_sync(&stand_in_work);
	smpboot_unregister_percpu_thread(&scout_thread);
}
