// SPDX-License-Identifier: MIT
#include "symbols/binary.h"

#include "symbols/debug_info.h"
#include "symbols/function_table.h"
#include "symbols/go_lines.h"
#include "unwind/image.h"

struct binary {
	struct debug_search *search;
	struct elf_file *file;
	char *path; /* of the file that ran, which @file need not be */
	bool has_code;
	GArray *segments; /* struct code_span */

	/* Set by load_names(). */
	struct elf_file *debug; /* NULL if @file is all there is */
	struct elf_file *embedded; /* NULL unless it is needed for symbols */
	struct function_table *functions;
	struct source_lines *lines;
	struct go_lines go;
	bool is_go;
	GError *trouble;
};

/*
 * objcopy rewrites the offsets in a debug file's program headers, so they are worked out again.
 * A segment's offset equals its address modulo its alignment, and linkers use the first such
 * offset after the segment before. Returns false where a layout leaves room for doubt: a
 * writable segment is shorter in the file by an unknown amount, and a gap may or may not be there.
 */
static bool restore_offset(GElf_Phdr *segment, const GElf_Phdr *previous)
{
	uint64_t alignment = MAX(segment->p_align, 1), end;

	segment->p_filesz = segment->p_memsz;
	if (!previous) {
		segment->p_offset = 0;
		/* A first segment that is not aligned cannot start at offset 0. */
		return segment->p_vaddr % alignment == 0;
	}
	end = previous->p_offset + previous->p_memsz;
	segment->p_offset = end + (segment->p_vaddr - end) % alignment;
	return !(previous->p_flags & PF_W) &&
	       segment->p_vaddr - (previous->p_vaddr + previous->p_memsz) < 2 * alignment;
}

