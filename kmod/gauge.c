// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf stops a hardware counter without a word, in two ways. It throttles one that overflows too
 * often, until the scheduler's next tick. And when there are more events than counters, they take
 * turns. Nothing is counted meanwhile, so what has been missed is estimated from the rest of the
 * time. A second counter would know, but would halve the events that fit on the PMU.
 */

#include <linux/math64.h>

#include "counter.h"

/* What perf's core sets hw.interrupts to. It has no name for that outside itself. */
#define THROTTLED U64_MAX

/* The pace is that of about this much time, so that it follows a burst. */
#define PACE_NS TICK_NSEC

/* Starting and stopping a counter may leave its two times apart by less than this part. */
#define SLACK_DIVISOR 1024

/* Waiting for more than this part of the time is worth a warning. */
#define NOTABLE_DIVISOR 100

struct settling {
	struct profctl_cpu_counter *counter;
	u64 enabled_ns;
	u64 running_ns;
	bool is_last;
};

void profctl_gauge_init(struct profctl_gauge *gauge, const struct profctl_config *config)
{
	*gauge = (struct profctl_gauge){
		.read_at = ktime_get_mono_fast_ns(),
		.in_scope = !(config->flags & (PROFCTL_USER | PROFCTL_CGROUP)),
	};
}

/* In two steps, as mul_u64_u64_div_u64() traps on x86 if its result does not fit. */
static u64 scale(u64 events, u64 ns, u64 per_ns)
{
	u64 rest, whole = div64_u64_rem(ns, per_ns, &rest);

	return events * whole + mul_u64_u64_div_u64(events, rest, per_ns);
}

static void add_unsampled(struct profctl_cpu_counter *counter, u64 events)
{
	struct profctl_session *session = counter->session;
	struct profctl_gauge *gauge = &counter->gauge;
	u64 periods = div64_u64_rem(gauge->unsampled + events, session->config.period,
				    &gauge->unsampled);

	profctl_ledger_add(profctl_tally_active(&session->tally), unsampled, periods);
}

static void note_pace(struct profctl_gauge *gauge, u64 events, u64 ns)
{
	if (gauge->pace_ns > PACE_NS) {
		gauge->pace_events = scale(gauge->pace_events, PACE_NS / 2, gauge->pace_ns);
		gauge->pace_ns = PACE_NS / 2;
	}
	gauge->pace_events += events;
	gauge->pace_ns += ns;
}

/*
 * Under a limit of one overflow for each tick of the scheduler, no stretch is free of throttling. The
 * counter has then run since the first tick after it was stopped, and those come at multiples of their length.
 */
static void note_pace_since_tick(struct profctl_gauge *gauge, u64 events, u64 now)
{
	u64 resumed_at = (div_u64(gauge->read_at, TICK_NSEC) + 1) * TICK_NSEC;

	if (now > resumed_at)
		note_pace(gauge, events, now - resumed_at);
}

/* Of @ns that began throttled, and in which @events were counted all the same. */
static u64 missed_in(const struct profctl_gauge *gauge, u64 events, u64 ns)
{
	u64 due;

	if (!gauge->pace_ns)
		return 0;
	due = scale(gauge->pace_events, ns, gauge->pace_ns);
	/* Whatever is beyond the next tick was counted, and may have been idleness. */
	return min(due - min(due, events), scale(gauge->pace_events, TICK_NSEC, gauge->pace_ns));
}

