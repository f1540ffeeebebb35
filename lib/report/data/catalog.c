// SPDX-License-Identifier: MIT
#include "data/catalog.h"

#include <dwarf.h>
#include <stdlib.h>

#include "arch/isa.h"
#include "base/progress.h"
#include "data/types.h"
#include "symbols/debug_info.h"
#include "unwind/image.h"

#define MAX_DIE_DEPTH 256

struct catalog {
	Elf *code;
	const struct isa *isa;
	struct debug_info *info;
	Dwarf_CFI *frames; /* NULL without .eh_frame */
	uint64_t low, high; /* of all that is loaded */
	uint64_t thread_block;

	GArray *unit_ranges; /* of Dwarf_Die */
	GHashTable *functions; /* a unit that has been read -> the ranges of its functions */
	bool has_read_all;
	GTree *globals; /* address -> Dwarf_Die */
	GHashTable *names; /* by a DIE's address */
	GHashTable *definitions;
	GHashTable *types;
	GHashTable *got; /* slot -> address; NULL until it is needed */

	GPtrArray *dies; /* owns those that the tables point to */
	GPtrArray *found; /* scratch */
	GStringChunk *strings;
};

static int compare_addresses(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static Dwarf_Die *keep_die(struct catalog *catalog, const Dwarf_Die *die)
{
	Dwarf_Die *copy = g_memdup2(die, sizeof(*die));

	g_ptr_array_add(catalog->dies, copy);
	return copy;
}

static void add_ranges(GArray *table, Dwarf_Die *die, void *item)
{
	Dwarf_Addr base, low, high;
	ptrdiff_t next = 0;

	/* The linker leaves code that it dropped at address 0. */
	while ((next = dwarf_ranges(die, next, &base, &low, &high)) > 0) {
		if (low)
			range_table_add(table, low, high, item);
	}
}

static void list_units(struct catalog *catalog)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(catalog->info->own.dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		if (die.addr)
			add_ranges(catalog->unit_ranges, &die, keep_die(catalog, &die));
	}
	range_table_sort(catalog->unit_ranges);
}

static void read_segments(struct catalog *catalog)
{
	GElf_Phdr segment;

	catalog->low = UINT64_MAX;
	for (int i = 0; gelf_getphdr(catalog->code, i, &segment); i++) {
		if (segment.p_type == PT_TLS && catalog->isa && catalog->isa->thread_block_offset)
			catalog->thread_block = CATALOG_THREAD_POINTER +
						catalog->isa->thread_block_offset(&segment);
		if (segment.p_type != PT_LOAD)
			continue;
		catalog->low = MIN(catalog->low, segment.p_vaddr);
		catalog->high = MAX(catalog->high, segment.p_vaddr + segment.p_memsz);
	}
}

struct catalog *catalog_open(struct binary *binary, GError **error)
{
	g_autoptr(GError) cause = NULL;
	struct debug_info *info = binary_open_variables(binary, &cause);
	struct catalog *catalog;

	if (!info) {
		error_fail(
			error, "%s",
			cause ? cause->message :
				"it has no debug information; build it with -g, or install its debug package");
		return NULL;
	}
	catalog = g_new(struct catalog, 1);
	*catalog = (struct catalog){
		.code = binary_file(binary)->elf,
		.isa = isa_of(binary_file(binary)->elf, NULL),
		.info = info,
		.frames = dwarf_getcfi_elf(binary_file(binary)->elf),
		.unit_ranges = range_table_new(),
		.functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
		.globals = g_tree_new(compare_addresses),
		.names = g_hash_table_new(NULL, NULL),
		.definitions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						     (GDestroyNotify)g_array_unref),
		.types = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)data_type_free),
		.dies = g_ptr_array_new_with_free_func(g_free),
		.found = g_ptr_array_new(),
		.strings = g_string_chunk_new(4096),
	};
	read_segments(catalog);
	list_units(catalog);
	return catalog;
}

