// SPDX-License-Identifier: MIT
/* The view source: a function's lines, with their ticks beside them. */
#include <string.h>

#include "listing/listing.h"
#include "profile/hash.h"
#include "remarks/margin.h"
#include "views/views.h"

#define DEFAULT_CONTEXT 5
#define PAGE_FUNCTIONS 5
#define PAGE_CANDIDATES 50
#define PAGE_HINTS 3
#define MAX_COMMAND_LINES 10

/* A line that has ticks. All but @tally is the key; where the line is not known, @number is 0. */
struct ticked_line {
	const struct frame *frame;
	const char *file;
	uint32_t number;
	struct tally tally;
};

struct subject {
	const struct frame *frame;
	GPtrArray
		*lines; /* struct ticked_line: the function's own file first, unknown lines last */
	GPtrArray *mappings;
	GPtrArray *locations;
};

/* The lines of a subject that are in one file. */
struct excerpt {
	struct listing *listing;
	const struct frame *frame;
	struct ticked_line *const *lines;
	unsigned int count;
	const struct source_file *file;
	const struct line_remarks *remarks; /* may be NULL */
	uint32_t start; /* of the function, or 0 if that is not in this file */
	struct table *table;
};

static guint line_hash(const void *key)
{
	const struct ticked_line *line = key;

	return hash_pointer(hash_pointer(line->number, line->frame), line->file);
}

static gboolean line_equal(const void *left, const void *right)
{
	const struct ticked_line *a = left, *b = right;

	return a->frame == b->frame && a->file == b->file && a->number == b->number;
}

static int compare_lines(const void *left, const void *right)
{
	const struct ticked_line *a = *(struct ticked_line *const *)left;
	const struct ticked_line *b = *(struct ticked_line *const *)right;
	const char *home = a->frame->function->file;

	if (!a->number || !b->number)
		return !a->number - !b->number;
	if (a->file != b->file)
		return (b->file == home) - (a->file == home) ?: strcmp(a->file, b->file);
	return (a->number > b->number) - (a->number < b->number);
}

static struct tally *find_line(GHashTable *known, struct subject *subject,
			       const struct location *location, unsigned int index)
{
	const struct line *at = &location->lines[index];
	struct ticked_line key = { subject->frame, .number = *at->file ? at->number : 0 };
	struct ticked_line *line;

	key.file = key.number ? at->file : NULL;
	line = g_hash_table_lookup(known, &key);
	if (!line) {
		line = g_memdup2(&key, sizeof(key));
		g_hash_table_add(known, line);
		g_ptr_array_add(subject->lines, line);
	}
	if (!g_ptr_array_find(subject->mappings, location->mapping, NULL))
		g_ptr_array_add(subject->mappings, location->mapping);
	return &line->tally;
}

struct line_tallies {
	const struct selection *selection;
	struct subject **by_frame;
	bool *is_wanted; /* by location */
	bool *is_seen; /* likewise */
	GHashTable *known;
};

static void tally_place(const struct sample *sample, uint32_t level, void *data)
{
	const struct location *location = sample->stack->locations[level];
	const struct line_tallies *tallies = data;
	struct amount amount;
	struct frames own;

	if (!tallies->is_wanted[location->index])
		return;
	amount = selection_amount(tallies->selection, sample);
	own = selection_location(tallies->selection, location);
	for (unsigned int i = 0; i < location->nr_lines; i++) {
		struct subject *subject = tallies->by_frame[own.frames[i]->index];
		struct tally *tally;

		if (!subject)
			continue;
		if (!tallies->is_seen[location->index])
			g_ptr_array_add(subject->locations, (void *)location);
		tally = find_line(tallies->known, subject, location, i);
		tally_add_total(tally, sample, amount);
		if (!level && !i)
			amount_add(&tally->self, amount);
	}
	tallies->is_seen[location->index] = true;
}

/* By index, whether a location is in any subject. Most are not, and stacks pass them many times. */
static bool *find_wanted_locations(const struct selection *selection,
				   struct subject *const *by_frame)
{
	const GPtrArray *locations = selection->profile->locations;
	bool *is_wanted = g_new0(bool, locations->len);

