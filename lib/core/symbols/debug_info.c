// SPDX-License-Identifier: MIT
#include "symbols/debug_info.h"

#include <dwarf.h>

#include <elfutils/libdwelf.h>

static bool open_dwarf(struct debug_sections *sections, const struct elf_file *file,
		       enum debug_extent extent, GError **error)
{
	return debug_sections_read(sections, file, extent, error) &&
	       debug_sections_open(sections, file, error);
}

/* Left to itself, libdw would take names from any file at that path, whatever its build ID. */
static bool attach_shared_file(struct debug_info *info, GError **error)
{
	g_autofree char *build_id = NULL;
	const char *name;
	const void *bytes;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->own.dwarf, &name, &bytes);

	if (size <= 0)
		return !size || debug_sections_fail(info->file, error);
	build_id = build_id_format(bytes, size);
	info->shared_file = debug_search_shared(info->search, build_id, info->file, name);
	if (!info->shared_file)
		return error_fail(error,
				  "dwz moved a part of its DWARF to %s, and no file with build ID "
				  "%s was found; give that to \"profctl symbolize --debug\"",
				  name, build_id);
	if (!open_dwarf(&info->shared, info->shared_file, DEBUG_FOR_LINES, error))
		return false;
	dwarf_setalt(info->own.dwarf, info->shared.dwarf);
	return true;
}

struct debug_info *debug_info_open(const struct elf_file *file, const char *code_path,
				   struct debug_search *search, enum debug_extent extent,
				   GError **error)
{
	struct debug_info *info = g_new(struct debug_info, 1);

	*info = (struct debug_info){ .file = file, .code_path = code_path, .search = search };
	if (!open_dwarf(&info->own, file, extent, error) || !attach_shared_file(info, error))
		g_clear_pointer(&info, debug_info_close);
	return info;
}

void debug_info_close(struct debug_info *info)
{
	dwp_close(info->dwp);
	debug_sections_clear(&info->own);
	debug_sections_clear(&info->shared);
	elf_file_close(info->shared_file);
	g_free(info);
}

const char *debug_info_dwo_name(Dwarf_Die *unit)
{
	return die_string(unit, DW_AT_dwo_name) ?: die_string(unit, DW_AT_GNU_dwo_name);
}

bool debug_info_is_skeleton(Dwarf_Die *unit)
{
	return debug_info_dwo_name(unit);
}

/* Of several files that will not do, the user is told of the first. */
static GError **unless_set(GError **error)
{
	return *error ? NULL : error;
}

static struct split_unit *find_in_packages(struct debug_info *info, struct skeleton *skeleton,
					   GError **refusal)
{
	g_autoptr(GPtrArray) paths = NULL;

	if (!info->dwp)
		paths = debug_search_packages(info->search, info->file, info->code_path);
	for (size_t i = 0; !info->dwp && i < paths->len; i++) {
		g_autoptr(Dwp) dwp = dwp_open(paths->pdata[i], unless_set(refusal));

		if (dwp && dwp_has_unit(dwp, skeleton->id, skeleton->version, unless_set(refusal)))
			info->dwp = g_steal_pointer(&dwp);
	}
	if (!info->dwp ||
	    !dwp_has_unit(info->dwp, skeleton->id, skeleton->version, unless_set(refusal)))
		return NULL;
	g_clear_error(refusal);
	return split_unit_from_dwp(skeleton, info->dwp, refusal);
}

static struct split_unit *find_in_dwo_files(struct debug_info *info, struct skeleton *skeleton,
					    GError **refusal)
{
	g_autoptr(GPtrArray) paths = debug_search_dwo(info->search, info->file, info->code_path,
						      die_string(&skeleton->die, DW_AT_comp_dir),
						      debug_info_dwo_name(&skeleton->die));
	struct split_unit *unit = NULL;

	for (size_t i = 0; !unit && i < paths->len; i++)
		unit = split_unit_from_dwo(skeleton, paths->pdata[i], unless_set(refusal));
	return unit;
}

struct split_unit *debug_info_find_split(struct debug_info *info, Dwarf_Die *unit, GError **error)
{
	struct skeleton skeleton = { .die = *unit, .sections = &info->own };
	g_autoptr(GError) refusal = NULL;
	struct split_unit *split;

	dwarf_cu_info(unit->cu, &skeleton.version, NULL, NULL, NULL, &skeleton.id, NULL, NULL);
	split = find_in_packages(info, &skeleton, &refusal) ?:
			find_in_dwo_files(info, &skeleton, &refusal);
	if (split)
		return split;
	if (!refusal)
		error_fail(&refusal, "neither %s nor a .dwp package that has it was found",
			   debug_info_dwo_name(unit));
	error_fail(error,
		   "its DWARF is split, and %s; give the .dwp or .dwo files to \"profctl symbolize "
		   "--debug\"",
		   refusal->message);
	return NULL;
}