/* Books the time since the last reading. The event's count is up to date. */
static void take_reading(struct profctl_cpu_counter *counter, struct perf_event *event, u64 now,
			 bool in_scope)
{
	struct profctl_gauge *gauge = &counter->gauge;
	u64 events = local64_read(&event->count) - gauge->count;
	u64 ns = now - min(now, gauge->read_at), missed = 0;
	bool is_throttled = event->hw.interrupts == THROTTLED &&
			    event->state == PERF_EVENT_STATE_ACTIVE;

	if (gauge->in_scope) {
		profctl_ledger_add(profctl_tally_active(&counter->session->tally), counted, events);
		if (gauge->was_throttled) {
			if (is_throttled && events)
				note_pace_since_tick(gauge, events, now);
			missed = missed_in(gauge, events, ns);
			add_unsampled(counter, missed);
		} else if (events) {
			note_pace(gauge, events, ns);
		}
		gauge->unscaled += events + missed;
		gauge->untaken += events;
	}
	gauge->count += events;
	gauge->read_at = now;
	gauge->in_scope = in_scope;
	gauge->was_throttled = is_throttled;
}

/*
 * The counter sees all tasks, and overflows are only the occasions for ticks. These weigh the periods
 * that have passed in scope: none if others have had most of the events, and several if it is late.
 */
u64 profctl_gauge_overflow(struct profctl_cpu_counter *counter, struct perf_event *event, u64 now,
			   bool in_scope)
{
	struct profctl_gauge *gauge = &counter->gauge;
	s64 period = counter->session->config.period, ticks;

	if (READ_ONCE(gauge->is_busy))
		return 0;
	take_reading(counter, event, now, in_scope);
	if (!in_scope)
		return 0;
	ticks = div64_s64(gauge->untaken + period / 2, period);
	gauge->untaken -= ticks * period;
	return ticks;
}

static void set_busy(struct profctl_gauge *gauge, bool is_busy)
{
	barrier();
	WRITE_ONCE(gauge->is_busy, is_busy);
	barrier();
}

/* perf_event_read_local(), which does the same, is not exported. */
void profctl_gauge_read(struct profctl_cpu_counter *counter, bool in_scope)
{
	/* Pairs with the store in replace_counter(). */
	struct perf_event *event = smp_load_acquire(&counter->event);

	lockdep_assert_irqs_disabled();

	if (!event)
		return;
	set_busy(&counter->gauge, true);
	if (event->state == PERF_EVENT_STATE_ACTIVE)
		event->pmu->read(event);
	take_reading(counter, event, ktime_get_mono_fast_ns(), in_scope);
	set_busy(&counter->gauge, false);
}

static void settle_here(void *data)
{
	const struct settling *settling = data;
	struct profctl_cpu_counter *counter = settling->counter;
	struct profctl_gauge *gauge = &counter->gauge;
	u64 running = settling->running_ns - gauge->running_ns;
	u64 enabled = settling->enabled_ns - gauge->enabled_ns;
	u64 waited = enabled - min(enabled, running + enabled / SLACK_DIVISOR);

	profctl_gauge_read(counter, profctl_scope_includes(counter->session, current));
	if (settling->is_last) {
		/* No overflow will come for these, as when they are of short runs that none fell into. */
		set_busy(gauge, true);
		profctl_tick_miss(counter->session, div64_u64(max(gauge->untaken, 0LL),
							      counter->session->config.period));
		gauge->untaken = 0;
		set_busy(gauge, false);
	}
	if (waited > enabled / NOTABLE_DIVISOR)
		profctl_session_raise(counter->session, PROFCTL_SIGNAL_SHARED_PMU);
	/* With nothing to estimate from, the wait stands until the event has had a turn. */
	if (!running && !settling->is_last)
		return;
	set_busy(gauge, true);
	if (running)
		add_unsampled(counter, scale(gauge->unscaled, waited, running));
	gauge->unscaled = 0;
	set_busy(gauge, false);
	gauge->enabled_ns = settling->enabled_ns;
	gauge->running_ns = settling->running_ns;
}

void profctl_gauge_settle(struct profctl_cpu_counter *counter, unsigned int cpu, bool is_last)
{
	struct settling settling = { counter, .is_last = is_last };

	if (!counter->event)
		return;
	perf_event_read_value(counter->event, &settling.enabled_ns, &settling.running_ns);
	/* This fails for a CPU that is offline, which takes with it what it has not settled. */
	smp_call_function_single(cpu, settle_here, &settling, true);
}