	for (unsigned int i = 0; i < locations->len; i++) {
		struct frames own = selection_location(selection, locations->pdata[i]);

		for (unsigned int line = 0; line < own.depth; line++)
			is_wanted[i] |= by_frame[own.frames[line]->index] != NULL;
	}
	return is_wanted;
}

static void subject_clear(void *data)
{
	struct subject *subject = data;

	g_ptr_array_unref(subject->lines);
	g_ptr_array_unref(subject->mappings);
	g_ptr_array_unref(subject->locations);
}

/* A struct subject for each of the listing's frames. */
static GArray *tally_subjects(const struct listing *listing)
{
	const struct selection *selection = listing->selection;
	g_autofree struct subject **by_frame = g_new0(struct subject *, selection->frames->len);
	g_autoptr(GHashTable) known = g_hash_table_new(line_hash, line_equal);
	GArray *subjects = g_array_new(false, true, sizeof(struct subject));
	g_autofree bool *is_seen = g_new0(bool, selection->profile->locations->len);
	g_autofree bool *is_wanted = NULL;

	g_array_set_clear_func(subjects, subject_clear);
	g_array_set_size(subjects, listing->subjects->len);
	for (unsigned int i = 0; i < subjects->len; i++) {
		struct subject *subject = &g_array_index(subjects, struct subject, i);

		subject->frame = listing->subjects->pdata[i];
		subject->lines = g_ptr_array_new_with_free_func(g_free);
		subject->mappings = g_ptr_array_new();
		subject->locations = g_ptr_array_new();
		by_frame[subject->frame->index] = subject;
	}
	is_wanted = find_wanted_locations(selection, by_frame);
	listing_add_up(listing, tally_place,
		       &(struct line_tallies){ selection, by_frame, is_wanted, is_seen, known });
	for (unsigned int i = 0; i < subjects->len; i++)
		g_ptr_array_sort(g_array_index(subjects, struct subject, i).lines, compare_lines);
	return subjects;
}

static void add_row(const struct excerpt *excerpt, uint32_t number, const struct tally *tally,
		    const char *text)
{
	struct listing *listing = excerpt->listing;
	struct table *table = excerpt->table;
	g_autofree char *remarks = line_remarks_at(excerpt->remarks, excerpt->lines[0]->file,
						   number);
	struct row *row;

	row = listing_add_row(listing, table, tally, &listing->tallies[excerpt->frame->index]);
	table_put_text(table, number ? excerpt->lines[0]->file : NULL);
	table_put(table, number ? cell_number(number) : (struct cell){});
	table_put_text(table, text);
	table_put_frame(table, excerpt->frame);
	if (remarks) {
		row->notes = document_printf(listing->document, "%s", remarks);
		table_put_text(table, g_strdelimit(remarks, "\n", '|'));
	}
}

static void add_line(const struct excerpt *excerpt, uint32_t number, const struct tally *tally)
{
	g_autofree char *text = source_file_line(excerpt->file, number);

	add_row(excerpt, number, tally ?: &(struct tally){}, text);
}

/* The profile does not say where a function ends, but its closing brace does. */
static bool closes_function(const struct excerpt *excerpt, uint32_t number)
{
	g_autofree char *first = source_file_line(excerpt->file, excerpt->start);
	g_autofree char *text = source_file_line(excerpt->file, number);
	size_t indent = text ? strspn(text, " ") : 0;

	return first && text && text[indent] == '}' && indent <= strspn(first, " ");
}

/* Those between two lines that are shown in any case. @after or @before is 0 if there is none. */
static void add_context(const struct excerpt *excerpt, uint32_t after, uint32_t before)
{
	const struct listing_options *options = excerpt->listing->options;
	uint64_t context = options->has_context ? options->context : DEFAULT_CONTEXT;
	uint64_t end = MIN(before ?: UINT32_MAX, excerpt->file->lines->len + 1);
	uint64_t number = after + 1ULL;

	for (; after && number < end && number - after <= context; number++) {
		if (!before && closes_function(excerpt, number - 1))
			return;
		add_line(excerpt, number, NULL);
	}
	if (!before || number >= end)
		return;
	/* A mark in place of one line would save nothing. */
	if (before - number > context + !!after) {
		if (after)
			add_row(excerpt, 0, NULL, "...");
		number = before - context;
	}
	for (; number < end; number++)
		add_line(excerpt, number, NULL);
}

