// SPDX-License-Identifier: MIT
#include "capture/samples.h"

#include <string.h>

#include "capture/addresses.h"
#include "capture/descriptions.h"
#include "capture/reason.h"
#include "capture/scripts.h"
#include "profile/timers.h"

/* A process, a thread and a waker give two each; then state, CPU, time, tag and region. */
#define MAX_NODE_LABELS 11
/* A wait's call, reason and waking function, and what describes the process and the data. */
#define MAX_LABELS (MAX_NODE_LABELS + 3 + DESCRIPTION_MAX_LABELS + ADDRESS_MAX_LABELS)
/* Long waits are dealt out over their slices in at most about so many samples. */
#define MAX_PIECES (1 << 20)

/* What the nodes between a leaf and the end of a path say. */
struct draft {
	/* With room for the node that makes them too many. */
	struct label labels[MAX_LABELS + 1];
	size_t count;
	const struct profctl_node *state, *process;
	/* A TIME whose ticks lie before it, and its label. */
	const struct profctl_node *span;
	struct label *time;
	/* Filled from the end, since the outermost is met first. */
	struct location *waker_frames[PROFCTL_WAKER_DEPTH];
	size_t nr_waker_frames;
};

struct builder {
	const struct dump *dump;
	struct profile *profile;
	struct mappings *mappings;
	struct scripts *scripts;
	struct descriptions *descriptions;
	/* By node number, so that what many paths share is looked up once. */
	struct location **locations;
	const struct stack **stacks;
	GPtrArray *frames;
	uint32_t nr_spans;
	struct addresses *addresses;
};

static const struct profctl_node *node_at(const struct builder *builder, uint32_t number)
{
	return builder->dump->nodes->pdata[number - 1];
}

static bool is_leaf_frame(const struct profctl_node *node)
{
	return node->kind == PROFCTL_NODE_BUCKET || node->kind == PROFCTL_NODE_TOTAL;
}

static bool frame_kind(const struct profctl_node *node, enum location_kind *kind)
{
	switch (node->kind) {
	case PROFCTL_NODE_RETURN:
	case PROFCTL_NODE_WAKER_FRAME:
		*kind = LOCATION_RETURN;
		return true;
	case PROFCTL_NODE_INTERRUPTED:
		*kind = LOCATION_INTERRUPTED;
		return true;
	case PROFCTL_NODE_BUCKET:
		*kind = LOCATION_BUCKET;
		return true;
	case PROFCTL_NODE_TOTAL:
		*kind = LOCATION_TOTAL;
		return true;
	default:
		return false;
	}
}

static enum stack_end stack_end_of(const struct profctl_node *node)
{
	if (node->id == PROFCTL_STACK_COMPLETE)
		return STACK_COMPLETE;
	return node->id == PROFCTL_STACK_CUT ? STACK_CUT : STACK_BROKEN;
}

/* Leaves it NULL for a node that is no frame. */
static bool find_location(struct builder *builder, uint32_t number, GError **error)
{
	const struct profctl_node *node = node_at(builder, number);
	struct location **location = &builder->locations[number];
	struct mapping *mapping;
	enum location_kind kind;

	if (node->kind == PROFCTL_NODE_SCRIPT)
		*location = scripts_locate(builder->scripts, node);
	if (*location || !frame_kind(node, &kind))
		return true;
	if (kind == LOCATION_TOTAL && !node->id) {
		*location = profile_nowhere(builder->profile, MAPPING_MISS);
		return true;
	}
	mapping = mappings_get(builder->mappings, node->id);
	if (!mapping)
		return dump_fail(error, "a node is in an unknown code module");
	*location = profile_location(builder->profile, mapping, kind,
				     kind == LOCATION_TOTAL ? 0 : node->value);
	return true;
}

static const struct stack *build_stack(struct builder *builder, uint32_t leaf)
{
	bool is_sought = builder->dump->status.flags & PROFCTL_STACKS && node_at(builder, leaf)->id;
	enum stack_end end = is_sought ? STACK_LOST : STACK_NONE;

	g_ptr_array_set_size(builder->frames, 0);
	for (uint32_t number = leaf; number; number = node_at(builder, number)->parent) {
		if (node_at(builder, number)->kind == PROFCTL_NODE_STACK)
			end = stack_end_of(node_at(builder, number));
		else if (builder->locations[number])
			g_ptr_array_add(builder->frames, builder->locations[number]);
	}
	scripts_settle(builder->scripts, builder->frames);
	return profile_stack(builder->profile, (struct location **)builder->frames->pdata,
			     builder->frames->len, end);
}

