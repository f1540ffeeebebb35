// SPDX-License-Identifier: MIT
/*
 * From stacks to boxes. Once sorted, the stacks that pass through a box are neighbours. So one sweep
 * over them meets every box, and needs to hold only those of the current stack and the widest.
 */
#include <math.h>
#include <string.h>

#include "formats/display.h"
#include "pictures/flame.h"

/* The chance that any box is coloured although nothing has changed. */
#define COLOR_RISK 0.05

struct sweep {
	struct flame *flame;
	/* The boxes of the current stack, by depth. */
	struct flame_box *open;
	unsigned int depth;
	size_t nr_opened;
	/* Those that have a width, of which the flame keeps the widest @room. */
	size_t nr_boxes;
	unsigned int room;
	bool is_trimmed;
};

static const struct flame_label root_label = {
	.name = { .module = "", .function = "all" },
	.brief = { .text = "all" },
	.kind = CODE_OTHER,
};

static unsigned int shared_depth(const struct flame_stack *a, const struct flame_stack *b)
{
	unsigned int depth = 0;

	while (depth < MIN(a->depth, b->depth) && a->labels[depth] == b->labels[depth])
		depth++;
	return depth;
}

static int compare_names(const void *left, const void *right, void *labels)
{
	const struct flame_label *a = ((GPtrArray *)labels)->pdata[*(const uint32_t *)left];
	const struct flame_label *b = ((GPtrArray *)labels)->pdata[*(const uint32_t *)right];

	return strcmp(a->name.function, b->name.function);
}

/* By a label's index, its place in the alphabet. */
static uint32_t *rank_labels(GPtrArray *labels)
{
	g_autoptr(GArray) order = g_array_sized_new(false, false, sizeof(uint32_t), labels->len);
	uint32_t *ranks = g_new(uint32_t, labels->len);

	for (uint32_t i = 0; i < labels->len; i++)
		g_array_append_val(order, i);
	g_array_sort_with_data(order, compare_names, labels);
	for (uint32_t i = 0; i < labels->len; i++)
		ranks[g_array_index(order, uint32_t, i)] = i;
	return ranks;
}

static int compare_stacks(const void *left, const void *right, void *data)
{
	const struct flame_stack *a = *(struct flame_stack *const *)left;
	const struct flame_stack *b = *(struct flame_stack *const *)right;
	unsigned int depth = shared_depth(a, b);
	const uint32_t *ranks = data;

	if (depth == MIN(a->depth, b->depth))
		return (a->depth > b->depth) - (a->depth < b->depth);
	return ranks[a->labels[depth]] < ranks[b->labels[depth]] ? -1 : 1;
}

/* A parent is no narrower than its children, so it stays ahead of them. Equals go by name. */
static int compare_widest_first(const void *left, const void *right)
{
	const struct flame_box *a = left, *b = right;

	if (a->width != b->width)
		return a->width > b->width ? -1 : 1;
	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return (a->serial > b->serial) - (a->serial < b->serial);
}

static void trim_boxes(struct sweep *sweep)
{
	GArray *boxes = sweep->flame->boxes;

	g_array_sort(boxes, compare_widest_first);
	g_array_set_size(boxes, MIN(boxes->len, sweep->room));
	sweep->is_trimmed = true;
}

static void offer_box(struct sweep *sweep, const struct flame_box *box)
{
	struct flame *flame = sweep->flame;

	sweep->nr_boxes++;
	if (sweep->is_trimmed && compare_widest_first(box, flame_box(flame, sweep->room - 1)) > 0)
		return;
	if (g_array_append_vals(flame->boxes, box, 1)->len == 2 * sweep->room)
		trim_boxes(sweep);
}

static void open_box(struct sweep *sweep, const struct flame_label *label, unsigned int first)
{
	const struct flame_box *parent = &sweep->open[sweep->depth++];

	sweep->open[sweep->depth] = (struct flame_box){
		.label = label,
		.depth = sweep->depth,
		.kind = parent->kind > CODE_OTHER ? parent->kind : label->kind,
		.first = first,
		.serial = ++sweep->nr_opened,
		.parent_serial = parent->serial,
	};
}

static void close_boxes(struct sweep *sweep, unsigned int depth, unsigned int end)
{
	for (; sweep->depth > depth; sweep->depth--) {
		struct flame_box *box = &sweep->open[sweep->depth], *parent = box - 1;

		for (enum side side = BEFORE; side < NR_SIDES; side++) {
			parent->sums[side].ticks += box->sums[side].ticks;
			parent->sums[side].total += box->sums[side].total;
		}
		parent->width += box->width;
		box->end = end;
		if (box->width > 0)
			offer_box(sweep, box);
	}
}

/* The box that a stack ends in has just been opened: no stack comes after one that continues it. */
static void charge_stack(struct sweep *sweep, const struct flame_stack *stack)
{
	struct flame_box *last = &sweep->open[sweep->depth];
	struct flame_box *innermost = sweep->flame->bottom_up ? &sweep->open[1 + stack->marks] :
								last;

	for (enum side side = BEFORE; side < NR_SIDES; side++) {
		last->sums[side].ticks = stack->ticks[side];
		last->sums[side].total = stack->totals[side];
		last->width = fmax(last->width, flame_total(sweep->flame, last, side));
		innermost->sums[side].self += stack->totals[side];
	}
}

