// SPDX-License-Identifier: MIT
/* Counting and timing. Each event charges the time since the last to the call that was on top. */
#include "calls/track.h"

#include <string.h>

/* A program may define memcmp() and the like, instrumented, and so reenter a lookup for ever. */
#define MAX_NESTED_LOOKUPS 4

#define signal_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)

static struct node *intern_node(const struct node *parent, enum calls_kind kind,
				const void *subject)
{
	struct calls_node_key key = { .parent = journal_ref(parent), .kind = kind };
	uint32_t epoch = __atomic_load_n(&events_code_epoch, __ATOMIC_ACQUIRE);
	struct node *node;

	key.what = kind == CALLS_FUNCTION ? events_frame(subject) : journal_ref(subject);
	node = journal_intern(CALLS_NODE, &key, sizeof(key), sizeof(*node));
	if (!node)
		return NULL;
	node->ref = journal_ref(node);
	node->subject = subject;
	node->parent = parent;
	/* While code is being unloaded, this never matches. */
	node->epoch = epoch & ~1U;
	return node;
}

static __attribute__((noinline)) struct node *look_up(struct track *track,
						      const struct node *parent,
						      enum calls_kind kind, const void *subject)
{
	uint32_t nested = track->lookups;
	struct node *node;

	if (nested >= MAX_NESTED_LOOKUPS)
		return NULL;
	track->lookups = nested + 1;
	node = intern_node(parent, kind, subject);
	track->lookups = nested;
	return node;
}

static inline struct node *find_child(struct track *track, const struct node *parent,
				      enum calls_kind kind, const void *subject)
{
	uint64_t hash = ((uintptr_t)subject ^ (uintptr_t)parent << 17) * 0x9e3779b97f4a7c15ULL;
	struct node **slot = &track->cache[hash >> (64 - TRACK_CACHE_BITS)];
	struct node *node = *slot;

	if (__builtin_expect(node && node->subject == subject && node->parent == parent &&
				     node->shared.key.kind == kind &&
				     node->epoch ==
					     __atomic_load_n(&events_code_epoch, __ATOMIC_RELAXED),
			     1))
		return node;
	node = look_up(track, parent, kind, subject);
	*slot = node;
	return node;
}

/* NULL if the journal has no room. */
static inline struct node *node_above(struct track *track, const struct call *caller,
				      enum calls_kind kind, const void *subject)
{
	const struct node *parent = caller->node;

	if (__builtin_expect(caller - track->stack >= CALLS_TREE_DEPTH, 0)) {
		parent = find_child(track, track->stack[CALLS_TREE_DEPTH].node, CALLS_DEEPER, NULL);
		if (!parent)
			return NULL;
	}
	return find_child(track, parent, kind, subject);
}

static inline void count(const struct track *track, int64_t *counter, int64_t amount)
{
	if (__builtin_expect(track->shares_tree, 0))
		journal_count(counter, amount);
	else
		*counter += amount;
}

static inline uint64_t charge(struct track *track)
{
	uint64_t now = events_now();
	uint64_t since = track->shared->since_ns;

	/* A signal handler may have charged a later time already. */
	if (__builtin_expect(now > since, 1)) {
		track->shared->since_ns = now;
		count(track, &track->top->node->shared.self_ns, (int64_t)(now - since));
	}
	return now;
}

static inline void set_top(struct track *track, struct call *top)
{
	signal_fence();
	track->top = top;
	signal_fence();
	track->shared->current = top->node->ref;
}

static inline void push(struct track *track, struct call call)
{
	struct call *top = track->top + 1;

	*top = call;
	set_top(track, top);
	/* A signal handler that came just before set_top() has used the same slot. */
	*top = call;
}

static void log_event(struct track *track, uint64_t now, enum calls_lane lane, uint32_t depth,
		      const struct node *node)
{
	if (!log_add(&track->log, (struct calls_event){ now, node ? node->ref : 0, depth, lane }))
		track->shared->unlogged++;
}

static inline uint32_t open_calls(const struct track *track)
{
	return track->top - track->stack - track->blocks;
}

static inline bool is_block(const struct call *call)
{
	return !call->place.function;
}

static struct call_place block_place(const struct call *caller)
{
	return (struct call_place){ .sp = caller->place.sp,
				    .return_address = caller->place.return_address };
}

/* Puts an open call or block on another caller, without counting it again. */
static struct call *move_onto(struct track *track, struct call *caller, struct call call)
{
	call.node = node_above(track, caller, call.node->shared.key.kind, call.node->subject) ?:
			    caller->node;
	if (is_block(&call))
		call.place = block_place(caller);
	caller[1] = call;
	return caller + 1;
}

