// SPDX-License-Identifier: MIT
/* The view disasm: a function's instructions, with their ticks beside them. */
#include <inttypes.h>
#include <string.h>

#include "formats/display.h"
#include "listing/instructions.h"
#include "listing/listing.h"
#include "profile/hash.h"
#include "views/views.h"

struct margin {
	struct tally tally;
	bool shared; /* its ticks, if any, are counted with the next instruction's */
};

/* The code of one function in one build. What was inlined is listed with what it is a part of. */
struct piece {
	/* The key. The function's bounds are counted as the mapping's offsets are. */
	const struct mapping *mapping;
	const struct frame *frame;
	uint64_t start;
	uint64_t size;

	GPtrArray *counted; /* in an unidentified mapping, its locations */
	unsigned int rank; /* that of the hottest subject in it, from 1; 0 if it has none */
	struct tally whole;

	/* Once it is decoded. */
	struct binary *binary;
	uint64_t address;
	GArray *instructions;
	struct margin *margins; /* by instruction */
	struct amount straddling;
};

static guint piece_hash(const void *key)
{
	const struct piece *piece = key;

	return hash_pointer(piece->start, piece->frame);
}

static gboolean piece_equal(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	return a->frame == b->frame && mapping_same_build(a->mapping, b->mapping) &&
	       a->start == b->start && a->size == b->size;
}

static void piece_free(void *data)
{
	struct piece *piece = data;

	if (piece->instructions)
		g_array_unref(piece->instructions);
	g_ptr_array_unref(piece->counted);
	g_free(piece->margins);
	g_free(piece);
}

static int compare_pieces(const void *left, const void *right)
{
	const struct piece *a = *(struct piece *const *)left, *b = *(struct piece *const *)right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return (b->whole.self.weight > a->whole.self.weight) -
	       (b->whole.self.weight < a->whole.self.weight);
}

/* A file that has only addresses leaves the bounds of functions to the binary. */
static void find_bounds(struct listing *listing, const struct location *location, struct piece *key)
{
	struct binary *binary = builds_find(listing->builds, location->mapping, NULL);
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	const struct range *function;

	if (binary)
		binary_functions(binary, location->address, location->address + 1, found);
	if (!found->len)
		return;
	function = found->pdata[0];
	key->start = function->low;
	key->size = function->high - function->low;
}

struct piece_index {
	const struct selection *selection;
	unsigned int *ranks; /* by frame: its place among the subjects, from 1 */
	struct piece **piece_of; /* by location; NULL for a function as a whole */
	GPtrArray *chosen; /* the pieces to list */
};

static GPtrArray *find_pieces(struct listing *listing, const struct piece_index *index)
{
	g_autoptr(GHashTable) known = g_hash_table_new(piece_hash, piece_equal);
	GPtrArray *pieces = g_ptr_array_new_with_free_func(piece_free);
	const GPtrArray *locations = listing->selection->profile->locations;

	for (unsigned int i = 0; i < locations->len; i++) {
		struct location *location = locations->pdata[i];
		struct frames own = selection_location(listing->selection, location);
		struct piece *piece,
			key = { location->mapping, own.frames[own.depth - 1],
				location->function_offset, .size = location->function_size };
		bool is_counted = key.mapping->unidentified && key.mapping->bucket == 1;

		if (is_counted && location->kind == LOCATION_TOTAL)
			continue;
		if (is_counted && index->ranks[key.frame->index])
			find_bounds(listing, location, &key);
		piece = g_hash_table_lookup(known, &key);
		if (!piece) {
			piece = g_memdup2(&key, sizeof(key));
			piece->counted = g_ptr_array_new();
			g_hash_table_add(known, piece);
			g_ptr_array_add(pieces, piece);
		}
		if (is_counted)
			g_ptr_array_add(piece->counted, location);
		index->piece_of[i] = piece;
	}
	return pieces;
}

