// SPDX-License-Identifier: GPL-2.0-only
/*
 * Ticks of CPU time, from a timer on each CPU.
 *
 * Time is cut into slots of one period, and each slot has one sampling point, at random, so that
 * periodic work cannot fall in step with it. An interrupt weighs as many points as have passed.
 * While the session is off, or the CPU runs no member, the slots stand still: what is left of one
 * goes to the next member that runs there, however short its life.
 */

#include <linux/random.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "session.h"
#include "tick.h"

#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

/* Lateness beyond this is taken to be the hypervisor's or a driver's doing, not our own cost. */
#define MAX_OWN_LATENESS_NS (100 * NSEC_PER_USEC)

/* Changed only by its own CPU, with interrupts off. @expects_member is the exception. */
struct cpu_clock {
	struct hrtimer timer;
	struct profctl_session *session;
	u64 slot; /* start of the slot that holds @due */
	u64 due; /* the next sampling point */
	u64 paused_at;
	u64 random;
	bool has_member; /* in process scope: a member is running here */
	bool expects_member; /* one may have been since before INIT */
	bool going_down; /* the CPU is, or has gone, offline */
	bool running; /* time is passing */
	bool armed;
};

static struct cpu_clock __percpu *clocks_of(const struct profctl_session *session)
{
	return (struct cpu_clock __percpu *)(unsigned long)session->source_data;
}

static void draw_point(struct cpu_clock *clock, u64 period)
{
	clock->due = clock->slot + reciprocal_scale(profctl_next_random(&clock->random), period);
}

static u64 pass_points(struct cpu_clock *clock, u64 now, u64 period)
{
	u64 points = 0;

	while (clock->due <= now) {
		u64 slots = 1;

		if (unlikely(now - clock->slot >= 2 * period))
			slots = div64_u64(now - clock->slot, period);
		points += slots;
		clock->slot += slots * period;
		draw_point(clock, period);
	}
	return points;
}

/* The points that the limit on cost puts off are not lost: the next tick weighs them. */
static u64 next_expiry(const struct cpu_clock *clock)
{
	return max(clock->due, profctl_cost_booked_until(PROFCTL_ACCOUNT_TIMERS));
}

static enum hrtimer_restart clock_fired(struct hrtimer *timer)
{
	struct cpu_clock *clock = container_of(timer, struct cpu_clock, timer);
	struct profctl_session *session = clock->session;
	u64 now, end, lateness, weight;
	struct pt_regs *regs;

	if (!clock->running) {
		clock->armed = false;
		return HRTIMER_NORESTART;
	}

	now = ktime_get_ns();
	lateness = min_t(u64, now - hrtimer_get_expires(timer), MAX_OWN_LATENESS_NS);
	weight = pass_points(clock, now, session->config.period);
	regs = get_irq_regs();
	if (unlikely(session->threads))
		profctl_threads_tick(session, regs, weight);
	else if (weight)
		profctl_tick(session, regs, weight);

	/* Only stacks and hooks can take long enough to be worth a second reading of the clock. */
	end = session->config.flags & (PROFCTL_STACKS | PROFCTL_USEDD) ? ktime_get_ns() : now;
	profctl_cost_book(PROFCTL_ACCOUNT_TIMERS, end, end - now + lateness);
	hrtimer_set_expires(timer, next_expiry(clock));
	return HRTIMER_RESTART;
}

/*
 * Pausing leaves the timer set, since reprogramming the hardware would cost more than the rest of
 * a context switch. It can only be early afterwards, and then sets itself again or stops.
 */
static void set_running(struct cpu_clock *clock, bool running)
{
	u64 now, pause;

	if (clock->running == running)
		return;
	clock->running = running;
	now = ktime_get_ns();
	if (!running) {
		clock->paused_at = now;
		return;
	}

	pause = now - clock->paused_at;
	clock->slot += pause;
	clock->due += pause;
	if (!clock->armed) {
		clock->armed = true;
		hrtimer_start(&clock->timer, next_expiry(clock), TIMER_MODE);
	}
}

/* Brings this CPU's clock in line with the session, now that @task is the one to run here. */
static void follow(struct profctl_session *session, struct cpu_clock *clock,
		   const struct task_struct *task)
{
	bool wanted = true;

	if (session->config.flags & PROFCTL_USER) {
		wanted = profctl_scope_has_member(&session->scope, task);
		WRITE_ONCE(clock->has_member, wanted);
		if (wanted)
			smp_mb(); /* Pairs with the barrier in clock_turn(). */
	}
	set_running(clock, wanted && READ_ONCE(session->on) && !clock->going_down);
}

