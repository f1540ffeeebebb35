// SPDX-License-Identifier: MIT
/* The view memory: ticks by the address of their data. */
#include <inttypes.h>
#include <string.h>

#include "profile/addresses.h"
#include "views/leader.h"
#include "views/memory_touches.h"
#include "views/tally.h"
#include "views/views.h"

#define PAGE_BYTES 4096
#define NO_ADDRESS "[no address]"
/* What people see of a list of threads, and of each table where there are several. */
#define FEW_THREADS 2
#define FEW_ROWS 5
/* So many ticks without an address are explained. */
#define MANY_PERCENT 33

/* What the touches of a row add up to. */
struct summary {
	struct amount amount;
	struct leader frame, touch, mapping;
	const char *variable; /* the first */
	GArray *readers, *writers; /* tids, in order and once each */
};

struct level {
	const char *name, *title;
	touches_alike_fn *alike;
	uint64_t bytes; /* 0 if its rows have no address */
};

static void add_thread(GArray *tids, int64_t tid)
{
	guint at = tids->len;

	while (at && g_array_index(tids, int64_t, at - 1) > tid)
		at--;
	if (tid && (!at || g_array_index(tids, int64_t, at - 1) != tid))
		g_array_insert_val(tids, at, tid);
}

static struct summary summarize(struct touches touches)
{
	struct summary summary = { .readers = g_array_new(FALSE, FALSE, sizeof(int64_t)),
				   .writers = g_array_new(FALSE, FALSE, sizeof(int64_t)) };

	for (const struct touch *touch = touches.first; touch < touches.end; touch++) {
		amount_add(&summary.amount, touch->amount);
		leader_add(&summary.frame, touch->frame, touch->amount.weight);
		leader_add(&summary.touch, touch, touch->amount.weight);
		leader_add(&summary.mapping, touch->mapping, touch->amount.weight);
		summary.variable = summary.variable ?: touch->variable;
		add_thread(touch->writes ? summary.writers : summary.readers, touch->tid);
	}
	return summary;
}

static void summary_clear(struct summary *summary)
{
	leader_clear(&summary->frame);
	leader_clear(&summary->touch);
	leader_clear(&summary->mapping);
	g_array_unref(summary->readers);
	g_array_unref(summary->writers);
}

static void put_threads(struct table *table, const GArray *tids, guint most)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; tids->len <= most && i < tids->len; i++)
		g_string_append_printf(text, "%s%" PRId64, i ? " " : "",
				       g_array_index(tids, int64_t, i));
	if (tids->len > most)
		g_string_printf(text, "%u threads", tids->len);
	table_put_text(table, text->str);
}

static void put_number_unless_0(struct table *table, uint64_t number)
{
	table_put(table, number ? cell_number((int64_t)number) : (struct cell){});
}

/* Programs get the mapping and the variable, and people the better of the two. */
static void add_data_columns(struct table *table)
{
	table_add_column(table, "mapping", NULL, COLUMN_TEXT);
	table_add_column(table, "variable", NULL, COLUMN_TEXT);
	table_add_column(table, NULL, "Data", COLUMN_TEXT);
}

static void put_data(struct table *table, const char *mapping, const char *variable)
{
	table_put_text(table, mapping ?: NO_ADDRESS);
	table_put_text(table, variable);
	table_put_text(table, variable ?: mapping ?: NO_ADDRESS);
}

static void add_columns(struct table *table, const struct selection *selection,
			const struct level *level)
{
	bool is_line = level->bytes == CACHE_LINE_BYTES;

	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_bar(table, selection);
	table_add_column(table, "pid", NULL, COLUMN_ID);
	table_add_column(table, "address", level->bytes ? "Address" : NULL, COLUMN_OFFSET);
	add_data_columns(table);
	table_add_column(table, "sharing", is_line ? "Sharing" : NULL, COLUMN_TEXT);
	table_add_column(table, "readers", NULL, COLUMN_TEXT);
	table_add_column(table, "writers", NULL, COLUMN_TEXT);
	table_add_column(table, NULL, "Read by", COLUMN_TEXT)->dispensable = is_line ? 0 :
										       DROP_DETAIL;
	table_add_column(table, NULL, "Written by", COLUMN_TEXT)->dispensable = is_line ?
											0 :
											DROP_DETAIL;
	table_add_frame(table);
}

