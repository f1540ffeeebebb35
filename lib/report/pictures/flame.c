// SPDX-License-Identifier: MIT
#include "pictures/flame.h"

#include <math.h>
#include <string.h>

#include "formats/display.h"
#include "profile/hash.h"
#include "views/call_tree.h"

/* In characters. Templates make names of many kilobytes, and an SVG repeats them for each box. */
#define MAX_NAME_LENGTH 1000
/* The chance that any box is coloured although nothing has changed. */
#define COLOR_RISK 0.05

static const struct flame_label root_label = { { .module = "", .function = "all" }, CODE_OTHER };

static guint box_hash(const void *key)
{
	const struct flame_box *box = key;

	return hash_pointer(hash_pointer(0, box->parent), box->label);
}

static gboolean box_equal(const void *left, const void *right)
{
	const struct flame_box *a = left, *b = right;

	return a->parent == b->parent && a->label == b->label;
}

/* A label, and the whole name that tells it from others that begin alike. */
struct keyed_label {
	struct flame_label label;
	const char *whole_name;
};

static guint label_hash(const void *key)
{
	const struct keyed_label *keyed = key;

	return hash_pointer(hash_pointer(0, keyed->label.name.module), keyed->whole_name);
}

static gboolean label_equal(const void *left, const void *right)
{
	const struct keyed_label *a = left, *b = right;

	return a->label.name.module == b->label.name.module && a->whole_name == b->whole_name;
}

struct flame *flame_new(void)
{
	struct flame *flame = g_new0(struct flame, 1);
	struct flame_box root = { .label = &root_label };

	flame->boxes = g_ptr_array_new_with_free_func(g_free);
	flame->known_boxes = g_hash_table_new(box_hash, box_equal);
	flame->labels = g_hash_table_new_full(label_hash, label_equal, g_free, NULL);
	flame->strings = g_string_chunk_new(4096);
	flame->noun = "";
	g_ptr_array_add(flame->boxes, g_memdup2(&root, sizeof(root)));
	return flame;
}

void flame_free(struct flame *flame)
{
	if (!flame)
		return;
	g_hash_table_unref(flame->known_boxes);
	g_hash_table_unref(flame->labels);
	g_ptr_array_unref(flame->boxes);
	g_string_chunk_free(flame->strings);
	g_free(flame);
}

/* Other tools' files have only the name to go by. */
static enum code_kind kind_by_name(const char *name)
{
	if (g_str_has_suffix(name, ".so") || strstr(name, ".so.") || !strcmp(name, "[vdso]"))
		return CODE_LIBRARY;
	if (g_str_has_prefix(name, "[kernel"))
		return CODE_KERNEL;
	return *name == '[' ? CODE_OTHER : CODE_PROGRAM;
}

static enum code_kind kind_of(const struct frame *frame)
{
	if (!frame->module)
		return CODE_OTHER;
	switch (frame->module->mapping->kind) {
	case MAPPING_FILE:
	case MAPPING_UNKNOWN:
		return kind_by_name(frame->module->mapping->name);
	case MAPPING_VDSO:
		return CODE_LIBRARY;
	case MAPPING_KERNEL:
	case MAPPING_KMOD:
	case MAPPING_KERNEL_JIT:
		return CODE_KERNEL;
	case MAPPING_ANON:
		return CODE_JIT;
	default:
		return CODE_OTHER;
	}
}

static const char *intern_for_display(struct flame *flame, const char *text)
{
	g_autoptr(GString) shown = g_string_new(NULL);

	display_text(shown, text ?: "");
	if (g_utf8_strlen(shown->str, -1) > MAX_NAME_LENGTH) {
		g_string_truncate(shown, g_utf8_offset_to_pointer(shown->str, MAX_NAME_LENGTH) -
						 shown->str);
		g_string_append(shown, "…");
	}
	return g_string_chunk_insert_const(flame->strings, shown->str);
}

