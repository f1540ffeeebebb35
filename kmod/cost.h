/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The limit on what ticks cost a CPU. Time that is spent on a tick is booked three times over, and
 * a source holds back while its CPU is booked ahead, so two thirds are left for other work. What
 * the source passes over goes into the weight of a later tick, or is counted as a miss.
 */
#ifndef PROFCTL_COST_H
#define PROFCTL_COST_H

#include <linux/minmax.h>
#include <linux/percpu.h>
#include <linux/time64.h>

/*
 * Each is shared by all sessions. Timers wait until their bookings are over, while events come in
 * bursts and may run far ahead, so that on one account a storm of events would silence every timer.
 */
enum profctl_account {
	PROFCTL_ACCOUNT_TIMERS,
	PROFCTL_ACCOUNT_EVENTS,
	PROFCTL_NR_ACCOUNTS
};

/* A tick that seems to take longer was held up, as by a hypervisor: no reason to miss the next. */
#define PROFCTL_MAX_COST_NS (2 * NSEC_PER_MSEC)

DECLARE_PER_CPU(u64, profctl_booked_until[PROFCTL_NR_ACCOUNTS]);

/* With interrupts off. An NMI that comes in between can lose its booking, which does no harm. */
static inline u64 profctl_cost_booked_until(enum profctl_account account)
{
	return __this_cpu_read(profctl_booked_until[account]);
}

static inline u64 profctl_cost_booked_ahead(enum profctl_account account, u64 now)
{
	return max(profctl_cost_booked_until(account), now) - now;
}

static inline u64 profctl_cost_added(u64 booked_until, u64 end, u64 cost)
{
	cost = min_t(u64, cost, PROFCTL_MAX_COST_NS);
	return max(booked_until, end - cost) + 3 * cost;
}

/* Books @cost nanoseconds, which ended at @end. */
static inline void profctl_cost_book(enum profctl_account account, u64 end, u64 cost)
{
	__this_cpu_write(profctl_booked_until[account],
			 profctl_cost_added(profctl_cost_booked_until(account), end, cost));
}

/* For work that is done on behalf of @cpu's ticks, in any context. A race loses one booking. */
static inline void profctl_cost_book_on(unsigned int cpu, enum profctl_account account, u64 end,
					u64 cost)
{
	u64 *until = per_cpu_ptr(&profctl_booked_until[account], cpu);

	WRITE_ONCE(*until, profctl_cost_added(READ_ONCE(*until), end, cost));
}

#endif