/* A wait is read by the names of its frames, so those come before any sample. */
static bool find_stacks(struct builder *builder, GError **error)
{
	uint32_t count = builder->dump->nodes->len;
	g_autofree bool *is_used = g_new0(bool, count + 1);

	for (uint32_t number = count; number; number--) {
		const struct profctl_node *node = node_at(builder, number);

		is_used[number] |= node->ticks != 0;
		is_used[node->parent] |= is_used[number];
		builder->nr_spans += node->kind == PROFCTL_NODE_TIME && node->id;
	}
	for (uint32_t number = 1; number <= count; number++) {
		if (!is_used[number])
			continue;
		if (!find_location(builder, number, error))
			return false;
		if (is_leaf_frame(node_at(builder, number)))
			builder->stacks[number] = build_stack(builder, number);
	}
	return true;
}

static size_t task_labels(const struct builder *builder, const struct profctl_node *node,
			  const char *id_key, const char *name_key, struct label *labels)
{
	char comm[sizeof(node->comm) + 1] = "";

	memcpy(comm, node->comm, sizeof(node->comm));
	labels[0] = (struct label){ .key = id_key, .number = node->id };
	labels[1] = (struct label){ .key = name_key,
				    .text = profile_string(builder->profile, comm) };
	return 2;
}

/* Returns how many labels the node stands for. */
static size_t node_labels(const struct builder *builder, const struct profctl_node *node,
			  struct label *labels)
{
	uint64_t start = builder->dump->status.start_ns;

	switch (node->kind) {
	case PROFCTL_NODE_PROCESS:
		return task_labels(builder, node, LABEL_PID, LABEL_PROCESS, labels);
	case PROFCTL_NODE_THREAD:
		return task_labels(builder, node, LABEL_TID, LABEL_THREAD, labels);
	case PROFCTL_NODE_WAKER:
		if (node->id || *node->comm)
			return task_labels(builder, node, LABEL_WAKER_TID, LABEL_WAKER, labels);
		*labels = (struct label){ .key = LABEL_WAKER, .text = "[interrupt]" };
		return 1;
	case PROFCTL_NODE_STATE:
		*labels = (struct label){ .key = LABEL_STATE, .text = state_name(node->id) };
		return labels->text != NULL;
	case PROFCTL_NODE_CPU:
		*labels = (struct label){ .key = LABEL_CPU, .number = node->id };
		return 1;
	case PROFCTL_NODE_TIME:
		/* The first slice may have begun before the session was turned on. */
		*labels = (struct label){ .key = LABEL_TIME,
					  .number = (int64_t)(MAX(node->value, start) - start) };
		return 1;
	case PROFCTL_NODE_REGION:
		*labels = (struct label){ .key = LABEL_REGION, .number = (int64_t)node->value };
		return 1;
	case PROFCTL_NODE_TAG:
		*labels = (struct label){ .key = LABEL_TAG, .number = (int64_t)node->value };
		return 1;
	default:
		return 0;
	}
}

static void take_node(const struct builder *builder, uint32_t number, struct draft *draft)
{
	const struct profctl_node *node = node_at(builder, number);

	if (node->kind == PROFCTL_NODE_STATE)
		draft->state = node;
	if (node->kind == PROFCTL_NODE_PROCESS)
		draft->process = node;
	if (node->kind == PROFCTL_NODE_TIME && node->id) {
		draft->span = node;
		draft->time = draft->labels + draft->count;
	}
	if (node->kind == PROFCTL_NODE_WAKER_FRAME && draft->nr_waker_frames < PROFCTL_WAKER_DEPTH)
		draft->waker_frames[PROFCTL_WAKER_DEPTH - ++draft->nr_waker_frames] =
			builder->locations[number];
	draft->count += node_labels(builder, node, draft->labels + draft->count);
}

static void add_text(struct draft *draft, const char *key, const char *text)
{
	if (text)
		draft->labels[draft->count++] = (struct label){ .key = key, .text = text };
}

static const struct stack *describe_wait(const struct builder *builder, const struct stack *stack,
					 struct draft *draft)
{
	struct wait_reading reading;

