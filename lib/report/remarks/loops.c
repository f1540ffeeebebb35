// SPDX-License-Identifier: MIT
/*
 * A loop is a set of instructions that can all reach each other. Without the edges back to its
 * head, the sets that remain are the loops inside it. Addresses would not do, since compilers move
 * the rare parts of a loop to the end of the function.
 */
#include "remarks/loops.h"

#define NONE UINT32_MAX
#define MAX_NESTING 32

struct node {
	uint32_t first_edge;
	bool is_target; /* of a jump or a branch that says where it goes */
	bool is_head;
	/* For Tarjan's search. */
	uint32_t order; /* from 1; 0 until it is visited */
	uint32_t low;
	uint32_t next_edge;
	uint32_t from;
	bool is_pending;
};

struct graph {
	struct loops *loops;
	uint32_t count;
	struct node *nodes; /* by instruction, and one more for the end of the edges */
	GArray *edges; /* uint32_t: where each leads */
	GArray *pending; /* uint32_t: visited, and not yet in a finished set */
	uint32_t visits;
};

static const struct instruction *at(const GArray *instructions, uint32_t index)
{
	return &g_array_index(instructions, struct instruction, index);
}

uint32_t instruction_index(const GArray *instructions, uint64_t address)
{
	uint32_t low = 0, high = instructions->len;

	while (high - low > 1) {
		uint32_t middle = low + (high - low) / 2;

		if (at(instructions, middle)->address <= address)
			low = middle;
		else
			high = middle;
	}
	return address - at(instructions, low)->address < at(instructions, low)->size ? low : NONE;
}

static bool goes_on(const struct instruction *instruction)
{
	return instruction->flow != FLOW_JUMP && instruction->flow != FLOW_END;
}

static uint32_t target_of(const GArray *instructions, uint32_t index)
{
	const struct instruction *instruction = at(instructions, index);

	return instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH ?
		       instruction_index(instructions, instruction->target) :
		       NONE;
}

static bool is_computed_jump(const struct instruction *instruction)
{
	return instruction->flow == FLOW_JUMP && !instruction->target;
}

/* Nothing leads to padding either, but something may to the code that it aligns. */
static bool is_unreached_code(const struct graph *graph, const GArray *instructions, uint32_t index)
{
	if (goes_on(at(instructions, index - 1)))
		return false;
	while (index < graph->count && at(instructions, index)->flow == FLOW_PADDING)
		index++;
	return index < graph->count && !graph->nodes[index].is_target;
}

/* A switch is taken to lead to the code that nothing else does, from there to the next switch. */
static void add_cases(struct graph *graph, const GArray *instructions, uint32_t jump)
{
	for (uint32_t i = jump + 1; i < graph->count; i++) {
		if (is_unreached_code(graph, instructions, i))
			g_array_append_val(graph->edges, i);
		if (is_computed_jump(at(instructions, i)))
			return;
	}
}

static void add_edges(struct graph *graph, const GArray *instructions)
{
	for (uint32_t i = 0; i < graph->count; i++) {
		if (target_of(instructions, i) != NONE)
			graph->nodes[target_of(instructions, i)].is_target = true;
	}
	for (uint32_t i = 0; i < graph->count; i++) {
		uint32_t target = target_of(instructions, i), next = i + 1;

		graph->nodes[i].first_edge = graph->edges->len;
		if (goes_on(at(instructions, i)) && next < graph->count)
			g_array_append_val(graph->edges, next);
		if (target != NONE)
			g_array_append_val(graph->edges, target);
		if (is_computed_jump(at(instructions, i)))
			add_cases(graph, instructions, i);
	}
	graph->nodes[graph->count].first_edge = graph->edges->len;
}

static uint32_t edge(const struct graph *graph, uint32_t index)
{
	return g_array_index(graph->edges, uint32_t, index);
}

static void visit(struct graph *graph, uint32_t index, uint32_t from)
{
	struct node *node = &graph->nodes[index];

	node->order = node->low = ++graph->visits;
	node->next_edge = node->first_edge;
	node->from = from;
	node->is_pending = true;
	g_array_append_val(graph->pending, index);
}

