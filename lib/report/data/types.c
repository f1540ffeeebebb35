// SPDX-License-Identifier: MIT
#include "data/types.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/debug_sections.h"

/* Damaged DWARF may have cycles. */
#define MAX_DEPTH 32
#define MAX_MEMBERS 65536
#define MAX_SIZE (UINT64_C(1) << 48)
#define MAX_VISITS 1024
#define POINTER_SIZE 8

#define ANONYMOUS "(anonymous)"

struct base_class {
	const struct data_type *type;
	uint64_t offset;
};

static struct data_type opaque = { TYPE_OPAQUE, .name = "void" };

static bool is_record(Dwarf_Die *die)
{
	int tag = dwarf_tag(die);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* Its length is 0 if that is not a constant. */
static uint64_t length_of(Dwarf_Die *subrange, int language)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword lowest = 0;
	Dwarf_Word highest;

	if (dwarf_formudata(dwarf_attr(subrange, DW_AT_upper_bound, &attribute), &highest))
		return die_number(subrange, DW_AT_count);
	if (dwarf_formsdata(dwarf_attr(subrange, DW_AT_lower_bound, &attribute), &lowest))
		dwarf_default_lower_bound(language, &lowest);
	return highest + 1 - lowest;
}

/* Returns the product of its lengths, and appends each to @text in brackets unless that is NULL. */
static uint64_t count_elements(Dwarf_Die *array, GString *text)
{
	Dwarf_Die unit, child;
	int language = dwarf_srclang(dwarf_diecu(array, &unit, NULL, NULL));
	uint64_t count = 1;

	for (int end = dwarf_child(array, &child); !end; end = dwarf_siblingof(&child, &child)) {
		uint64_t length = length_of(&child, language);

		if (!g_uint64_checked_mul(&count, count, length))
			count = 0;
		if (text && length)
			g_string_append_printf(text, "[%" G_GUINT64_FORMAT "]", length);
		else if (text)
			g_string_append(text, "[]");
	}
	return count;
}

static void spell(struct catalog *catalog, Dwarf_Die *die, GString *text, unsigned int depth)
{
	static const char *const suffixes[] = {
		[DW_TAG_pointer_type] = "*",	       [DW_TAG_reference_type] = "&",
		[DW_TAG_rvalue_reference_type] = "&&", [DW_TAG_subroutine_type] = "()",
		[DW_TAG_ptr_to_member_type] = "::*",
	};
	unsigned int tag = dwarf_tag(die);
	const char *name = catalog_name_of(catalog, die) ?: dwarf_diename(die);
	Dwarf_Die inner;

	if (!name && depth < MAX_DEPTH && die_reference(die, DW_AT_signature, &inner)) {
		spell(catalog, &inner, text, depth + 1);
		return;
	}
	if (name || is_record(die) || tag == DW_TAG_enumeration_type) {
		g_string_append(text, name ?: ANONYMOUS);
		return;
	}
	if (depth < MAX_DEPTH && die_reference(die, DW_AT_type, &inner))
		spell(catalog, &inner, text, depth + 1);
	else
		g_string_append(text, opaque.name);
	if (tag == DW_TAG_array_type)
		count_elements(die, text);
	else if (tag < G_N_ELEMENTS(suffixes) && suffixes[tag])
		g_string_append_printf(text, "%s%s", g_str_has_suffix(text->str, "*") ? "" : " ",
				       suffixes[tag]);
}

char *data_type_spell(struct catalog *catalog, Dwarf_Die *holder)
{
	GString *text = g_string_new(NULL);
	Dwarf_Die die;

	if (die_reference(holder, DW_AT_type, &die))
		spell(catalog, &die, text, 0);
	return g_string_free(text, false);
}

/* A unit that only passes pointers around has just the name. Another may have the rest. */
static bool find_definition(struct catalog *catalog, Dwarf_Die *die)
{
	const char *name = catalog_name_of(catalog, die);
	GArray *known = name ? g_hash_table_lookup(catalog_definitions(catalog), name) : NULL;
	unsigned int count = 0;

	for (unsigned int i = 0; known && i < known->len; i++) {
		if (is_record(&g_array_index(known, Dwarf_Die, i)) && !count++)
			*die = g_array_index(known, Dwarf_Die, i);
	}
	return count == 1;
}

static bool resolve(struct catalog *catalog, Dwarf_Die *die)
{
	if (dwarf_peel_type(die, die))
		return false;
	die_reference(die, DW_AT_signature, die);
	return !is_record(die) || !dwarf_hasattr(die, DW_AT_declaration) ||
	       find_definition(catalog, die);
}

