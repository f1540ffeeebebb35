// SPDX-License-Identifier: MIT
#include "symbols/debug_sections.h"

#include "base/section.h"

/* It is also the table of names of the ELF file that libdw gets. */
static const struct {
	char none;
	char of[NR_DEBUG_SECTIONS][sizeof(".debug_str_offsets")];
} names = {
	.of = {
		[DEBUG_INFO] = ".debug_info",
		[DEBUG_ABBREV] = ".debug_abbrev",
		[DEBUG_STR] = ".debug_str",
		[DEBUG_STR_OFFSETS] = ".debug_str_offsets",
		[DEBUG_RNGLISTS] = ".debug_rnglists",
		[DEBUG_ADDR] = ".debug_addr",
		[DEBUG_RANGES] = ".debug_ranges",
		[DEBUG_LINE] = ".debug_line",
		[DEBUG_LINE_STR] = ".debug_line_str",
		[DEBUG_ALTLINK] = ".gnu_debugaltlink",
		[DEBUG_LOC] = ".debug_loc",
		[DEBUG_LOCLISTS] = ".debug_loclists",
		[DEBUG_TYPES] = ".debug_types",
	},
};

/* libdw reads past the end of a string section that lacks its last NUL. */
static bool is_terminated(GBytes *strings)
{
	size_t size = 0;
	const char *text = strings ? g_bytes_get_data(strings, &size) : NULL;

	return !size || !text[size - 1];
}

bool debug_sections_read(struct debug_sections *sections, const struct elf_file *file,
			 enum debug_extent extent, GError **error)
{
	bool split = extent == DEBUG_FOR_SPLIT_UNIT;

	for (int i = 0; i < (int)extent; i++) {
		g_autofree char *name = g_strconcat(names.of[i], split ? ".dwo" : "", NULL);
		Elf_Scn *section = section_find(file->elf, name, NULL);

		if (!section)
			continue;
		sections->bytes[i] = elf_file_read(file, section, name, error);
		if (!sections->bytes[i])
			return false;
	}
	return (is_terminated(sections->bytes[DEBUG_STR]) &&
		is_terminated(sections->bytes[DEBUG_LINE_STR])) ||
	       error_fail(error, "the DWARF in %s is damaged (its last string has no end)",
			  file->path);
}

static bool add_section(Elf *elf, GElf_Word type, const char *name, const void *bytes, size_t size)
{
	GElf_Shdr header = { .sh_name = name - &names.none, .sh_type = type, .sh_size = size };
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data)
		return false;
	data->d_buf = (void *)bytes;
	data->d_size = size;
	return gelf_update_shdr(section, &header);
}

/* The new file exists only as libelf's description of it, and no bytes are copied. */
static bool describe(struct debug_sections *sections, Elf *like)
{
	GElf_Ehdr header;

	sections->elf = elf_clone(like, ELF_C_EMPTY);
	if (!gelf_getehdr(like, &header) || !gelf_newehdr(sections->elf, gelf_getclass(like)))
		return false;
	header.e_shstrndx = 1;
	if (!gelf_update_ehdr(sections->elf, &header) ||
	    !add_section(sections->elf, SHT_STRTAB, &names.none, &names, sizeof(names)))
		return false;
	for (int i = 0; i < NR_DEBUG_SECTIONS; i++) {
		GBytes *bytes = sections->bytes[i];

		if (bytes && !add_section(sections->elf, SHT_PROGBITS, names.of[i],
					  g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)))
			return false;
	}
	return true;
}

bool debug_sections_open(struct debug_sections *sections, const struct elf_file *file,
			 GError **error)
{
	if (!describe(sections, file->elf))
		return error_fail(error, "cannot read %s: %s", file->path, elf_errmsg(-1));
	sections->dwarf = dwarf_begin_elf(sections->elf, DWARF_C_READ, NULL);
	return sections->dwarf || debug_sections_fail(file, error);
}

void debug_sections_clear(struct debug_sections *sections)
{
	g_clear_pointer(&sections->dwarf, dwarf_end);
	g_clear_pointer(&sections->elf, elf_end);
	for (int i = 0; i < NR_DEBUG_SECTIONS; i++)
		g_clear_pointer(&sections->bytes[i], g_bytes_unref);
}

bool debug_sections_fail(const struct elf_file *file, GError **error)
{
	return error_fail(error, "the DWARF in %s is damaged or too new (%s)", file->path,
			  dwarf_errmsg(-1));
}

const char *die_string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

uint64_t die_number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? 0 : number;
}

bool die_reference(Dwarf_Die *die, unsigned int name, Dwarf_Die *result)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), result);
}