static void rank_piece(const struct sample *sample, uint32_t level, void *data)
{
	const struct location *location = sample->stack->locations[level];
	const struct piece_index *index = data;
	struct frames own = selection_location(index->selection, location);
	struct amount amount = selection_amount(index->selection, sample);
	struct piece *piece = index->piece_of[location->index];

	if (!piece)
		return;
	if (!level)
		amount_add(&piece->whole.self, amount);
	tally_add_total(&piece->whole, sample, amount);
	for (unsigned int line = 0; line < own.depth; line++) {
		unsigned int rank = index->ranks[own.frames[line]->index];

		if (rank && (!piece->rank || rank < piece->rank))
			piece->rank = rank;
	}
}

static const struct instruction *instruction_at(const struct piece *piece, unsigned int index)
{
	return &g_array_index(piece->instructions, struct instruction, index);
}

static uint64_t offset_of(const struct piece *piece, unsigned int index)
{
	return instruction_at(piece, index)->address - piece->address + piece->start;
}

/* The last that starts at or before @offset, or else the first. */
static unsigned int find_instruction(const struct piece *piece, uint64_t offset)
{
	unsigned int low = 0, high = piece->instructions->len;

	while (high - low > 1) {
		unsigned int middle = low + (high - low) / 2;

		if (offset_of(piece, middle) <= offset)
			low = middle;
		else
			high = middle;
	}
	return low;
}

/* This cannot prove that the binary is the one that ran, but it shows most others up. */
static bool check_counted(const struct piece *piece, GError **error)
{
	for (unsigned int i = 0; i < piece->instructions->len; i++) {
		if (instruction_at(piece, i)->lost)
			return true;
	}
	for (unsigned int i = 0; i < piece->counted->len; i++) {
		const struct location *location = piece->counted->pdata[i];

		if (offset_of(piece, find_instruction(piece, location->offset)) != location->offset)
			return error_fail(
				error,
				"%s is another build than the one that ran: no instruction "
				"starts at 0x%" PRIx64 "; run it under callgrind again",
				piece->mapping->path, location->offset);
	}
	return true;
}

static bool decode_piece(struct listing *listing, struct piece *piece, GError **error)
{
	struct code_span span = { .address = piece->start, .size = piece->size };

	piece->binary = builds_find(listing->builds, piece->mapping, error);
	if (!piece->binary)
		return false;
	if (piece->frame->function && piece->frame->function->straddles)
		return error_fail(error, "it is a bucket across functions; record with --bucket 1");
	if (!piece->size ||
	    (!piece->mapping->unidentified &&
	     !binary_span_at_offset(piece->binary, piece->start, piece->size, &span)) ||
	    span.size != piece->size)
		return error_fail(error, "its bounds are not known; 'report pcs' has its offsets");
	piece->address = span.address;
	piece->instructions = instructions_decode(piece->binary, span.address, span.size,
						  listing->options->intel, error);
	if (piece->instructions)
		piece->margins = g_new0(struct margin, piece->instructions->len);
	return piece->instructions;
}

/* A bucket's ticks go to the last instruction that starts in it, whose line they have too. */
static struct tally *place_location(struct piece *piece, const struct location *location)
{
	uint64_t last = location->offset - (location->kind == LOCATION_RETURN);
	unsigned int index;

	if (location->kind == LOCATION_BUCKET)
		last += MAX(location->mapping->bucket, 1) - 1;
	index = find_instruction(piece, last);
	for (unsigned int i = index; i && offset_of(piece, i - 1) >= location->offset; i--)
		piece->margins[i - 1].shared = true;
	return &piece->margins[index].tally;
}

static void add_straddling(const GPtrArray *chosen, const struct location *location,
			   struct amount amount)
{
	for (unsigned int i = 0; i < chosen->len; i++) {
		struct piece *piece = chosen->pdata[i];

		if (mapping_same_build(piece->mapping, location->mapping) &&
		    location->offset < piece->start + piece->size &&
		    location->offset + location->mapping->bucket > piece->start)
			amount_add(&piece->straddling, amount);
	}
}

static void tally_instruction(const struct sample *sample, uint32_t level, void *data)
{
	const struct location *location = sample->stack->locations[level];
	const struct piece_index *index = data;
	struct amount amount = selection_amount(index->selection, sample);
	struct piece *piece = index->piece_of[location->index];
	struct tally *tally;

	if (!level && location->nr_lines && location->lines[0].function->straddles)
		add_straddling(index->chosen, location, amount);
	if (!piece || !piece->margins)
		return;
	tally = place_location(piece, location);
	tally_add_total(tally, sample, amount);
	if (!level)
		amount_add(&tally->self, amount);
}

