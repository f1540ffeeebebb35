// SPDX-License-Identifier: MIT
#include "views/races_sides.h"

#include <inttypes.h>
#include <string.h>

#include "formats/brief_name.h"
#include "formats/display.h"
#include "views/owners.h"

#define CONTEXT_LINES 2
#define MAX_CONTEXT_LINES 1000
/* A longer run of frames in a language's library is counted rather than listed. */
#define MAX_STANDARD_FRAMES 2

struct sides {
	struct listing *listing;
	const struct race *race;
	struct table *table;
};

/* The lines of one half of a block of rows. */
static GPtrArray *lines_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

/* After an empty row. Row @strong stands out, unless it is negative. */
static void add_block(struct table *table, const GPtrArray *left, const GPtrArray *right,
		      int strong)
{
	if (left->len || right->len)
		table_add_row(table);
	for (unsigned int i = 0; i < MAX(left->len, right->len); i++) {
		table_add_row(table)->strong = (int)i == strong;
		table_put_text(table, i < left->len ? left->pdata[i] : NULL);
		table_put_text(table, i < right->len ? right->pdata[i] : NULL);
	}
}

/* NULL, with a warning, if the lines would not be those that ran. */
static const struct source_file *find_source(struct listing *listing,
					     const struct race_place *place)
{
	g_autoptr(GError) error = NULL;
	const struct source_file *file;
	uint64_t built_ns;

	if (!place->frame || listing->options->no_source)
		return NULL;
	if (!place->line) {
		listing_warn(listing, "no lines are known for some code in %s; build it with -g",
			     place->mapping->name);
		return NULL;
	}
	if (!builds_date(listing->builds, place->mapping, &built_ns, &error)) {
		listing_warn(listing, "%s", error->message);
		return NULL;
	}
	file = source_files_get(listing->files, place->file);
	listing_check_source(listing, file, place->line, place->mapping, built_ns);
	/* Nobody has asked for this file by name, and a page is passed on. */
	return source_file_is_code(file) && place->line <= file->lines->len ? file : NULL;
}

/* The line itself is always in the middle, so that both are in one row. */
static GPtrArray *list_source(struct listing *listing, const struct race_place *place,
			      uint32_t context)
{
	const struct source_file *file = find_source(listing, place);
	GPtrArray *lines = lines_new();
	int64_t first = (int64_t)place->line - context, last = (int64_t)place->line + context;
	int digits = g_snprintf(NULL, 0, "%" PRId64, last);
	size_t indent = SIZE_MAX;

	for (int64_t number = first; file && number <= last; number++) {
		char *text = number > 0 ? source_file_line(file, number) : NULL;

		if (text && *text)
			indent = MIN(indent, strspn(text, " "));
		g_ptr_array_add(lines, text);
	}
	for (unsigned int i = 0; i < lines->len; i++) {
		g_autofree char *text = lines->pdata[i];
		size_t own = text ? strspn(text, " ") : 0;

		/* Half a screen leaves room for half the indentation. */
		if (text)
			lines->pdata[i] = g_strdup_printf("%c %*" PRId64 "  %s",
							  i == context ? '>' : ' ', digits,
							  first + i,
							  text + (own + MIN(own, indent) + 1) / 2);
	}
	return lines;
}

static void add_source(const struct sides *sides)
{
	const struct listing_options *options = sides->listing->options;
	uint32_t context = options->has_context ? MIN(options->context, MAX_CONTEXT_LINES) :
						  CONTEXT_LINES;
	const struct race_place *places = sides->race->places;
	g_autoptr(GPtrArray) left = list_source(sides->listing, &places[RACE_PART_THIS], context);
	g_autoptr(GPtrArray) right = list_source(sides->listing, &places[RACE_PART_OTHER], context);

	add_block(sides->table, left, right, (int)context);
}

static unsigned int count_standard(const struct selection *selection, const GArray *places,
				   unsigned int first)
{
	unsigned int end = first;

	while (end < places->len &&
	       owners_of(selection, g_array_index(places, struct race_place, end).frame) ==
		       OWNER_STANDARD)
		end++;
	return end - first;
}

static char *describe_frame(const struct race_place *place)
{
	g_autofree char *name = brief_name_bare(place->frame->name);
	g_autofree char *file = g_path_get_basename(place->file);

	if (!place->line)
		return g_strdup_printf("  %s  %s", place->mapping->name, name);
	return g_strdup_printf("  %s:%u  %s", file, place->line, name);
}

