// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tick is deferred when it meets code that has not been seen before, an address that only
 * mmap_lock can explain, or a file whose unwind table has not arrived, and when its walk would take
 * too long for an interrupt. It then goes through three hands:
 *
 *   the tick		copies the registers and the stack
 *   a scout		notes the mappings that those point into (scout.c, layout.c)
 *   the worker		adds new code modules, walks the stack and counts the tick
 *
 * Only the scout needs the process. The worker may sleep, and the tick may wait there for an unwind
 * table, but by then it consists of copies.
 */

#include <linux/delay.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "resolve.h"
#include "scout.h"
#include "session.h"
#include "waiter.h"
#include "walk.h"

/* Objects in the reserve, which lasts until the worker next runs: for each CPU, and at least. */
#define FLAT_RESERVE_PER_CPU 64U
#define STACKS_RESERVE_PER_CPU 128U
#define MIN_STACKS_RESERVE 1024U

/* The worker tops the reserve up after this many ticks. */
#define TOP_UP_INTERVAL 16

#define CALLERS_PIECES \
	DIV_ROUND_UP(PROFCTL_MAX_DEPTH * sizeof(struct profctl_frame), PROFCTL_PIECE_SIZE)

struct flat_record {
	struct profctl_deferred tick;
	struct profctl_place place;
};

/* It fills a piece, so that one pool serves for both. */
struct stack_record {
	struct profctl_deferred tick;
	void *stack[PROFCTL_STACK_PIECES];
	void *callers[CALLERS_PIECES];
	struct profctl_place places[];
};

#define STACK_PLACES \
	((PROFCTL_PIECE_SIZE - sizeof(struct stack_record)) / sizeof(struct profctl_place))
static_assert(sizeof_field(struct profctl_layout, in_doubt) * BITS_PER_BYTE >= STACK_PLACES);
static_assert(STACK_PLACES >= 48);

void profctl_defer_prepare(struct profctl_defer *defer)
{
	init_llist_head(&defer->surveyed);
	spin_lock_init(&defer->waiters_lock);
	INIT_LIST_HEAD(&defer->waiters);
	mutex_init(&defer->lock);
	INIT_LIST_HEAD(&defer->waiting);
}

int profctl_defer_init(struct profctl_session *session)
{
	size_t share = profctl_session_share(session, PROFCTL_SHARE_DEFERRED);
	struct profctl_defer *defer = &session->defer;
	unsigned int cpus = num_online_cpus();

	if (!(session->config.flags & PROFCTL_STACKS))
		return profctl_pool_init(&defer->pool, &session->budget, sizeof(struct flat_record),
					 FLAT_RESERVE_PER_CPU * cpus, share);

	defer->scratch = profctl_scratch_new(session, false);
	if (IS_ERR(defer->scratch))
		return PTR_ERR(defer->scratch);
	return profctl_pool_init(&defer->pool, &session->budget, PROFCTL_PIECE_SIZE,
				 max(STACKS_RESERVE_PER_CPU * cpus, MIN_STACKS_RESERVE), share);
}

static atomic_t *unsurveyed_of(struct profctl_defer *defer, const struct profctl_table *table)
{
	return &defer->unsurveyed[table->epoch & 1];
}

/* The rest is kept for ticks that do not know their leaf, in case no table ever comes. */
static bool may_wait(const struct profctl_defer *defer)
{
	return READ_ONCE(defer->lent) < profctl_pool_may_lend(&defer->pool);
}

/* Whether ticks that wait for unwind tables have taken half of the room that they may have. */
bool profctl_defer_is_crowded(const struct profctl_defer *defer)
{
	return READ_ONCE(defer->lent) > profctl_pool_may_lend(&defer->pool) / 2;
}

static size_t callers_size(const struct profctl_sample *sample)
{
	return sample->path.nr_callers * sizeof(*sample->path.callers);
}

static bool save_callers(struct profctl_deferred *tick)
{
	if (profctl_copy_buffer(&tick->callers, tick->sample.path.callers,
				callers_size(&tick->sample)))
		return true;
	profctl_copy_release(&tick->callers);
	return false;
}

static void restore_callers(struct profctl_defer *defer, struct profctl_deferred *tick)
{
	if (!defer->scratch)
		return;
	profctl_scratch_lend(defer->scratch, &tick->sample.path);
	profctl_copy_read(&tick->callers, 0, defer->scratch->callers, callers_size(&tick->sample));
	profctl_copy_release(&tick->callers);
}