static void put_row(struct table *table, const struct selection *selection,
		    const struct level *level, struct touches touches)
{
	static const char
		*const sharings[] = { [SHARING_TRUE] = "true", [SHARING_FALSE] = "false" };
	struct summary summary = summarize(touches);
	bool is_line = level->bytes == CACHE_LINE_BYTES;

	table_add_row(table);
	table_put_amount(table, selection, summary.amount);
	table_put_bar(table, summary.amount);
	put_number_unless_0(table, level->bytes ? touches.first->pid : 0);
	put_number_unless_0(table, touches.first->address & -level->bytes);
	put_data(table, summary.mapping.key, is_line ? summary.variable : NULL);
	table_put_text(table, is_line ? sharings[touches_sharing(touches)] : NULL);
	put_threads(table, summary.readers, G_MAXUINT);
	put_threads(table, summary.writers, G_MAXUINT);
	put_threads(table, summary.readers, FEW_THREADS);
	put_threads(table, summary.writers, FEW_THREADS);
	table_put_frame(table, summary.frame.key);
	summary_clear(&summary);
}

static struct touches all_of(const GArray *touches)
{
	const struct touch *first = (const void *)touches->data;

	return (struct touches){ first, first ? first + touches->len : NULL };
}

static bool share_page(const struct touch *a, const struct touch *b)
{
	return a->pid == b->pid && a->address / PAGE_BYTES == b->address / PAGE_BYTES;
}

static int compare_mappings(const void *a, const void *b)
{
	return g_strcmp0(((const struct touch *)a)->mapping, ((const struct touch *)b)->mapping);
}

static bool share_mapping(const struct touch *a, const struct touch *b)
{
	return a->mapping == b->mapping;
}

static const struct level levels[] = {
	{ "lines", "Cache lines", touches_share_line, CACHE_LINE_BYTES },
	{ "pages", "Pages", share_page, PAGE_BYTES },
	{ "mappings", "Mappings", share_mapping, 0 },
};

static struct table *add_level(struct selection *selection, struct document *document,
			       const struct level *level, GArray *touches)
{
	struct table *table = document_add_table(document, level->name, level->title);
	g_autoptr(GArray) sorted = level->bytes ? g_array_ref(touches) : g_array_copy(touches);
	struct touches rest = all_of(sorted), row;

	if (!level->bytes)
		g_array_sort(sorted, compare_mappings);
	add_columns(table, selection, level);
	while (touches_take(&rest, level->alike, &row))
		put_row(table, selection, level, row);
	table_scale_bars(table);
	return table;
}

static void put_use(struct table *table, const struct selection *selection, struct touches use,
		    int64_t line_self)
{
	struct summary summary = summarize(use);
	const struct touch *hottest = summary.touch.key ?: use.first;
	const struct line *line = hottest->line && hottest->line->number ? hottest->line : NULL;
	g_autofree char *file = line ? g_path_get_basename(line->file) : NULL;

	table_add_row(table);
	table_put_amount(table, selection, summary.amount);
	table_put_number(table, line_self);
	table_put_number(table, hottest->pid);
	table_put_number(table, (int64_t)hottest->address);
	put_data(table, hottest->mapping, hottest->variable);
	table_put_text(table, summary.writers->len ? DATA_WRITE : DATA_READ);
	table_put_number(table, hottest->tid);
	table_put_text(table, hottest->thread);
	table_put_text(table, line ? line->file : NULL);
	put_number_unless_0(table, line ? line->number : 0);
	table_put_text(table,
		       line ? document_printf(table->document, "%s:%u", file, line->number) : NULL);
	table_put_frame(table, hottest->frame);
	summary_clear(&summary);
}

