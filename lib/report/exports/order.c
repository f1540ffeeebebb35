// SPDX-License-Identifier: MIT
/* The view order: a module's functions from the hottest down, for its linker. */
#include <string.h>

#include "exports/one_module.h"
#include "formats/display.h"
#include "formats/formats.h"
#include "listing/builds.h"
#include "symbols/elf_symbols.h"
#include "views/tally.h"
#include "views/views.h"

/* Linkers go by name, so static functions of one name are one entry. */
struct entry {
	const char *symbol;
	const struct frame *frame;
	const struct location *location; /* any in it */
	struct tally tally;
};

struct order {
	struct selection *selection;
	const struct module *module;
	GPtrArray *entries;
	GHashTable *by_symbol;
	struct amount unnamed;
};

/* What was inlined moves with the function that it is in. NULL for what no linker can move. */
static struct entry *find_entry(struct order *order, const struct location *location)
{
	struct frames own = selection_location(order->selection, location);
	const struct frame *frame = own.frames[own.depth - 1];
	const struct function *function;
	struct entry *entry;
	const char *symbol;

	if (!frame->function)
		return NULL;
	/* Not the frame's: the variants of a destructor share a name, but not a symbol. */
	function = location->lines[location->nr_lines - 1].function;
	if (function->unnamed || function->straddles)
		return NULL;
	symbol = *function->linkage_name ? function->linkage_name : function->name;
	entry = g_hash_table_lookup(order->by_symbol, symbol);
	if (!entry) {
		entry = g_new(struct entry, 1);
		*entry = (struct entry){ symbol, frame, .location = location };
		g_hash_table_insert(order->by_symbol, (char *)symbol, entry);
		/* The rest are names of ours, for stubs that the linker makes. */
		if (!strchr(symbol, '@') && *symbol != '.')
			g_ptr_array_add(order->entries, entry);
	}
	return entry;
}

static void tally_sample(struct order *order, const struct sample *sample)
{
	struct amount amount = selection_amount(order->selection, sample);

	for (uint32_t level = 0; level < sample->stack->depth; level++) {
		const struct location *location = sample->stack->locations[level];
		struct entry *entry;

		if (selection_module(order->selection, location->mapping) != order->module)
			continue;
		entry = find_entry(order, location);
		if (entry)
			tally_add_total(&entry->tally, sample, amount);
		if (!level)
			amount_add(entry ? &entry->tally.self : &order->unnamed, amount);
	}
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;

	if (a->tally.self.weight != b->tally.self.weight)
		return a->tally.self.weight > b->tally.self.weight ? -1 : 1;
	if (a->tally.total.weight != b->tally.total.weight)
		return a->tally.total.weight > b->tally.total.weight ? -1 : 1;
	return strcmp(a->symbol, b->symbol);
}

/* Where -ffunction-sections may have put it. gold passes over the names that it does not meet. */
static void append_sections(GString *sections, const char *symbol)
{
	static const char *const of_body[] = { "", "hot.", "startup.", "exit.", NULL };
	static const char *const of_cold_part[] = { "unlikely.", "split.", NULL };
	const char *cold = strstr(symbol, ".cold");
	int length = (int)(cold ? (size_t)(cold - symbol) : strlen(symbol));

	for (const char *const *kind = cold ? of_cold_part : of_body; *kind; kind++)
		g_string_append_printf(sections, "%s.text.%s%.*s", sections->len ? " " : "", *kind,
				       length, symbol);
}

static int compare_address(const void *symbol, const void *address)
{
	uint64_t a = ((const struct elf_symbol *)symbol)->address, b = *(const uint64_t *)address;

	return (a > b) - (a < b);
}

/* A section is named after one of a function's symbols: for a C++ constructor, not the one shown. */
static void append_aliases(GString *sections, const struct entry *entry, GArray *symbols)
{
	const struct location *location = entry->location;
	uint64_t start = location->address - location->offset + location->function_offset;
	const struct elf_symbol *all = (const void *)symbols->data;
	unsigned int i;

	if (!g_array_binary_search(symbols, &start, compare_address, &i))
		return;
	while (i && all[i - 1].address == start)
		i--;
	for (; i < symbols->len && all[i].address == start; i++) {
		if (strcmp(all[i].name, entry->symbol) != 0 && !strchr(all[i].name, '@'))
			append_sections(sections, all[i].name);
	}
}

