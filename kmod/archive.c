// SPDX-License-Identifier: GPL-2.0-only
/*
 * A path that is not kept, or does not fit, is made coarser by one step:
 *
 *   its labels		give way to the process, or to the program's name once that has exited
 *   its stack		gives way to the bucket alone
 *   its bucket		gives way to the code module's total
 *
 * Only when a code module itself has to go are its ticks dropped.
 */

#include <linux/string.h>

#include "archive.h"
#include "session.h"

/* Until a node has been moved, its note is its weight and this. */
#define IS_KEPT BIT(31)
#define MAX_WEIGHT ((u32)IS_KEPT - 1)

/* Of what a fold leaves, this part is for coarser paths. */
#define COARSE_DIVISOR 4

/**
 * struct move - one table on its way into another
 * @session: theirs
 * @to: the target
 * @from: the source
 * @fold: what has to give way
 * @notes: by node number; the source's index, or an empty table's
 * @used: the source's nodes
 * @limit: how many the target may have, for a path to be added whole
 * @is_chosen: only nodes that are noted as kept are
 * @coarse: nodes that have been added for coarser paths
 * @max_coarse: how many may be
 */
struct move {
	struct profctl_session *session;
	struct profctl_table *to;
	const struct profctl_table *from;
	struct profctl_fold fold;
	u32 *notes;
	u32 used;
	u32 limit;
	bool is_chosen;
	u32 coarse;
	u32 max_coarse;
};

/* The nodes of a path that a coarser one is made of. */
struct outline {
	u32 leaf;
	const struct profctl_table_node *state, *process;
	/* A bit for each kind of label. */
	u32 labels;
};

static u64 ticks_at(const struct profctl_table *table, u32 number)
{
	return atomic64_read(profctl_table_ticks(table, number));
}

/* NULL if it is in none. A code module is not freed while a table refers to it. */
static struct profctl_code *code_of(struct profctl_session *session,
				    const struct profctl_table_node *node)
{
	const u32 in_code = BIT(PROFCTL_NODE_RETURN) | BIT(PROFCTL_NODE_INTERRUPTED) |
			    BIT(PROFCTL_NODE_BUCKET) | BIT(PROFCTL_NODE_TOTAL) |
			    BIT(PROFCTL_NODE_WAKER_FRAME);

	if (!(in_code & BIT(profctl_tag_kind(node->tag))))
		return NULL;
	return xa_load(&session->codes.by_id, profctl_tag_id(node->tag));
}

static bool is_doomed(const struct move *move, const struct profctl_table_node *node)
{
	const struct profctl_excerpts *store = move->fold.doomed_excerpts;
	const struct profctl_code *code;
	u32 id = profctl_tag_id(node->tag);

	if (profctl_tag_kind(node->tag) == PROFCTL_NODE_SCRIPT)
		return store && id && id - store->first < PROFCTL_EXCERPTS_PER_STORE;
	code = move->fold.has_doomed_code ? code_of(move->session, node) : NULL;
	return code && code->standing == PROFCTL_CODE_DOOMED;
}

/* Notes for each node the ticks of all paths through it. */
static void weigh(const struct profctl_table *table, u32 *notes)
{
	for (u32 number = profctl_table_used(table); number; number--) {
		u32 parent = profctl_table_node(table, number)->parent;

		notes[number] = min_t(u64, notes[number] + ticks_at(table, number), MAX_WEIGHT);
		notes[parent] = min(notes[parent] + notes[number], MAX_WEIGHT);
		cond_resched();
	}
}

/* Keeps up to @quota nodes, by the power of two of their weight. Returns how many. */
static u32 keep_heaviest(struct move *move, u32 quota)
{
	u32 counts[BITS_PER_TYPE(u32)] = {}, lightest = ARRAY_SIZE(counts), kept = 0;

	for (u32 number = 1; number <= move->used; number++) {
		counts[fls(move->notes[number])]++;
		cond_resched();
	}
	while (lightest > 1 && kept + counts[lightest - 1] <= quota)
		kept += counts[--lightest];
	for (u32 number = 1; number <= move->used; number++) {
		if (fls(move->notes[number]) >= lightest)
			move->notes[number] |= IS_KEPT;
		cond_resched();
	}
	return kept;
}

/* Returns how many nodes that adds. */
static u32 keep_path(struct move *move, u32 number)
{
	u32 added = 0;

	for (; number && !(move->notes[number] & IS_KEPT); added++) {
		move->notes[number] |= IS_KEPT;
		number = profctl_table_node(move->from, number)->parent;
	}
	cond_resched();
	return added;
}