static enum type_kind kind_of(Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return TYPE_POINTER;
	case DW_TAG_array_type:
		return TYPE_ARRAY;
	case DW_TAG_base_type:
	case DW_TAG_enumeration_type:
	case DW_TAG_ptr_to_member_type:
		return TYPE_SCALAR;
	default:
		return is_record(die) ? TYPE_RECORD : TYPE_OPAQUE;
	}
}

static uint64_t size_of(struct data_type *type)
{
	Dwarf_Word size;

	if (type->kind == TYPE_POINTER)
		return POINTER_SIZE;
	if (type->kind == TYPE_ARRAY)
		return g_uint64_checked_mul(&size, count_elements(&type->die, NULL),
					    type->element->size) ?
			       size :
			       0;
	return dwarf_aggregate_size(&type->die, &size) ? 0 : size;
}

static struct data_type *type_at(struct catalog *catalog, Dwarf_Die die, unsigned int depth)
{
	g_autoptr(GString) name = NULL;
	struct data_type *type;
	Dwarf_Die element;

	if (depth > MAX_DEPTH || !resolve(catalog, &die))
		return &opaque;
	type = g_hash_table_lookup(catalog_types(catalog), die.addr);
	if (type)
		return type;
	name = g_string_new(NULL);
	spell(catalog, &die, name, 0);
	type = g_new(struct data_type, 1);
	*type = (struct data_type){ kind_of(&die), catalog_keep(catalog, name->str),
				    .is_anonymous = !strcmp(name->str, ANONYMOUS),
				    .catalog = catalog, .die = die };
	g_hash_table_insert(catalog_types(catalog), die.addr, type);
	if (type->kind == TYPE_ARRAY) {
		type->element = &opaque;
		if (die_reference(&die, DW_AT_type, &element))
			type->element = type_at(catalog, element, depth + 1);
	}
	type->size = size_of(type);
	if (type->size > MAX_SIZE)
		type->size = 0;
	return type;
}

struct data_type *data_type_at(struct catalog *catalog, Dwarf_Die *die)
{
	return type_at(catalog, *die, 0);
}

struct data_type *data_type_of(struct catalog *catalog, Dwarf_Die *holder)
{
	Dwarf_Die die;

	return die_reference(holder, DW_AT_type, &die) ? type_at(catalog, die, 0) : &opaque;
}

void data_type_free(struct data_type *type)
{
	g_clear_pointer(&type->members, g_array_unref);
	g_clear_pointer(&type->bases, g_array_unref);
	g_free(type);
}

struct data_type *data_type_target(struct data_type *pointer)
{
	if (!pointer->target)
		pointer->target = data_type_of(pointer->catalog, &pointer->die);
	return pointer->target;
}

/* False for a virtual base class, whose place is known only when the program runs. */
static bool find_offset(Dwarf_Die *die, uint64_t *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	*offset = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &attribute))
		return true;
	if (dwarf_getlocation(&attribute, &ops, &count) || count != 1 ||
	    ops->atom != DW_OP_plus_uconst || ops->number > MAX_SIZE)
		return false;
	*offset = ops->number;
	return true;
}

static void place_bit_field(struct data_member *member, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Sword from_top;
	uint64_t unit = die_number(die, DW_AT_byte_size) ?: member->type->size;

	member->is_bit_field = true;
	member->bits = die_number(die, DW_AT_bit_size);
	/* Before DWARF 5 compilers count from the highest bit of a unit, which is its last. */
	if (!dwarf_formsdata(dwarf_attr(die, DW_AT_bit_offset, &attribute), &from_top))
		member->first_bit += 8 * unit - from_top - member->bits;
	else
		member->first_bit += die_number(die, DW_AT_data_bit_offset);
}

static void read_members(struct data_type *record, unsigned int depth);

static void inherit(struct data_type *record, struct data_type *part, uint64_t offset, bool is_base,
		    unsigned int depth)
{
	struct base_class base = { part, offset };

	if (part->kind != TYPE_RECORD || part == record || depth > MAX_DEPTH)
		return;
	read_members(part, depth + 1);
	for (unsigned int i = 0; i < part->members->len && record->members->len < MAX_MEMBERS;
	     i++) {
		struct data_member member = g_array_index(part->members, struct data_member, i);

		member.first_bit += 8 * offset;
		member.base = member.base ?: is_base ? part : NULL;
		g_array_append_val(record->members, member);
	}
	if (is_base)
		g_array_append_val(record->bases, base);
	for (unsigned int i = 0; i < part->bases->len && record->bases->len < MAX_MEMBERS; i++) {
		base = g_array_index(part->bases, struct base_class, i);
		base.offset += offset;
		g_array_append_val(record->bases, base);
	}
}