/* Line @number, and the context between it and line @last, which it then is. */
static void advance(const struct excerpt *excerpt, uint32_t *last, uint32_t number,
		    const struct tally *tally)
{
	if (*last || number != excerpt->start)
		add_context(excerpt, *last, number);
	add_line(excerpt, number, tally);
	*last = number;
}

/* A hot loop's remark is at its head, however far that is from the ticks. */
static void add_heads_before(const struct excerpt *excerpt, uint32_t *last, uint32_t number)
{
	uint32_t head;

	while ((head = line_remarks_next_head(excerpt->remarks, excerpt->lines[0]->file, *last)) &&
	       head < number)
		advance(excerpt, last, head, NULL);
}

static void add_excerpt(struct excerpt *excerpt)
{
	struct listing *listing = excerpt->listing;
	uint32_t last = 0;

	excerpt->table = listing_add_table(listing, excerpt->frame,
					   &listing->tallies[excerpt->frame->index],
					   excerpt->file->path);
	table_add_column(excerpt->table, "file", NULL, COLUMN_TEXT);
	table_add_column(excerpt->table, "line", "Line", COLUMN_ID);
	table_add_column(excerpt->table, "text", "Source", COLUMN_TEXT);
	listing_add_frame(excerpt->table);
	table_add_column(excerpt->table, "remark", NULL, COLUMN_TEXT);

	if (excerpt->start && excerpt->start < excerpt->lines[0]->number) {
		last = excerpt->start;
		add_line(excerpt, last, NULL);
	}
	for (unsigned int i = 0; i < excerpt->count; i++) {
		const struct ticked_line *line = excerpt->lines[i];

		add_heads_before(excerpt, &last, line->number);
		advance(excerpt, &last, line->number, &line->tally);
	}
	add_heads_before(excerpt, &last, UINT32_MAX);
	add_context(excerpt, last, 0);
}

/* Lines of several builds share rows, so the file must be older than each of them. */
static bool find_oldest_build(struct listing *listing, const struct subject *subject,
			      uint64_t *oldest, GError **error)
{
	*oldest = 0;
	for (unsigned int i = 0; i < subject->mappings->len; i++) {
		uint64_t built;

		if (!builds_date(listing->builds, subject->mappings->pdata[i], &built, error))
			return false;
		if (built && (!*oldest || built < *oldest))
			*oldest = built;
	}
	return true;
}

static bool explain_no_lines(const struct mapping *mapping, GError **error)
{
	if (mapping->unidentified || mapping->kind == MAPPING_SCRIPT)
		return error_fail(error, "the profile has no lines for it");
	if (mapping->kind != MAPPING_FILE)
		return error_fail(error, "no lines are known in %s; 'report pcs' has its offsets",
				  mapping->name);
	if (mapping->names == NAMES_LINES && mapping->bucket > 8)
		return error_fail(error,
				  "buckets of %u bytes have no lines; record with --bucket 4",
				  mapping->bucket);
	return error_fail(error, "its lines are not known; build with -g, or install the debug "
				 "file and run profctl symbolize; 'report disasm' needs neither");
}

/*
 * A page gets passed around, and nobody asked for these files by name. So a profile or a binary
 * that names a key or a password file as its source must not get that into one.
 */
static bool suits_page(struct listing *listing, const struct ticked_line *line)
{
	return line->number && source_file_is_code(source_files_get(listing->files, line->file));
}