static unsigned int greatest_depth(const GPtrArray *stacks)
{
	unsigned int depth = 0;

	for (unsigned int i = 0; i < stacks->len; i++)
		depth = MAX(depth, ((const struct flame_stack *)stacks->pdata[i])->depth);
	return depth;
}

/* Leaves the widest @room in the flame, in order, and returns how many there are in all. */
static size_t find_boxes(struct flame *flame, unsigned int room)
{
	GPtrArray *stacks = flame->stacks;
	g_autofree struct flame_box *open = g_new(struct flame_box, greatest_depth(stacks) + 1);
	g_autofree uint32_t *ranks = rank_labels(flame->labels);
	struct sweep sweep = { .flame = flame, .open = open, .room = room };

	open[0] =
		(struct flame_box){ .label = &root_label, .kind = CODE_OTHER, .end = stacks->len };
	g_ptr_array_sort_with_data(stacks, compare_stacks, ranks);
	for (unsigned int i = 0; i < stacks->len; i++) {
		struct flame_stack *stack = stacks->pdata[i];

		stack->position = i;
		close_boxes(&sweep, i ? shared_depth(stacks->pdata[i - 1], stack) : 0, i);
		while (sweep.depth < stack->depth)
			open_box(&sweep, flame->labels->pdata[stack->labels[sweep.depth]], i);
		charge_stack(&sweep, stack);
	}
	close_boxes(&sweep, 0, stacks->len);
	offer_box(&sweep, &open[0]);
	trim_boxes(&sweep);
	return sweep.nr_boxes;
}

static void place_boxes(struct flame *flame)
{
	g_autoptr(GHashTable) by_serial = g_hash_table_new(NULL, NULL);
	g_autofree double *filled = g_new0(double, flame->shown);

	for (unsigned int i = 0; i < flame->shown; i++) {
		struct flame_box *box = flame_box(flame, i);
		const struct flame_name *name = &box->label->name;

		box->index = i;
		g_hash_table_insert(by_serial, GSIZE_TO_POINTER(box->serial), box);
		if (!i)
			continue;
		box->parent = g_hash_table_lookup(by_serial, GSIZE_TO_POINTER(box->parent_serial));
		box->unmatched = box->parent->unmatched || (name->unmatched && *name->unmatched);
		box->left = box->parent->left + filled[box->parent->index];
		filled[box->parent->index] += box->width;
	}
}

/* Adds each box's total in one run to its series. */
static void add_run_totals(const struct flame *flame, unsigned int index, struct cost *costs)
{
	const struct flame_run *run = &g_array_index(flame->runs, struct flame_run, index);
	/* The sum of the stacks before each position. */
	g_autofree int64_t *before = g_new0(int64_t, flame->stacks->len + 1);

	for (unsigned int i = index ? run[-1].end : 0; i < run->end; i++) {
		const struct flame_cost *cost = &g_array_index(flame->costs, struct flame_cost, i);

		before[cost->stack->position + 1] = cost->weight;
	}
	for (unsigned int i = 0; i < flame->stacks->len; i++)
		before[i + 1] += before[i];
	for (unsigned int i = 0; i < flame->shown; i++) {
		const struct flame_box *box = flame_box(flame, i);
		int64_t total = before[box->end] - before[box->first];

		if (total)
			series_add(&costs[i].series[run->side], (double)total);
	}
}

static void judge_boxes(struct flame *flame)
{
	g_autofree struct cost *costs = g_new0(struct cost, flame->shown);
	g_autofree struct cost **all = g_new(struct cost *, flame->shown);

	for (unsigned int i = 0; i < flame->runs->len; i++)
		add_run_totals(flame, i, costs);
	for (unsigned int i = 0; i < flame->shown; i++)
		all[i] = &costs[i];
	costs_estimate(all, flame->shown, flame->design, COLOR_RISK);
	for (unsigned int i = 0; i < flame->shown; i++) {
		if (!flame_box(flame, i)->unmatched)
			flame_box(flame, i)->verdict = costs[i].change.verdict;
	}
}

void flame_lay_out(struct flame *flame, unsigned int max_boxes, double min_share)
{
	size_t count;

	/* No stack is looked up any more, and the sweep has a use for the memory. */
	g_hash_table_remove_all(flame->known_stacks);
	/* One more, to say how wide those are that are left out. */
	count = find_boxes(flame, max_boxes + 1);
	flame->shown = 1;
	while (flame->shown < MIN(flame->boxes->len, max_boxes) &&
	       flame_box(flame, flame->shown)->width >= min_share * flame_box(flame, 0)->width)
		flame->shown++;
	flame->omitted = count - flame->shown;
	place_boxes(flame);
	if (flame_compares(flame))
		judge_boxes(flame);
}

char *flame_describe_omitted(const struct flame *flame)
{
	GString *text;

	if (!flame->omitted)
		return NULL;
	text = g_string_new("Left out: the narrowest ");
	display_count(text, (int64_t)flame->omitted);
	g_string_append(text, " of ");
	display_count(text, (int64_t)(flame->shown + flame->omitted));
	g_string_append_printf(text,
			       " boxes, the widest of them %.2g%% of the graph. They count in the "
			       "boxes above them; narrow the profile with a filter to see them.",
			       100 * flame_box(flame, flame->shown)->width /
				       flame_box(flame, 0)->width);
	return g_string_free(text, false);
}
