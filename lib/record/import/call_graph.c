// SPDX-License-Identifier: MIT
#include "import/call_graph.h"

#include <string.h>

#include "profile/call_costs.h"
#include "profile/merge.h"
#include "profile/wire.h"

/* callgrind counts the last instructions of a run in its calls, but in no line of costs. */
#define UNLISTED_COSTS 1000

/* What a place costs by itself or, with a @callee, through its calls. */
struct place_cost {
	struct call_context *context;
	struct location *place;
	struct call_context *callee;
	int64_t count;
	int64_t values[];
};

struct call_graph {
	struct intake *intake;
	int calls_index;
	GPtrArray *contexts;
	GArray *costs; /* struct place_cost, with its values */
	uint64_t magnitudes[PROFILE_MAX_VALUES];
	int64_t own_costs; /* in the first value */
	bool has_calls;
	bool has_cut_stacks;
	uint64_t walks;
	GPtrArray *callers; /* the result of the last walk: locations, innermost first */
};

static size_t size_of_values(const struct call_graph *graph)
{
	return graph->intake->profile->nr_values * sizeof(int64_t);
}

static struct place_cost *cost_at(const struct call_graph *graph, size_t index)
{
	return (struct place_cost *)(graph->costs->data +
				     index * g_array_get_element_size(graph->costs));
}

struct call_graph *call_graph_new(struct intake *intake, int calls_index)
{
	struct call_graph *graph = g_new0(struct call_graph, 1);

	graph->intake = intake;
	graph->calls_index = calls_index;
	graph->contexts = g_ptr_array_new_with_free_func(g_free);
	graph->costs = g_array_new(false, false, sizeof(struct place_cost) + size_of_values(graph));
	graph->callers = g_ptr_array_new();
	return graph;
}

void call_graph_free(struct call_graph *graph)
{
	g_ptr_array_unref(graph->contexts);
	g_array_unref(graph->costs);
	g_ptr_array_unref(graph->callers);
	g_free(graph);
}

struct call_context *call_graph_add_context(struct call_graph *graph)
{
	struct call_context *context = g_malloc0(sizeof(*context) + size_of_values(graph));

	g_ptr_array_add(graph->contexts, context);
	return context;
}

static bool keep(struct call_graph *graph, const struct place_cost *like, const int64_t *values,
		 GError **error)
{
	struct place_cost *cost;

	if (graph->costs->len == WIRE_MAX_SAMPLES)
		return wire_too_large(error, WIRE_MAX_SAMPLES, "lines of costs");
	if (graph->contexts->len > WIRE_MAX_FUNCTIONS)
		return wire_too_large(error, WIRE_MAX_FUNCTIONS, "functions");
	if (!magnitudes_add(graph->magnitudes, values, graph->intake->profile->nr_values))
		return wire_damaged(error, "its values are too large to add up");
	g_array_set_size(graph->costs, graph->costs->len + 1);
	cost = cost_at(graph, graph->costs->len - 1);
	*cost = *like;
	memcpy(cost->values, values, size_of_values(graph));
	return true;
}

bool call_graph_add_cost(struct call_graph *graph, struct call_context *context,
			 struct location *place, const int64_t *values, GError **error)
{
	const struct place_cost cost = { context, .place = place };

	if (!keep(graph, &cost, values, error))
		return false;
	context->unexplained += values[0];
	graph->own_costs += values[0];
	return true;
}

bool call_graph_add_call(struct call_graph *graph, struct call_context *caller,
			 struct location *site, struct call_context *callee, int64_t count,
			 const int64_t *values, GError **error)
{
	const struct place_cost cost = { caller, site, callee, .count = count };

	if (!keep(graph, &cost, values, error))
		return false;
	graph->has_calls = true;
	/* A context that calls itself is one frame, however deep it goes. */
	if (callee == caller)
		return true;
	caller->unexplained += values[0];
	callee->unexplained -= values[0];
	if (!callee->caller) {
		callee->caller = caller;
		callee->site = site;
	}
	callee->has_several_callers |= callee->caller != caller;
	if (callee->site != site)
		callee->site = NULL;
	return true;
}

/* Moves @names past its first, if that is @symbol. */
static bool take_name(const char **names, const char *symbol)
{
	size_t length = strlen(symbol);

	if (!**names || strncmp(*names + 1, symbol, length) != 0 ||
	    ((*names)[1 + length] && (*names)[1 + length] != '\''))
		return false;
	*names += 1 + length;
	return true;
}

/*
 * All callers of a context that is named after them are the same functions, as far as that name
 * goes. So any of them tells their modules and files. The name leaves out direct recursion.
 */
static enum stack_end walk_named_callers(struct call_graph *graph, struct call_context *context)
{
	const char *names = context->named_callers;

