/* SPDX-License-Identifier: MIT */
/* The selected stacks with their common beginnings joined, as trees and flame graphs show them. */
#ifndef VIEWS_CALL_TREE_H
#define VIEWS_CALL_TREE_H

#include "views/selection.h"

struct call_node {
	const struct frame *frame;
	struct call_node *parent; /* NULL at depth 0 */
	struct call_node *first_child;
	struct call_node *next_sibling;
	unsigned int depth;
	unsigned int index; /* in the array */
	struct amount total;
	struct amount self; /* ticks in the frame itself; bottom-up, only the innermost have any */
};

/*
 * Returns all nodes in preorder, the heaviest sibling first; the array owns them. The roots are
 * the outermost frames, or with @bottom_up the innermost. Those of --root come above either.
 */
GPtrArray *call_tree_build(struct selection *selection, bool bottom_up);

/* The same, with each frame replaced by the one at its index in @shown_as. */
GPtrArray *call_tree_build_as(struct selection *selection, bool bottom_up,
			      const struct frame *const *shown_as);

#endif
