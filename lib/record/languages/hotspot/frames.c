// SPDX-License-Identifier: MIT
/* The part of the recipe that names frames. A class can be unloaded, so no key is an address alone. */
#include <assert.h>

#include "languages/hotspot/hotspot.h"

#define HAS_LINE_TABLE 1
/* Other tables follow it, and only reading it would tell where it ends. */
#define MAX_LINE_TABLE 1024
#define PC_DESC_SHIFT 4

#define WORD_OF(first, type, field) ((first) + (int)(offsetof(type, field) / sizeof(uint64_t)))
#define OF_METHOD(field) WORD_OF(METHOD_WORDS, struct hotspot_method, field)
#define OF_SCOPE(field) WORD_OF(SCOPE_WORDS, struct hotspot_scope, field)

static_assert(OF_SCOPE(inner) < PROFCTL_RECIPE_REGISTERS, "there are too few registers");

/* Returns where the pool has the symbol whose number is in SCRATCH. */
static struct operand pool_entry(struct hotspot_writer *writer)
{
	as_left(&writer->as, SCRATCH, SCRATCH, NUM(3));
	as_add(&writer->as, SCRATCH, SCRATCH, REG(POOL));
	return AT(SCRATCH, vm_offset(&writer->vm, "ConstantPool"));
}

static struct operand method_symbol(struct hotspot_writer *writer, const char *field)
{
	hotspot_load(writer, SCRATCH, CONST_METHOD, field);
	return pool_entry(writer);
}

static struct operand class_symbol(struct hotspot_writer *writer)
{
	hotspot_load(writer, SCRATCH, POOL, "ConstantPool::_pool_holder");
	return AT(SCRATCH, vm_offset(&writer->vm, "Klass::_name"));
}

static void mix_symbol(struct hotspot_writer *writer, struct operand pointer)
{
	as_mix_string(&writer->as, KEY, pointer, (uint8_t)vm_offset(&writer->vm, "Symbol::_length"),
		      (uint8_t)vm_offset(&writer->vm, "Symbol::_body"));
}

static void keep_symbol(struct hotspot_writer *writer, int to, struct operand pointer)
{
	as_word(&writer->as, LOW, pointer);
	hotspot_load(writer, HIGH, LOW, "Symbol::_length");
	as_keep(&writer->as, to, AT(LOW, vm_offset(&writer->vm, "Symbol::_body")), HIGH);
}

static void keep_file(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark none = as_mark(as);

	as_set(as, OF_METHOD(file), NUM(0));
	if (vm_has(&writer->vm, "ConstantPool::_source_file_name_index")) {
		hotspot_load(writer, SCRATCH, POOL, "ConstantPool::_source_file_name_index");
	} else {
		hotspot_load(writer, SCRATCH, POOL, "ConstantPool::_pool_holder");
		hotspot_load(writer, SCRATCH, SCRATCH, "InstanceKlass::_source_file_name_index");
	}
	as_if(as, SCRATCH, EQUAL, NUM(0), none);
	keep_symbol(writer, OF_METHOD(file), pool_entry(writer));
	as_place(as, none);
}

/* It follows the bytecode. */
static void keep_line_table(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark none = as_mark(as), sized = as_mark(as);

	as_set(as, OF_METHOD(line_table), NUM(0));
	hotspot_load(writer, SCRATCH, CONST_METHOD,
		     "ConstMethod::_flags ConstMethod::_flags._flags");
	as_and(as, SCRATCH, SCRATCH, NUM(HAS_LINE_TABLE));
	as_if(as, SCRATCH, EQUAL, NUM(0), none);
	hotspot_load(writer, LOW, CONST_METHOD, "ConstMethod::_code_size");
	as_add(as, LOW, LOW, NUM(vm_offset(&writer->vm, "ConstMethod")));
	hotspot_load(writer, HIGH, CONST_METHOD, "ConstMethod::_constMethod_size");
	as_left(as, HIGH, HIGH, NUM(3));
	as_subtract(as, HIGH, HIGH, REG(LOW));
	as_if(as, HIGH, BELOW, NUM(MAX_LINE_TABLE), sized);
	as_set(as, HIGH, NUM(MAX_LINE_TABLE));
	as_place(as, sized);
	as_add(as, LOW, LOW, REG(CONST_METHOD));
	as_keep(as, OF_METHOD(line_table), REG(LOW), HIGH);
	as_place(as, none);
}

