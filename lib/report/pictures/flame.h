/* SPDX-License-Identifier: MIT */
/*
 * A flame graph, apart from how it is drawn: of one profile, or of runs before and after a change.
 *
 * Each stack is as wide as its time per run on the side where that is greater, so a stack that
 * vanished is as easy to see as one that appeared. One profile is a graph with only an "after".
 *
 * A million stacks make tens of millions of boxes, of which few can be drawn. So runs are kept as
 * their distinct stacks, and only the boxes that are drawn are ever stored.
 */
#ifndef PICTURES_FLAME_H
#define PICTURES_FLAME_H

#include "diff/statistics.h"
#include "formats/brief_name.h"
#include "profile/arena.h"
#include "views/selection.h"

enum code_kind {
	CODE_PROGRAM,
	CODE_LIBRARY,
	CODE_KERNEL,
	CODE_JIT,
	CODE_OTHER, /* misses, drops, raw ranges and marks such as "[stack broken]" */
	/* The marks under which the stacks of wall time stand, in the order of their states. */
	CODE_RUNNING,
	CODE_RUNNABLE,
	CODE_BLOCKED,
};

struct flame_name {
	const char *module; /* NULL or "" for a mark */
	const char *function;
	/* NULL, or where flame_lay_out() reads that no name says what it is on the other side. */
	const bool *unmatched;
};

/* The name under which a frame matches those of other runs. Its strings are copied at once. */
typedef struct flame_name (*flame_namer)(const struct frame *frame, void *data);

/* What the boxes of one function share. The names are ready for display. */
struct flame_label {
	struct flame_name name;
	struct brief_name brief;
	enum code_kind kind;
};

/* Added up over the runs of one side. */
struct flame_sum {
	double ticks;
	double total;
	double self;
};

struct flame_box {
	const struct flame_label *label;
	struct flame_box *parent; /* NULL for the root, which stands for everything */
	unsigned int depth;
	enum code_kind kind; /* of its label or, under the mark of a state, of that */
	bool unmatched; /* its name is, or that of a box above it */
	struct flame_sum sums[NR_SIDES];
	unsigned int index;
	/* In the unit of flame_total(). */
	double left;
	double width;
	enum verdict verdict;

	/* The stacks that pass through it are those from @first to before @end, once sorted. */
	unsigned int first;
	unsigned int end;
	/* Its number among all boxes, drawn or not, and its parent's. */
	size_t serial;
	size_t parent_serial;
};

/* One distinct stack of labels. */
struct flame_stack {
	double ticks[NR_SIDES];
	double totals[NR_SIDES];
	unsigned int last_cost; /* how many costs the flame had once it had this stack's latest */
	unsigned int position; /* once sorted */
	unsigned int marks; /* how many labels, of its root and state, come before its frames */
	unsigned int depth;
	uint32_t labels[]; /* their indexes, from the root on */
};

/* What one stack cost in one run. A box's verdict depends on how its sum of these varies. */
struct flame_cost {
	struct flame_stack *stack;
	int64_t weight;
};

struct flame_run {
	enum side side;
	unsigned int end; /* its costs follow those of the run before, up to here */
};

struct flame {
	struct design design[NR_SIDES];
	double base; /* the total that is 100%, in a graph of one profile */
	bool bottom_up;
	bool ticks; /* the sums have ticks as well */
	enum column_type type; /* of totals */
	const char *noun; /* what totals count, if @type is COLUMN_COUNT */

	/*
	 * From flame_lay_out(): the first @shown boxes are drawn. The widest come first, which puts
	 * the root first and each parent before its children.
	 */
	GArray *boxes;
	unsigned int shown;
	size_t omitted;

	GPtrArray *labels;
	GPtrArray *stacks;
	GArray *costs;
	GArray *runs;
	GHashTable *known_labels;
	GHashTable *known_stacks;
	struct obstack arena;
	GStringChunk *strings;
};

struct flame *flame_new(void);
void flame_free(struct flame *flame);

typedef struct flame Flame;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flame, flame_free)

/*
 * Keeps no reference to @selection. Without a @namer, frames match by their names, and where
 * several programs ran, each has a root unless --root names another label.
 */
void flame_add_run(struct flame *flame, enum side side, struct selection *selection,
		   flame_namer namer, void *data);

/* Once, when all runs are in: places at most @max_boxes, none narrower than @min_share of the root. */
void flame_lay_out(struct flame *flame, unsigned int max_boxes, double min_share);

/* A sentence on the boxes that were left out, or NULL if none was. The caller frees it. */
char *flame_describe_omitted(const struct flame *flame);

/* Whether the stacks of each state of a thread stand under a mark. */
bool flame_marks_states(const struct selection *selection);

/* As selection_root(), but NULL where it would only repeat the mark of a state. */
const struct frame *flame_root(const struct selection *selection, const struct label_set *labels);

enum code_kind flame_kind_of(const struct frame *frame);

/* Means per run. */
double flame_total(const struct flame *flame, const struct flame_box *box, enum side side);
double flame_self(const struct flame *flame, const struct flame_box *box, enum side side);

static inline bool flame_compares(const struct flame *flame)
{
	return flame->design[BEFORE].runs > 0;
}

static inline struct flame_box *flame_box(const struct flame *flame, unsigned int index)
{
	return &g_array_index(flame->boxes, struct flame_box, index);
}

#endif
