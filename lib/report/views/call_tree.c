// SPDX-License-Identifier: MIT
#include "views/call_tree.h"

#include <string.h>

#include "profile/hash.h"

static guint node_hash(const void *key)
{
	const struct call_node *node = key;

	return hash_pointer(hash_pointer(0, node->parent), node->frame);
}

static gboolean node_equal(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;

	return a->parent == b->parent && a->frame == b->frame;
}

static struct call_node *find_child(GHashTable *known, GPtrArray *nodes, struct call_node *parent,
				    const struct frame *frame)
{
	struct call_node key = { .frame = frame, .parent = parent };
	struct call_node *node = g_hash_table_lookup(known, &key);

	if (!node) {
		node = g_memdup2(&key, sizeof(key));
		node->depth = parent ? parent->depth + 1 : 0;
		g_hash_table_add(known, node);
		g_ptr_array_add(nodes, node);
	}
	return node;
}

static void add_samples(struct selection *selection, GPtrArray *nodes, bool bottom_up,
			const struct frame *const *shown_as)
{
	g_autoptr(GHashTable) known = g_hash_table_new(node_hash, node_equal);

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct amount amount = selection_amount(selection, sample);
		struct frames stack = selection_stack(selection, sample);
		const struct frame *root = selection_root(selection, sample->labels);
		struct call_node *node = NULL;

		if (root) {
			node = find_child(known, nodes, NULL,
					  shown_as ? shown_as[root->index] : root);
			amount_add(&node->total, amount);
		}
		for (unsigned int step = 0; step < stack.depth; step++) {
			unsigned int level = bottom_up ? step : stack.depth - 1 - step;
			const struct frame *frame = stack.frames[level];

			node = find_child(known, nodes, node,
					  shown_as ? shown_as[frame->index] : frame);
			amount_add(&node->total, amount);
			if (!level)
				amount_add(&node->self, amount);
		}
	}
}

static int compare_lightest_first(const void *left, const void *right)
{
	const struct call_node *a = *(struct call_node *const *)left;
	const struct call_node *b = *(struct call_node *const *)right;

	if (a->total.weight != b->total.weight)
		return a->total.weight < b->total.weight ? -1 : 1;
	return strcmp(b->frame->name, a->frame->name);
}

/* Returns the first root. */
static struct call_node *link_siblings(GPtrArray *nodes)
{
	struct call_node *first_root = NULL;

	g_ptr_array_sort(nodes, compare_lightest_first);
	for (unsigned int i = 0; i < nodes->len; i++) {
		struct call_node *node = nodes->pdata[i];
		struct call_node **first = node->parent ? &node->parent->first_child : &first_root;

		node->next_sibling = *first;
		*first = node;
	}
	return first_root;
}

static struct call_node *next_in_preorder(struct call_node *node)
{
	if (node->first_child)
		return node->first_child;
	while (node && !node->next_sibling)
		node = node->parent;
	return node ? node->next_sibling : NULL;
}

GPtrArray *call_tree_build_as(struct selection *selection, bool bottom_up,
			      const struct frame *const *shown_as)
{
	GPtrArray *nodes = g_ptr_array_new_with_free_func(g_free);
	unsigned int index = 0;

	add_samples(selection, nodes, bottom_up, shown_as);
	for (struct call_node *node = link_siblings(nodes); node; node = next_in_preorder(node)) {
		node->index = index;
		nodes->pdata[index++] = node;
	}
	return nodes;
}

GPtrArray *call_tree_build(struct selection *selection, bool bottom_up)
{
	return call_tree_build_as(selection, bottom_up, NULL);
}