static struct table *add_sharing_table(const struct selection *selection, struct document *document)
{
	struct table *table = document_add_table(document, "sharing", "Likely false sharing");

	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	/* The rows of one line stay together. */
	table->order = table_add_column(table, "line_self", NULL, selection->measure.type)->key;
	table_add_column(table, "pid", NULL, COLUMN_ID);
	table_add_column(table, "address", "Address", COLUMN_OFFSET);
	add_data_columns(table);
	table_add_column(table, "access", "Access", COLUMN_TEXT);
	table_add_column(table, "tid", "TID", COLUMN_ID);
	table_add_column(table, "thread", "Thread", COLUMN_TEXT)->dispensable = DROP_DETAIL;
	table_add_column(table, "file", NULL, COLUMN_TEXT);
	table_add_column(table, "line", NULL, COLUMN_ID);
	table_add_column(table, NULL, "Line", COLUMN_TEXT)->dispensable = DROP_MODULE;
	table_add_frame(table);
	return table;
}

/* Each thread and address of the lines that seem falsely shared. NULL if there is none. */
static struct table *add_sharing(const struct selection *selection, struct document *document,
				 const GArray *touches)
{
	struct touches rest = all_of(touches), line, use;
	struct table *table = NULL;

	while (touches_take(&rest, touches_share_line, &line)) {
		int64_t self = 0;

		if (touches_sharing(line) != SHARING_FALSE)
			continue;
		for (const struct touch *touch = line.first; touch < line.end; touch++)
			self += touch->amount.value;
		table = table ?: add_sharing_table(selection, document);
		while (touches_take(&line, touches_share_use, &use))
			put_use(table, selection, use, self);
	}
	if (table)
		document_hint(
			document,
			"Threads take a cache line from each other though each has its own data "
			"in it; put that data %d bytes apart, as with alignas(%d).",
			CACHE_LINE_BYTES, CACHE_LINE_BYTES);
	return table;
}

static bool has_addresses(const struct profile *profile)
{
	for (guint i = 0; i < profile->label_sets->len; i++) {
		if (label_set_find(profile->label_sets->pdata[i], LABEL_DATA_ADDRESS))
			return true;
	}
	return false;
}

static void explain_gaps(const struct selection *selection, struct document *document,
			 const GArray *touches)
{
	struct touches all = all_of(touches);
	double without = 0;

	for (const struct touch *touch = all.first; touch < all.end; touch++)
		without += touch->address ? 0 : (double)touch->amount.weight;
	if (!has_addresses(selection->profile))
		document_warn(document,
			      "no tick has the address of its data; record it with --data, which "
			      "takes them in the native code of 64-bit programs");
	else if (without > (double)selection->selected.weight * MANY_PERCENT / 100)
		document_hint(
			document,
			"A tick has no address in the kernel, away from any access, or after a load "
			"that overwrote its own pointer or index; 'report data' can name those loads.");
}

static void add_all(struct selection *selection, struct document *document, GArray *touches)
{
	if (!add_sharing(selection, document, touches) && has_addresses(selection->profile))
		document_add_text(document, NULL, "Sharing", "no cache line seems falsely shared");
	for (size_t i = 0; i < (selection->options->brief ? 1 : G_N_ELEMENTS(levels)); i++) {
		struct table *table = add_level(selection, document, &levels[i], touches);

		table->in_csv = !i;
		table->top = selection->most_rows == REPORT_ALL_ROWS ? 0 : FEW_ROWS;
	}
}

bool memory_build(struct selection *selection, struct document *document, GError **error)
{
	const char *name = selection->options->argument;
	g_autoptr(GArray) touches = touches_gather(selection);
	struct table *table = NULL;

	explain_gaps(selection, document, touches);
	if (!name) {
		add_all(selection, document, touches);
		return true;
	}
	if (!g_ascii_strcasecmp(name, "sharing"))
		table = add_sharing(selection, document, touches) ?:
				add_sharing_table(selection, document);
	for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
		if (!g_ascii_strcasecmp(name, levels[i].name))
			table = add_level(selection, document, &levels[i], touches);
	}
	if (!table)
		return error_usage(
			error, "memory has no table '%s'; give sharing, lines, pages or mappings",
			name);
	table->in_csv = true;
	return true;
}
