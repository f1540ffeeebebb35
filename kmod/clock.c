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

/* Touched only by its own CPU, with interrupts off. */
struct cpu_clock {
	struct hrtimer timer;
	struct profctl_session *session;
	u64 slot; /* start of the slot that holds @due */
	u64 due; /* the next sampling point */
	u64 paused_at;
	u64 random;
	bool enabled; /* the session is on, here */
	bool running; /* and time is passing */
	bool armed;
};

/*
 * No session's timer is set for earlier than this, so that whatever their rates and the machine's
 * speed, they leave it most of its time. The points put off are not lost: the next tick weighs them.
 */
static DEFINE_PER_CPU(u64, rest_until);

static struct cpu_clock __percpu *clocks_of(const struct profctl_session *session)
{
	return (struct cpu_clock __percpu *)(unsigned long)session->source_data;
}

/* A linear congruential generator (Knuth's MMIX constants), of which the high half is good. */
static void draw_point(struct cpu_clock *clock, u64 period)
{
	clock->random = clock->random * 6364136223846793005ULL + 1442695040888963407ULL;
	clock->due = clock->slot + reciprocal_scale(upper_32_bits(clock->random), period);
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

static u64 next_expiry(const struct cpu_clock *clock)
{
	return max(clock->due, __this_cpu_read(rest_until));
}

static void rest_after(u64 end, u64 cost)
{
	__this_cpu_write(rest_until, max(end, __this_cpu_read(rest_until)) + 2 * cost);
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
	if (weight)
		profctl_tick(session, regs, weight);

	/* Only stacks and hooks can take long enough to be worth a second reading of the clock. */
	end = session->config.flags & (PROFCTL_STACKS | PROFCTL_USEDD) ? ktime_get_ns() : now;
	rest_after(end, end - now + lateness);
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

static void clock_on_switch(void *data, bool preempt, struct task_struct *prev,
			    struct task_struct *next, unsigned int prev_state)
{
	struct profctl_session *session = data;
	struct cpu_clock *clock = this_cpu_ptr(clocks_of(session));

	if (clock->enabled)
		set_running(clock, profctl_scope_has_member(&session->scope, next));
}

static void start_here(void *data)
{
	struct profctl_session *session = data;
	struct cpu_clock *clock = this_cpu_ptr(clocks_of(session));

	clock->enabled = true;
	set_running(clock, !(session->config.flags & PROFCTL_USER) ||
				   profctl_scope_has_member(&session->scope, current));
}

static void stop_here(void *data)
{
	struct cpu_clock *clock = this_cpu_ptr(clocks_of(data));

	clock->enabled = false;
	set_running(clock, false);
	/* The callback runs only here and with interrupts off, so this does not wait. */
	hrtimer_try_to_cancel(&clock->timer);
	clock->armed = false;
}

static void clock_turn(struct profctl_session *session, bool on)
{
	on_each_cpu_mask(session->config.cpus, on ? start_here : stop_here, session, true);
}

static void clock_cpu_up(struct profctl_session *session)
{
	local_irq_disable();
	if (session->on)
		start_here(session);
	local_irq_enable();
}

/* A pinned timer that is left on a dying CPU would be moved to another. */
static void clock_cpu_down(struct profctl_session *session)
{
	local_irq_disable();
	stop_here(session);
	local_irq_enable();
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
	profctl_budget_free_percpu(&session->budget, clocks_of(session), sizeof(struct cpu_clock));
}

const struct profctl_source profctl_clock_source = {
	.init = clock_init,
	.destroy = clock_destroy,
	.turn = clock_turn,
	.cpu_up = clock_cpu_up,
	.cpu_down = clock_cpu_down,
	.on_switch = clock_on_switch,
	.in_hardirq = true,
};
