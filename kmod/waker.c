// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who ended a wait. That is known in the waker, while the wait's tick is taken later and elsewhere.
 * So the waker leaves its name and its innermost frames in a ring, under a ticket that the waiting
 * thread keeps. What has been overwritten by the time that the tick is counted is simply not known.
 */

#include <linux/log2.h>

#include "session.h"
#include "tick.h"

#define MAX_WAKERS 2048
#define BUDGET_PER_WAKER SZ_64K
#define BEING_WRITTEN U32_MAX

/* A CPU looks at the stack of a thread that blocks once a period, and at this many in a burst. */
#define MAX_BURST 16

/* @epoch is that of the table for which the code modules of its frames are kept alive. */
struct profctl_waker {
	u32 ticket;
	u32 nr_labels;
	u64 epoch;
	struct profctl_label labels[PROFCTL_MAX_WAKER_LABELS];
};

static size_t nr_wakers(const struct profctl_session *session)
{
	return rounddown_pow_of_two(
		clamp_t(size_t, session->budget.limit / BUDGET_PER_WAKER, 1, MAX_WAKERS));
}

static struct profctl_waker *waker_of(const struct profctl_session *session, u32 ticket)
{
	return &session->threads->wakers[ticket & (nr_wakers(session) - 1)];
}

int profctl_wakers_init(struct profctl_session *session)
{
	struct profctl_waker *wakers;

	if (!session->config.depth)
		return 0;
	wakers = profctl_budget_alloc(&session->budget, nr_wakers(session) * sizeof(*wakers));
	if (IS_ERR(wakers))
		return PTR_ERR(wakers);
	session->threads->wakers = wakers;
	return 0;
}

void profctl_wakers_destroy(struct profctl_session *session)
{
	profctl_budget_free(&session->budget, session->threads->wakers,
			    nr_wakers(session) * sizeof(struct profctl_waker));
}

/* 0 if wakers are not kept. */
u32 profctl_waker_new_ticket(struct profctl_threads *threads)
{
	return threads->wakers ? atomic_inc_return(&threads->last_ticket) & S32_MAX : 0;
}

static void describe_current(struct profctl_session *session, struct profctl_waker *waker)
{
	struct profctl_label *label = waker->labels;
	const struct profctl_frame *frames;
	u32 count;

	if (!in_task()) {
		*label = (struct profctl_label){ profctl_tag(PROFCTL_NODE_WAKER, 0) };
		waker->nr_labels = 1;
		return;
	}
	count = profctl_tick_look(session, PROFCTL_WAKER_DEPTH, &frames);
	for (u32 i = 0; i < count; i++)
		*label++ = (struct profctl_label){ profctl_tag(PROFCTL_NODE_WAKER_FRAME,
							       profctl_tag_id(frames[i].tag)),
						   { frames[i].offset } };
	label->tag = profctl_tag(PROFCTL_NODE_WAKER,
				 profctl_owner_pid(&session->owner, current, PIDTYPE_PID));
	memcpy(label->value, current->comm, sizeof(label->value));
	waker->nr_labels = count + 1;
}

/* In the waker, with interrupts off. Without privilege, an owner learns only of their own tasks. */
void profctl_waker_note(struct profctl_session *session, u32 ticket)
{
	struct profctl_waker *waker = waker_of(session, ticket);
	u64 start = ktime_get_mono_fast_ns(), end;

	if (in_task() && !session->owner.perfmon && !profctl_scope_covers(session, current))
		return;
	if (profctl_cost_booked_ahead(PROFCTL_ACCOUNT_EVENTS, start) > PROFCTL_MAX_WAITS_AHEAD_NS ||
	    xchg(&waker->ticket, BEING_WRITTEN) == BEING_WRITTEN)
		return;
	waker->epoch = profctl_tally_active(&session->tally)->epoch;
	describe_current(session, waker);
	/* Pairs with the first load in profctl_waker_recall(). */
	smp_store_release(&waker->ticket, ticket);
	end = ktime_get_mono_fast_ns();
	profctl_cost_book(PROFCTL_ACCOUNT_EVENTS, end, end - start);
}

/* Adds the labels of the sample's waker to its path, if that is still in the ring. */
void profctl_waker_recall(struct profctl_session *session, struct profctl_sample *sample)
{
	const struct profctl_waker *waker = waker_of(session, sample->waker);
	struct profctl_label *labels = sample->path.waker_labels;
	u32 count;
	u64 epoch;

	/* Pairs with the store in profctl_waker_note(). */
	if (smp_load_acquire(&waker->ticket) != sample->waker)
		return;
	count = READ_ONCE(waker->nr_labels);
	epoch = READ_ONCE(waker->epoch);
	/* A new waker may be writing, which the ticket then shows. */
	data_race(memcpy(labels, waker->labels, sizeof(waker->labels)));
	/* Pairs with the exchange in profctl_waker_note(), which shows a torn copy. */
	smp_rmb();
	if (READ_ONCE(waker->ticket) != sample->waker)
		return;
	if (epoch != sample->table->epoch) {
		labels[0] = labels[count - 1];
		count = 1;
	}
	sample->path.nr_waker_labels = count;
}

/*
 * Current is about to block, and may wake another as soon as it is back: it may hold a lock. There
 * will be no time then to wait for the unwind tables of its stack, so they are asked for now.
 */
void profctl_waker_prepare(struct profctl_session *session, u64 now)
{
	struct profctl_threads_cpu *cpu = this_cpu_ptr(session->threads->cpus);
	u64 period = session->config.period;
	const struct profctl_frame *frames;

	if (now + MAX_BURST * period < cpu->next_look || !session->threads->wakers ||
	    !READ_ONCE(session->on))
		return;
	cpu->next_look = max(cpu->next_look, now) + period;
	if (profctl_cost_booked_ahead(PROFCTL_ACCOUNT_EVENTS, now) > PROFCTL_MAX_WAITS_AHEAD_NS ||
	    !profctl_scope_covers(session, current))
		return;
	profctl_tick_look(session, PROFCTL_WAKER_DEPTH, &frames);
	profctl_cost_book(PROFCTL_ACCOUNT_EVENTS, now, ktime_get_ns() - now);
}
