// SPDX-License-Identifier: MIT
/* Names from executables, libraries and the vDSO. */
#include "arch/isa.h"
#include "base/progress.h"
#include "symbols/binary_cache.h"
#include "symbols/symbolizer.h"

/* A wider bucket holds so many lines that giving its ticks to one would mislead. */
#define MAX_BUCKET_WITH_LINES 8
#define MAX_PADDING 64
#define UNKNOWN_CODE "[unknown]"

struct elf_namer {
	struct symbolizer *symbolizer;
	struct binary *binary;
	bool stripped;
	/* Scratch, for one location after another. */
	GPtrArray *functions;
	GArray *frames;
	GArray *lines;
};

static bool is_padding(const struct binary *binary, uint64_t low, uint64_t high)
{
	const struct isa *isa = isa_of(binary_file(binary)->elf, NULL);
	const uint8_t *bytes;
	size_t size;

	if (low >= high)
		return true;
	size = MIN(high - low, MAX_PADDING);
	bytes = binary_bytes(binary, low, size);
	for (size_t i = 0; bytes && i < size; i++) {
		if (bytes[i] && !(isa && strchr(isa->padding, bytes[i])))
			return false;
	}
	return true;
}

static void find_owners(struct elf_namer *namer, const struct code_span *span,
			struct owners *owners)
{
	uint64_t end = span->address + span->size;
	const struct range *function = NULL;

	binary_functions(namer->binary, span->address, end, namer->functions);
	for (size_t i = 0; i < namer->functions->len; i++) {
		function = namer->functions->pdata[i];
		owners_add(owners, function->low - span->address + span->offset,
			   function->high - function->low, function->item);
	}
	/* Stripped code that has no FDE either is in no table, but it may have had the ticks. */
	if (owners->count == 1 && namer->stripped &&
	    !(is_padding(namer->binary, span->address, function->low) &&
	      is_padding(namer->binary, function->high, end)))
		owners_add(owners, 0, 0, UNKNOWN_CODE);
}

/* Returns false if DWARF adds nothing. @symbol, if any, names the outermost function. */
static bool set_lines(struct elf_namer *namer, struct location *location, uint64_t address,
		      bool with_lines, const char *symbol)
{
	GArray *frames = namer->frames;

	binary_frames(namer->binary, address, frames);
	g_array_set_size(namer->lines, 0);
	for (size_t i = 0; i < frames->len; i++) {
		const struct source_frame *frame = &g_array_index(frames, struct source_frame, i);
		bool outermost = i == frames->len - 1;
		const char *name = outermost && symbol ? symbol : frame->function;
		struct line line = { 0 };

		if (outermost && !name)
			return false;
		if (!outermost && !with_lines)
			continue;
		line.function = symbolizer_function(namer->symbolizer, name ?: UNKNOWN_CODE,
						    frame->function_file, frame->function_line);
		if (with_lines) {
			line.file = frame->file;
			line.number = frame->line;
		}
		g_array_append_val(namer->lines, line);
	}
	/* Inline frames that it has may be from a split unit that is gone by now. */
	if (namer->lines->len && namer->lines->len >= location->nr_lines)
		profile_set_lines(namer->symbolizer->profile, location,
				  (const struct line *)namer->lines->data, namer->lines->len);
	return namer->lines->len;
}

static void name_location(struct elf_namer *namer, struct location *location)
{
	uint64_t low, size = location_extent(location, &low), last;
	bool with_lines = size <= MAX_BUCKET_WITH_LINES;
	struct owners owners = { 0 };
	const struct owner *owner = &owners.list[0];
	struct code_span span;

	if (!binary_span_at_offset(namer->binary, low, size, &span))
		return;
	location->address = span.address + (location->offset - span.offset);
	find_owners(namer, &span, &owners);
	/*
	 * A bucket's first byte may be the tail of an instruction whose ticks are in the bucket
	 * before. Its last byte is always of an instruction that starts in it.
	 */
	last = span.offset + span.size - 1;
	if (owners.count == 1)
		last = MIN(last, owner->offset + owner->size - 1);
	if (owners.count <= 1 && (owners.count || with_lines) &&
	    set_lines(namer, location, span.address + (last - span.offset), with_lines,
		      owner->symbol)) {
		location->function_offset = owner->offset;
		location->function_size = owner->size;
	} else {
		symbolizer_set_owners(namer->symbolizer, location, &owners);
	}
}

/* A merged profile's mapping tells only of its worst names, and some locations have better. */
static bool knows_more(const struct location *location, enum mapping_names names)
{
	const struct line *line = location->lines;

	return location->nr_lines && ((names < NAMES_SYMBOLS && !line->function->unnamed) ||
				      (names < NAMES_LINES && line->number));
}

static void name_from_binary(struct symbolizer *symbolizer, struct mapping *mapping,
			     GPtrArray *locations, struct binary *binary)
{
	enum mapping_names names = binary_names(binary);
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct line));
	struct elf_namer namer = {
		.symbolizer = symbolizer,
		.binary = binary,
		.stripped = names < NAMES_SYMBOLS,
		.functions = functions,
		.frames = frames,
		.lines = lines,
	};

	if (names < mapping->names)
		return;
	for (size_t i = 0; i < locations->len; i++) {
		progress_update("Naming %s: %zu%%", mapping->name, 100 * i / locations->len);
		if (!knows_more(locations->pdata[i], names))
			name_location(&namer, locations->pdata[i]);
	}
	if (binary_trouble(binary)) {
		g_hash_table_insert(symbolizer->troubles, mapping,
				    g_strdup(binary_trouble(binary)->message));
		/* So that "symbolize" tries again. */
		names = MIN(names, NAMES_SYMBOLS);
	}
	mapping->names = MAX(mapping->names, names);
}

void symbolizer_name_build_id(struct symbolizer *symbolizer, struct mapping *mapping)
{
	GPtrArray *locations = symbolizer_locations(symbolizer, mapping);
	g_autoptr(Binary) binary = NULL;

	if (!locations || !mapping->build_id[0])
		return;
	binary = binary_find(mapping->build_id, mapping->path, symbolizer->search);
	if (binary)
		name_from_binary(symbolizer, mapping, locations, binary);
}

/* Takes over @file, which may be NULL. */
static void name_from_file(struct symbolizer *symbolizer, struct mapping *mapping,
			   struct elf_file *file)
{
	GPtrArray *locations = symbolizer_locations(symbolizer, mapping);
	g_autoptr(Binary) binary = file ? binary_cache_get(file, symbolizer->search) : NULL;

	if (!binary ||
	    (mapping->build_id[0] && g_strcmp0(binary_file(binary)->build_id, mapping->build_id)))
		symbolizer_name_build_id(symbolizer, mapping);
	else if (locations)
		name_from_binary(symbolizer, mapping, locations, binary);
}

void symbolizer_name_file(struct symbolizer *symbolizer, struct mapping *mapping, int fd)
{
	name_from_file(symbolizer, mapping, elf_file_open_fd(fd, mapping->path, NULL));
}

void symbolizer_name_vdso(struct symbolizer *symbolizer, struct mapping *mapping)
{
	if (!mapping->compat)
		name_from_file(symbolizer, mapping, elf_file_open_vdso());
}