void catalog_close(struct catalog *catalog)
{
	if (!catalog)
		return;
	g_string_chunk_free(catalog->strings);
	g_ptr_array_unref(catalog->found);
	g_ptr_array_unref(catalog->dies);
	g_clear_pointer(&catalog->got, g_hash_table_unref);
	g_hash_table_unref(catalog->types);
	g_hash_table_unref(catalog->definitions);
	g_hash_table_unref(catalog->names);
	g_tree_unref(catalog->globals);
	g_hash_table_unref(catalog->functions);
	g_array_unref(catalog->unit_ranges);
	dwarf_cfi_end(catalog->frames);
	debug_info_close(catalog->info);
	g_free(catalog);
}

const char *catalog_keep(struct catalog *catalog, const char *text)
{
	return g_string_chunk_insert_const(catalog->strings, text);
}

bool catalog_has_fixed_addresses(const struct catalog *catalog)
{
	GElf_Ehdr header;

	return gelf_getehdr(catalog->code, &header) && header.e_type == ET_EXEC;
}

GHashTable *catalog_types(struct catalog *catalog)
{
	return catalog->types;
}

/* Of an operation that only gives a number, which may be in the unit's table of addresses. */
static bool number_of(Dwarf_Attribute *location, const Dwarf_Op *op, uint64_t *number)
{
	Dwarf_Attribute indexed;

	*number = op->number;
	switch (op->atom) {
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return !dwarf_getlocation_attr(location, op, &indexed) &&
		       !dwarf_formaddr(&indexed, number);
	default:
		return op->atom == DW_OP_addr || op->atom == DW_OP_const4u ||
		       op->atom == DW_OP_const8u;
	}
}

/* 0 unless the variable has one address for good. */
static uint64_t address_of(const struct catalog *catalog, Dwarf_Die *variable)
{
	Dwarf_Attribute location;
	uint64_t number;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) || !count ||
	    !number_of(&location, ops, &number))
		return 0;
	if (count == 2 && catalog->thread_block &&
	    (ops[1].atom == DW_OP_form_tls_address || ops[1].atom == DW_OP_GNU_push_tls_address))
		return catalog->thread_block + number;
	return count == 1 ? number : 0;
}

static void add_definition(struct catalog *catalog, const char *name, Dwarf_Die *die)
{
	GArray *known = g_hash_table_lookup(catalog->definitions, name);

	if (!known) {
		known = g_array_new(false, false, sizeof(Dwarf_Die));
		g_hash_table_insert(catalog->definitions, (char *)name, known);
	}
	for (unsigned int i = 0; i < known->len; i++) {
		Dwarf_Die *other = &g_array_index(known, Dwarf_Die, i);

		if (dwarf_bytesize(other) == dwarf_bytesize(die) &&
		    die_number(other, DW_AT_decl_line) == die_number(die, DW_AT_decl_line))
			return;
	}
	g_array_append_val(known, *die);
}

/* Such a type goes by the name of its first typedef. */
static bool is_anonymous(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return !dwarf_diename(type) && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
					tag == DW_TAG_union_type || tag == DW_TAG_enumeration_type);
}

/* Notes the name of a type or namespace, and returns it as the scope of what is inside. */
static const char *add_name(struct catalog *catalog, Dwarf_Die *die, const char *scope)
{
	const char *name = dwarf_diename(die), *declared = NULL;
	g_autofree char *joined = NULL;
	int tag = dwarf_tag(die);
	Dwarf_Die other;

	if (!name)
		return scope;
	if (die_reference(die, DW_AT_specification, &other))
		declared = g_hash_table_lookup(catalog->names, other.addr);
	if (scope && !declared)
		joined = g_strconcat(scope, "::", name, NULL);
	name = declared ?: catalog_keep(catalog, joined ?: name);
	if (tag == DW_TAG_namespace)
		return name;
	g_hash_table_insert(catalog->names, die->addr, (char *)name);
	if (tag == DW_TAG_typedef && die_reference(die, DW_AT_type, &other) &&
	    is_anonymous(&other) && !g_hash_table_contains(catalog->names, other.addr))
		g_hash_table_insert(catalog->names, other.addr, (char *)name);
	if (tag != DW_TAG_enumeration_type && !dwarf_hasattr(die, DW_AT_declaration))
		add_definition(catalog, name, die);
	return name;
}

