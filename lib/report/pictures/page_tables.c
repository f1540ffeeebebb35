// SPDX-License-Identifier: MIT
/* The tables of the page. They are sorted again in the browser, which bears on what they keep. */
#include "pictures/page.h"
#include "profile/waits.h"
#include "views/code.h"
#include "views/views.h"
#include "views/waits.h"

#define DEFAULT_ROWS 500

static void keep_first_rows(const struct document *document, GHashTable *kept)
{
	for (unsigned int i = 0; i < document->tables->len; i++) {
		const struct table *table = document->tables->pdata[i];

		for (unsigned int row = 0; row < MIN(table->rows->len, DEFAULT_ROWS); row++)
			g_hash_table_add(kept, table->rows->pdata[row]);
	}
}

static int compare_kept_first(const void *left, const void *right, void *kept)
{
	return g_hash_table_contains(kept, *(void *const *)right) -
	       g_hash_table_contains(kept, *(void *const *)left);
}

static void drop_other_rows(struct table *table, GHashTable *kept)
{
	unsigned int count = 0;

	g_ptr_array_sort_with_data(table->rows, compare_kept_first, kept);
	while (count < table->rows->len && g_hash_table_contains(kept, table->rows->pdata[count]))
		count++;
	table->omitted += table->rows->len - count;
	g_ptr_array_set_size(table->rows, (int)count);
}

/* Cut by self alone, a table would lack main() for the reader who then sorts it by total. */
static bool arrange_for_any_order(struct document *document, const char *sort, GError **error)
{
	g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
	const char *const orders[] = { "total_percent", NULL, sort };

	for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
		if (!document_arrange(document, orders[i], 0, REPORT_ALL_ROWS, error))
			return false;
		keep_first_rows(document, kept);
	}
	for (unsigned int i = 0; i < document->tables->len; i++)
		drop_other_rows(document->tables->pdata[i], kept);
	return true;
}

bool page_add_tables(struct selection *selection, struct document *document, GError **error)
{
	const struct report_options *options = selection->options;

	if (profile_has_waits(selection->profile) && selection->measure.ticks)
		waits_add_longest(selection, document, 0);
	code_add_functions(selection, document);
	code_add_modules(selection, document);
	if (page_has_label(selection, LABEL_TID) && !threads_build(selection, document, error))
		return false;
	if (page_has_label(selection, LABEL_CPU) && !cpus_build(selection, document, error))
		return false;
	if (options->top)
		return document_arrange(document, options->sort, options->top, 0, error);
	return arrange_for_any_order(document, options->sort, error);
}
