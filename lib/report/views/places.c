// SPDX-License-Identifier: MIT
/* The views of where in a function its ticks fell: lines, pcs and ticks. */
#include <string.h>

#include "formats/display.h"
#include "profile/hash.h"
#include "views/code.h"
#include "views/tally.h"
#include "views/views.h"

/* All but @self is the key. What a view does not tell apart, or cannot know, is zero. */
struct place {
	const struct frame *frame;
	const struct location *location;
	const char *file;
	uint32_t line;
	struct amount self;
};

static guint place_hash(const void *key)
{
	const struct place *place = key;
	uint64_t hash = hash_pointer(hash_pointer(place->line, place->frame), place->file);

	return place->location ? hash_number(hash, place->location->offset) : hash;
}

/* One build may have been mapped in several ways, as by two recordings that were merged. */
static bool same_code(const struct location *a, const struct location *b)
{
	if (!a || !b)
		return a == b;
	return a->offset == b->offset && mapping_same_build(a->mapping, b->mapping) &&
	       a->mapping->bucket == b->mapping->bucket &&
	       a->mapping->init_text == b->mapping->init_text;
}

static gboolean place_equal(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return a->frame == b->frame && a->file == b->file && a->line == b->line &&
	       same_code(a->location, b->location);
}

static struct place place_of(struct selection *selection, const struct sample *sample,
			     bool by_offset)
{
	const struct location *location = sample->stack->locations[0];
	struct place place = { .frame = selection_location(selection, location).frames[0] };

	if (place.frame->module->detail != MODULE_SHOW) {
		place.frame = selection_stack(selection, sample).frames[0];
		return place;
	}
	if (by_offset && location->kind != LOCATION_TOTAL)
		place.location = location;
	if (location->nr_lines && location->lines[0].number) {
		place.file = location->lines[0].file;
		place.line = location->lines[0].number;
	}
	return place;
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = *(struct place *const *)left, *b = *(struct place *const *)right;
	uint64_t x = a->location ? a->location->offset : a->line;
	uint64_t y = b->location ? b->location->offset : b->line;

	if (a->frame->module != b->frame->module)
		return a->frame->module->index < b->frame->module->index ? -1 : 1;
	return (x > y) - (x < y);
}

/* By module, then by offset or line. */
static GPtrArray *tally_places(struct selection *selection, bool by_offset)
{
	g_autoptr(GHashTable) known = g_hash_table_new(place_hash, place_equal);
	GPtrArray *places = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct place key = place_of(selection, sample, by_offset);
		struct place *place = g_hash_table_lookup(known, &key);

		if (!key.frame->listed)
			continue;
		if (!place) {
			place = g_memdup2(&key, sizeof(key));
			g_hash_table_add(known, place);
			g_ptr_array_add(places, place);
		}
		amount_add(&place->self, selection_amount(selection, sample));
	}
	g_ptr_array_sort(places, compare_places);
	return places;
}

/* People get "file.c:12" in one column, and programs the whole path and the number in two. */
static void add_source_columns(struct table *table, unsigned int dispensable)
{
	table_add_column(table, NULL, "Line", COLUMN_TEXT)->dispensable = dispensable;
	table_add_column(table, "file", NULL, COLUMN_TEXT);
	table_add_column(table, "line", NULL, COLUMN_ID);
}

static void put_source(struct table *table, const struct place *place)
{
	g_autofree char *name = place->line ? g_path_get_basename(place->file) : NULL;
	g_autofree char *source = name ? g_strdup_printf("%s:%u", name, place->line) : NULL;

	table_put_text(table, source);
	table_put_text(table, place->file);
	table_put(table, place->line ? cell_number(place->line) : (struct cell){});
}

static void put_offset(struct table *table, const struct place *place)
{
	if (place->location)
		table_put_number(table, (int64_t)place->location->offset);
	else
		table_put_nothing(table);
}

static void put_address(struct table *table, const struct place *place)
{
	if (place->location && place->location->address)
		table_put_number(table, (int64_t)place->location->address);
	else
		table_put_nothing(table);
}

/* Returns whether there were ticks, but none with a line. */
static bool fill_table(struct table *table, struct selection *selection, bool by_offset)
{
	g_autoptr(GPtrArray) places = tally_places(selection, by_offset);
	bool any_line = false;

	table->in_csv = true;
	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_bar(table, selection);
	if (by_offset) {
		table_add_column(table, "offset", "Offset", COLUMN_OFFSET);
		table_add_column(table, "address", NULL, COLUMN_OFFSET);
	}
	add_source_columns(table, by_offset ? DROP_DETAIL : 0);
	table_add_frame(table);

	for (unsigned int i = 0; i < places->len; i++) {
		const struct place *place = places->pdata[i];

		table_add_row(table);
		table_put_amount(table, selection, place->self);
		table_put_bar(table, place->self);
		if (by_offset) {
			put_offset(table, place);
			put_address(table, place);
		}
		put_source(table, place);
		table_put_frame(table, place->frame);
		any_line |= place->line != 0;
	}
	table_scale_bars(table);
	return places->len && !any_line;
}