	if (!draft->state || !state_name(draft->state->id) ||
	    draft->state->id == PROFCTL_THREAD_RUNNING)
		return stack;
	reading = reason_read(builder->profile, stack, draft->state->id, draft->state->value);
	add_text(draft, LABEL_CALL, reading.call);
	add_text(draft, LABEL_REASON, reading.reason);
	add_text(draft, LABEL_WAKER_FUNCTION,
		 reason_own_function(draft->waker_frames + PROFCTL_WAKER_DEPTH -
					     draft->nr_waker_frames,
				     draft->nr_waker_frames));
	return reading.stack;
}

static void add_draft(const struct builder *builder, const struct stack *stack,
		      const struct draft *draft, uint64_t ticks)
{
	profile_add_ticks(builder->profile, stack,
			  draft->count ?
				  profile_labels(builder->profile, draft->labels, draft->count) :
				  NULL,
			  ticks);
}

/* The kernel has noted only how far back the wait reaches. */
static void add_over_slices(const struct builder *builder, const struct stack *stack,
			    struct draft *draft, uint64_t ticks)
{
	const struct profctl_status *status = &builder->dump->status;
	uint64_t end = draft->span->value, length = MIN(draft->span->id * status->period, end);
	uint64_t slices = MAX((length + status->slice_ns - 1) / status->slice_ns, 1);
	uint64_t pieces = MAX(MAX_PIECES / MAX(builder->nr_spans, 1), 1);
	uint64_t step = (slices / pieces + 1) * status->slice_ns;

	for (uint64_t covered = 0, dealt = 0; dealt < ticks;) {
		uint64_t due, start;

		covered += step;
		due = covered >= length ? ticks : (__uint128_t)ticks * covered / length;
		start = end - MIN(covered, end);
		draft->time->number = (int64_t)(MAX(start, status->start_ns) - status->start_ns);
		if (due > dealt)
			add_draft(builder, stack, draft, due - dealt);
		dealt = due;
	}
}

static bool add_sample(struct builder *builder, uint32_t last, GError **error)
{
	uint64_t ticks = node_at(builder, last)->ticks;
	const struct stack *stack;
	struct draft draft = {};
	uint32_t leaf = last;

	while (!is_leaf_frame(node_at(builder, leaf))) {
		take_node(builder, leaf, &draft);
		if (draft.count > MAX_NODE_LABELS)
			return dump_fail(error, "a tick has too many labels");
		leaf = node_at(builder, leaf)->parent;
		if (!leaf)
			return dump_fail(error, "a tick has no place");
	}
	if (draft.process)
		draft.count += descriptions_labels(builder->descriptions, draft.process,
						   draft.labels + draft.count);
	draft.count += addresses_labels(builder->addresses, node_at(builder, last),
					draft.labels + draft.count);
	stack = describe_wait(builder, builder->stacks[leaf], &draft);
	if (draft.span && builder->dump->status.slice_ns)
		add_over_slices(builder, stack, &draft, ticks);
	else
		add_draft(builder, stack, &draft, ticks);
	return true;
}

bool samples_add(struct profile *profile, const struct dump *dump, struct mappings *mappings,
		 GError **error)
{
	g_autofree struct location **locations = g_new0(struct location *, dump->nodes->len + 1);
	g_autofree const struct stack **stacks = g_new0(const struct stack *, dump->nodes->len + 1);
	g_autoptr(GPtrArray) frames = g_ptr_array_new();
	g_autoptr(Scripts) scripts = scripts_new(profile, dump);
	g_autoptr(Descriptions) descriptions = descriptions_new(profile, dump);
	struct builder builder = { dump,      profile, mappings, scripts, descriptions,
				   locations, stacks,  frames,	 0,	  NULL };
	g_autoptr(Addresses) addresses = NULL;
	g_autoptr(Symbolizer) symbolizer = NULL;

	if (!find_stacks(&builder, error))
		return false;
	builder.addresses = addresses = addresses_new(profile, dump, mappings);
	symbolizer = mappings_name(mappings);
	for (uint32_t number = 1; number <= dump->nodes->len; number++) {
		if (node_at(&builder, number)->ticks && !add_sample(&builder, number, error))
			return false;
	}
	symbolizer_finish(symbolizer);
	scripts_explain(profile);
	return true;
}