static void clock_on_switch(void *data, bool preempt, struct task_struct *prev,
			    struct task_struct *next, unsigned int prev_state)
{
	follow(data, this_cpu_ptr(clocks_of(data)), next);
}

static void clock_on_join(struct profctl_session *session)
{
	unsigned long flags;

	local_irq_save(flags);
	follow(session, this_cpu_ptr(clocks_of(session)), current);
	local_irq_restore(flags);
}

static void turn_here(void *data)
{
	struct cpu_clock *clock = this_cpu_ptr(clocks_of(data));

	WRITE_ONCE(clock->expects_member, false);
	follow(data, clock, current);
	if (clock->running)
		return;
	/* The callback runs only here and with interrupts off, so this does not wait. */
	hrtimer_try_to_cancel(&clock->timer);
	clock->armed = false;
}

static bool must_be_told(int cpu, void *data)
{
	struct profctl_session *session = data;
	const struct cpu_clock *clock = per_cpu_ptr(clocks_of(session), cpu);

	return !(session->config.flags & PROFCTL_USER) || READ_ONCE(clock->has_member) ||
	       READ_ONCE(clock->expects_member);
}

/*
 * Anyone who may open the device can turn a session of their own on and off in a loop, so only the
 * CPUs that run a member are interrupted. Another finds out when it next switches to one.
 */
static void clock_turn(struct profctl_session *session, bool on)
{
	/* Either this sees a CPU's has_member, or follow() on that CPU sees session->on. */
	smp_mb();
	on_each_cpu_cond_mask(must_be_told, turn_here, session, true, session->config.cpus);
}

static void clock_expect_member(struct profctl_session *session, unsigned int cpu)
{
	WRITE_ONCE(per_cpu_ptr(clocks_of(session), cpu)->expects_member, true);
}

static void set_going_down(struct profctl_session *session, bool going_down)
{
	local_irq_disable();
	this_cpu_ptr(clocks_of(session))->going_down = going_down;
	turn_here(session);
	local_irq_enable();
}

static void clock_cpu_up(struct profctl_session *session)
{
	set_going_down(session, false);
}

/* A pinned timer that is left on a dying CPU would be moved to another. */
static void clock_cpu_down(struct profctl_session *session)
{
	set_going_down(session, true);
}

static int clock_init(struct profctl_session *session)
{
	struct cpu_clock __percpu *clocks;
	unsigned int cpu;

	clocks = profctl_budget_alloc_percpu(&session->budget, sizeof(*clocks));
	if (profctl_percpu_error(clocks))
		return profctl_percpu_error(clocks);
	session->source_data = (void *)(__force unsigned long)clocks;

	for_each_possible_cpu(cpu) {
		struct cpu_clock *clock = per_cpu_ptr(clocks, cpu);

		clock->session = session;
		clock->random = get_random_u64();
		draw_point(clock, session->config.period);
		profctl_hrtimer_setup(&clock->timer, clock_fired, TIMER_MODE);
	}
	return 0;
}

static void clock_destroy(struct profctl_session *session)
{
	unsigned int cpu;

	if (!clocks_of(session))
		return;
	/* OFF passes over a CPU whose clock is paused, and whose timer may still be set. */
	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu_ptr(clocks_of(session), cpu)->timer);
	profctl_budget_free_percpu(&session->budget, clocks_of(session), sizeof(struct cpu_clock));
}

const struct profctl_source profctl_clock_source = {
	.init = clock_init,
	.destroy = clock_destroy,
	.turn = clock_turn,
	.cpu_up = clock_cpu_up,
	.cpu_down = clock_cpu_down,
	.expect_member = clock_expect_member,
	.on_join = clock_on_join,
	.on_switch = clock_on_switch,
	.account = PROFCTL_ACCOUNT_TIMERS,
	.in_hardirq = true,
};

static void wall_on_switch(void *data, bool preempt, struct task_struct *prev,
			   struct task_struct *next, unsigned int prev_state)
{
	clock_on_switch(data, preempt, prev, next, prev_state);
	profctl_threads_switch(data, preempt, prev, next, prev_state);
}

/* Running threads have the same timer. The ticks of the others are those of thread.c. */
const struct profctl_source profctl_wall_source = {
	.init = clock_init,
	.destroy = clock_destroy,
	.turn = clock_turn,
	.cpu_up = clock_cpu_up,
	.cpu_down = clock_cpu_down,
	.expect_member = clock_expect_member,
	.on_join = clock_on_join,
	.on_switch = wall_on_switch,
	.account = PROFCTL_ACCOUNT_EVENTS,
	.times_all_switches = true,
	.in_hardirq = true,
};