static void add_member(struct data_type *record, Dwarf_Die *die, unsigned int depth)
{
	bool is_base = dwarf_tag(die) == DW_TAG_inheritance;
	struct data_member member = { .name = dwarf_diename(die), .die = *die };
	uint64_t offset;

	/* Before DWARF 5 a static member is one that is only declared. */
	if ((!is_base && dwarf_tag(die) != DW_TAG_member) ||
	    dwarf_hasattr(die, DW_AT_declaration) || !find_offset(die, &offset))
		return;
	member.type = data_type_of(record->catalog, die);
	if (is_base || !member.name) {
		inherit(record, member.type, offset, is_base, depth);
		return;
	}
	member.first_bit = 8 * offset;
	member.bits = 8 * member.type->size;
	if (dwarf_hasattr(die, DW_AT_bit_size))
		place_bit_field(&member, die);
	if (member.first_bit <= 8 * MAX_SIZE && member.bits <= 8 * MAX_SIZE)
		g_array_append_val(record->members, member);
}

static int compare_members(const void *left, const void *right)
{
	const struct data_member *a = left, *b = right;

	return (a->first_bit > b->first_bit) - (a->first_bit < b->first_bit);
}

/* An inherited member whose name another has too is named with its class. */
static void qualify_hidden(struct data_type *record)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
	struct data_member *members = (struct data_member *)record->members->data;

	for (unsigned int i = 0; i < record->members->len; i++)
		g_hash_table_insert(counts, (char *)members[i].name,
				    GINT_TO_POINTER(
					    g_hash_table_contains(counts, members[i].name)));
	for (unsigned int i = 0; i < record->members->len; i++) {
		g_autofree char *name = NULL;

		if (!members[i].base || !g_hash_table_lookup(counts, members[i].name))
			continue;
		name = g_strconcat(members[i].base->name, "::", members[i].name, NULL);
		members[i].name = catalog_keep(record->catalog, name);
	}
}

static void read_members(struct data_type *record, unsigned int depth)
{
	Dwarf_Die die;

	if (record->members)
		return;
	record->members = g_array_new(false, false, sizeof(struct data_member));
	record->bases = g_array_new(false, false, sizeof(struct base_class));
	for (int end = dwarf_child(&record->die, &die); !end; end = dwarf_siblingof(&die, &die))
		add_member(record, &die, depth);
	g_array_sort(record->members, compare_members);
	if (record->bases->len)
		qualify_hidden(record);
	/* Before C99 a flexible array had one element. */
	for (unsigned int i = 0; i < record->members->len; i++) {
		struct data_member *member = &g_array_index(record->members, struct data_member, i);

		member->is_flexible = i + 1 == record->members->len &&
				      member->type->kind == TYPE_ARRAY &&
				      member->type->size <= member->type->element->size;
	}
}

const GArray *data_type_members(struct data_type *record)
{
	read_members(record, 0);
	return record->members;
}

bool data_type_equal(const struct data_type *a, const struct data_type *b)
{
	return a == b || (a->kind == b->kind && a->size == b->size && !a->is_anonymous &&
			  !strcmp(a->name, b->name));
}

bool data_type_find_base(struct data_type *record, const struct data_type *base, uint64_t *offset)
{
	*offset = 0;
	if (data_type_equal(record, base))
		return true;
	read_members(record, 0);
	for (unsigned int i = 0; i < record->bases->len; i++) {
		const struct base_class *known = &g_array_index(record->bases, struct base_class,
								i);

		*offset = known->offset;
		if (data_type_equal(known->type, base))
			return true;
	}
	return false;
}

static bool holds(struct data_type *outer, uint64_t offset, const struct data_type *inner,
		  unsigned int *visits)
{
	uint64_t start;

	if (!offset && data_type_equal(outer, inner))
		return true;
	if (++*visits > MAX_VISITS)
		return false;
	if (outer->kind == TYPE_ARRAY)
		return outer->element->size &&
		       holds(outer->element, offset % outer->element->size, inner, visits);
	if (outer->kind != TYPE_RECORD)
		return false;
	read_members(outer, 0);
	if (data_type_find_base(outer, inner, &start) && start == offset)
		return true;
	for (unsigned int i = 0; i < outer->members->len; i++) {
		const struct data_member *member = &g_array_index(outer->members,
								  struct data_member, i);

		start = member->first_bit / 8;
		if (start <= offset && (offset - start < member->bits / 8 || member->is_flexible) &&
		    holds(member->type, offset - start, inner, visits))
			return true;
	}
	return false;
}

bool data_type_holds(struct data_type *outer, uint64_t offset, const struct data_type *inner)
{
	unsigned int visits = 0;

	return holds(outer, offset, inner, &visits);
}