static const struct flame_label *find_label(struct flame *flame, struct flame_name name,
					    enum code_kind kind)
{
	struct keyed_label key = {
		.label = { { intern_for_display(flame, name.module),
			     intern_for_display(flame, name.function), name.unmatched },
			   kind },
		.whole_name = g_string_chunk_insert_const(flame->strings, name.function),
	};
	struct keyed_label *found = g_hash_table_lookup(flame->labels, &key);

	if (!found) {
		found = g_memdup2(&key, sizeof(key));
		g_hash_table_add(flame->labels, found);
	}
	return &found->label;
}

static struct flame_box *find_box(struct flame *flame, struct flame_box *parent,
				  const struct flame_label *label)
{
	struct flame_box key = { .label = label, .parent = parent, .depth = parent->depth + 1 };
	struct flame_box *box = g_hash_table_lookup(flame->known_boxes, &key);

	if (!box) {
		box = g_memdup2(&key, sizeof(key));
		box->unmatched = parent->unmatched || label->name.unmatched;
		g_hash_table_add(flame->known_boxes, box);
		g_ptr_array_add(flame->boxes, box);
	}
	return box;
}

static void add_amounts(const struct flame *flame, struct flame_box *box, enum side side,
			struct amount total, struct amount self)
{
	struct flame_sum *sum = &box->sums[side];

	box->run_total += (double)total.weight;
	sum->total += (double)total.weight;
	sum->self += (double)self.weight;
	if (flame->ticks)
		sum->ticks += (double)total.value;
}

/* Several frames may have gone into one box, which this is then called for more than once. */
static void end_run(struct flame_box *box, enum side side)
{
	if (box->run_total != 0)
		series_add(&box->totals[side], box->run_total);
	box->run_total = 0;
}

static void take_measure(struct flame *flame, const struct selection *selection)
{
	const struct measure *measure = &selection->measure;
	bool time = measure->ticks && profile_measures_time(selection->profile);

	flame->base = (double)selection->base.weight;
	flame->bottom_up = selection->options->bottom_up;
	flame->ticks = measure->ticks;
	flame->type = time ? COLUMN_NANOSECONDS : measure->type;
	flame->noun = intern_for_display(flame, measure->ticks ? selection->profile->event :
								 measure->noun);
}

static struct flame_name own_name(const struct frame *frame, void *data)
{
	return (struct flame_name){ .module = frame->module ? frame->module->name : NULL,
				    .function = frame->name };
}

void flame_add_run(struct flame *flame, enum side side, struct selection *selection,
		   flame_namer namer, void *data)
{
	g_autoptr(GPtrArray) nodes = call_tree_build(selection, selection->options->bottom_up);
	g_autofree const struct flame_label **label_of = g_new0(const struct flame_label *,
								selection->frames->len);
	g_autofree struct flame_box **box_of = g_new0(struct flame_box *, nodes->len);
	struct flame_box *root = flame_box(flame, 0);

	take_measure(flame, selection);
	design_add_run(&flame->design[side], selection_step(selection));
	add_amounts(flame, root, side, selection->selected, (struct amount){});
	for (unsigned int i = 0; i < nodes->len; i++) {
		const struct call_node *node = nodes->pdata[i];
		const struct flame_label **label = &label_of[node->frame->index];

		if (!*label)
			*label = find_label(flame, (namer ?: own_name)(node->frame, data),
					    kind_of(node->frame));
		box_of[i] = find_box(flame, node->parent ? box_of[node->parent->index] : root,
				     *label);
		add_amounts(flame, box_of[i], side, node->total, node->self);
	}
	end_run(root, side);
	for (unsigned int i = 0; i < nodes->len; i++)
		end_run(box_of[i], side);
}

double flame_total(const struct flame *flame, const struct flame_box *box, enum side side)
{
	return box->sums[side].total / MAX(flame->design[side].runs, 1);
}

