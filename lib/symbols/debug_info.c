// SPDX-License-Identifier: MIT
#include "symbols/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <elfutils/libdwelf.h>

#include "unwind/image.h"

/* libdw reads and inflates every section that it knows, unless it seems to have been stripped. */
static void hide_unused_sections(const struct elf_file *file)
{
	static const char *const unused[] = {
		".debug_aranges", ".debug_frame", ".debug_loc",	     ".debug_loclists",
		".debug_macinfo", ".debug_macro", ".debug_pubnames",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(unused); i++) {
		GElf_Shdr header;
		Elf_Scn *section = image_find_section(file->elf, unused[i], &header);

		header.sh_type = SHT_NOBITS;
		if (section)
			gelf_update_shdr(section, &header);
	}
}

/* libdw runs past the end of a damaged one. Ask only after it has inflated the sections. */
static bool strings_are_terminated(const struct elf_file *file)
{
	static const char *const tables[] = { ".debug_str", ".debug_line_str", ".zdebug_str",
					      ".zdebug_line_str" };

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		GElf_Shdr header;
		Elf_Data *data = elf_getdata(image_find_section(file->elf, tables[i], &header),
					     NULL);

		if (data && data->d_size && ((const char *)data->d_buf)[data->d_size - 1])
			return false;
	}
	return true;
}

static Dwarf *open_dwarf(const struct elf_file *file)
{
	Dwarf *dwarf;

	hide_unused_sections(file);
	dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (dwarf && !strings_are_terminated(file))
		g_clear_pointer(&dwarf, dwarf_end);
	return dwarf;
}

/* Left to itself, libdw would take names from any file at that path, whatever its build ID. */
static bool attach_shared_file(struct debug_info *info, struct debug_search *search)
{
	g_autofree char *build_id = NULL;
	const char *name;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &bytes);

	if (size <= 0)
		return !size;
	build_id = build_id_format(bytes, size);
	info->shared_file = debug_search_shared(search, build_id, info->file, name);
	if (info->shared_file)
		info->shared_dwarf = open_dwarf(info->shared_file);
	if (info->shared_dwarf)
		dwarf_setalt(info->dwarf, info->shared_dwarf);
	return info->shared_dwarf;
}

struct debug_info *debug_info_open(const struct elf_file *file, struct debug_search *search)
{
	struct debug_info *info;

	if (!elf_file_has_dwarf(file))
		return NULL;
	info = g_new(struct debug_info, 1);
	*info = (struct debug_info){ .dwarf = open_dwarf(file), .file = file };
	if (!info->dwarf || !attach_shared_file(info, search))
		g_clear_pointer(&info, debug_info_close);
	return info;
}

void debug_info_close(struct debug_info *info)
{
	dwarf_end(info->dwarf);
	dwarf_end(info->shared_dwarf);
	elf_file_close(info->shared_file);
	g_free(info);
}

const char *die_string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

uint32_t die_number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) ? 0 : number;
}

static bool is_special_file(const char *name, const char *folder)
{
	g_autofree char *path = g_canonicalize_filename(name, folder);
	struct stat status;

	return !stat(path, &status) && !S_ISREG(status.st_mode);
}

/* libdw opens the name beside the file and in the build folder, and would wait on a FIFO. */
static bool may_open_split_file(const struct debug_info *info, Dwarf_Die *unit)
{
	const char *name = die_string(unit, DW_AT_dwo_name) ?: die_string(unit, DW_AT_GNU_dwo_name);
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", info->file->fd);
	g_autofree char *real = realpath(link, NULL);
	g_autofree char *home = g_path_get_dirname(real ?: "/");
	g_autofree char *built = g_canonicalize_filename(die_string(unit, DW_AT_comp_dir) ?: ".",
							 home);

	return name && !is_special_file(name, home) && !is_special_file(name, built);
}

Dwarf_Die debug_info_unit_root(const struct debug_info *info, Dwarf_Die *unit)
{
	Dwarf_Die split = { 0 };
	uint8_t type = 0;

	dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type == DW_UT_skeleton && may_open_split_file(info, unit))
		dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	return split.cu ? split : *unit;
}
