// SPDX-License-Identifier: MIT
/* The view data. */
#include "data/attribution.h"
#include "views/tally.h"
#include "views/views.h"

#define HOTTEST_TYPES 10
#define LONGEST_ARGUMENTS 20

static const char *storage_words(unsigned int flags)
{
	static const char *const words[] = {
		NULL,	   "global",	     "stack",	      "global|stack",
		"pointer", "global|pointer", "stack|pointer", "global|stack|pointer",
	};

	return words[flags];
}

/* Two cells: all of the name for programs, and for people without long lists of arguments. */
static void put_name(struct table *table, const char *name)
{
	g_autoptr(GString) brief = g_string_new(NULL);
	unsigned int depth = 0;
	size_t start = 0;

	for (const char *next = name; *next; next++) {
		if (*next == '>' && depth && !--depth && brief->len - start > LONGEST_ARGUMENTS)
			g_string_append(g_string_truncate(brief, start), "...");
		g_string_append_c(brief, *next);
		if (*next == '<' && !depth++)
			start = brief->len;
	}
	table_put_text(table, name);
	table_put_text(table, brief->str);
}

static void add_name(struct table *table, const char *key, const char *title)
{
	table_add_column(table, key, NULL, COLUMN_TEXT);
	table_add_column(table, NULL, title, COLUMN_TEXT);
}

static struct table *add_table(const struct inquiry *inquiry, struct ranking *ranking,
			       bool of_fields)
{
	const struct selection *selection = inquiry->selection;
	struct table *table = document_add_table(inquiry->document, of_fields ? "data" : "types",
						 of_fields ? "Fields" : "Types");
	const GPtrArray *pairs = ranking_sorted(ranking);

	table->in_csv = of_fields;
	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_bar(table, selection);
	table_add_column(table, "storage", "Storage", COLUMN_TEXT)->dispensable = DROP_SECOND_VALUE;
	add_name(table, "type", "Type");
	if (of_fields)
		add_name(table, "field", "Field");
	for (unsigned int i = 0; i < pairs->len; i++) {
		const struct ranked_pair *pair = pairs->pdata[i];

		table_add_row(table);
		table_put_amount(table, selection, pair->amount);
		table_put_bar(table, pair->amount);
		table_put_text(table, storage_words(pair->flags));
		put_name(table, pair->group);
		if (of_fields)
			put_name(table, pair->name);
	}
	table_scale_bars(table);
	return table;
}

static void describe_coverage(const struct attribution *attribution)
{
	const struct inquiry *inquiry = attribution->inquiry;
	struct document *document = inquiry->document;

	document_add_text(document, NULL, "Accesses",
			  document_printf(document,
					  "%s in all: %s to one known field, %s to one of a few",
					  inquiry_percent(inquiry, attribution->in_memory),
					  inquiry_percent(inquiry, attribution->named),
					  inquiry_percent(inquiry, attribution->narrowed)));
	document_add_fact(document, "accesses", COLUMN_COUNT,
			  cell_number(attribution->in_memory.value));
	document_add_fact(document, "attributed", COLUMN_COUNT,
			  cell_number(attribution->named.value));
}

bool data_build(struct selection *selection, struct document *document, GError **error)
{
	g_auto(Inquiry) inquiry = {};
	g_autoptr(Attribution) attribution = NULL;
	g_autoptr(Ranking) types = NULL;

	if (!inquiry_init(&inquiry, selection, document, error))
		return false;
	attribution = attribution_new(&inquiry, error);
	if (!attribution)
		return false;
	types = ranking_of_groups(attribution->fields);
	inquiry_describe(&inquiry);
	describe_coverage(attribution);
	add_table(&inquiry, attribution->fields, true);
	add_table(&inquiry, types, false)->top = HOTTEST_TYPES;
	if (attribution->hits->len)
		document_hint(document,
			      "'profctl report layout TYPE' shows where a type's fields lie");
	return true;
}
