// SPDX-License-Identifier: MIT
/* Taking runs in. */
#include "pictures/flame.h"

#include <string.h>

#include "formats/display.h"
#include "profile/hash.h"
#include "profile/waits.h"

#define NO_LABEL UINT32_MAX

static guint stack_hash(const void *key)
{
	const struct flame_stack *stack = key;
	uint64_t hash = 0;

	for (unsigned int i = 0; i < stack->depth; i++)
		hash = hash_number(hash + 1, stack->labels[i]);
	return hash;
}

static gboolean stack_equal(const void *left, const void *right)
{
	const struct flame_stack *a = left, *b = right;

	return a->depth == b->depth && !memcmp(a->labels, b->labels, a->depth * sizeof(*a->labels));
}

struct keyed_label {
	struct flame_label label;
	uint32_t index;
};

static guint label_hash(const void *key)
{
	const struct flame_label *label = key;

	return hash_pointer(hash_pointer(0, label->name.module), label->name.function);
}

static gboolean label_equal(const void *left, const void *right)
{
	const struct flame_label *a = left, *b = right;

	return a->name.module == b->name.module && a->name.function == b->name.function;
}

static void label_free(void *label)
{
	g_free(((struct flame_label *)label)->brief.text);
	g_free(label);
}

struct flame *flame_new(void)
{
	struct flame *flame = g_new0(struct flame, 1);

	flame->boxes = g_array_new(false, false, sizeof(struct flame_box));
	flame->labels = g_ptr_array_new_with_free_func(label_free);
	flame->stacks = g_ptr_array_new();
	flame->costs = g_array_new(false, false, sizeof(struct flame_cost));
	flame->runs = g_array_new(false, false, sizeof(struct flame_run));
	flame->known_labels = g_hash_table_new(label_hash, label_equal);
	flame->known_stacks = g_hash_table_new(stack_hash, stack_equal);
	arena_init(&flame->arena);
	flame->strings = g_string_chunk_new(4096);
	flame->noun = "";
	return flame;
}

void flame_free(struct flame *flame)
{
	if (!flame)
		return;
	g_array_unref(flame->boxes);
	g_ptr_array_unref(flame->labels);
	g_ptr_array_unref(flame->stacks);
	g_array_unref(flame->costs);
	g_array_unref(flame->runs);
	g_hash_table_unref(flame->known_labels);
	g_hash_table_unref(flame->known_stacks);
	obstack_free(&flame->arena, NULL);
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

enum code_kind flame_kind_of(const struct frame *frame)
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
	case MAPPING_SCRIPT:
		return CODE_JIT;
	default:
		return CODE_OTHER;
	}
}

static const char *intern_for_display(struct flame *flame, const char *text)
{
	g_autoptr(GString) shown = g_string_new(NULL);

	display_text(shown, text ?: "");
	return g_string_chunk_insert_const(flame->strings, shown->str);
}

/* @frame is NULL for a mark that is in no stack of the profile. */
static uint32_t find_label(struct flame *flame, struct flame_name name, const struct frame *frame,
			   enum code_kind kind)
{
	struct keyed_label key = {
		.label.name = { intern_for_display(flame, name.module),
				intern_for_display(flame, name.function), name.unmatched },
		.label.kind = kind,
		.index = flame->labels->len,
	};
	struct keyed_label *found = g_hash_table_lookup(flame->known_labels, &key);

	if (!found) {
		key.label.brief = brief_name_of(name.function, frame);
		found = g_memdup2(&key, sizeof(key));
		g_hash_table_add(flame->known_labels, found);
		g_ptr_array_add(flame->labels, found);
	}
	return found->index;
}

/* @draft is the last thing taken from the arena. */
static struct flame_stack *find_stack(struct flame *flame, struct flame_stack *draft)
{
	struct flame_stack *known = g_hash_table_lookup(flame->known_stacks, draft);

	if (known) {
		obstack_free(&flame->arena, draft);
		return known;
	}
	g_hash_table_add(flame->known_stacks, draft);
	g_ptr_array_add(flame->stacks, draft);
	return draft;
}

/* @earlier_costs are those of earlier runs. */
static void add_amount(struct flame *flame, struct flame_stack *stack, enum side side,
		       struct amount amount, unsigned int earlier_costs)
{
	if (stack->last_cost <= earlier_costs) {
		struct flame_cost cost = { .stack = stack };

		stack->last_cost = g_array_append_val(flame->costs, cost)->len;
	}
	g_array_index(flame->costs, struct flame_cost, stack->last_cost - 1).weight +=
		amount.weight;
	stack->totals[side] += (double)amount.weight;
	if (flame->ticks)
		stack->ticks[side] += (double)amount.value;
}

