// SPDX-License-Identifier: MIT
/* Each function across ranks. The columns are those for timers, as far as they apply. */
#include <inttypes.h>

#include "views/mpi.h"
#include "views/tally.h"

struct extreme {
	int64_t weight;
	int64_t rank;
};

bool mpi_imbalance_applies(const struct view *view, const struct profile *profile,
			   const struct report_options *options)
{
	const char *value = options->value ?: "";

	if (view->build != imbalance_build || profile_find_value(profile, VALUE_MPI_TIME) < 0)
		return false;
	return !profile->timer_trees->len || !profile_find_value(profile, value) ||
	       g_str_has_prefix(value, "mpi_");
}

static int lowest_first(const void *left, const void *right)
{
	intptr_t a = *(const intptr_t *)left, b = *(const intptr_t *)right;

	return (a > b) - (a < b);
}

static void put_extreme(struct table *table, struct extreme extreme)
{
	table_put_number(table, extreme.weight);
	table_put_text(table, document_printf(table->document, "rank %" PRId64, extreme.rank));
}

/* A rank that never ran it counts as 0: that one rank does all of it is the worst imbalance. */
static void add_row(struct table *table, const struct mpi_function *function, const intptr_t *ranks,
		    unsigned int count)
{
	struct extreme most = { -1, 0 }, least = { INT64_MAX, 0 };
	double mean = (double)function->sum / count;

	for (unsigned int i = 0; i < count; i++) {
		struct extreme here = { mpi_function_weight(function, ranks[i]), ranks[i] };

		most = here.weight > most.weight ? here : most;
		least = here.weight < least.weight ? here : least;
	}
	table_add_row(table);
	table_put_text(table, "ranks");
	table_put_number(table, g_hash_table_size(function->weights));
	table_put_number(table, function->sum / count);
	put_extreme(table, most);
	put_extreme(table, least);
	table_put_number(table, most.weight - function->sum / count);
	table_put(table,
		  count > 1 ? cell_real(100 * ((double)most.weight / mean - 1)) : (struct cell){});
	table_put_frame(table, function->frame);
}

static struct table *add_table(const struct selection *selection, struct document *document,
			       unsigned int count)
{
	const struct measure *measure = &selection->measure;
	enum column_type type =
		selection_unit_type(selection->profile->value_types[measure->weight_index].unit);
	struct table *table = document_add_table(document, "ranks",
						 document_printf(document, "Across %u rank%s: %s",
								 count, count == 1 ? "" : "s",
								 measure->weight_words));

	table->order = "excess";
	table->in_csv = true;
	table_add_column(table, "across", NULL, COLUMN_TEXT);
	table_add_column(table, "members", "Ranks", COLUMN_COUNT)->dispensable = DROP_TIME;
	table_add_column(table, "mean", "Mean", type);
	table_add_column(table, "max", "Max", type);
	table_add_column(table, "max_in", "In", COLUMN_TEXT);
	table_add_column(table, "min", "Min", type)->dispensable = DROP_DETAIL;
	table_add_column(table, "min_in", "In", COLUMN_TEXT)->dispensable = DROP_SECOND_VALUE;
	table_add_column(table, "excess", NULL, type);
	table_add_column(table, "imbalance_percent", "Imbalance", COLUMN_PERCENT);
	table_add_frame(table);
	return table;
}

bool mpi_imbalance_build(struct selection *selection, struct document *document, GError **error)
{
	struct mpi_code code = mpi_code_tally(selection, selection->measure.weight_index, false);
	unsigned int count;
	g_autofree intptr_t *ranks = (intptr_t *)g_hash_table_get_keys_as_array(code.ranks, &count);
	struct table *table = add_table(selection, document, count);

	qsort(ranks, count, sizeof(*ranks), lowest_first);
	for (unsigned int i = 0; count && i < code.functions->len; i++) {
		const struct mpi_function *function = code.functions->pdata[i];

		if (function->frame->listed)
			add_row(table, function, ranks, count);
	}
	mpi_code_clear(&code);
	return true;
}