/* The heaviest paths make the totals, and the newest are what is hot now. */
static void choose(struct move *move, u32 quota)
{
	struct list_head *slices = &move->session->history.slices;
	const struct profctl_history_slice *slice;
	u32 kept;

	move->is_chosen = true;
	weigh(move->from, move->notes);
	kept = keep_heaviest(move, quota / (list_empty(slices) ? 2 : 4));
	list_for_each_entry_reverse(slice, slices, list) {
		for (u32 i = 0; i < slice->info.nr_counts && kept < quota; i++)
			kept += keep_path(move, slice->counts[i].node);
		if (kept >= quota)
			return;
		cond_resched();
	}
	for (u32 number = move->used; number && kept < quota; number--) {
		if (ticks_at(move->from, number))
			kept += keep_path(move, number);
	}
}

static struct outline outline_of(const struct profctl_table *table, u32 number)
{
	struct outline outline = {};

	for (;;) {
		const struct profctl_table_node *node = profctl_table_node(table, number);
		enum profctl_node_kind kind = profctl_tag_kind(node->tag);

		if (kind == PROFCTL_NODE_BUCKET || kind == PROFCTL_NODE_TOTAL)
			break;
		if (kind == PROFCTL_NODE_STATE)
			outline.state = node;
		if (kind == PROFCTL_NODE_PROCESS)
			outline.process = node;
		outline.labels |= BIT(kind);
		number = node->parent;
	}
	outline.leaf = number;
	return outline;
}

/* If not, the ledger has been told of that already. */
static bool has_all_labels(const struct profctl_config *config, const struct outline *outline)
{
	u32 wanted = BIT(PROFCTL_NODE_PROCESS);

	wanted |= config->flags & PROFCTL_BY_THREAD ? BIT(PROFCTL_NODE_THREAD) : 0;
	wanted |= config->flags & PROFCTL_BY_CPU ? BIT(PROFCTL_NODE_CPU) : 0;
	wanted |= config->flags & PROFCTL_BY_TIME ? BIT(PROFCTL_NODE_TIME) : 0;
	wanted |= outline->labels & BIT(PROFCTL_NODE_AREA) ? BIT(PROFCTL_NODE_DATA) : 0;
	return (outline->labels & wanted) == wanted && profctl_tag_id(outline->process->tag);
}

static u32 add_coarse(struct move *move, u32 parent, struct profctl_table_node node, u32 limit)
{
	u32 before = profctl_table_used(move->to), number;

	node.parent = parent;
	number = profctl_table_place(move->to, &node, move->coarse < limit);
	move->coarse += profctl_table_used(move->to) - before;
	return number;
}

/* Goes down from @leaf as far as there is room. Adds the loss, if @outline has more labels. */
static u32 add_labels(struct move *move, u32 leaf, const struct outline *outline, u32 limit,
		      bool *is_cut_short)
{
	const u32 kept = BIT(PROFCTL_NODE_STATE) | BIT(PROFCTL_NODE_PROCESS);
	bool has_lost = outline->labels & ~kept;
	u32 end = leaf, next = leaf;

	if (outline->state)
		next = add_coarse(move, end, *outline->state, limit);
	if (next && outline->process) {
		struct profctl_table_node process = *outline->process;

		if (!profctl_owner_sees_process(&move->session->owner,
						profctl_tag_id(process.tag))) {
			process.tag = profctl_tag(PROFCTL_NODE_PROCESS, 0);
			has_lost = true;
		}
		end = next;
		next = add_coarse(move, end, process, limit);
	}
	*is_cut_short = !next;
	if ((has_lost || !next) && has_all_labels(&move->session->config, outline))
		return (next ?: end) | PROFCTL_MOVE_LOST_LABELS;
	return next ?: end;
}

static u32 drop(struct profctl_session *session, const struct profctl_table_node *leaf)
{
	const struct profctl_code *code = code_of(session, leaf);

	if (!code)
		return 0;
	return code->in_kernel ? PROFCTL_MOVE_DROPPED_KERNEL : PROFCTL_MOVE_DROPPED_USER;
}

static bool was_copied(u32 note)
{
	return note && !(note & PROFCTL_MOVE_COARSER);
}

/* For a node with ticks that has not been copied. Its note, and those before, are moves by now. */
static u32 coarsen(struct move *move, u32 number)
{
	const struct outline outline = outline_of(move->from, number);
	const struct profctl_table_node *leaf = profctl_table_node(move->from, outline.leaf);
	const struct profctl_table_node total = { .tag = profctl_tag(PROFCTL_NODE_TOTAL,
								     profctl_tag_id(leaf->tag)) };
	/* The oldest come first, and must not use up the room. Some is left for programs' totals. */
	u32 limit = (u64)move->max_coarse * 3 / 4 * number / move->used;
	u32 lost = leaf->parent ? PROFCTL_MOVE_LOST_STACK : 0, place = 0, result;
	bool is_cut_short;

	if (is_doomed(move, leaf))
		return drop(move->session, leaf);
	if (was_copied(move->notes[outline.leaf])) {
		result = add_labels(move, move->notes[outline.leaf], &outline, limit,
				    &is_cut_short);
		if (!is_cut_short)
			return result;
	}
	if (leaf->parent)
		place = add_coarse(move, 0, *leaf, limit);
	if (place) {
		result = add_labels(move, place, &outline, limit, &is_cut_short);
		if (!is_cut_short)
			return result | lost;
	}

	lost |= leaf->tag == total.tag ? 0 : PROFCTL_MOVE_LOST_BUCKET;
	place = add_coarse(move, 0, total, U32_MAX);
	if (!place)
		return drop(move->session, leaf);
	return add_labels(move, place, &outline, move->max_coarse, &is_cut_short) | lost;
}