static void take_measure(struct flame *flame, const struct selection *selection)
{
	const struct measure *measure = &selection->measure;
	bool time = measure->ticks && profile_measures_time(selection->profile);

	flame->base = (double)selection->base.weight;
	flame->bottom_up = selection->options->bottom_up;
	flame->ticks = measure->ticks;
	flame->type = time ? COLUMN_NANOSECONDS : measure->type;
	flame->noun = intern_for_display(flame, measure->weight_words);
}

static struct flame_name own_name(const struct frame *frame, void *data)
{
	return (struct flame_name){ .module = frame->module ? frame->module->name : NULL,
				    .function = frame->name };
}

static uint32_t find_state_label(struct flame *flame, unsigned int state)
{
	g_autofree char *name = g_strdup_printf("[%s]", state_name(state));

	return find_label(flame, (struct flame_name){ .function = name }, NULL,
			  CODE_RUNNING + state - PROFCTL_THREAD_RUNNING);
}

static const char *program_of(const struct sample *sample)
{
	return label_set_text(sample->labels, LABEL_PROCESS);
}

static bool has_several_programs(const struct selection *selection)
{
	const char *first = NULL;

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const char *program = program_of(selection->samples->pdata[i]);

		first = first ?: program;
		if (program && program != first)
			return true;
	}
	return false;
}

static uint32_t find_program_label(struct flame *flame, const char *program)
{
	return find_label(flame, (struct flame_name){ .function = program }, NULL, CODE_OTHER);
}

bool flame_marks_states(const struct selection *selection)
{
	return !strcmp(selection->profile->event, PROFILE_EVENT_WALL_TIME);
}

const struct frame *flame_root(const struct selection *selection, const struct label_set *labels)
{
	if (flame_marks_states(selection) && !g_strcmp0(selection->options->root, LABEL_STATE))
		return NULL;
	return selection_root(selection, labels);
}

void flame_add_run(struct flame *flame, enum side side, struct selection *selection,
		   flame_namer namer, void *data)
{
	g_autofree uint32_t *label_of = g_new(uint32_t, selection->frames->len);
	bool by_state = flame_marks_states(selection);
	bool by_program = !namer && !selection->options->root && has_several_programs(selection);
	uint32_t state_labels[PROFCTL_THREAD_BLOCKED + 1] = {};
	unsigned int earlier_costs = flame->costs->len;

	for (unsigned int i = 0; i < selection->frames->len; i++)
		label_of[i] = NO_LABEL;
	for (unsigned int state = PROFCTL_THREAD_RUNNING; by_state && state_name(state); state++)
		state_labels[state] = find_state_label(flame, state);
	take_measure(flame, selection);
	design_add_run(&flame->design[side], selection_step(selection));
	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct frames frames = selection_stack(selection, sample);
		unsigned int state = by_state ? state_of(sample->labels) : 0;
		const char *program = by_program ? program_of(sample) : NULL;
		const struct frame *root = flame_root(selection, sample->labels);
		unsigned int marks = (program || root) + (state != 0);
		struct flame_stack *draft =
			arena_take(&flame->arena, sizeof(*draft) + (marks + frames.depth) *
									   sizeof(*draft->labels));

		*draft = (struct flame_stack){ .marks = marks, .depth = marks + frames.depth };
		if (program)
			draft->labels[0] = find_program_label(flame, program);
		if (root && label_of[root->index] == NO_LABEL)
			label_of[root->index] = find_label(flame, own_name(root, NULL), root,
							   CODE_OTHER);
		if (root)
			draft->labels[0] = label_of[root->index];
		if (state)
			draft->labels[marks - 1] = state_labels[state];
		for (unsigned int level = 0; level < frames.depth; level++) {
			const struct frame *frame = frames.frames[level];
			uint32_t *label = &label_of[frame->index];

			if (*label == NO_LABEL)
				*label = find_label(flame, (namer ?: own_name)(frame, data), frame,
						    flame_kind_of(frame));
			draft->labels[marks +
				      (flame->bottom_up ? level : frames.depth - 1 - level)] =
				*label;
		}
		add_amount(flame, find_stack(flame, draft), side,
			   selection_amount(selection, sample), earlier_costs);
	}
	g_array_append_vals(flame->runs, &(struct flame_run){ side, flame->costs->len }, 1);
}

double flame_total(const struct flame *flame, const struct flame_box *box, enum side side)
{
	return box->sums[side].total / MAX(flame->design[side].runs, 1);
}

double flame_self(const struct flame *flame, const struct flame_box *box, enum side side)
{
	return box->sums[side].self / MAX(flame->design[side].runs, 1);
}