/* Sets EXCERPT from CONST_METHOD, or to 0 if there is no time. */
static void describe_method(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark is_new = as_mark(as), done = as_mark(as);

	hotspot_load(writer, POOL, CONST_METHOD, "ConstMethod::_constants");
	as_set(as, KEY, REG(CONST_METHOD));
	mix_symbol(writer, class_symbol(writer));
	mix_symbol(writer, method_symbol(writer, "ConstMethod::_name_index"));
	mix_symbol(writer, method_symbol(writer, "ConstMethod::_signature_index"));
	as_recall(as, EXCERPT, REG(KEY), is_new);
	as_jump(as, done);

	as_place(as, is_new);
	keep_symbol(writer, OF_METHOD(class_name), class_symbol(writer));
	keep_symbol(writer, OF_METHOD(name), method_symbol(writer, "ConstMethod::_name_index"));
	keep_symbol(writer, OF_METHOD(signature),
		    method_symbol(writer, "ConstMethod::_signature_index"));
	keep_file(writer);
	keep_line_table(writer);
	as_set(as, OF_METHOD(format), NUM(HOTSPOT_METHOD));
	as_set(as, OF_METHOD(number_base), NUM(HOTSPOT_NUMBER_BASE(writer->vm.version)));
	as_keep_registers(as, EXCERPT, OF_METHOD(format), OF_METHOD(number_base));
	as_remember(as, EXCERPT, REG(KEY));
	as_place(as, done);
}

static void read_number(struct hotspot_writer *writer, int to)
{
	struct assembler *as = &writer->as;
	struct mark byte;

	as_set(as, to, NUM(0));
	as_set(as, HIGH, NUM(0));
	byte = as_here(as);
	as_load(as, SCRATCH, REG(STREAM), 1);
	as_set(as, STREAM, AT(STREAM, 1));
	as_subtract(as, LOW, SCRATCH, NUM(HOTSPOT_NUMBER_BASE(writer->vm.version)));
	as_left(as, LOW, LOW, REG(HIGH));
	as_add(as, to, to, REG(LOW));
	as_set(as, HIGH, AT(HIGH, HOTSPOT_NUMBER_BITS));
	/* These numbers are small, and never take the five bytes that would end in another way. */
	as_if(as, SCRATCH, NOT_BELOW, NUM(HOTSPOT_NUMBER_LAST_BELOW), byte);
}

/* From Java 23 on, a compiled method's tables are no longer inside it. */
static void load_table(struct hotspot_writer *writer, int to, const char *offset)
{
	hotspot_load(writer, to, BLOB, offset);
	if (!vm_has(&writer->vm, "nmethod::_immutable_data")) {
		as_add(&writer->as, to, to, REG(BLOB));
		return;
	}
	hotspot_load(writer, SCRATCH, BLOB, "nmethod::_immutable_data");
	as_add(&writer->as, to, to, REG(SCRATCH));
}

static void load_metadata(struct hotspot_writer *writer, int to)
{
	struct assembler *as = &writer->as;

	if (vm_has(&writer->vm, "CodeBlob::_mutable_data")) {
		hotspot_load(writer, to, BLOB, "CodeBlob::_mutable_data");
		hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_relocation_size");
		as_add(as, to, to, REG(SCRATCH));
		return;
	}
	hotspot_load(writer, to, BLOB, "nmethod::_metadata_offset");
	as_add(as, to, to, REG(BLOB));
	if (vm_has(&writer->vm, "nmethod::_immutable_data")) {
		hotspot_load(writer, SCRATCH, BLOB, "CodeBlob::_data_offset");
		as_add(as, to, to, REG(SCRATCH));
	}
}

/*
 * The JVM has records, sorted by offset, for the places where it may have to stop: every return address,
 * and one near the end of each loop. Sets SENDER to the innermost scope of the one for PLACE, or to 0.
 * That is the next one, or the last if a loop leads back to that first.
 */
static void find_scope(struct hotspot_writer *writer)
{
	bool is_apart = vm_has(&writer->vm, "nmethod::_immutable_data");
	const int earlier = METHOD, later = CONST_METHOD;
	struct assembler *as = &writer->as;
	struct mark halve, lower = as_mark(as), between = as_mark(as), chosen = as_mark(as);

	writer->vm.is_lacking |= vm_offset(&writer->vm, "PcDesc") != 1 << PC_DESC_SHIFT;
	load_table(writer, earlier, "nmethod::_scopes_pcs_offset");
	load_table(writer, later,
		   is_apart ? "nmethod::_scopes_data_offset" : "nmethod::_dependencies_offset");
	as_set(as, SENDER, NUM(0));
	/* Unless there is none, the first is before all code and the last is after it. */
	as_set(as, later, AT(later, -(1 << PC_DESC_SHIFT)));
	as_if(as, earlier, NOT_BELOW, REG(later), chosen);
	halve = as_here(as);
	as_subtract(as, STREAM, later, REG(earlier));
	as_right(as, STREAM, STREAM, NUM(PC_DESC_SHIFT + 1));
	as_if(as, STREAM, EQUAL, NUM(0), between);
	as_left(as, STREAM, STREAM, NUM(PC_DESC_SHIFT));
	as_add(as, STREAM, STREAM, REG(earlier));
	hotspot_load(writer, SCRATCH, STREAM, "PcDesc::_pc_offset");
	as_if(as, SCRATCH, BELOW, REG(PLACE), lower);
	as_set(as, later, REG(STREAM));
	as_jump(as, halve);
	as_place(as, lower);
	as_set(as, earlier, REG(STREAM));
	as_jump(as, halve);

	as_place(as, between);
	hotspot_load(writer, SENDER, later, "PcDesc::_scope_decode_offset");
	as_if(as, INTERRUPTED, EQUAL, NUM(0), chosen);
	hotspot_load(writer, HIGH, later, "PcDesc::_pc_offset");
	hotspot_load(writer, LOW, earlier, "PcDesc::_pc_offset");
	as_if(as, LOW, EQUAL, NUM(UINT32_MAX), chosen);
	as_add(as, HIGH, HIGH, REG(CODE_START));
	as_add(as, LOW, LOW, REG(CODE_START));
	hotspot_unless_loop_ends(writer, chosen);
	hotspot_load(writer, SENDER, earlier, "PcDesc::_scope_decode_offset");
	as_place(as, chosen);
}

