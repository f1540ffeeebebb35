// SPDX-License-Identifier: MIT
#include "data/variables.h"

#include <dwarf.h>

#include "symbols/debug_sections.h"

#define MAX_SCOPE_DEPTH 256

struct variable_reader {
	struct catalog *catalog;
	unsigned int nr_registers;
	GArray *places;
	bool has_frame_base;
	struct variable_place frame_base;
};

static bool is_register(const struct variable_reader *reader, const Dwarf_Op *op,
			unsigned int first)
{
	return op->atom >= first && op->atom < first + reader->nr_registers;
}

/* Takes a register, or a register plus a number; anything else names no single place. */
static bool read_expression(const struct variable_reader *reader, const Dwarf_Op *ops, size_t count,
			    struct variable_place *place)
{
	place->in_memory = true;
	place->offset = 0;
	if (!count)
		return false;
	if (is_register(reader, ops, DW_OP_reg0)) {
		place->reg = ops->atom - DW_OP_reg0;
		place->in_memory = false;
		return count == 1;
	}
	if (is_register(reader, ops, DW_OP_breg0)) {
		place->reg = ops->atom - DW_OP_breg0;
		place->offset = (int64_t)ops->number;
	} else if (ops->atom == DW_OP_fbreg && reader->has_frame_base) {
		place->reg = reader->frame_base.reg;
		place->offset = (int64_t)(reader->frame_base.offset + ops->number);
	} else if (ops->atom == DW_OP_call_frame_cfa) {
		place->reg = PLACE_FRAME;
	} else {
		return false;
	}
	place->in_memory = ops[count - 1].atom != DW_OP_stack_value;
	return count == (place->in_memory ? 1 : 2);
}

static void add_parts(struct variable_reader *reader, const Dwarf_Op *ops, size_t count,
		      struct variable_place place)
{
	size_t start = 0;

	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_bit_piece)
			return;
		if (ops[i].atom != DW_OP_piece)
			continue;
		place.part_size = ops[i].number;
		if (read_expression(reader, ops + start, i - start, &place))
			g_array_append_val(reader->places, place);
		place.part_offset += place.part_size;
		start = i + 1;
	}
	place.part_size = place.type->size;
	if (!start && read_expression(reader, ops, count, &place))
		g_array_append_val(reader->places, place);
}

static void add_variable(struct variable_reader *reader, Dwarf_Die *die, Dwarf_Die *scope)
{
	struct variable_place place = { .name = die_string(die, DW_AT_name) };
	Dwarf_Attribute location;
	ptrdiff_t next = 0;
	Dwarf_Addr base;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location))
		return;
	place.type = data_type_of(reader->catalog, die);
	place.is_home = !dwarf_getlocation(&location, &ops, &count);
	if (place.is_home) {
		while ((next = dwarf_ranges(scope, next, &base, &place.low, &place.high)) > 0)
			add_parts(reader, ops, count, place);
		return;
	}
	while ((next = dwarf_getlocations(&location, next, &base, &place.low, &place.high, &ops,
					  &count)) > 0)
		add_parts(reader, ops, count, place);
}

static void read_scope(struct variable_reader *reader, Dwarf_Die *scope, unsigned int depth)
{
	Dwarf_Die die;

	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_variable ||
		    dwarf_tag(&die) == DW_TAG_formal_parameter)
			add_variable(reader, &die, scope);
	}
	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
		if (depth < MAX_SCOPE_DEPTH && (dwarf_tag(&die) == DW_TAG_lexical_block ||
						dwarf_tag(&die) == DW_TAG_inlined_subroutine))
			read_scope(reader, &die, depth + 1);
	}
}

GArray *variables_of(struct catalog *catalog, Dwarf_Die *function, unsigned int nr_registers)
{
	struct variable_reader reader = {
		.catalog = catalog,
		.nr_registers = nr_registers,
		.places = g_array_new(false, false, sizeof(struct variable_place)),
	};
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	reader.has_frame_base = dwarf_attr(function, DW_AT_frame_base, &attribute) &&
				!dwarf_getlocation(&attribute, &ops, &count) &&
				read_expression(&reader, ops, count, &reader.frame_base);
	read_scope(&reader, function, 0);
	return reader.places;
}
