// SPDX-License-Identifier: MIT
/*
 * libdw's own searches do not serve here: dwarf_addrdie() needs .debug_aranges, which clang leaves
 * out, and dwarf_getscopes() walks the whole unit for each address. So units and scopes are indexed.
 */
#include "symbols/source_lines.h"

#include <dwarf.h>

#include "base/section.h"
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
	/* Set by index_unit(). */
	GArray *ranges; /* of struct scope */
	struct split_unit *split; /* NULL unless its functions are in one */
	Dwarf_Lines *rows;
	size_t nr_rows;
	Dwarf_Files *files;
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
	GError *trouble;
};

/* Where to put an error, of which only the first is kept. */
static GError **trouble(struct source_lines *lines)
{
	return lines->trouble ? NULL : &lines->trouble;
}

static void unit_free(void *data)
{
	struct unit *unit = data;

	if (unit->ranges)
		g_array_unref(unit->ranges);
	split_unit_free(unit->split);
	g_free(unit);
}

/* Returns whether the DIE has code in the file. */
static bool add_ranges(GArray *table, struct unit *unit, Dwarf_Die *die, void *item)
{
	size_t before = table->len;
	Dwarf_Addr base, low, high;
	ptrdiff_t next = 0;

	while ((next = unit->split ? split_unit_ranges(unit->split, die, next, &base, &low, &high) :
				     dwarf_ranges(die, next, &base, &low, &high)) > 0) {
		if (low)
			range_table_add(table, low, high, item);
		else
			unit->dropped_size = MAX(unit->dropped_size, high);
	}
	return table->len > before;
}

