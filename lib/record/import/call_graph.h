/* SPDX-License-Identifier: MIT */
/*
 * From functions, their own costs and the calls between them to a profile. Calls are not stacks:
 * they do not say which part of a function's cost arose under which of its callers.
 */
#ifndef IMPORT_CALL_GRAPH_H
#define IMPORT_CALL_GRAPH_H

#include "import/intake.h"

/* A function, or that part of its runs which a tool tells apart by its callers or recursion. */
struct call_context {
	struct location *whole; /* the function, with no line */
	const char *symbol; /* the function's name as the file has it */
	const char *named_callers; /* "'CALLER'ITS CALLER", or "" */
	bool is_recursion; /* the function was running already */

	/* The graph's own. */
	struct call_context *caller; /* the first that was seen */
	struct location *site; /* in @caller; NULL if there are several */
	bool has_several_callers;
	int64_t unexplained; /* its cost in the first value, less that of the calls to it */
	uint64_t last_walk;
	int64_t total[];
};

struct call_graph;

/* Calls are counted in the value at @calls_index, if that is not -1. */
struct call_graph *call_graph_new(struct intake *intake, int calls_index);
void call_graph_free(struct call_graph *graph);

/* It lasts as long as the graph, and the caller fills in its first fields. */
struct call_context *call_graph_add_context(struct call_graph *graph);

/* @values are one for each of the profile's. Those of a call include all that it called. */
bool call_graph_add_cost(struct call_graph *graph, struct call_context *context,
			 struct location *place, const int64_t *values, GError **error);
bool call_graph_add_call(struct call_graph *graph, struct call_context *caller,
			 struct location *site, struct call_context *callee, int64_t count,
			 const int64_t *values, GError **error);

/* Adds the samples and the call costs to the profile. */
bool call_graph_finish(struct call_graph *graph, const struct label_set *labels, GError **error);

#endif
