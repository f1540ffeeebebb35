// SPDX-License-Identifier: MIT
/*
 * libdw's own searches do not serve here: dwarf_addrdie() needs .debug_aranges, which clang leaves
 * out, and dwarf_getscopes() walks the whole unit for each address. So units and scopes are indexed.
 */
#include "symbols/source_lines.h"

#include <dwarf.h>

#include "symbols/debug_info.h"
#include "symbols/range_table.h"

#define MAX_DIE_DEPTH 1024

/* A function, or one place where a function was inlined. */
struct scope {
	const struct scope *caller; /* NULL unless inlined */
	unsigned int depth;
	Dwarf_Die die;
};

struct unit {
	Dwarf_Die die;
	GArray *ranges; /* of struct scope; NULL until needed */
	/* The linker leaves code that it dropped at address 0, and those lines mix with the rest. */
	uint64_t dropped_size;
};

struct source_lines {
	struct debug_info *info;
	GPtrArray *units;
	GPtrArray *scopes;
	GArray *unit_ranges;
	GHashTable *paths; /* libdw's string, by its address -> the full path */
	GPtrArray *found;
};

static void unit_free(void *data)
{
	struct unit *unit = data;

	if (unit->ranges)
		g_array_unref(unit->ranges);
	g_free(unit);
}

/* Returns whether the DIE has code in the file. */
static bool add_ranges(GArray *table, Dwarf_Die *die, void *item, uint64_t *dropped_size)
{
	size_t before = table->len;
	Dwarf_Addr base, low, high;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &low, &high)) > 0) {
		if (low)
			range_table_add(table, low, high, item);
		else
			*dropped_size = MAX(*dropped_size, high);
	}
	return table->len > before;
}

static const struct scope *add_scope(struct source_lines *lines, struct unit *unit, Dwarf_Die *die,
				     const struct scope *caller)
{
	struct scope *scope = g_new(struct scope, 1);

	*scope = (struct scope){ caller, caller ? caller->depth + 1 : 0, *die };
	if (!add_ranges(unit->ranges, die, scope, &unit->dropped_size)) {
		g_free(scope);
		return NULL;
	}
	g_ptr_array_add(lines->scopes, scope);
	return scope;
}