/* Returns the number of its equal in the target, or 0. */
static u32 copy(struct move *move, u32 number)
{
	struct profctl_table_node node = *profctl_table_node(move->from, number);

	if ((move->is_chosen && !(move->notes[number] & IS_KEPT)) || is_doomed(move, &node))
		return 0;
	if (node.parent) {
		node.parent = move->notes[node.parent];
		if (!was_copied(node.parent))
			return 0;
	}
	return profctl_table_place(move->to, &node, profctl_table_used(move->to) < move->limit);
}

bool profctl_ledger_book_move(struct profctl_ledger *ledger, u32 move, u64 ticks)
{
	if (move & PROFCTL_MOVE_LOST_LABELS)
		ledger->lost_labels += ticks;
	if (move & PROFCTL_MOVE_LOST_STACK)
		ledger->lost_stacks += ticks;
	if (move & PROFCTL_MOVE_LOST_BUCKET)
		ledger->lost_buckets += ticks;
	if (move & PROFCTL_MOVE_DROPPED_USER)
		ledger->user -= ticks;
	if (move & PROFCTL_MOVE_DROPPED_KERNEL)
		ledger->kernel -= ticks;
	if (move & (PROFCTL_MOVE_DROPPED_USER | PROFCTL_MOVE_DROPPED_KERNEL))
		ledger->dropped += ticks;
	return move & ~(PROFCTL_MOVE_NODE | PROFCTL_MOVE_COARSER);
}

static void move_nodes(struct move *move)
{
	struct profctl_ledger *ledger = raw_cpu_ptr(move->from->ledger);

	for (u32 number = 1; number <= move->used; number++) {
		u64 ticks = ticks_at(move->from, number);
		u32 *note = &move->notes[number];

		*note = copy(move, number);
		if (!*note && ticks) {
			*note = coarsen(move, number) | PROFCTL_MOVE_COARSER;
			profctl_ledger_book_move(ledger, *note, ticks);
		}
		if (*note & PROFCTL_MOVE_NODE && ticks)
			atomic64_add(ticks,
				     profctl_table_ticks(move->to, *note & PROFCTL_MOVE_NODE));
		cond_resched();
	}
}

static struct move begin_move(struct profctl_session *session, struct profctl_table *to,
			      struct profctl_table *from)
{
	profctl_table_clear_index(from);
	return (struct move){ session,
			      to,
			      from,
			      .notes = from->index,
			      .used = profctl_table_used(from),
			      .limit = profctl_archive_limit(READ_ONCE(to->room)) };
}

static void clear_notes(u32 *notes, u32 used)
{
	if (used)
		memset32(notes, 0, used + 1);
}

void profctl_archive_merge(struct profctl_session *session, struct profctl_table *to,
			   struct profctl_table *from)
{
	struct move move = begin_move(session, to, from);

	move.max_coarse = (READ_ONCE(to->room) - move.limit) / 2;
	move_nodes(&move);
	profctl_history_add(session, from, move.notes);
	clear_notes(move.notes, move.used);
}

void profctl_archive_fold(struct profctl_session *session, struct profctl_table *to,
			  struct profctl_table *from, const struct profctl_fold *fold)
{
	struct move move = begin_move(session, to, from);

	move.fold = *fold;
	move.max_coarse = fold->nodes / COARSE_DIVISOR;
	if (move.used > fold->nodes)
		choose(&move, fold->nodes - move.max_coarse);
	move_nodes(&move);
	profctl_history_follow(&session->history, move.notes);
	clear_notes(move.notes, move.used);
}

void profctl_archive_weigh_code(struct profctl_session *session, const struct profctl_table *table,
				struct profctl_table *empty)
{
	u32 used = profctl_table_used(table);

	weigh(table, empty->index);
	for (u32 number = 1; number <= used; number++) {
		struct profctl_code *code = code_of(session, profctl_table_node(table, number));

		if (code && code->standing == PROFCTL_CODE_RETIRED)
			code->weight = max(code->weight, empty->index[number]);
		cond_resched();
	}
	clear_notes(empty->index, used);
}