static struct profctl_deferred *take_record(struct profctl_session *session,
					    const struct profctl_sample *sample)
{
	struct profctl_pool *pool = &session->defer.pool;
	void *record = profctl_pool_take(pool, true);
	struct profctl_deferred *tick = record;

	if (!tick)
		return NULL;
	tick->session = session;
	tick->sample = *sample;
	tick->sample.task = NULL;
	tick->stack = (struct profctl_copy){ .pool = pool, .cpu = smp_processor_id() };
	tick->callers = tick->stack;
	if (session->config.flags & PROFCTL_STACKS) {
		struct stack_record *with_stack = record;

		tick->stack.pieces = with_stack->stack;
		tick->callers.pieces = with_stack->callers;
		tick->layout = (struct profctl_layout){ 0, STACK_PLACES, with_stack->places };
	} else {
		tick->layout = (struct profctl_layout){ 0, 1,
							&((struct flat_record *)record)->place };
	}
	if (save_callers(tick))
		return tick;
	profctl_pool_give(pool, smp_processor_id(), tick);
	return NULL;
}

/* Takes a reference to process->pid. @task has an address space, so it has not been released. */
static void note_process(struct profctl_process *process, struct task_struct *task)
{
	process->key = profctl_anon_key(task);
	process->pid = get_pid(task_tgid(task));
	process->start_ns = task->group_leader->start_time;
	process->uid = rcu_dereference_protected(task->real_cred, true)->euid;
	memcpy(process->comm, task->group_leader->comm, sizeof(process->comm));
	process->comm[sizeof(process->comm) - 1] = '\0';
}

/* In the tick. Returns false if there is no room, and the caller must count @sample as it is. */
bool profctl_defer_sample(struct profctl_session *session, struct profctl_sample *sample,
			  const struct profctl_code *without_table, unsigned int max_pieces)
{
	struct profctl_defer *defer = &session->defer;
	struct profctl_deferred *tick = NULL;

	/* One that may not wait still goes to the worker if that is how the table gets asked for. */
	if (!without_table || may_wait(defer) ||
	    READ_ONCE(without_table->unwind_state) != PROFCTL_TABLE_WANTED)
		tick = take_record(session, sample);
	if (!tick) {
		/* A top-up that was refused memory is tried again only when the worker runs. */
		if (READ_ONCE(defer->pool.is_short))
			profctl_session_wake(session);
		profctl_sample_starve(sample);
		return false;
	}

	if (sample->walkable &&
	    !profctl_copy_user_stack(&tick->stack, sample->task, profctl_cursor_sp(&sample->cursor),
				     max_pieces))
		tick->sample.starved = true;
	tick->instruction.address = 0;
	if (sample->walkable && sample->cursor.interrupted)
		profctl_copy_user_word(&tick->instruction, sample->cursor.ip);
	profctl_witness_take(&tick->witness, profctl_cursor_address(&sample->cursor));
	note_process(&tick->process, sample->task);
	tick->mm = current->mm;
	mmgrab(tick->mm);

	profctl_ledger_add(sample->table, deferred, sample->weight);
	atomic_inc(unsurveyed_of(defer, sample->table));
	profctl_scout_send(tick);
	return true;
}

/* For scouts and waiters, whether or not they got the layout. The session may be gone afterwards. */
void profctl_defer_hand_over(struct profctl_deferred *tick)
{
	struct profctl_session *session = tick->session;
	atomic_t *unsurveyed = unsurveyed_of(&session->defer, tick->sample.table);

	mmdrop(tick->mm);
	llist_add(&tick->queued, &session->defer.surveyed);
	queue_work(profctl_workqueue, &session->work);
	atomic_dec_return_release(unsurveyed);
}

static void finish(struct profctl_session *session, struct profctl_deferred *tick)
{
	struct profctl_pool *pool = &session->defer.pool;
	unsigned int cpu = tick->stack.cpu;

	profctl_sample_count(session, &tick->sample);
	profctl_tally_care(session);
	profctl_copy_release(&tick->stack);
	profctl_pool_give(pool, cpu, tick);
	profctl_pool_trim(pool, cpu);
}

static unsigned int objects_of(const struct profctl_deferred *tick)
{
	return 1 + tick->stack.held + tick->callers.held;
}