double flame_self(const struct flame *flame, const struct flame_box *box, enum side side)
{
	return box->sums[side].self / MAX(flame->design[side].runs, 1);
}

static void number_boxes(struct flame *flame)
{
	for (unsigned int i = 0; i < flame->boxes->len; i++)
		flame_box(flame, i)->index = i;
}

struct children {
	double totals[NR_SIDES];
	double width;
};

static void measure_widths(struct flame *flame)
{
	g_autofree struct children *below = g_new0(struct children, flame->boxes->len);

	number_boxes(flame);
	for (unsigned int i = flame->boxes->len; i--;) {
		struct flame_box *box = flame_box(flame, i);
		double own = 0;

		for (enum side side = BEFORE; side < NR_SIDES; side++) {
			double total = flame_total(flame, box, side);

			own = fmax(own, total - below[i].totals[side]);
			if (box->parent)
				below[box->parent->index].totals[side] += total;
		}
		box->width = own + below[i].width;
		if (box->parent)
			below[box->parent->index].width += box->width;
	}
}

/* A parent is no narrower than its children, so it stays ahead of them. */
static int compare_widest_first(const void *left, const void *right)
{
	const struct flame_box *a = *(struct flame_box *const *)left;
	const struct flame_box *b = *(struct flame_box *const *)right;

	if (a->width != b->width)
		return a->width > b->width ? -1 : 1;
	if (a->depth != b->depth)
		return a->depth < b->depth ? -1 : 1;
	return strcmp(a->label->name.function, b->label->name.function);
}

/* Where nothing tells chance from change, the difference is shown as it is. */
static enum verdict verdict_of(const struct change *change)
{
	if (!isnan(change->delta.low) || change->delta.value == 0)
		return change->verdict;
	return change->delta.value > 0 ? VERDICT_MORE : VERDICT_LESS;
}

static void judge_boxes(struct flame *flame)
{
	g_autofree struct cost *costs = g_new(struct cost, flame->shown);
	g_autofree struct cost **all = g_new(struct cost *, flame->shown);

	for (unsigned int i = 0; i < flame->shown; i++) {
		memcpy(costs[i].series, flame_box(flame, i)->totals, sizeof(costs[i].series));
		all[i] = &costs[i];
	}
	costs_estimate(all, flame->shown, flame->design, COLOR_RISK);
	for (unsigned int i = 0; i < flame->shown; i++) {
		if (!flame_box(flame, i)->unmatched)
			flame_box(flame, i)->verdict = verdict_of(&costs[i].change);
	}
}

void flame_lay_out(struct flame *flame, unsigned int max_boxes, double min_share)
{
	g_autofree double *filled = g_new0(double, flame->boxes->len);

	measure_widths(flame);
	g_ptr_array_sort(flame->boxes, compare_widest_first);
	number_boxes(flame);

	flame->shown = 1;
	flame->omitted = 0;
	for (unsigned int i = 1; i < flame->boxes->len && flame_box(flame, i)->width > 0; i++) {
		struct flame_box *box = flame_box(flame, i);

		if (i >= max_boxes || box->width < min_share * flame_box(flame, 0)->width) {
			flame->omitted++;
			continue;
		}
		box->left = box->parent->left + filled[box->parent->index];
		filled[box->parent->index] += box->width;
		flame->shown++;
	}
	if (flame_compares(flame))
		judge_boxes(flame);
}

char *flame_describe_omitted(const struct flame *flame)
{
	GString *text;

	if (!flame->omitted)
		return NULL;
	text = g_string_new("Left out: the narrowest ");
	display_count(text, flame->omitted);
	g_string_append(text, " of ");
	display_count(text, flame->shown + flame->omitted);
	g_string_append_printf(text,
			       " boxes, the widest of them %.2g%% of the graph. They count in the "
			       "boxes above them; narrow the profile with a filter to see them.",
			       100 * flame_box(flame, flame->shown)->width /
				       flame_box(flame, 0)->width);
	return g_string_free(text, false);
}