/* A scope is the numbers of its sender, of its method and, plus one, of its bytecode. */
static void read_scope(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;

	if (vm_has(&writer->vm, "CompiledMethod::_scopes_data_begin"))
		hotspot_load(writer, STREAM, BLOB, "CompiledMethod::_scopes_data_begin");
	else
		load_table(writer, STREAM, "nmethod::_scopes_data_offset");
	as_add(as, STREAM, STREAM, REG(SENDER));
	read_number(writer, SENDER);
	read_number(writer, METHOD);
	read_number(writer, OF_SCOPE(bytecode));
	as_subtract(as, OF_SCOPE(bytecode), OF_SCOPE(bytecode), NUM(1));
	load_metadata(writer, LOW);
	as_left(as, METHOD, METHOD, NUM(3));
	as_add(as, METHOD, METHOD, REG(LOW));
	as_word(as, METHOD, AT(METHOD, -8));
}

static void write_compiled(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark is_new = as_mark(as), scope = as_mark(as), method = as_mark(as);
	struct mark nameless = as_mark(as), named;

	as_place(as, writer->add_compiled);
	as->on_fault = nameless;
	/* No two compilations have the same number. */
	hotspot_load(writer, SCRATCH, BLOB, "nmethod::_compile_id");
	as_add(as, PLACE, PLACE, REG(INTERRUPTED));
	as_mix(as, SCOPE_KEY, SCRATCH, REG(PLACE));
	as_recall(as, EXCERPT, REG(SCOPE_KEY), is_new);
	named = as_here(as);
	as_frame(as, EXCERPT, NUM(LANGUAGE_JAVA));
	as_jump(as, writer->added_compiled);
	as_place(as, nameless);
	as_set(as, EXCERPT, NUM(0));
	as_jump(as, named);

	as_place(as, is_new);
	as_set(as, OF_SCOPE(format), NUM(HOTSPOT_SCOPE));
	as_set(as, OF_SCOPE(inner), NUM(0));
	find_scope(writer);
	as_if(as, SENDER, UNEQUAL, NUM(0), scope);
	hotspot_load(writer, METHOD, BLOB, "nmethod::_method CompiledMethod::_method");
	as_set(as, OF_SCOPE(bytecode), NUM(UINT32_MAX));
	as_jump(as, method);
	as_place(as, scope);
	read_scope(writer);
	as_place(as, method);
	hotspot_load(writer, CONST_METHOD, METHOD, "Method::_constMethod");
	describe_method(writer);
	as_if(as, EXCERPT, EQUAL, NUM(0), nameless);
	as_set(as, OF_SCOPE(method), REG(EXCERPT));
	as_keep_registers(as, EXCERPT, OF_SCOPE(format), OF_SCOPE(inner));
	as_set(as, OF_SCOPE(inner), REG(EXCERPT));
	as_if(as, SENDER, UNEQUAL, NUM(0), scope);
	as_remember(as, EXCERPT, REG(SCOPE_KEY));
	as_jump(as, named);
}

static void write_interpreted(struct hotspot_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark nameless = as_mark(as);

	as_place(as, writer->add_interpreted);
	as->on_fault = nameless;
	describe_method(writer);
	as_if(as, EXCERPT, EQUAL, NUM(0), nameless);
	as_frame(as, EXCERPT, REG(PLACE));
	as_jump(as, writer->added_interpreted);
	as_place(as, nameless);
	as_frame(as, ZERO, NUM(LANGUAGE_JAVA));
	as_jump(as, writer->added_interpreted);
}

void hotspot_write_frames(struct hotspot_writer *writer)
{
	write_compiled(writer);
	write_interpreted(writer);
}
