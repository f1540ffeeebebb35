/* SPDX-License-Identifier: GPL-2.0-only */
/* Where ticks come from: a timer, a perf counter or the scheduler. */
#ifndef PROFCTL_SOURCE_H
#define PROFCTL_SOURCE_H

#include "cost.h"

struct profctl_session;
struct task_struct;

/**
 * struct profctl_source - a kind of tick
 * @init: optional; sets session->source_data, and leaves the source off
 * @open: optional; follows @init once @cpu_up is being called, so that no CPU is overlooked
 * @destroy: optional; undoes @init, even a failed one. No probe or hotplug callback runs any more.
 * @turn: optional; starts or stops it on every CPU, and returns once it has. Hotplug is held off.
 * @clear: optional; forgets what it has gathered toward later ticks
 * @settle: optional; brings the active table's ledger up to date: before it is turned over, and with tables every second
 * @cpu_up: optional; runs on a CPU that has come online
 * @cpu_down: optional; runs on a CPU that is about to go offline
 * @expect_member: optional; a member may be running on a CPU without @on_switch having seen it
 * @on_join: optional; current may just have become a member
 * @on_switch: optional; a sched_switch probe for process scope, whose data is the session
 * @account: where its ticks' cost is booked
 * @times_all_switches: @on_switch is wanted in system scope too
 * @follows_cgroups: @on_switch is wanted for a cgroup too
 * @in_hardirq: ticks come in a hard interrupt or an NMI, with no lock held by the source
 */
struct profctl_source {
	int (*init)(struct profctl_session *session);
	int (*open)(struct profctl_session *session);
	void (*destroy)(struct profctl_session *session);
	void (*turn)(struct profctl_session *session, bool on);
	void (*clear)(struct profctl_session *session);
	void (*settle)(struct profctl_session *session);
	void (*cpu_up)(struct profctl_session *session);
	void (*cpu_down)(struct profctl_session *session);
	void (*expect_member)(struct profctl_session *session, unsigned int cpu);
	void (*on_join)(struct profctl_session *session);
	void (*on_switch)(void *session, bool preempt, struct task_struct *prev,
			  struct task_struct *next, unsigned int prev_state);
	enum profctl_account account;
	bool times_all_switches;
	bool follows_cgroups;
	bool in_hardirq;
};

extern const struct profctl_source profctl_clock_source;
extern const struct profctl_source profctl_wall_source;
extern const struct profctl_source profctl_offcpu_source;
extern const struct profctl_source profctl_software_source;
extern const struct profctl_source profctl_pmu_source;

int profctl_sources_init(void);
void profctl_sources_exit(void);

int profctl_source_init(struct profctl_session *session);
void profctl_source_destroy(struct profctl_session *session);
void profctl_source_turn(struct profctl_session *session, bool on);

#endif