/* Walks as far as it can, and then either counts the tick or leaves it to wait for a table. */
static void advance(struct profctl_session *session, struct profctl_deferred *tick)
{
	struct profctl_defer *defer = &session->defer;
	struct profctl_space space;

	restore_callers(defer, tick);
	profctl_space_open_layout(&space, session, &tick->layout);
	if (profctl_walk_deferred(tick, &space) != PROFCTL_WALK_DONE) {
		tick->waits_for = space.last->code;
		profctl_code_want_table(session, space.last->code);
		if (may_wait(defer) && save_callers(tick)) {
			list_add(&tick->list, &defer->waiting);
			WRITE_ONCE(defer->lent, defer->lent + objects_of(tick));
			return;
		}
		profctl_sample_starve(&tick->sample);
	}
	finish(session, tick);
}

static void advance_and_book(struct profctl_session *session, struct profctl_deferred *tick)
{
	unsigned int cpu = tick->stack.cpu;
	u64 start = ktime_get_ns(), end;

	advance(session, tick);
	end = ktime_get_ns();
	profctl_cost_book_on(cpu, session->source->account, end, end - start);
}

static void stop_waiting(struct profctl_defer *defer, struct profctl_deferred *tick)
{
	list_del(&tick->list);
	WRITE_ONCE(defer->lent, defer->lent - objects_of(tick));
}

static void take_up_surveyed(struct profctl_session *session)
{
	struct llist_node *surveyed = llist_del_all(&session->defer.surveyed);
	struct profctl_deferred *tick, *next;
	unsigned int done = 0;

	lockdep_assert_held(&session->defer.lock);

	llist_for_each_entry_safe(tick, next, llist_reverse_order(surveyed), queued) {
		profctl_layout_add_codes(tick);
		put_pid(tick->process.pid);
		advance_and_book(session, tick);
		if (!(++done % TOP_UP_INTERVAL))
			profctl_pool_top_up(&session->defer.pool);
		cond_resched();
	}
	profctl_pool_top_up(&session->defer.pool);
}

void profctl_defer_run(struct profctl_session *session)
{
	profctl_waiters_give_up(session);
	mutex_lock(&session->defer.lock);
	take_up_surveyed(session);
	mutex_unlock(&session->defer.lock);
}

static bool has_unsurveyed(struct profctl_defer *defer, const struct profctl_table *table)
{
	if (table)
		return atomic_read_acquire(unsurveyed_of(defer, table));
	return atomic_read_acquire(&defer->unsurveyed[0]) ||
	       atomic_read_acquire(&defer->unsurveyed[1]);
}

/*
 * No more ticks are being taken for @table (NULL: for any). Once this returns, each of them has been
 * counted or waits for an unwind table.
 */
void profctl_defer_drain(struct profctl_session *session, const struct profctl_table *table)
{
	if (has_unsurveyed(&session->defer, table))
		profctl_scouts_flush();
	while (has_unsurveyed(&session->defer, table)) {
		profctl_defer_run(session);
		fsleep(USEC_PER_MSEC);
	}
	profctl_defer_run(session);
}

/* Goes on with the ticks whose table has arrived or has been refused. */
void profctl_defer_resume(struct profctl_session *session)
{
	struct profctl_defer *defer = &session->defer;
	struct profctl_deferred *tick, *next;

	mutex_lock(&defer->lock);
	/* One that waits again, or for the first time, goes to the head, behind this loop. */
	list_for_each_entry_safe(tick, next, &defer->waiting, list) {
		if (READ_ONCE(tick->waits_for->unwind_state) == PROFCTL_TABLE_WANTED)
			continue;
		stop_waiting(defer, tick);
		/* A timer would pay for all of them at once, with one long silence. */
		if (session->source->account == PROFCTL_ACCOUNT_TIMERS)
			advance(session, tick);
		else
			advance_and_book(session, tick);
		/* There may be thousands, and the worker cannot get in meanwhile. */
		if (!llist_empty(&defer->surveyed))
			take_up_surveyed(session);
		cond_resched();
	}
	mutex_unlock(&defer->lock);
}

/* Counts every tick that was taken for @table (NULL: for any), with as much stack as it has. */
void profctl_defer_finish(struct profctl_session *session, const struct profctl_table *table)
{
	struct profctl_defer *defer = &session->defer;
	struct profctl_deferred *tick, *next;

	profctl_defer_drain(session, table);
	mutex_lock(&defer->lock);
	list_for_each_entry_safe(tick, next, &defer->waiting, list) {
		if (table && tick->sample.table != table)
			continue;
		stop_waiting(defer, tick);
		restore_callers(defer, tick);
		finish(session, tick);
		cond_resched();
	}
	mutex_unlock(&defer->lock);
}

/* No tick is left. */
void profctl_defer_destroy(struct profctl_session *session)
{
	profctl_pool_destroy(&session->defer.pool);
	profctl_scratch_free(session, session->defer.scratch);
}