/* The search entered the set at @head, as control does. */
static void finish_set(struct graph *graph, uint32_t head)
{
	const uint32_t *pending = (const uint32_t *)graph->pending->data;
	uint32_t end = graph->pending->len, start = end - 1;
	struct loops *loops = graph->loops;

	while (pending[start] != head)
		start--;
	if (end - start > 1) {
		g_array_append_val(loops->parents, loops->innermost[head]);
		graph->nodes[head].is_head = true;
	}
	for (uint32_t i = start; i < end; i++) {
		graph->nodes[pending[i]].is_pending = false;
		if (end - start > 1)
			loops->innermost[pending[i]] = loops->parents->len - 1;
	}
	g_array_set_size(graph->pending, start);
}

/* Within the loop that @root is in, and without recursion: a function may be very long. */
static void search(struct graph *graph, uint32_t root)
{
	uint32_t around = graph->loops->innermost[root], index = root;

	visit(graph, root, NONE);
	while (index != NONE) {
		struct node *node = &graph->nodes[index];
		uint32_t to;

		if (node->next_edge == node[1].first_edge) {
			if (node->low == node->order)
				finish_set(graph, index);
			index = node->from;
			if (index != NONE)
				graph->nodes[index].low = MIN(graph->nodes[index].low, node->low);
			continue;
		}
		to = edge(graph, node->next_edge++);
		if (graph->nodes[to].is_head || graph->loops->innermost[to] != around)
			continue;
		if (!graph->nodes[to].order) {
			visit(graph, to, index);
			index = to;
		} else if (graph->nodes[to].is_pending) {
			node->low = MIN(node->low, graph->nodes[to].order);
		}
	}
}

/* Finds the loops of the next depth, and returns whether there are any. */
static bool deepen(struct graph *graph)
{
	uint32_t before = graph->loops->parents->len;

	graph->visits = 0;
	for (uint32_t i = 0; i < graph->count; i++)
		graph->nodes[i].order = 0;
	/* From the heads first, so that each inner loop is entered as control enters it. */
	for (uint32_t i = 0; i < graph->count; i++) {
		if (graph->nodes[i].is_head && !graph->nodes[i].order)
			search(graph, i);
	}
	for (uint32_t i = 0; i < graph->count; i++) {
		if (!graph->nodes[i].order)
			search(graph, i);
	}
	return graph->loops->parents->len > before;
}

static enum loop_role role_of(const struct graph *graph, const GArray *instructions, uint32_t index)
{
	const struct loops *loops = graph->loops;
	uint32_t ways[] = { target_of(instructions, index), index + 1 };
	uint32_t loop = loops->innermost[index];
	bool leaves = false, returns = false;

	if (loop == NO_LOOP || at(instructions, index)->flow != FLOW_BRANCH)
		return ROLE_BODY;
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		uint32_t to = ways[i] < graph->count ? loops->innermost[ways[i]] : NO_LOOP;

		leaves |= !loops_contain(loops, loop, to);
		returns |= to == loop && graph->nodes[ways[i]].is_head;
	}
	if (leaves)
		return returns ? ROLE_TEST : ROLE_EXIT;
	return returns ? ROLE_LATCH : ROLE_BODY;
}

struct loops *loops_find(const GArray *instructions)
{
	g_autofree struct node *nodes = g_new0(struct node, instructions->len + 1);
	g_autoptr(GArray) edges = g_array_new(false, false, sizeof(uint32_t));
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint32_t));
	struct loops *loops = g_new(struct loops, 1);
	struct graph graph = { loops, instructions->len, nodes, edges, pending, 0 };

	loops->parents = g_array_new(false, false, sizeof(uint32_t));
	loops->innermost = g_new(uint32_t, graph.count);
	loops->roles = g_new(uint8_t, graph.count);
	for (uint32_t i = 0; i < graph.count; i++)
		loops->innermost[i] = NO_LOOP;
	add_edges(&graph, instructions);
	for (unsigned int depth = 0; depth < MAX_NESTING && deepen(&graph); depth++)
		continue;
	for (uint32_t i = 0; i < graph.count; i++)
		loops->roles[i] = role_of(&graph, instructions, i);
	return loops;
}

void loops_free(struct loops *loops)
{
	if (!loops)
		return;
	g_array_unref(loops->parents);
	g_free(loops->innermost);
	g_free(loops->roles);
	g_free(loops);
}

bool loops_contain(const struct loops *loops, uint32_t outer, uint32_t inner)
{
	while (inner != NO_LOOP && inner != outer)
		inner = loops_parent(loops, inner);
	return inner == outer;
}
