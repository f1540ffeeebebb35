// SPDX-License-Identifier: MIT
#include "symbols/split_unit.h"

#include <dwarf.h>

#include "base/section.h"
#include "unwind/scanner.h"

/* What follows the length in the header of .debug_rnglists. */
#define RNGLISTS_HEADER_REST 8

struct split_unit {
	struct elf_file *file; /* NULL in a package */
	/* Those taken from the skeleton begin at this unit's share, so libdw needs no base. */
	struct debug_sections sections;
	Dwarf_Die root;
	Dwarf_Half version;
	uint8_t address_size;
	uint8_t offset_size;
	Dwarf_Addr base_address;
};

void split_unit_free(struct split_unit *unit)
{
	if (!unit)
		return;
	debug_sections_clear(&unit->sections);
	elf_file_close(unit->file);
	g_free(unit);
}

Dwarf_Die split_unit_root(const struct split_unit *unit)
{
	return unit->root;
}

static void take_share(struct split_unit *unit, const struct skeleton *skeleton,
		       enum debug_section section, uint64_t start)
{
	GBytes *whole = skeleton->sections->bytes[section];

	if (whole && start < g_bytes_get_size(whole) && !unit->sections.bytes[section])
		unit->sections.bytes[section] =
			g_bytes_new_from_bytes(whole, start, g_bytes_get_size(whole) - start);
}

static size_t rnglists_header_size(uint8_t offset_size)
{
	return (offset_size == 8 ? 12 : 4) + RNGLISTS_HEADER_REST;
}

static void take_shares(struct split_unit *unit, struct skeleton *skeleton)
{
	Dwarf_Die *die = &skeleton->die;
	uint8_t offset_size = 0;

	dwarf_cu_info(die->cu, NULL, NULL, NULL, NULL, NULL, NULL, &offset_size);
	take_share(unit, skeleton, DEBUG_ADDR,
		   die_number(die, DW_AT_addr_base) ?: die_number(die, DW_AT_GNU_addr_base));
	take_share(unit, skeleton, DEBUG_RANGES, die_number(die, DW_AT_GNU_ranges_base));
	/* Older versions of GCC leave DWARF 5's lists with the skeleton too. */
	take_share(unit, skeleton, DEBUG_RNGLISTS,
		   die_number(die, DW_AT_rnglists_base) - rnglists_header_size(offset_size));
	if (dwarf_lowpc(die, &unit->base_address))
		unit->base_address = 0;
}

static bool join(struct split_unit *unit, struct skeleton *skeleton, const struct elf_file *file,
		 GError **error)
{
	Dwarf_CU *cu = NULL;
	uint64_t id = 0;
	uint8_t type;
	int result;

	take_shares(unit, skeleton);
	if (!debug_sections_open(&unit->sections, file, error))
		return false;
	while (!(result = dwarf_get_units(unit->sections.dwarf, cu, &cu, &unit->version, &type,
					  &unit->root, NULL))) {
		dwarf_cu_info(cu, NULL, NULL, NULL, NULL, &id, &unit->address_size,
			      &unit->offset_size);
		if (type == DW_UT_split_compile && id == skeleton->id)
			return true;
	}
	return result < 0 ? debug_sections_fail(file, error) :
			    error_fail(error, "%s is of another build", file->path);
}

/* With -fdebug-types-section, GCC writes a section of this name for each type, and then the unit's. */
static bool read_dwo(struct split_unit *unit, GError **error)
{
	static const char name[] = ".debug_info.dwo";
	Elf_Scn *first = section_find(unit->file->elf, name, NULL), *last = first;
	GBytes **info = &unit->sections.bytes[DEBUG_INFO];

	if (!first)
		return error_fail(error, "%s has no split DWARF", unit->file->path);
	if (!debug_sections_read(&unit->sections, unit->file, DEBUG_FOR_SPLIT_UNIT, error))
		return false;
	for (Elf_Scn *next = first; next; next = section_find(unit->file->elf, name, next))
		last = next;
	if (last != first) {
		g_bytes_unref(*info);
		*info = elf_file_read(unit->file, last, name, error);
	}
	return *info;
}

struct split_unit *split_unit_from_dwo(struct skeleton *skeleton, const char *path, GError **error)
{
	g_autoptr(SplitUnit) unit = g_new0(struct split_unit, 1);

	unit->file = elf_file_open(path, error);
	if (!unit->file || !read_dwo(unit, error) || !join(unit, skeleton, unit->file, error))
		return NULL;
	/* A program can have more units than a process has descriptors. */
	elf_file_end_reading(unit->file);
	return g_steal_pointer(&unit);
}