	for (; context->caller; context = context->caller) {
		struct call_context *caller = context->caller;

		if (!*names || caller->last_walk == graph->walks)
			return STACK_CUT;
		caller->last_walk = graph->walks;
		graph->intake->frames_walked++;
		if (caller->whole == context->whole)
			continue;
		if (!take_name(&names, caller->symbol))
			return STACK_CUT;
		g_ptr_array_add(graph->callers, caller->whole);
	}
	return *names ? STACK_CUT : STACK_COMPLETE;
}

/* A caller is proven if it is the only one, and its calls account for all of the context's cost. */
static enum stack_end walk_callers(struct call_graph *graph, struct call_context *context)
{
	g_ptr_array_set_size(graph->callers, 0);
	graph->walks++;
	for (; context->caller; context = context->caller) {
		context->last_walk = graph->walks;
		if (context->has_several_callers || context->unexplained > 0 ||
		    context->caller->last_walk == graph->walks)
			return walk_named_callers(graph, context);
		g_ptr_array_add(graph->callers, context->site ?: context->caller->whole);
	}
	return graph->has_calls ? STACK_COMPLETE : STACK_NONE;
}

static bool add_sample(struct call_graph *graph, const struct place_cost *cost,
		       const struct label_set *labels, GError **error)
{
	enum stack_end end = walk_callers(graph, cost->context);
	int64_t counts[PROFILE_MAX_VALUES] = {};
	struct intake *intake = graph->intake;
	const struct stack *stack;

	graph->has_cut_stacks |= end == STACK_CUT;
	g_ptr_array_set_size(intake->path, 0);
	for (unsigned int i = graph->callers->len; i--;)
		g_ptr_array_add(intake->path, graph->callers->pdata[i]);
	g_ptr_array_add(intake->path, cost->place);
	if (cost->callee) {
		g_ptr_array_add(intake->path, cost->callee->whole);
		counts[graph->calls_index] = cost->count;
	}
	stack = intake_stack(intake, end, error);
	return stack &&
	       intake_add(intake, stack, labels, cost->callee ? counts : cost->values, error);
}

/* A function costs what the calls to it do, but for those within a recursion. */
static void add_to_total(const struct call_graph *graph, const struct place_cost *cost)
{
	struct call_context *context = cost->context, *callee = cost->callee;

	if (callee && callee == context)
		return;
	for (uint32_t i = 0; i < graph->intake->profile->nr_values; i++) {
		if (!context->caller)
			context->total[i] += cost->values[i];
		if (callee)
			callee->total[i] += cost->values[i];
	}
}

static bool add_call(struct call_graph *graph, const struct place_cost *call,
		     const struct label_set *labels, GError **error)
{
	struct location *ends[] = { call->callee->whole, call->place };
	int64_t values[PROFILE_MAX_VALUES] = {};

	/* Calls from one recursion into another nest, so their costs cannot be added up. */
	if (call->callee != call->context &&
	    !(call->callee->is_recursion && call->context->is_recursion))
		memcpy(values, call->values, size_of_values(graph));
	if (graph->calls_index >= 0 && call->count) {
		values[graph->calls_index] = call->count;
		if (!add_sample(graph, call, labels, error))
			return false;
	}
	return intake_add_call_cost(graph->intake,
				    profile_stack(graph->intake->profile, ends, 2, STACK_UNKNOWN),
				    labels, values, error);
}

static bool add_total(struct call_graph *graph, struct call_context *context,
		      const struct label_set *labels, GError **error)
{
	struct profile *profile = graph->intake->profile;

	if (context->is_recursion)
		return true;
	if (context->total[0] - UNLISTED_COSTS > graph->own_costs)
		profile_add_note(
			profile, NOTE_WARNING, NOTE_TOPIC_CALL_COSTS,
			"some calls cost more than the whole run, as when the file does not mark recursion, so totals may be too high");
	return intake_add_call_cost(graph->intake,
				    profile_stack(profile, &context->whole, 1, STACK_UNKNOWN),
				    labels, context->total, error);
}

bool call_graph_finish(struct call_graph *graph, const struct label_set *labels, GError **error)
{
	struct profile *profile = graph->intake->profile;

	for (unsigned int i = 0; i < graph->costs->len; i++) {
		const struct place_cost *cost = cost_at(graph, i);

		add_to_total(graph, cost);
		if (!(cost->callee ? add_call : add_sample)(graph, cost, labels, error))
			return false;
	}
	for (unsigned int i = 0; i < graph->contexts->len; i++) {
		if (!add_total(graph, graph->contexts->pdata[i], labels, error))
			return false;
	}
	if (!graph->has_cut_stacks)
		return true;
	profile_add_note(
		profile, NOTE_WARNING, NULL,
		"the file has calls, not stacks, so a stack is cut where a function has several callers; callgrind --separate-callers=100 keeps them whole");
	profile_add_note(
		profile, NOTE_HINT, NOTE_TOPIC_CALL_COSTS,
		"the totals of functions and callers are the file's own; those of modules, trees, pictures and diffs lack what is cut");
	return true;
}
