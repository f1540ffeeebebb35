/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session: one profile being taken.
 *
 * Locks, outermost first:
 *   client->lock		which session an open file refers to
 *   session->table_lock	the verbs that read, swap or load tables, and upkeep
 *   session->lock		all verbs; never held for a fault on user memory or a path lookup
 *   defer->lock		finishing deferred ticks, which alone adds user code modules
 *   codes->lock		the registry of code modules
 *   tally->room_lock		growing and emptying tick tables
 *   a blob store's lock, a pin's lock, tally->books_lock, descriptions->lock
 * Inside session->lock also come the hotplug lock, then counters->lock, and then perf's own.
 * The raw locks of a thread and for adding one or a process are taken inside the scheduler's.
 * A watched process's mmap_lock is never taken inside any of these. Inside it only defer->waiters_lock
 * is, a spinlock. Pinned files are read, opened and let go of with none of the first five.
 * The lock of the list of sessions and netlink's lock of subscribers are held only for short,
 * and never while waiting for anything that a user controls.
 */
#ifndef PROFCTL_SESSION_H
#define PROFCTL_SESSION_H

#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "access.h"
#include "budget.h"
#include "code.h"
#include "config.h"
#include "defer.h"
#include "description.h"
#include "history.h"
#include "moved.h"
#include "probes.h"
#include "recent.h"
#include "scope.h"
#include "scratch.h"
#include "scripts.h"
#include "source.h"
#include "tally.h"
#include "thread.h"
#include "upkeep.h"

/* Things that a tick or a probe notices, and that the session's worker passes on. */
enum profctl_signal {
	PROFCTL_SIGNAL_TABLE_NEEDS_CARE,
	PROFCTL_SIGNAL_BLANK_FILLED,
	PROFCTL_SIGNAL_NEARLY_FULL,
	PROFCTL_SIGNAL_TARGET_EXITED,
	PROFCTL_SIGNAL_SHARED_PMU,
};

/* The parts of the budget that INIT sets aside. The rest is for code modules and what they keep. */
enum profctl_share {
	PROFCTL_SHARE_TABLES,
	PROFCTL_SHARE_DEFERRED,
	PROFCTL_SHARE_PROCESSES,
	PROFCTL_SHARE_THREADS,
	PROFCTL_SHARE_HISTORY,
	PROFCTL_SHARE_DESCRIPTIONS,
};

/**
 * struct profctl_session - a session
 * @config: its settings
 * @source: where its ticks come from
 * @source_data: the source's own
 * @threads: the states of its threads if it times waits, or NULL
 * @scratch: per CPU, for the stack of the tick in progress
 * @recent: per CPU, the mappings of its last ticks
 * @scripts: NULL until a code module is given a recipe
 * @descriptions: of its processes, or NULL
 * @on: changed with @lock and the hotplug lock held
 * @owner: who made it
 * @scope: whom it watches
 * @tally: its ticks
 * @codes: the code modules that they refer to
 * @moved: which copies of text are known to be a file's
 * @pins: the ways back to their files
 * @defer: ticks that are not finished
 * @history: when its newer ticks were taken
 * @upkeep: what makes room in it
 * @budget: its memory
 * @probes: its probes
 * @raised: a bit for each enum profctl_signal that holds
 * @announced: a bit for each of them that subscribers have been told of
 * @wake: queues @work from any context
 * @work: finishes deferred ticks and passes signals on
 * @hotplug: its place in the list of hotplug callbacks
 * @list: its place in the list of sessions, from before INIT allocates until FREE has freed
 * @id: its number
 * @live: from the end of INIT to the start of FREE; changed with @lock and the list's lock held.
 *	Outside that span only @refs, the two locks, @config, @budget, @id, @owner, @holder, @live
 *	itself, @pins, and @defer's waiters with their lock may be used.
 * @holder: the client whose snapshot is in the archive, or NULL; under @lock
 * @table_lock: while a verb that holds it does without @lock, only FREE can touch the archive
 *	or take a user code module away
 * @lock: see above
 * @refs: one while it is in the list, and one for each open file, call in progress, waiter
 *	and pin
 */
struct profctl_session {
	struct profctl_config config;
	const struct profctl_source *source;
	void *source_data;
	struct profctl_threads *threads;
	struct profctl_scratch **scratch;
	struct profctl_recent __percpu *recent;
	struct profctl_scripts *scripts;
	struct profctl_descriptions *descriptions;
	bool on;
	struct profctl_owner owner;
	struct profctl_scope scope;
	struct profctl_tally tally;
	struct profctl_codes codes;
	struct profctl_moved moved;

	/* Ticks that are not deferred read nothing from here on. */
	struct profctl_pins pins ____cacheline_aligned_in_smp;
	struct profctl_defer defer;
	struct profctl_history history;
	struct profctl_upkeep upkeep;
	struct profctl_budget budget;
	struct profctl_probes probes;
	unsigned long raised;
	unsigned long announced;
	struct irq_work wake;
	struct work_struct work;
	struct hlist_node hotplug;
	struct list_head list;
	u32 id;
	bool live;
	const void *holder;
	struct mutex table_lock;
	struct mutex lock;
	struct kref refs;
};

extern struct workqueue_struct *profctl_workqueue;

/* One for all sessions: a poller's entry can outlive the session that its file referred to. */
extern struct wait_queue_head profctl_pollers;

struct profctl_session *profctl_session_create(const struct profctl_init *init);
void profctl_session_free(struct profctl_session *session);
void profctl_session_put(struct profctl_session *session);
int profctl_session_turn(struct profctl_session *session, bool on);
void profctl_session_describe(struct profctl_session *session, struct profctl_status *status);
void profctl_session_raise(struct profctl_session *session, enum profctl_signal signal);
void profctl_session_lower(struct profctl_session *session, enum profctl_signal signal);

size_t profctl_session_share(const struct profctl_session *session, enum profctl_share share);

/* Safe in any context. */
static inline void profctl_session_wake(struct profctl_session *session)
{
	irq_work_queue(&session->wake);
}

#endif