static const struct scope *add_scope(struct source_lines *lines, struct unit *unit, Dwarf_Die *die,
				     const struct scope *caller)
{
	struct scope *scope = g_new(struct scope, 1);

	*scope = (struct scope){ caller, caller ? caller->depth + 1 : 0, *die };
	if (!add_ranges(unit->ranges, unit, die, scope)) {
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

/*
 * libdw takes a DWARF 4 skeleton that has children, as those of rustc do, for a split unit. It then
 * finds the unit's table only by its offset, which is slower.
 */
static bool read_table(struct source_lines *lines, struct unit *unit)
{
	Dwarf_CU *cu = NULL;
	uint8_t type = 0;
	Dwarf_Off next;

	dwarf_cu_info(unit->die.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type == DW_UT_split_compile)
		return !dwarf_next_lines(lines->info->own.dwarf,
					 die_number(&unit->die, DW_AT_stmt_list), &next, &cu,
					 &unit->files, NULL, &unit->rows, &unit->nr_rows);
	return !dwarf_getsrclines(&unit->die, &unit->rows, &unit->nr_rows) &&
	       !dwarf_getsrcfiles(&unit->die, &unit->files, NULL);
}

static void index_unit(struct source_lines *lines, struct unit *unit)
{
	Dwarf_Die root = unit->die;

	if (dwarf_hasattr(&unit->die, DW_AT_stmt_list) && !read_table(lines, unit))
		debug_sections_fail(lines->info->file, trouble(lines));
	if (debug_info_is_skeleton(&unit->die))
		unit->split = debug_info_find_split(lines->info, &unit->die, trouble(lines));
	if (unit->split)
		root = split_unit_root(unit->split);
	unit->ranges = range_table_new();
	index_children(lines, unit, &root, NULL, 0);
	range_table_sort(unit->ranges);
}

static void index_units(struct source_lines *lines)
{
	Dwarf_CU *cu = NULL;
	uint8_t type;
	Dwarf_Die die;
	int result;

	while (!(result = dwarf_get_units(lines->info->own.dwarf, cu, &cu, NULL, &type, &die,
					  NULL))) {
		struct unit *unit;

		if (type != DW_UT_compile && type != DW_UT_skeleton && type != DW_UT_split_compile)
			continue;
		unit = g_new0(struct unit, 1);
		unit->die = die;
		g_ptr_array_add(lines->units, unit);
		add_ranges(lines->unit_ranges, unit, &unit->die, unit);
	}
	if (result < 0)
		debug_sections_fail(lines->info->file, trouble(lines));
	range_table_sort(lines->unit_ranges);
}

struct source_lines *source_lines_open(const struct elf_file *file, const char *code_path,
				       struct debug_search *search, GError **error)
{
	struct debug_info *info = debug_info_open(file, code_path, search, DEBUG_FOR_LINES, error);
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
	if (section_find(file->elf, ".debug_sup", NULL))
		error_fail(trouble(lines),
			   "%s has a part of its DWARF in a supplementary file, which is not read; "
			   "run dwz without --dwarf-5",
			   file->path);
	return lines;
}

void source_lines_close(struct source_lines *lines)
{
	if (!lines)
		return;
	g_clear_error(&lines->trouble);
	g_ptr_array_unref(lines->found);
	g_hash_table_unref(lines->paths);
	g_array_unref(lines->unit_ranges);
	g_ptr_array_unref(lines->scopes);
	g_ptr_array_unref(lines->units);
	debug_info_close(lines->info);
	g_free(lines);
}

void source_lines_try_split_unit(struct source_lines *lines)
{
	for (size_t i = 0; i < lines->units->len; i++) {
		struct unit *unit = lines->units->pdata[i];

		if (!unit->ranges && debug_info_is_skeleton(&unit->die)) {
			index_unit(lines, unit);
			return;
		}
	}
}

const GError *source_lines_trouble(const struct source_lines *lines)
{
	return lines->trouble;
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
static const char *file_of(struct source_lines *lines, struct unit *unit, Dwarf_Die *die,
			   unsigned int name)
{
	Dwarf_Files *files = unit->files;
	Dwarf_Attribute attribute;
	Dwarf_Half version;
	Dwarf_Word index;
	Dwarf_Die holder;
	uint8_t type;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) ||
	    dwarf_cu_info(attribute.cu, &version, &type, &holder, NULL, NULL, NULL, NULL) ||
	    (!index && version < 5))
		return NULL;
	/* The index is into the table of the unit that holds the attribute, which may be another. */
	if (attribute.cu == (unit->split ? split_unit_root(unit->split) : unit->die).cu)
		holder = unit->die;
	else if (type == DW_UT_split_compile || dwarf_getsrcfiles(&holder, &files, NULL))
		return NULL;
	return full_path(lines, &holder, dwarf_filesrc(files, index, NULL, NULL));
}

/* As dwarf_getsrc_die(), but in the table that read_table() found. */
static Dwarf_Line *row_at(const struct unit *unit, uint64_t address)
{
	size_t low = 0, high = unit->nr_rows;
	Dwarf_Line *row;
	bool ends;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		Dwarf_Addr start = 0;

		dwarf_lineaddr(dwarf_onesrcline(unit->rows, middle), &start);
		if (start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	row = low ? dwarf_onesrcline(unit->rows, low - 1) : NULL;
	return dwarf_lineendsequence(row, &ends) || ends ? NULL : row;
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

bool source_lines_unit(struct source_lines *lines, uint64_t address, struct source_unit *found)
{
	struct unit *unit;
	Dwarf_Die root;

	range_table_find(lines->unit_ranges, address, address + 1, lines->found);
	if (!lines->found->len)
		return false;
	unit = ((struct range *)lines->found->pdata[0])->item;
	if (!unit->ranges && debug_info_is_skeleton(&unit->die))
		index_unit(lines, unit);
	root = unit->split ? split_unit_root(unit->split) : unit->die;
	found->file = full_path(lines, &unit->die, die_string(&root, DW_AT_name));
	found->folder = die_string(&unit->die, DW_AT_comp_dir);
	found->producer = die_string(&root, DW_AT_producer);
	return true;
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

	row = address > unit->dropped_size ? row_at(unit, address) : NULL;
	if (row && !dwarf_lineno(row, &number)) {
		frame.file = full_path(lines, &unit->die, dwarf_linesrc(row, NULL, NULL));
		frame.line = number;
		frame.column = dwarf_linecol(row, &number) ? 0 : number;
	}
	if (!scope && frame.file)
		g_array_append_val(frames, frame);
	for (; scope; scope = scope->caller) {
		Dwarf_Die die = scope->die;

		frame.function = function_name(&die);
		frame.function_file = file_of(lines, unit, &die, DW_AT_decl_file);
		frame.function_line = die_number(&die, DW_AT_decl_line);
		g_array_append_val(frames, frame);
		frame.file = file_of(lines, unit, &die, DW_AT_call_file);
		frame.line = die_number(&die, DW_AT_call_line);
		frame.column = die_number(&die, DW_AT_call_column);
	}
}