static void read_children(struct catalog *catalog, GArray *functions, Dwarf_Die *parent,
			  const char *scope, unsigned int depth)
{
	Dwarf_Die die;
	uint64_t address;

	if (depth > MAX_DIE_DEPTH || dwarf_child(parent, &die))
		return;
	do {
		switch (dwarf_tag(&die)) {
		case DW_TAG_variable:
			address = address_of(catalog, &die);
			if (address)
				g_tree_insert(catalog->globals, GSIZE_TO_POINTER(address),
					      keep_die(catalog, &die));
			break;
		case DW_TAG_subprogram:
			if (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges))
				add_ranges(functions, &die, keep_die(catalog, &die));
			G_GNUC_FALLTHROUGH;
		case DW_TAG_lexical_block:
			read_children(catalog, functions, &die, NULL, depth + 1);
			break;
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
			read_children(catalog, functions, &die, add_name(catalog, &die, scope),
				      depth + 1);
			break;
		case DW_TAG_enumeration_type:
		case DW_TAG_typedef:
			add_name(catalog, &die, scope);
			break;
		default:
			break;
		}
	} while (!dwarf_siblingof(&die, &die));
}

/*
 * Only a split unit that libdw has opened itself gives the places of variables. It looks in the
 * folder of the build, and checks the unit's ID.
 */
static bool find_split_unit(Dwarf_Die *skeleton, Dwarf_Die *split)
{
	const char *name = debug_info_dwo_name(skeleton);
	const char *folder = g_path_is_absolute(name) ? "/" : die_string(skeleton, DW_AT_comp_dir);
	g_autofree char *path = g_build_filename(folder ?: "", name, NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	       !dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) &&
	       split->addr && split->cu != skeleton->cu;
}

static GArray *read_unit(struct catalog *catalog, Dwarf_Die *unit)
{
	GArray *functions = g_hash_table_lookup(catalog->functions, unit->cu);
	Dwarf_Die split;

	if (functions)
		return functions;
	if (debug_info_dwo_name(unit) && find_split_unit(unit, &split))
		return read_unit(catalog, &split);
	functions = range_table_new();
	g_hash_table_insert(catalog->functions, unit->cu, functions);
	read_children(catalog, functions, unit, NULL, 0);
	range_table_sort(functions);
	return functions;
}

static void read_units_of(struct catalog *catalog, Dwarf *dwarf)
{
	Dwarf_CU *cu = NULL;
	Dwarf_Die die;

	while (dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL)) {
		progress_update("Reading types: %u units", g_hash_table_size(catalog->functions));
		if (die.addr)
			read_unit(catalog, &die);
	}
}

GHashTable *catalog_definitions(struct catalog *catalog)
{
	if (!catalog->has_read_all) {
		read_units_of(catalog, catalog->info->own.dwarf);
		read_units_of(catalog, catalog->info->shared.dwarf);
	}
	catalog->has_read_all = true;
	return catalog->definitions;
}

const char *catalog_name_of(struct catalog *catalog, Dwarf_Die *type)
{
	Dwarf_Die unit;

	if (dwarf_diecu(type, &unit, NULL, NULL))
		read_unit(catalog, &unit);
	return g_hash_table_lookup(catalog->names, type->addr);
}

static void *item_at(struct catalog *catalog, const GArray *table, uint64_t address)
{
	range_table_find(table, address, address + 1, catalog->found);
	return catalog->found->len ? ((struct range *)catalog->found->pdata[0])->item : NULL;
}