static const struct journal_text *intern_name(const char *name)
{
	return journal_at(journal_text(name));
}

static const char *block_name(const struct node *node)
{
	return node->shared.key.kind == CALLS_BLOCK && node->subject ?
		       ((const struct journal_text *)node->subject)->text :
		       "";
}

/* The nodes of the old tree can still be read, though they may be the parent process's. */
bool track_plant(struct track *track, uint32_t thread)
{
	struct calls_track *shared = journal_add(sizeof(*shared));
	struct node *root = shared ? intern_node(NULL, CALLS_ROOT, shared) : NULL;
	uint32_t depths[2] = {};

	if (!root)
		return false;
	shared->thread = thread;
	shared->since_ns = events_now();
	journal_publish(shared, CALLS_TRACK);
	track->shared = shared;
	track->log = (struct log){};
	track->stack[0] = (struct call){ root, { .sp = UINTPTR_MAX } };
	for (struct call *call = track->stack + 1; call <= track->top; call++) {
		const struct node *old = call->node;
		bool block = is_block(call);

		call->node = node_above(track, call - 1, block ? CALLS_BLOCK : CALLS_FUNCTION,
					block ? intern_name(block_name(old)) :
						call->place.function) ?:
				     call[-1].node;
		if (block ? track_logs_blocks : track_logs_calls)
			log_event(track, shared->since_ns,
				  block ? CALLS_LANE_BLOCKS : CALLS_LANE_CALLS, depths[block]++,
				  call->node);
	}
	set_top(track, track->top);
	return true;
}

void track_enter(struct track *track, enum calls_kind kind, const void *subject,
		 const struct call_place *place)
{
	uint64_t now = charge(track);
	struct node *node = node_above(track, track->top, kind, subject);

	if (node)
		count(track, &node->shared.calls, 1);
	if (__builtin_expect(track->top == track->last, 0)) {
		track->overflow++;
		return;
	}
	push(track, (struct call){ node ?: track->top->node, *place });
	if (track_logs_calls)
		log_event(track, now, CALLS_LANE_CALLS, open_calls(track) - 1, node);
}

void track_return_to(struct track *track, struct call *caller)
{
	uint64_t now = charge(track);

	if (__builtin_expect(track->blocks, 0)) {
		for (const struct call *call = caller + 1; call <= track->top; call++) {
			if (is_block(call))
				caller = move_onto(track, caller, *call);
		}
	}
	set_top(track, caller);
	if (track_logs_calls)
		log_event(track, now, CALLS_LANE_CALLS, open_calls(track), NULL);
}

void track_clear(struct track *track)
{
	uint64_t now = charge(track);

	if (track_logs_calls && open_calls(track))
		log_event(track, now, CALLS_LANE_CALLS, 0, NULL);
	if (track_logs_blocks && track->blocks)
		log_event(track, now, CALLS_LANE_BLOCKS, 0, NULL);
	track->blocks = 0;
	track->overflow = 0;
	set_top(track, track->stack);
}

void track_begin_block(struct track *track, const char *name)
{
	uint64_t now = charge(track);
	struct node *node = node_above(track, track->top, CALLS_BLOCK, intern_name(name));

	if (!node)
		return;
	node->shared.calls++;
	if (track->top == track->last)
		return;
	push(track, (struct call){ node, block_place(track->top) });
	track->blocks++;
	if (track_logs_blocks)
		log_event(track, now, CALLS_LANE_BLOCKS, track->blocks - 1, node);
}

void track_end_block(struct track *track, const char *name)
{
	struct call *block = track->top, *top;
	uint64_t now;

	while (block > track->stack && !(is_block(block) && !strcmp(block_name(block->node), name)))
		block--;
	if (block == track->stack)
		return;
	now = charge(track);
	top = block - 1;
	for (const struct call *call = block; call <= track->top; call++) {
		if (is_block(call))
			track->blocks--;
		else
			top = move_onto(track, top, *call);
	}
	set_top(track, top);
	if (track_logs_blocks)
		log_event(track, now, CALLS_LANE_BLOCKS, track->blocks, NULL);
}

void track_mark(struct track *track, const char *name)
{
	struct node *node = node_above(track, track->top, CALLS_MARK, intern_name(name));

	if (!node)
		return;
	node->shared.calls++;
	if (track_logs_blocks)
		log_event(track, events_now(), CALLS_LANE_MARKS, 0, node);
}