/* A listing on its way into a table. */
struct printer {
	struct listing *listing;
	const struct piece *piece;
	struct table *table;
	uint64_t built_ns;
	GArray *frames; /* scratch */
	struct source_frame line; /* of the instruction before */
	bool any_line;
};

static void add_columns(struct table *table)
{
	table_add_column(table, "kind", NULL, COLUMN_TEXT);
	table_add_column(table, "shared", NULL, COLUMN_COUNT);
	table_add_column(table, NULL, "", COLUMN_TEXT);
	table_add_column(table, "offset", NULL, COLUMN_OFFSET);
	table_add_column(table, "address", "Address", COLUMN_OFFSET);
	table_add_column(table, "file", NULL, COLUMN_TEXT);
	table_add_column(table, "line", NULL, COLUMN_ID);
	table_add_column(table, NULL, "Line", COLUMN_TEXT)->dispensable = DROP_DETAIL;
	table_add_column(table, "text", "Instruction", COLUMN_TEXT);
	listing_add_frame(table);
}

static void put_line_and_text(const struct printer *printer, bool show_line, const char *text)
{
	const struct source_frame *line = &printer->line;
	g_autofree char *name = show_line && line->line ? g_path_get_basename(line->file) : NULL;
	struct table *table = printer->table;

	table_put_text(table, line->file);
	table_put(table, line->line ? cell_number(line->line) : (struct cell){});
	table_put_text(table,
		       name ? document_printf(table->document, "%s:%u", name, line->line) : NULL);
	table_put_text(table, text);
	table_put_frame(table, printer->piece->frame);
}

static void add_other_row(const struct printer *printer, const char *kind, const char *text)
{
	listing_add_row(printer->listing, printer->table, NULL, &printer->piece->whole);
	table_put_text(printer->table, kind);
	while (g_strcmp0(table_column(printer->table, printer->table->next_cell)->key, "file"))
		table_put_nothing(printer->table);
	put_line_and_text(printer, true, text);
}

/* Returns whether the line could be read. */
static bool add_source(const struct printer *printer)
{
	const struct source_file *file = source_files_get(printer->listing->files,
							  printer->line.file);
	g_autofree char *text = source_file_line(file, printer->line.line);

	listing_check_source(printer->listing, file, printer->line.line, printer->piece->mapping,
			     printer->built_ns);
	if (text)
		add_other_row(printer, "source",
			      document_printf(printer->table->document, "// %s", g_strchug(text)));
	return text;
}

/* Returns whether it is on another line than the instruction before. */
static bool move_to(struct printer *printer, uint64_t address)
{
	struct source_frame before = printer->line, line = {};

	binary_frames(printer->piece->binary, address, printer->frames);
	if (printer->frames->len)
		line = g_array_index(printer->frames, struct source_frame, 0);
	printer->line = line.file && line.line ? line : (struct source_frame){};
	printer->any_line |= printer->line.line != 0;
	return printer->line.line &&
	       (line.line != before.line || g_strcmp0(line.file, before.file));
}

static void add_instruction(struct printer *printer, unsigned int index)
{
	const struct piece *piece = printer->piece;
	const struct instruction *instruction = instruction_at(piece, index);
	const struct margin *margin = &piece->margins[index];
	bool show_line = move_to(printer, instruction->address);
	struct table *table = printer->table;

	if (show_line && printer->listing->options->with_source)
		show_line = !add_source(printer);
	listing_add_row(printer->listing, table, &margin->tally, &piece->whole);
	table_put_text(table, "instruction");
	table_put_number(table, margin->shared);
	table_put_text(table, margin->shared ? "v" : NULL);
	table_put_number(table, (int64_t)offset_of(piece, index));
	table_put_number(table, (int64_t)instruction->address);
	put_line_and_text(printer, show_line, instruction->text);
}

static bool has_ticks(const struct margin *margin)
{
	return margin->tally.last || margin->shared;
}