static void add_table(const struct order *order, GArray *symbols, struct document *document)
{
	const struct selection *selection = order->selection;
	struct table *table = document_add_table(document, "order",
						 document_printf(document, "Link order of %s",
								 order->module->name));
	g_autoptr(GString) sections = g_string_new(NULL);

	table->in_csv = true;
	table->top = REPORT_ALL_ROWS;
	table_add_column(table, "symbol", "Symbol", COLUMN_TEXT);
	table_add_column(table, "sections", NULL, COLUMN_TEXT);
	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_amount(table, selection, "total", "Total", AMOUNT_SECOND);
	table_add_column(table, "size", "Size", COLUMN_BYTES);
	table_add_frame(table);
	for (unsigned int i = 0; i < order->entries->len; i++) {
		const struct entry *entry = order->entries->pdata[i];
		int64_t size = (int64_t)entry->location->function_size;

		g_string_truncate(sections, 0);
		append_sections(sections, entry->symbol);
		if (symbols && mapping_same_build(entry->location->mapping, order->module->mapping))
			append_aliases(sections, entry, symbols);
		table_add_row(table);
		table_put_text(table, entry->symbol);
		table_put_text(table, sections->str);
		table_put_amount(table, selection, entry->tally.self);
		table_put_amount(table, selection, entry->tally.total);
		table_put(table, size ? cell_number(size) : (struct cell){});
		table_put_frame(table, entry->frame);
	}
}

static bool list_entries(const struct order *order, struct document *document, GError **error)
{
	const struct report_options *options = order->selection->options;
	g_autoptr(Builds) builds = builds_new(options->listing.debug_paths, error);
	g_autoptr(GArray) symbols = NULL;
	g_autoptr(GError) absence = NULL;
	struct binary *binary;

	if (!builds)
		return false;
	binary = options->for_gold ? builds_find(builds, order->module->mapping, &absence) : NULL;
	if (binary)
		symbols = elf_symbols_read(binary_file(binary), SHT_SYMTAB);
	if (absence)
		document_warn(document,
			      "functions with several symbols may stay where they are: %s",
			      absence->message);
	add_table(order, symbols, document);
	return true;
}

bool order_build(struct selection *selection, struct document *document, GError **error)
{
	g_autoptr(GHashTable) by_symbol = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	struct order order = { selection, one_module_choose(selection, document, error), entries,
			       .by_symbol = by_symbol };

	if (!order.module)
		return false;
	for (unsigned int i = 0; i < selection->samples->len; i++)
		tally_sample(&order, selection->samples->pdata[i]);
	if (!entries->len)
		return error_fail(error,
				  "no function of %s has a symbol; record a build that is not "
				  "stripped, or run profctl symbolize",
				  order.module->name);
	if (order.unnamed.value)
		document_warn(document, "%s %s of %s are in code without a symbol to order it by",
			      display_number(document, selection->measure.type,
					     order.unnamed.value),
			      selection->measure.value_words, order.module->name);
	g_ptr_array_sort(entries, compare_entries);
	return list_entries(&order, document, error);
}

void order_write(const struct document *document, const struct report_options *options,
		 const struct output *output)
{
	const struct table *table = document->tables->pdata[document->tables->len - 1];
	g_autoptr(GString) line = g_string_new(NULL);

	for (unsigned int i = 0; i < table->rows->len; i++) {
		const struct cell *symbol = &table_row(table, i)->cells[0], *sections = symbol + 1;

		g_string_truncate(line, 0);
		display_text(line, options->for_gold ? sections->text : symbol->text);
		if (options->for_gold)
			g_string_replace(line, " .text.", "\n.text.", 0);
		fprintf(output->stream, "%s\n", line->str);
	}
}
