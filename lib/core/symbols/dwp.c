// SPDX-License-Identifier: MIT
/* libdw reads packages only from 0.191 on. The index is in section 7.3.5 of DWARF 5. */
#include "symbols/dwp.h"

#include <dwarf.h>

#include "base/section.h"
#include "unwind/scanner.h"

#define GNU_VERSION 2
#define MAX_COLUMNS 16

struct dwp {
	struct elf_file *file;
	GBytes *index;
	uint32_t version;
	uint32_t nr_columns;
	uint32_t nr_slots;
	/* A hash table of the units' IDs, and each one's row, from 1, in the last two tables. */
	struct scanner ids, rows;
	struct scanner columns, offsets, sizes;

	/* Read with the first unit. */
	struct debug_sections joined;
	GError *failure;
};

/* 0 beyond the table's end. */
static uint64_t cell(struct scanner table, uint64_t index, unsigned int size)
{
	scanner_take(&table, index * size);
	return scanner_unsigned(&table, size);
}

static bool parse_index(struct dwp *dwp, GError **error)
{
	size_t size;
	const uint8_t *bytes = g_bytes_get_data(dwp->index, &size);
	struct scanner index = { bytes, bytes + size };
	uint64_t nr_units;

	dwp->version = scanner_unsigned(&index, 4);
	dwp->nr_columns = scanner_unsigned(&index, 4);
	nr_units = scanner_unsigned(&index, 4);
	dwp->nr_slots = scanner_unsigned(&index, 4);
	dwp->ids = scanner_take(&index, 8ULL * dwp->nr_slots);
	dwp->rows = scanner_take(&index, 4ULL * dwp->nr_slots);
	dwp->columns = scanner_take(&index, 4ULL * dwp->nr_columns);
	dwp->offsets = scanner_take(&index, 4 * nr_units * dwp->nr_columns);
	dwp->sizes = scanner_take(&index, 4 * nr_units * dwp->nr_columns);
	if (size && dwp->version != GNU_VERSION && dwp->version != 5)
		return error_fail(error,
				  "the index of %s has version %u, and only 2 and 5 are read",
				  dwp->file->path, dwp->version);
	return (!scanner_failed(&index) && dwp->nr_columns <= MAX_COLUMNS) ||
	       error_fail(error, "the index of %s is damaged", dwp->file->path);
}

struct dwp *dwp_open(const char *path, GError **error)
{
	g_autoptr(Dwp) dwp = g_new0(struct dwp, 1);
	Elf_Scn *section;

	dwp->file = elf_file_open(path, error);
	if (!dwp->file)
		return NULL;
	section = section_find(dwp->file->elf, DWP_INDEX_SECTION, NULL);
	if (!section) {
		error_fail(error, "%s has no index of units", path);
		return NULL;
	}
	dwp->index = elf_file_read(dwp->file, section, DWP_INDEX_SECTION, error);
	return dwp->index && parse_index(dwp, error) ? g_steal_pointer(&dwp) : NULL;
}

void dwp_close(struct dwp *dwp)
{
	if (!dwp)
		return;
	g_clear_error(&dwp->failure);
	debug_sections_clear(&dwp->joined);
	g_bytes_unref(dwp->index);
	elf_file_close(dwp->file);
	g_free(dwp);
}

const struct elf_file *dwp_file(const struct dwp *dwp)
{
	return dwp->file;
}

/* 0 if it has none. */
static uint64_t row_of(const struct dwp *dwp, uint64_t id)
{
	uint64_t slot = id, step = id >> 32 | 1;

	for (uint32_t tries = 0; tries < dwp->nr_slots; tries++, slot += step) {
		uint64_t row = cell(dwp->rows, slot % dwp->nr_slots, 4);

		if (!row || cell(dwp->ids, slot % dwp->nr_slots, 8) == id)
			return row;
	}
	return 0;
}

bool dwp_has_unit(const struct dwp *dwp, uint64_t id, unsigned int version, GError **error)
{
	if (row_of(dwp, id))
		return true;
	if (version >= 5 && dwp->version == GNU_VERSION)
		return error_fail(error,
				  "%s was packed as DWARF 4, which loses units of DWARF 5 (compile "
				  "with -gdwarf-4, or pack Clang's files with llvm-dwp)",
				  dwp->file->path);
	return error_fail(error, "%s is of another build, or lacks units", dwp->file->path);
}

/* NR_DEBUG_SECTIONS for one that is of no use here. */
static enum debug_section section_of_column(const struct dwp *dwp, uint32_t column)
{
	switch (cell(dwp->columns, column, 4)) {
	case DW_SECT_INFO:
		return DEBUG_INFO;
	case DW_SECT_ABBREV:
		return DEBUG_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return DEBUG_STR_OFFSETS;
	case DW_SECT_RNGLISTS:
		/* GNU's version has this number for macros. */
		return dwp->version == GNU_VERSION ? NR_DEBUG_SECTIONS : DEBUG_RNGLISTS;
	default:
		return NR_DEBUG_SECTIONS;
	}
}

bool dwp_read_unit(struct dwp *dwp, uint64_t id, struct debug_sections *sections, GError **error)
{
	uint64_t first = (row_of(dwp, id) - 1) * dwp->nr_columns;
	GBytes **joined = dwp->joined.bytes;

	if (!dwp->joined.dwarf && !dwp->failure &&
	    debug_sections_read(&dwp->joined, dwp->file, DEBUG_FOR_SPLIT_UNIT, &dwp->failure))
		debug_sections_open(&dwp->joined, dwp->file, &dwp->failure);
	if (dwp->failure)
		return error_fail(error, "%s", dwp->failure->message);

	for (uint32_t column = 0; column < dwp->nr_columns; column++) {
		enum debug_section section = section_of_column(dwp, column);
		uint64_t offset = cell(dwp->offsets, first + column, 4);
		uint64_t size = cell(dwp->sizes, first + column, 4);

		if (section == NR_DEBUG_SECTIONS || !size)
			continue;
		if (sections->bytes[section] || !joined[section] ||
		    offset + size > g_bytes_get_size(joined[section]))
			return error_fail(error, "the index of %s is damaged", dwp->file->path);
		sections->bytes[section] = g_bytes_new_from_bytes(joined[section], offset, size);
	}
	if (joined[DEBUG_STR])
		sections->bytes[DEBUG_STR] = g_bytes_ref(joined[DEBUG_STR]);
	return true;
}