bool lines_build(struct selection *selection, struct document *document, GError **error)
{
	bool lacks_lines = fill_table(document_add_table(document, "lines", "Lines"), selection,
				      false);

	if (lacks_lines)
		document_hint(document, "no lines are known; build with -g, or install the debug "
					"files and run profctl symbolize");
	return true;
}

bool pcs_build(struct selection *selection, struct document *document, GError **error)
{
	fill_table(document_add_table(document, "pcs", "Offsets"), selection, true);
	return true;
}

/* The places of one module: a stretch of what tally_places() returns. */
struct chapter {
	struct place *const *places;
	unsigned int count;
	struct amount self;
};

static int compare_chapters(const void *left, const void *right)
{
	const struct chapter *a = left, *b = right;

	if (a->self.weight != b->self.weight)
		return a->self.weight > b->self.weight ? -1 : 1;
	return strcmp(a->places[0]->frame->module->name, b->places[0]->frame->module->name);
}

static GArray *split_by_module(const GPtrArray *places)
{
	GArray *chapters = g_array_new(false, true, sizeof(struct chapter));
	struct chapter *chapter = NULL;

	for (unsigned int i = 0; i < places->len; i++) {
		struct place *const *place = (struct place *const *)&places->pdata[i];

		if (!chapter || chapter->places[0]->frame->module != (*place)->frame->module) {
			g_array_set_size(chapters, chapters->len + 1);
			chapter = &g_array_index(chapters, struct chapter, chapters->len - 1);
			chapter->places = place;
		}
		chapter->count++;
		amount_add(&chapter->self, (*place)->self);
	}
	g_array_sort(chapters, compare_chapters);
	return chapters;
}

static const char *chapter_title(const struct selection *selection, const struct chapter *chapter,
				 struct document *document)
{
	const struct module *module = chapter->places[0]->frame->module;
	const struct mapping *mapping = module->mapping;
	struct cell share = selection_share(selection, chapter->self);
	g_autoptr(GString) title = g_string_new(mapping->name);

	g_string_append_printf(title, ": %s %s, ",
			       display_number(document, selection->measure.type,
					      chapter->self.value),
			       selection->measure.ticks && chapter->self.value == 1 ?
				       "tick" :
				       selection->measure.value_words);
	display_percent(title, share.real);
	if (mapping->bucket > 1)
		g_string_append_printf(title, ", in buckets of %u bytes", mapping->bucket);
	if (mapping->stale)
		g_string_append(title, ", stale");
	if (*mapping->path == '/')
		g_string_append_printf(title, " (%s)", mapping->path);
	return document_printf(document, "%s", title->str);
}

static struct table *add_ticks_table(const struct selection *selection, struct document *document,
				     const char *title)
{
	struct table *table = document_add_table(document, "ticks", title);

	table->in_csv = true;
	table->order = "percent";
	/* What dump --clear prints may be all that is kept. */
	table->top = REPORT_ALL_ROWS;
	table_add_column(table, "module", NULL, COLUMN_TEXT);
	table_add_column(table, "offset", "Offset", COLUMN_OFFSET);
	table_add_column(table, "ticks", "Ticks", selection->measure.type);
	table_add_column(table, "percent", "Percent", COLUMN_PERCENT);
	table_add_bar(table, selection);
	add_source_columns(table, DROP_DETAIL);
	table_add_column(table, "function", "Function", COLUMN_TEXT);
	return table;
}

static void add_chapter(const struct selection *selection, const struct chapter *chapter,
			struct document *document)
{
	struct table *table = add_ticks_table(selection, document,
					      chapter_title(selection, chapter, document));

	for (unsigned int i = 0; i < chapter->count; i++) {
		const struct place *place = chapter->places[i];

		table_add_row(table);
		table_put_text(table, place->frame->module->name);
		put_offset(table, place);
		table_put_number(table, place->self.value);
		table_put_real(table, selection_share(selection, place->self).real);
		table_put_bar(table, place->self);
		put_source(table, place);
		table_put_text(table, place->frame->name);
	}
	table_scale_bars(table);
	/* With no offsets, it would only repeat a row of the table of modules. */
	table->programs_only = chapter->count == 1 && !chapter->places[0]->location;
}

bool ticks_build(struct selection *selection, struct document *document, GError **error)
{
	g_autoptr(GPtrArray) places = tally_places(selection, true);
	g_autoptr(GArray) chapters = split_by_module(places);

	code_add_modules(selection, document)->top = REPORT_ALL_ROWS;
	for (unsigned int i = 0; i < chapters->len; i++)
		add_chapter(selection, &g_array_index(chapters, struct chapter, i), document);
	if (!chapters->len)
		add_ticks_table(selection, document, NULL)->programs_only = true;
	return true;
}