static void index_children(struct source_lines *lines, struct unit *unit, Dwarf_Die *parent,
			   const struct scope *around, unsigned int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DIE_DEPTH || dwarf_child(parent, &die))
		return;
	do {
		const struct scope *scope = around;

		switch (dwarf_tag(&die)) {
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_declaration))
				scope = NULL;
			else
				scope = add_scope(lines, unit, &die, NULL);
			break;
		case DW_TAG_inlined_subroutine:
			if (around)
				scope = add_scope(lines, unit, &die, around);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_try_block:
		case DW_TAG_catch_block:
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
			break;
		default:
			continue;
		}
		index_children(lines, unit, &die, scope, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static void index_unit(struct source_lines *lines, struct unit *unit)
{
	Dwarf_Die root = debug_info_unit_root(lines->info, &unit->die);

	unit->ranges = range_table_new();
	index_children(lines, unit, &root, NULL, 0);
	range_table_sort(unit->ranges);
}

static void index_units(struct source_lines *lines)
{
	Dwarf_CU *cu = NULL;
	uint8_t type;
	Dwarf_Die die;

	while (!dwarf_get_units(lines->info->dwarf, cu, &cu, NULL, &type, &die, NULL)) {
		struct unit *unit;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		unit = g_new0(struct unit, 1);
		unit->die = die;
		g_ptr_array_add(lines->units, unit);
		add_ranges(lines->unit_ranges, &unit->die, unit, &unit->dropped_size);
	}
	range_table_sort(lines->unit_ranges);
}

struct source_lines *source_lines_open(const struct elf_file *file, struct debug_search *search)
{
	struct debug_info *info = debug_info_open(file, search);
	struct source_lines *lines;

	if (!info)
		return NULL;
	lines = g_new0(struct source_lines, 1);
	lines->info = info;
	lines->units = g_ptr_array_new_with_free_func(unit_free);
	lines->scopes = g_ptr_array_new_with_free_func(g_free);
	lines->unit_ranges = range_table_new();
	lines->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	lines->found = g_ptr_array_new();
	index_units(lines);
	return lines;
}

void source_lines_close(struct source_lines *lines)
{
	if (!lines)
		return;
	g_ptr_array_unref(lines->found);
	g_hash_table_unref(lines->paths);
	g_array_unref(lines->unit_ranges);
	g_ptr_array_unref(lines->scopes);
	g_ptr_array_unref(lines->units);
	debug_info_close(lines->info);
	g_free(lines);
}

/* Removes "." and "..", so that a header has one name whichever unit includes it. */
static char *tidy_path(const char *path)
{
	/* Reproducible builds record relative paths, and those have to stay relative. */
	static const char base[] = "/\n/";
	g_autofree char *tidy = g_canonicalize_filename(path, base);

	if (g_path_is_absolute(path))
		return g_steal_pointer(&tidy);
	return g_strdup(g_str_has_prefix(tidy, base) ? tidy + strlen(base) : path);
}

static const char *full_path(struct source_lines *lines, Dwarf_Die *unit, const char *name)
{
	g_autofree char *joined = NULL;
	const char *folder;
	char *path;

	if (!name)
		return NULL;
	path = g_hash_table_lookup(lines->paths, name);
	if (path)
		return path;
	folder = die_string(unit, DW_AT_comp_dir);
	/* libdw has already put the folder before the files that are directly in it. */
	if (folder && !g_path_is_absolute(name) &&
	    !(g_str_has_prefix(name, folder) && name[strlen(folder)] == '/'))
		joined = g_build_filename(folder, name, NULL);
	path = tidy_path(joined ?: name);
	g_hash_table_insert(lines->paths, (void *)name, path);
	return path;
}

/* Not dwarf_decl_file(), which takes file 0 for none even in DWARF 5. */
static const char *file_of(struct source_lines *lines, Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Half version;
	Dwarf_Files *files;
	Dwarf_Word index;
	Dwarf_Die unit;

	/* The index is into the table of the unit that holds the attribute, which may be another. */
	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) ||
	    !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return full_path(lines, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

static const char *function_name(Dwarf_Die *die)
{
	const char *linkage = die_string(die, DW_AT_linkage_name) ?:
				      die_string(die, DW_AT_MIPS_linkage_name);

	/* In C a linkage name is an assembler alias, such as glibc's __GI_strlen. */
	if (linkage && (g_str_has_prefix(linkage, "_Z") || g_str_has_prefix(linkage, "_R")))
		return linkage;
	return die_string(die, DW_AT_name) ?: linkage;
}

static const struct scope *innermost_scope(struct source_lines *lines, struct unit *unit,
					   uint64_t address)
{
	const struct scope *innermost = NULL;

	if (!unit->ranges)
		index_unit(lines, unit);
	range_table_find(unit->ranges, address, address + 1, lines->found);
	for (size_t i = 0; i < lines->found->len; i++) {
		const struct scope *scope = ((struct range *)lines->found->pdata[i])->item;

		if (!innermost || scope->depth > innermost->depth)
			innermost = scope;
	}
	return innermost;
}

void source_lines_find(struct source_lines *lines, uint64_t address, GArray *frames)
{
	struct source_frame frame = { 0 };
	const struct scope *scope;
	struct unit *unit;
	Dwarf_Line *row;
	int number;

	g_array_set_size(frames, 0);
	range_table_find(lines->unit_ranges, address, address + 1, lines->found);
	if (!lines->found->len)
		return;
	unit = ((struct range *)lines->found->pdata[0])->item;
	scope = innermost_scope(lines, unit, address);

	row = address > unit->dropped_size ? dwarf_getsrc_die(&unit->die, address) : NULL;
	if (row && !dwarf_lineno(row, &number)) {
		frame.file = full_path(lines, &unit->die, dwarf_linesrc(row, NULL, NULL));
		frame.line = number;
	}
	if (!scope && frame.file)
		g_array_append_val(frames, frame);
	for (; scope; scope = scope->caller) {
		Dwarf_Die die = scope->die;

		frame.function = function_name(&die);
		frame.function_file = file_of(lines, &die, DW_AT_decl_file);
		frame.function_line = die_number(&die, DW_AT_decl_line);
		g_array_append_val(frames, frame);
		frame.file = file_of(lines, &die, DW_AT_call_file);
		frame.line = die_number(&die, DW_AT_call_line);
	}
}