static void add_instructions(struct printer *printer)
{
	const struct listing_options *options = printer->listing->options;
	int64_t context = options->has_context ? options->context : UINT32_MAX;
	const struct piece *piece = printer->piece;
	int64_t count = piece->instructions->len, previous = -1, next = -1;
	bool in_gap = false;

	for (int64_t i = 0; i < count; i++) {
		while (next < count && (next < i || !has_ticks(&piece->margins[next])))
			next++;
		if (next == i)
			previous = i;
		if ((previous >= 0 && i - previous <= context) ||
		    (next < count && next - i <= context)) {
			add_instruction(printer, i);
			in_gap = false;
		} else if (!in_gap) {
			printer->line = (struct source_frame){};
			add_other_row(printer, "gap", "...");
			in_gap = true;
		}
	}
}

static void warn_of_doubts(struct listing *listing, const struct piece *piece)
{
	const struct measure *measure = &listing->selection->measure;

	if (piece->straddling.value)
		listing_warn(
			listing,
			"%s: buckets that it shares with a neighbour are left out, with %s %s; "
			"record with --bucket 1",
			piece->frame->name,
			display_number(listing->document, measure->type, piece->straddling.value),
			measure->value_words);
	for (unsigned int i = 0; i < piece->instructions->len; i++) {
		if (!instruction_at(piece, i)->lost)
			continue;
		listing_warn(listing,
			     "%s: the instruction at 0x%" PRIx64
			     " is unknown, so those just after it may be wrong",
			     piece->frame->name, instruction_at(piece, i)->address);
		return;
	}
}

static void list_piece(struct listing *listing, const struct piece *piece)
{
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct source_frame));
	struct printer printer = { listing, piece, .frames = frames };

	printer.table = listing_add_table(listing, piece->frame, &piece->whole,
					  document_printf(listing->document, "%" PRIu64 " bytes",
							  piece->size));
	add_columns(printer.table);
	listing_check_build(listing, piece->mapping);
	builds_date(listing->builds, piece->mapping, &printer.built_ns, NULL);
	add_instructions(&printer);
	warn_of_doubts(listing, piece);
	if (listing->options->with_source && !printer.any_line)
		listing_warn(listing, "%s has no lines; build with -g, or install the debug file",
			     piece->frame->name);
}

static void hint_at_buckets(struct document *document, const GPtrArray *chosen)
{
	for (unsigned int i = 0; i < chosen->len; i++) {
		const struct piece *piece = chosen->pdata[i];

		for (unsigned int index = 0; index < piece->instructions->len; index++) {
			if (!piece->margins[index].shared)
				continue;
			document_hint(document, "v marks an instruction that is counted with the "
						"next; record with --bucket 1 to tell them apart");
			return;
		}
	}
}

bool disasm_build(struct selection *selection, struct document *document, GError **error)
{
	g_autoptr(Listing) listing = listing_new(selection, document, error);
	g_autofree struct piece **piece_of = NULL;
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	g_autofree unsigned int *ranks = g_new0(unsigned int, selection->frames->len);
	struct piece_index index = { selection, ranks, .chosen = chosen };
	g_autoptr(GPtrArray) pieces = NULL;

	if (!listing)
		return false;
	for (unsigned int i = 0; i < listing->subjects->len; i++)
		ranks[((struct frame *)listing->subjects->pdata[i])->index] = i + 1;
	index.piece_of = piece_of = g_new0(struct piece *, selection->profile->locations->len);
	pieces = find_pieces(listing, &index);
	listing_add_up(listing, rank_piece, &index);
	g_ptr_array_sort(pieces, compare_pieces);
	for (unsigned int i = 0; i < pieces->len; i++) {
		struct piece *piece = pieces->pdata[i];
		g_autoptr(GError) refusal = NULL;

		if (!piece->rank || !listing_has_room(listing))
			continue;
		if (decode_piece(listing, piece, &refusal))
			g_ptr_array_add(chosen, piece);
		if (!refusal && !check_counted(piece, error))
			return false;
		listing_count(listing, piece->frame, refusal);
	}
	listing_add_up(listing, tally_instruction, &index);
	for (unsigned int i = 0; i < chosen->len; i++)
		list_piece(listing, chosen->pdata[i]);
	hint_at_buckets(document, chosen);
	return listing_finish(listing, error);
}