struct split_unit *split_unit_from_dwp(struct skeleton *skeleton, struct dwp *dwp, GError **error)
{
	g_autoptr(SplitUnit) unit = g_new0(struct split_unit, 1);

	if (!dwp_read_unit(dwp, skeleton->id, &unit->sections, error) ||
	    !join(unit, skeleton, dwp_file(dwp), error))
		return NULL;
	return g_steal_pointer(&unit);
}

static struct scanner scan(const struct split_unit *unit, enum debug_section section,
			   uint64_t offset)
{
	GBytes *bytes = unit->sections.bytes[section];
	size_t size = 0;
	const uint8_t *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;

	return offset < size ? (struct scanner){ data + offset, data + size } :
			       (struct scanner){ 0 };
}

static Dwarf_Addr read_indexed_address(const struct split_unit *unit, struct scanner *list)
{
	struct scanner table = scan(unit, DEBUG_ADDR, scanner_uleb128(list) * unit->address_size);

	return scanner_unsigned(&table, unit->address_size);
}

enum entry {
	ENTRY_END,
	ENTRY_BASE,
	ENTRY_RANGE,
};

static enum entry read_entry_v4(const struct split_unit *unit, struct scanner *list,
				Dwarf_Addr *base, Dwarf_Addr *low, Dwarf_Addr *high)
{
	Dwarf_Addr first = scanner_unsigned(list, unit->address_size);
	Dwarf_Addr second = scanner_unsigned(list, unit->address_size);

	if (first == (unit->address_size == 4 ? UINT32_MAX : UINT64_MAX)) {
		*base = second;
		return ENTRY_BASE;
	}
	*low = *base + first;
	*high = *base + second;
	return first || second ? ENTRY_RANGE : ENTRY_END;
}

static enum entry read_entry_v5(const struct split_unit *unit, struct scanner *list,
				Dwarf_Addr *base, Dwarf_Addr *low, Dwarf_Addr *high)
{
	switch (scanner_byte(list)) {
	case DW_RLE_base_addressx:
		*base = read_indexed_address(unit, list);
		return ENTRY_BASE;
	case DW_RLE_base_address:
		*base = scanner_unsigned(list, unit->address_size);
		return ENTRY_BASE;
	case DW_RLE_startx_endx:
		*low = read_indexed_address(unit, list);
		*high = read_indexed_address(unit, list);
		return ENTRY_RANGE;
	case DW_RLE_startx_length:
		*low = read_indexed_address(unit, list);
		*high = *low + scanner_uleb128(list);
		return ENTRY_RANGE;
	case DW_RLE_offset_pair:
		*low = *base + scanner_uleb128(list);
		*high = *base + scanner_uleb128(list);
		return ENTRY_RANGE;
	case DW_RLE_start_end:
		*low = scanner_unsigned(list, unit->address_size);
		*high = scanner_unsigned(list, unit->address_size);
		return ENTRY_RANGE;
	case DW_RLE_start_length:
		*low = scanner_unsigned(list, unit->address_size);
		*high = *low + scanner_uleb128(list);
		return ENTRY_RANGE;
	default:
		return ENTRY_END;
	}
}

static bool find_list(const struct split_unit *unit, Dwarf_Attribute *attribute, Dwarf_Word *offset)
{
	size_t header_size = rnglists_header_size(unit->offset_size);
	struct scanner table;

	if (dwarf_formudata(attribute, offset))
		return false;
	if (dwarf_whatform(attribute) != DW_FORM_rnglistx)
		return true;
	table = scan(unit, DEBUG_RNGLISTS, header_size + *offset * unit->offset_size);
	*offset = header_size + scanner_unsigned(&table, unit->offset_size);
	return !scanner_failed(&table);
}

/* A list counts from the skeleton's address, which libdw does not know of and cannot be told. */
ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t next,
			    Dwarf_Addr *base, Dwarf_Addr *low, Dwarf_Addr *high)
{
	enum debug_section section = unit->version < 5 ? DEBUG_RANGES : DEBUG_RNGLISTS;
	Dwarf_Attribute attribute;
	Dwarf_Word offset = next;
	struct scanner list;
	enum entry entry;

	if (!dwarf_attr(die, DW_AT_ranges, &attribute))
		return dwarf_ranges(die, next, base, low, high);
	if (!next) {
		if (!find_list(unit, &attribute, &offset))
			return 0;
		*base = unit->base_address;
	}
	list = scan(unit, section, offset);
	do {
		entry = unit->version < 5 ? read_entry_v4(unit, &list, base, low, high) :
					    read_entry_v5(unit, &list, base, low, high);
	} while (entry == ENTRY_BASE);
	if (entry == ENTRY_END || scanner_failed(&list))
		return 0;
	return list.next - scan(unit, section, 0).next;
}