bool catalog_find_function(struct catalog *catalog, uint64_t address, Dwarf_Die *function,
			   GError **error)
{
	Dwarf_Die *unit = item_at(catalog, catalog->unit_ranges, address), *found;

	found = unit ? item_at(catalog, read_unit(catalog, unit), address) : NULL;
	if (!found && unit && debug_info_dwo_name(unit))
		return error_fail(
			error,
			"its DWARF is split, and %s is not where it was built; put it back, or build without -gsplit-dwarf",
			debug_info_dwo_name(unit));
	if (!found)
		return error_fail(error, "some of its code has no debug information; build that "
					 "with -g");
	*function = *found;
	return true;
}

static bool find_known_global(struct catalog *catalog, uint64_t address, Dwarf_Die *variable,
			      uint64_t *start)
{
	GTreeNode *node = g_tree_upper_bound(catalog->globals, GSIZE_TO_POINTER(address));

	node = node ? g_tree_node_previous(node) : g_tree_node_last(catalog->globals);
	if (!node)
		return false;
	*variable = *(Dwarf_Die *)g_tree_node_value(node);
	*start = GPOINTER_TO_SIZE(g_tree_node_key(node));
	return address - *start < data_type_of(catalog, variable)->size;
}

bool catalog_find_global(struct catalog *catalog, uint64_t address, Dwarf_Die *variable,
			 uint64_t *start)
{
	if ((address < catalog->low || address >= catalog->high) &&
	    (!catalog->thread_block || address < catalog->thread_block ||
	     address >= CATALOG_THREAD_POINTER))
		return false;
	return find_known_global(catalog, address, variable, start) ||
	       (catalog_definitions(catalog) &&
		find_known_global(catalog, address, variable, start));
}

static void read_relocations(struct catalog *catalog, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *symbols = elf_getdata(elf_getscn(catalog->code, header->sh_link), NULL);
	Elf_Data *data = elf_getdata(section, NULL);
	const struct isa *isa = catalog->isa;
	GElf_Rela relocation;
	GElf_Sym symbol;
	GElf_Shdr got;

	/* Elsewhere, that type also sets pointers that the program may change. */
	if (!isa->own_variable_relocation || !image_find_section(catalog->code, ".got", &got))
		got = (GElf_Shdr){};
	for (int i = 0; data && symbols && gelf_getrela(data, i, &relocation); i++) {
		void *slot = GSIZE_TO_POINTER(relocation.r_offset);
		GElf_Word type = GELF_R_TYPE(relocation.r_info);

		if (type == isa->variable_relocation &&
		    gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol) &&
		    symbol.st_shndx != SHN_UNDEF)
			g_hash_table_insert(catalog->got, slot, GSIZE_TO_POINTER(symbol.st_value));
		else if (type == isa->own_variable_relocation &&
			 relocation.r_offset - got.sh_addr < got.sh_size)
			g_hash_table_insert(catalog->got, slot,
					    GSIZE_TO_POINTER(relocation.r_addend));
	}
}

uint64_t catalog_read_got(struct catalog *catalog, uint64_t slot)
{
	GElf_Shdr header;

	if (!catalog->got) {
		catalog->got = g_hash_table_new(NULL, NULL);
		for (Elf_Scn *section = NULL; (section = elf_nextscn(catalog->code, section));) {
			if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
				read_relocations(catalog, section, &header);
		}
	}
	return GPOINTER_TO_SIZE(g_hash_table_lookup(catalog->got, GSIZE_TO_POINTER(slot)));
}

bool catalog_find_frame(struct catalog *catalog, uint64_t address, unsigned int *reg,
			int64_t *offset)
{
	Dwarf_Frame *frame = NULL;
	bool is_plain;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_cfi_addrframe(catalog->frames, address, &frame))
		return false;
	is_plain = !dwarf_frame_cfa(frame, &ops, &count) && count == 1 &&
		   ops->atom == DW_OP_bregx && ops->number < catalog->isa->nr_registers;
	if (is_plain) {
		*reg = ops->number;
		*offset = (int64_t)ops->number2;
	}
	free(frame);
	return is_plain;
}