static bool list_subject(struct listing *listing, struct commentary *commentary,
			 const struct subject *subject, GError **error)
{
	struct ticked_line *const *line = (struct ticked_line *const *)subject->lines->pdata;
	struct ticked_line *const *end = line + subject->lines->len;
	const struct function *function = subject->frame->function;
	const struct mapping *mapping = subject->frame->module->mapping;
	g_autoptr(LineRemarks) remarks = NULL;
	struct excerpt excerpt = {};
	uint64_t built;

	if (subject->mappings->len)
		mapping = subject->mappings->pdata[0];
	if (line == end || !(*line)->number)
		return explain_no_lines(mapping, error);
	if (!find_oldest_build(listing, subject, &built, error))
		return false;
	if (commentary)
		remarks = line_remarks_new(commentary, subject->locations, function);
	while (line < end && (*line)->number) {
		struct ticked_line *const *first = line;

		while (line < end && (*line)->file == (*first)->file)
			line++;
		if (listing->for_page && !suits_page(listing, *first))
			continue;
		excerpt = (struct excerpt){
			.listing = listing,
			.frame = subject->frame,
			.lines = first,
			.count = line - first,
			.file = source_files_get(listing->files, (*first)->file),
			.remarks = remarks,
			.start = (*first)->file == function->file ? function->start_line : 0,
		};
		listing_check_source(listing, excerpt.file, line[-1]->number, mapping, built);
		add_excerpt(&excerpt);
	}
	if (line < end && excerpt.table)
		add_row(&excerpt, 0, &(*line)->tally, "[no line]");
	return true;
}

bool source_build(struct selection *selection, struct document *document, GError **error)
{
	g_autoptr(Listing) listing = listing_new(selection, document, error);
	g_autoptr(GArray) subjects = listing ? tally_subjects(listing) : NULL;
	g_autoptr(Commentary) commentary = NULL;

	if (!listing)
		return false;
	/* top, which names its subject so, builds the listing anew at each refresh. */
	if (!selection->subject)
		commentary = commentary_new(listing, true);
	for (unsigned int i = 0; i < subjects->len && listing_has_room(listing); i++) {
		const struct subject *subject = &g_array_index(subjects, struct subject, i);
		g_autoptr(GError) refusal = NULL;

		list_subject(listing, commentary, subject, &refusal);
		listing_count(listing, subject->frame, refusal);
	}
	if (commentary)
		commentary_describe_units(commentary, MAX_COMMAND_LINES);
	return listing_finish(listing, error);
}

/* Once for each module in @hinted, whose files tend to move together. */
static void hint_at_missing_file(struct listing *listing, const struct subject *subject,
				 GHashTable *hinted)
{
	const struct ticked_line *line = subject->lines->pdata[0];
	const struct module *module = subject->frame->module;
	const struct source_file *file;

	if (!line->number || module->mapping->kind != MAPPING_FILE ||
	    g_hash_table_size(hinted) == PAGE_HINTS)
		return;
	file = source_files_get(listing->files, line->file);
	if (file->error && g_hash_table_add(hinted, (void *)module))
		document_hint(listing->document, "%s", file->error->message);
}

bool listing_add_hottest_source(struct selection *selection, struct document *document,
				GError **error)
{
	g_autoptr(Listing) listing = listing_new(selection, document, error);
	g_autoptr(GHashTable) hinted = g_hash_table_new(NULL, NULL);
	g_autoptr(Commentary) commentary = NULL;
	g_autoptr(GArray) subjects = NULL;

	if (!listing)
		return false;
	listing->for_page = true;
	commentary = commentary_new(listing, true);
	g_ptr_array_set_size(listing->subjects, MIN(listing->subjects->len, PAGE_CANDIDATES));
	subjects = tally_subjects(listing);
	for (unsigned int i = 0; i < subjects->len && listing->listed < PAGE_FUNCTIONS; i++) {
		const struct subject *subject = &g_array_index(subjects, struct subject, i);
		g_autoptr(GError) refusal = NULL;

		if (!subject->lines->len)
			continue;
		if (!suits_page(listing, subject->lines->pdata[0]))
			hint_at_missing_file(listing, subject, hinted);
		else if (list_subject(listing, commentary, subject, &refusal))
			listing->listed++;
		else
			listing_warn(listing, "%s", refusal->message);
	}
	commentary_describe_units(commentary, MAX_COMMAND_LINES);
	return true;
}
