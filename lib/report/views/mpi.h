/* SPDX-License-Identifier: MIT */
/* The parts of the view mpi, which the page shows too, and imbalance across ranks. */
#ifndef VIEWS_MPI_H
#define VIEWS_MPI_H

#include "mpi/format.h"
#include "profile/timers.h"
#include "views/mpi_run.h"
#include "views/views.h"

/* The number that a sample has for this label, or -1. */
static inline int64_t mpi_label(const struct sample *sample, const char *key)
{
	const struct label *label = label_set_find(sample->labels, key);

	return label && !label->text && label->number >= 0 ? label->number : -1;
}

/* The facts and the tables that come first in the view. Fails unless the profile has its values. */
bool mpi_add_summary(struct selection *selection, const struct mpi_run *run,
		     struct document *document, GError **error);

/* How long one rank waited for another in calls of one name. All but @ns is the key. */
struct mpi_debt {
	int64_t waiter;
	int64_t peer; /* negative if there is none */
	const char *call;
	int64_t ns;
};

/* The caller unrefs the array. */
GPtrArray *mpi_list_debts(const struct selection *selection, const struct mpi_run *run);

/* A sentence on the rank that the others waited for and, unless brief, a table of all. */
void mpi_add_waits(struct selection *selection, const struct mpi_run *run,
		   struct document *document);

/* Messages from point to point: all between two ranks, or all of one size. */
struct mpi_flow {
	int64_t from, to; /* of a size, @from is that and @to is 0 */
	int64_t messages;
	int64_t bytes;
};

/* Arrays of these, in the order of @from and @to. */
GArray *mpi_list_traffic(const struct selection *selection);
GArray *mpi_list_sizes(const struct selection *selection);

void mpi_add_traffic(const struct selection *selection, struct document *document);

/* What one function weighs in each rank. All that MPI does counts for the call that entered it. */
struct mpi_function {
	const struct frame *frame;
	bool is_in_mpi;
	int64_t sum;
	GHashTable *weights; /* by rank number; those that lack it have none */
};

struct mpi_code {
	GPtrArray *functions;
	GHashTable *ranks; /* the numbers of those that have any selected sample */
};

/* By the value @index; with @by_own_code, libraries count for the user's function that called. */
struct mpi_code mpi_code_tally(struct selection *selection, unsigned int index, bool by_own_code);
void mpi_code_clear(struct mpi_code *code);

static inline int64_t mpi_function_weight(const struct mpi_function *function, int64_t rank)
{
	return (intptr_t)g_hash_table_lookup(function->weights, (void *)(intptr_t)rank);
}

/* Whether @view is imbalance, and is to compare functions rather than timers. */
bool mpi_imbalance_applies(const struct view *view, const struct profile *profile,
			   const struct report_options *options);
bool mpi_imbalance_build(struct selection *selection, struct document *document, GError **error);

#endif