static void read_segments(struct binary *binary)
{
	GElf_Phdr segment, previous = { .p_type = PT_NULL };

	for (int i = 0; gelf_getphdr(binary->file->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		if (!binary->has_code &&
		    !restore_offset(&segment, previous.p_type == PT_LOAD ? &previous : NULL))
			return;
		if (segment.p_flags & PF_X) {
			struct code_span span = { segment.p_offset, segment.p_vaddr,
						  segment.p_filesz };

			g_array_append_val(binary->segments, span);
		}
		previous = segment;
	}
}

static struct binary *binary_at(struct elf_file *file, const char *path,
				struct debug_search *search)
{
	struct binary *binary = g_rc_box_new0(struct binary);

	binary->search = debug_search_ref(search);
	binary->file = file;
	binary->path = g_strdup(path);
	binary->has_code = elf_file_has_code(file);
	binary->segments = g_array_new(FALSE, FALSE, sizeof(struct code_span));
	read_segments(binary);
	return binary;
}

struct binary *binary_new(struct elf_file *file, struct debug_search *search)
{
	return binary_at(file, file->path, search);
}

struct binary *binary_find(const char *build_id, const char *path, struct debug_search *search)
{
	struct elf_file *file = debug_search_code(search, build_id, path);

	if (!file)
		file = debug_search_debug(search, build_id, NULL);
	return file ? binary_at(file, path, search) : NULL;
}

struct binary *binary_ref(struct binary *binary)
{
	return g_rc_box_acquire(binary);
}

static void clear_binary(void *data)
{
	struct binary *binary = data;

	source_lines_close(binary->lines);
	function_table_free(binary->functions);
	g_array_unref(binary->segments);
	g_clear_error(&binary->trouble);
	elf_file_close(binary->embedded);
	elf_file_close(binary->debug);
	elf_file_close(binary->file);
	g_free(binary->path);
	debug_search_free(binary->search);
}

void binary_free(struct binary *binary)
{
	if (binary)
		g_rc_box_release_full(binary, clear_binary);
}

const struct elf_file *binary_file(const struct binary *binary)
{
	return binary->file;
}

const struct elf_file *binary_debug_file(const struct binary *binary)
{
	return binary->debug;
}

static const struct elf_file *symbol_file(const struct binary *binary)
{
	return binary->debug && elf_file_has_symbols(binary->debug) ? binary->debug : binary->file;
}

static void load_lines(struct binary *binary)
{
	const struct elf_file *files[] = { binary->debug, binary->file, binary->embedded };

	for (size_t i = 0; i < G_N_ELEMENTS(files) && !binary->lines; i++) {
		if (files[i] && elf_file_has_dwarf(files[i]))
			binary->lines = source_lines_open(files[i], binary->path, binary->search,
							  binary->trouble ? NULL :
									    &binary->trouble);
	}
}

static void load_names(struct binary *binary)
{
	struct elf_file *file = binary->file;

	if (binary->functions)
		return;
	if (binary->has_code && !elf_file_has_dwarf(file))
		binary->debug = debug_search_debug(binary->search, file->build_id, file);
	if (!elf_file_has_symbols(symbol_file(binary)))
		binary->embedded = elf_file_open_embedded(file, &binary->trouble);
	binary->is_go = binary->has_code && go_lines_open(&binary->go, file->elf);
	binary->functions = function_table_new(file, symbol_file(binary), binary->embedded,
					       binary->is_go ? &binary->go.table : NULL);
	load_lines(binary);
}

void binary_try_split_unit(struct binary *binary)
{
	load_names(binary);
	if (binary->lines)
		source_lines_try_split_unit(binary->lines);
}

const GError *binary_trouble(const struct binary *binary)
{
	return binary->trouble ?: binary->lines ? source_lines_trouble(binary->lines) : NULL;
}

enum mapping_names binary_names(struct binary *binary)
{
	if (!binary->segments->len)
		return NAMES_NONE;
	load_names(binary);
	if (binary->lines || binary->is_go)
		return NAMES_LINES;
	if (function_table_has_symbols(binary->functions))
		return binary->embedded || elf_file_has_symbols(symbol_file(binary)) ?
			       NAMES_SYMBOLS :
			       NAMES_EXPORTED;
	return function_table_has_frames(binary->functions) ? NAMES_RANGES : NAMES_NONE;
}

bool binary_span_at_offset(const struct binary *binary, uint64_t offset, uint64_t size,
			   struct code_span *span)
{
	for (size_t i = 0; i < binary->segments->len; i++) {
		const struct code_span *segment = &g_array_index(binary->segments, struct code_span,
								 i);
		uint64_t low = MAX(offset, segment->offset);
		uint64_t high = MIN(offset + size, segment->offset + segment->size);

		if (low < high) {
			*span = (struct code_span){ low, segment->address + low - segment->offset,
						    high - low };
			return true;
		}
	}
	return false;
}

bool binary_offset_of(const struct binary *binary, uint64_t address, uint64_t *offset)
{
	for (size_t i = 0; i < binary->segments->len; i++) {
		const struct code_span *segment = &g_array_index(binary->segments, struct code_span,
								 i);

		if (address - segment->address < segment->size) {
			*offset = segment->offset + address - segment->address;
			return true;
		}
	}
	return false;
}

const uint8_t *binary_bytes(const struct binary *binary, uint64_t address, size_t size)
{
	Elf_Data *data = binary->has_code ? image_read(binary->file->elf, address, size) : NULL;

	return data && data->d_size == size ? data->d_buf : NULL;
}

void binary_functions(struct binary *binary, uint64_t low, uint64_t high, GPtrArray *found)
{
	load_names(binary);
	function_table_find(binary->functions, low, high, found);
}

bool binary_unit(struct binary *binary, uint64_t address, struct source_unit *unit)
{
	if (!binary->functions && elf_file_has_dwarf(binary->file))
		load_lines(binary);
	else
		load_names(binary);
	return binary->lines && source_lines_unit(binary->lines, address, unit);
}

void binary_frames(struct binary *binary, uint64_t address, GArray *frames)
{
	load_names(binary);
	g_array_set_size(frames, 0);
	if (binary->lines)
		source_lines_find(binary->lines, address, frames);
	if (binary->is_go && !frames->len)
		go_lines_find(&binary->go, address, frames);
}

struct debug_info *binary_open_variables(struct binary *binary, GError **error)
{
	const struct elf_file *file;

	load_names(binary);
	file = binary->debug ?: binary->file;
	if (!elf_file_has_dwarf(file))
		return NULL;
	return debug_info_open(file, binary->path, binary->search, DEBUG_FOR_VARIABLES, error);
}