/* Takes over @title. Empty if the race has no such part. */
static GPtrArray *list_stack(const struct sides *sides, enum race_part part, char *title)
{
	const struct selection *selection = sides->listing->selection;
	const struct sample *sample = sides->race->parts[part];
	g_autoptr(GArray) places = sample ? race_spell_stack(selection, sample->stack) : NULL;
	GPtrArray *lines = lines_new();

	g_ptr_array_add(lines, title);
	if (!sample) {
		g_ptr_array_set_size(lines, 0);
		return lines;
	}
	for (unsigned int i = 0; i < places->len;) {
		unsigned int standard = count_standard(selection, places, i);

		if (standard > MAX_STANDARD_FRAMES) {
			g_ptr_array_add(lines, g_strdup_printf("  [%u in the standard library]",
							       standard));
			i += standard;
		} else {
			g_ptr_array_add(lines,
					describe_frame(
						&g_array_index(places, struct race_place, i++)));
		}
	}
	if (!places->len || sample->stack->end == STACK_CUT)
		g_ptr_array_add(lines,
				g_strdup(places->len ? "  [stack cut]" : "  [stack not restored]"));
	return lines;
}

static const char *thread_of(const struct race *race, enum race_part part)
{
	return race_text(race, part, LABEL_THREAD) ?: "a thread";
}

static void add_stacks(const struct sides *sides)
{
	g_autoptr(GPtrArray) left = list_stack(sides, RACE_PART_THIS, g_strdup("Stack"));
	g_autoptr(GPtrArray) right = list_stack(sides, RACE_PART_OTHER, g_strdup("Stack"));

	add_block(sides->table, left, right, -1);
}

static GPtrArray *list_creation(const struct sides *sides, enum race_part part)
{
	return list_stack(sides, part,
			  g_strconcat(thread_of(sides->race, part), " was created at", NULL));
}

static void add_creations(const struct sides *sides)
{
	g_autoptr(GPtrArray) left = list_creation(sides, RACE_PART_THREAD);
	g_autoptr(GPtrArray) right = list_creation(sides, RACE_PART_OTHER_THREAD);

	add_block(sides->table, left, right, -1);
}

static void add_origin(const struct sides *sides)
{
	const struct race *race = sides->race;
	g_autoptr(GPtrArray) left = NULL, right = lines_new();

	if (race->storage != RACE_STORAGE_HEAP && race->storage != RACE_STORAGE_FD)
		return;
	left = list_stack(sides, RACE_PART_ORIGIN,
			  g_strdup_printf("%s %s at", thread_of(race, RACE_PART_ORIGIN),
					  race->storage == RACE_STORAGE_HEAP ?
						  "allocated the block" :
						  "opened the descriptor"));
	add_block(sides->table, left, right, -1);
}

/* As "T1: write of 4 bytes". Of a call such as memcpy(), the sanitizer tells only of one word. */
static const char *heading_of(struct document *document, const struct race *race,
			      enum race_part part)
{
	const struct label *bytes = race_label(race, part, LABEL_RACE_BYTES);
	const char *access = race_text(race, part, LABEL_RACE_ACCESS);
	const char *call = race_text(race, part, LABEL_RACE_CALL);
	g_autoptr(GString) text = g_string_new(race_text(race, part, LABEL_THREAD));

	if (!race->parts[part])
		return "";
	if (text->len && (access || call))
		g_string_append_c(text, ':');
	if (access)
		g_string_append_printf(text, " %s%s", part == RACE_PART_OTHER ? "earlier " : "",
				       access);
	if (call)
		g_string_append_printf(text, " in %s", call);
	else if (bytes)
		g_string_append_printf(text, " of %" PRId64 " byte%s", bytes->number,
				       bytes->number == 1 ? "" : "s");
	return document_printf(document, "%s", g_strchug(text->str));
}

static char *title_of(struct document *document, const struct race *race, unsigned int number)
{
	enum race_part part = race_first_part(race);
	const struct label *size = race_label(race, part, LABEL_RACE_SIZE);
	const struct label *offset = race_label(race, part, LABEL_RACE_OFFSET);
	const char *process = race_text(race, part, LABEL_PROCESS);
	g_autofree char *variable = race_describe_variable(race);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%u. %s", number, race->kind);
	if (variable)
		g_string_append_printf(text, " on %s", variable);
	if (size && offset && offset->number)
		g_string_append_printf(text, " (at byte %s of %s)",
				       display_number(document, COLUMN_COUNT, offset->number),
				       display_number(document, COLUMN_COUNT, size->number));
	else if (size)
		g_string_append_printf(text, " (%s)",
				       display_number(document, COLUMN_BYTES, size->number));
	if (process)
		g_string_append_printf(text, ", in %s", process);
	return g_string_free(text, false);
}

void races_add_sides(struct listing *listing, const struct race *race, unsigned int number)
{
	struct document *document = listing->document;
	g_autofree char *title = title_of(document, race, number);
	const struct sides sides = {
		listing, race,
		document_add_sides(document, title, heading_of(document, race, RACE_PART_THIS),
				   heading_of(document, race, RACE_PART_OTHER))
	};

	add_source(&sides);
	add_stacks(&sides);
	add_origin(&sides);
	add_creations(&sides);
}
