// SPDX-License-Identifier: MIT
/* The part of the recipe that reads V8's heap. Objects move and die, so no key is an address alone. */
#include <assert.h>

#include "languages/v8/v8.h"

#define TAG 1
#define TAG_MASK 3
#define WEAK_BIT 2
#define SMI_SHIFT 32
/* After JSFunction's own type come those of the constructors. */
#define FUNCTION_TYPES 17
#define KIND_MASK 15
#define WRAPPED_SHARED (8 - TAG)

#define ARRAY_LENGTH (8 - TAG)
#define ARRAY_DATA (16 - TAG)

#define STRING_LENGTH (12 - TAG)
#define STRING_DATA (16 - TAG)
#define STRING_SECOND (24 - TAG)
#define STRING_FORM_MASK 7
#define STRING_ONE_BYTE 8

enum string_form {
	STRING_SEQUENCE = 0,
	STRING_JOINED = 1,
	STRING_SLICE = 3,
	STRING_THIN = 5,
};

/* A scope with this many variables has one table for their names. */
#define MAX_LISTED_LOCALS 75

/* Instructions start at a multiple of this. Their header is looked for at most so far back. */
#define CODE_ALIGNMENT_BITS 5
#define MAX_CODE_SIZE (24 << 10)
/* Is remembered in place of a start that is further back. */
#define TOO_FAR 1

#define WORD_OF(first, type, field) ((first) + (int)(offsetof(type, field) / sizeof(uint64_t)))
#define OF_FUNCTION(field) WORD_OF(FUNCTION_WORDS, struct v8_function, field)
#define OF_CODE(field) WORD_OF(CODE_WORDS, struct v8_code, field)
#define OF_LINK(field) WORD_OF(LINK_WORDS, struct v8_link, field)

static_assert(OF_LINK(next) < PROFCTL_RECIPE_REGISTERS, "there are too few registers");

static void unless_tagged(struct assembler *as, int value, struct mark target)
{
	as_and(as, SCRATCH, value, NUM(TAG_MASK));
	as_if(as, SCRATCH, UNEQUAL, NUM(TAG), target);
}

static void load_smi(struct assembler *as, int to, struct operand at)
{
	as_load(as, to, AT(at.base, at.value + SMI_SHIFT / 8), 4);
}

/* While it is collected, an object that has moved has its new address in place of its map. */
static void load_type(struct v8_writer *writer, int object, struct mark other)
{
	struct assembler *as = &writer->as;
	struct mark in_place = as_mark(as);

	unless_tagged(as, object, other);
	as_word(as, TYPE, AT(object, -TAG));
	as_and(as, SCRATCH, TYPE, NUM(TAG));
	as_if(as, SCRATCH, UNEQUAL, NUM(0), in_place);
	as_word(as, TYPE, REG(TYPE));
	as_place(as, in_place);
	as_load(as, TYPE, AT(TYPE, writer->layout.map_type), 2);
}

static void unless_type(struct v8_writer *writer, int object, int type, struct mark other)
{
	load_type(writer, object, other);
	as_if(&writer->as, TYPE, UNEQUAL, NUM(type), other);
}

static void if_function(struct v8_writer *writer, struct mark target)
{
	as_subtract(&writer->as, TYPE, TYPE, NUM(writer->layout.function_type));
	as_if(&writer->as, TYPE, BELOW, NUM(FUNCTION_TYPES), target);
}

/* Every frame comes here, so it first supposes that nothing has moved. */
void v8_find_shared(struct v8_writer *writer, struct mark no_function)
{
	struct assembler *as = &writer->as;
	struct mark found = as_mark(as);

	unless_tagged(as, FUNCTION, no_function);
	as_word(as, TYPE, AT(FUNCTION, -TAG));
	as_load(as, TYPE, AT(TYPE, writer->layout.map_type), 2);
	if_function(writer, found);
	load_type(writer, FUNCTION, no_function);
	if_function(writer, found);
	as_jump(as, no_function);
	as_place(as, found);
	as_word(as, SHARED, AT(FUNCTION, writer->layout.function_shared));
}

/* Sets CODE if instructions start at START and reach IP. */
static void check_start(struct v8_writer *writer, struct mark wrong)
{
	const struct v8_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;

	as->on_fault = wrong;
	as_word(as, TYPE, AT(START, -layout->header_size));
	as_if(as, TYPE, NOT_BELOW, NUM(v8_cpu.address_limit), wrong);
	as_if(as, TYPE, BELOW, NUM(v8_cpu.lowest_map), wrong);
	unless_tagged(as, TYPE, wrong);
	as_load(as, TYPE, AT(TYPE, layout->map_type), 2);
	as_if(as, TYPE, UNEQUAL, NUM(layout->instructions_type), wrong);
	as_set(as, CODE, AT(START, TAG - layout->header_size));
	if (layout->header_code)
		as_word(as, CODE, AT(CODE, layout->header_code));
	as_load(as, LENGTH, AT(CODE, layout->code_size), 4);
	as_add(as, LENGTH, LENGTH, REG(START));
	as_if(as, LENGTH, BELOW, REG(IP), wrong);
}

/*
 * A function does not lead to the code that a loop of it was compiled to, nor to code that it has given
 * up. So this goes back from IP to the header, and remembers how far that was.
 */
void v8_find_code(struct v8_writer *writer, struct mark unoptimized)
{
	const struct v8_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark failed = as->on_fault, search = as_mark(as), found = as_mark(as);
	struct mark further = as_mark(as), candidate;

	as_and(as, KEY, IP, NUM(-(1 << CODE_ALIGNMENT_BITS)));
	as_recall(as, START, REG(KEY), search);
	as_if(as, START, BELOW, NUM(TOO_FAR + 1), failed);
	check_start(writer, search);
	as_jump(as, found);

	as_place(as, search);
	as_set(as, START, REG(KEY));
	candidate = as_here(as);
	check_start(writer, further);
	as_remember(as, START, REG(KEY));
	as_jump(as, found);
	as_place(as, further);
	as_set(as, START, AT(START, -(1 << CODE_ALIGNMENT_BITS)));
	as_if(as, START, NOT_BELOW, AT(KEY, -MAX_CODE_SIZE), candidate);
	as_set(as, START, NUM(TOO_FAR));
	as_remember(as, START, REG(KEY));
	as_jump(as, failed);

	as_place(as, found);
	as->on_fault = failed;
	as_load(as, TYPE, AT(CODE, layout->code_flags), 1);
	as_and(as, TYPE, TYPE, NUM(KIND_MASK));
	as_if(as, TYPE, BELOW, NUM(layout->last_unoptimized_kind + 1), unoptimized);
	as_word(as, DATA, AT(CODE, layout->code_deoptimization));
	load_smi(as, LENGTH, AT(DATA, ARRAY_LENGTH));
	/* Code that can never be given up may have no such data. */
	as_if(as, LENGTH, EQUAL, NUM(0), unoptimized);
}

void v8_unless_bytecode(struct v8_writer *writer, int object, struct mark other)
{
	unless_type(writer, object, writer->layout.bytecode_type, other);
}

void v8_find_shared_of_code(struct v8_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark bare = as_mark(as);

	as_word(as, SHARED, AT(DATA, writer->layout.own_shared));
	if (writer->layout.major >= 13) {
		load_type(writer, SHARED, as->on_fault);
		as_if(as, TYPE, EQUAL, NUM(writer->layout.shared_type), bare);
		as_word(as, SHARED, AT(SHARED, WRAPPED_SHARED));
	}
	as_place(as, bare);
}

/* Keeps the string OBJECT, or leaves @excerpt 0 if it is none, is empty or is in pieces. */
static void keep_string(struct v8_writer *writer, int excerpt, int width)
{
	struct assembler *as = &writer->as;
	struct mark none = as_mark(as), flat = as_mark(as), onward = as_mark(as);
	struct mark not_slice = as_mark(as), sized = as_mark(as), again;

	as_set(as, excerpt, NUM(0));
	as_set(as, width, NUM(0));
	load_type(writer, OBJECT, none);
	as_if(as, TYPE, NOT_BELOW, NUM(writer->layout.first_other_than_string), none);
	as_load(as, LENGTH, AT(OBJECT, STRING_LENGTH), 4);
	as_if(as, LENGTH, EQUAL, NUM(0), none);
	/* Here, @width is where the string starts in the one that it is a slice of. */
	again = as_here(as);
	as_and(as, SCRATCH, TYPE, NUM(STRING_FORM_MASK));
	as_if(as, SCRATCH, EQUAL, NUM(STRING_SEQUENCE), flat);
	as_if(as, SCRATCH, EQUAL, NUM(STRING_THIN), onward);
	as_if(as, SCRATCH, UNEQUAL, NUM(STRING_SLICE), not_slice);
	load_smi(as, SCRATCH, AT(OBJECT, STRING_SECOND));
	as_add(as, width, width, REG(SCRATCH));
	as_jump(as, onward);
	as_place(as, not_slice);
	as_if(as, SCRATCH, UNEQUAL, NUM(STRING_JOINED), none);
	as_word(as, SCRATCH, AT(OBJECT, STRING_SECOND));
	as_load(as, SCRATCH, AT(SCRATCH, STRING_LENGTH), 4);
	as_if(as, SCRATCH, UNEQUAL, NUM(0), none);
	as_place(as, onward);
	as_word(as, OBJECT, AT(OBJECT, STRING_DATA));
	load_type(writer, OBJECT, none);
	as_jump(as, again);

	as_place(as, flat);
	as_add(as, OBJECT, OBJECT, REG(width));
	as_and(as, TYPE, TYPE, NUM(STRING_ONE_BYTE));
	as_if(as, TYPE, UNEQUAL, NUM(0), sized);
	as_add(as, OBJECT, OBJECT, REG(width));
	as_add(as, LENGTH, LENGTH, REG(LENGTH));
	as_place(as, sized);
	as_right(as, TYPE, TYPE, NUM(3));
	as_set(as, width, NUM(2));
	as_subtract(as, width, width, REG(TYPE));
	as_keep(as, excerpt, AT(OBJECT, STRING_DATA), LENGTH);
	as_place(as, none);
}

/* V8 infers a name such as "Module._compile" as a part joined to the rest, which may be joined in turn. */
static void keep_parts(struct v8_writer *writer, int rest)
{
	const int part = OF_FUNCTION(name), earlier = OF_FUNCTION(name_width);
	struct assembler *as = &writer->as;
	struct mark none = as_mark(as), last = as_mark(as), placed = as_mark(as), next;
	struct mark done = as_mark(as);

	as_set(as, earlier, NUM(0));
	next = as_here(as);
	as_set(as, OBJECT, REG(rest));
	load_type(writer, OBJECT, none);
	as_if(as, TYPE, NOT_BELOW, NUM(writer->layout.first_other_than_string), none);
	as_and(as, TYPE, TYPE, NUM(STRING_FORM_MASK));
	as_if(as, TYPE, UNEQUAL, NUM(STRING_JOINED), last);
	as_word(as, rest, AT(OBJECT, STRING_SECOND));
	as_word(as, OBJECT, AT(OBJECT, STRING_DATA));
	as_jump(as, placed);
	as_place(as, last);
	as_set(as, rest, NUM(0));
	as_place(as, placed);
	load_type(writer, OBJECT, none);
	as_and(as, TYPE, TYPE, NUM(STRING_FORM_MASK | STRING_ONE_BYTE));
	as_if(as, TYPE, UNEQUAL, NUM(STRING_SEQUENCE | STRING_ONE_BYTE), none);
	as_load(as, LENGTH, AT(OBJECT, STRING_LENGTH), 4);
	as_keep(as, part, AT(OBJECT, STRING_DATA), LENGTH);
	as_keep_registers(as, earlier, part, earlier);
	as_if(as, rest, UNEQUAL, NUM(0), next);
	as_set(as, part, REG(earlier));
	as_jump(as, done);
	as_place(as, none);
	as_set(as, part, NUM(0));
	as_place(as, done);
	as_set(as, earlier, NUM(V8_IN_PARTS));
}

/*
 * A function that has been compiled has its name in its scope. After the variables come the name, a
 * number, the name that was inferred and, before V8 13, the function's place in the source.
 */
static void keep_name(struct v8_writer *writer)
{
	const struct v8_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark name = as_mark(as), listed = as_mark(as), done = as_mark(as);

	as_set(as, OF_FUNCTION(start), NUM(-1));
	as_set(as, FUNCTION, NUM(0));
	as_word(as, OBJECT, AT(SHARED, layout->shared_name));
	unless_type(writer, OBJECT, layout->scope_type, name);
	if (layout->scope_start)
		load_smi(as, OF_FUNCTION(start), AT(OBJECT, layout->scope_start));
	load_smi(as, LENGTH, AT(OBJECT, layout->scope_locals));
	as_set(as, SCRATCH, REG(LENGTH));
	as_if(as, LENGTH, BELOW, NUM(MAX_LISTED_LOCALS), listed);
	as_set(as, SCRATCH, NUM(1));
	as_place(as, listed);
	as_add(as, LENGTH, LENGTH, REG(SCRATCH));
	as_left(as, LENGTH, LENGTH, NUM(3));
	as_add(as, LENGTH, LENGTH, AT(OBJECT, layout->scope_variables));
	as_word(as, OBJECT, REG(LENGTH));
	as_word(as, FUNCTION, AT(LENGTH, 16));
	if (!layout->scope_start) {
		unless_tagged(as, FUNCTION, name);
		load_smi(as, OF_FUNCTION(start), AT(LENGTH, 24));
	}

	as_place(as, name);
	keep_string(writer, OF_FUNCTION(name), OF_FUNCTION(name_width));
	as_if(as, OF_FUNCTION(name), UNEQUAL, NUM(0), done);
	as_set(as, OBJECT, REG(FUNCTION));
	keep_string(writer, OF_FUNCTION(name), OF_FUNCTION(name_width));
	as_if(as, OF_FUNCTION(name), UNEQUAL, NUM(0), done);
	keep_parts(writer, FUNCTION);
	as_place(as, done);
}

static void keep_script(struct v8_writer *writer)
{
	const struct v8_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark built_in = as_mark(as);

	as_set(as, OBJECT, NUM(0));
	as_set(as, OF_FUNCTION(source_length), NUM(0));
	unless_type(writer, SCRIPT, layout->script_type, built_in);
	as_word(as, SCRATCH, AT(SCRIPT, layout->script_source));
	as_load(as, OF_FUNCTION(source_length), AT(SCRATCH, STRING_LENGTH), 4);
	as_word(as, OBJECT, AT(SCRIPT, layout->script_name));
	as_place(as, built_in);
	keep_string(writer, OF_FUNCTION(script), OF_FUNCTION(script_width));
}

/* Sets EXCERPT from SHARED. No two scripts have the same number, nor two functions of a script. */
static void describe_function(struct v8_writer *writer)
{
	const struct v8_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark is_new = as_mark(as), done = as_mark(as);

	as_word(as, SCRIPT, AT(SHARED, layout->shared_script));
	as_word(as, KEY, AT(SCRIPT, layout->script_id));
	as_word(as, SCRATCH, AT(SHARED, layout->shared_flags));
	as_mix(as, KEY, KEY, REG(SCRATCH));
	as_add(as, KEY, KEY, REG(SHARED));
	as_recall(as, EXCERPT, REG(KEY), is_new);
	as_if(as, EXCERPT, UNEQUAL, NUM(0), done);
	as_jump(as, as->on_fault);

	as_place(as, is_new);
	unless_type(writer, SHARED, layout->shared_type, as->on_fault);
	keep_name(writer);
	keep_script(writer);
	as_set(as, OF_FUNCTION(format), NUM(V8_FUNCTION));
	as_keep_registers(as, EXCERPT, OF_FUNCTION(format), OF_FUNCTION(start));
	as_remember(as, EXCERPT, REG(KEY));
	as_place(as, done);
}

void v8_add_function(struct v8_writer *writer)
{
	describe_function(writer);
	as_frame(&writer->as, EXCERPT, NUM(0));
}

static void keep_array(struct assembler *as, int excerpt, struct operand pointer)
{
	as_word(as, OBJECT, pointer);
	load_smi(as, LENGTH, AT(OBJECT, ARRAY_LENGTH));
	as_keep(as, excerpt, AT(OBJECT, ARRAY_DATA), LENGTH);
}

/* The inlined functions are the first literals. The list is made from its end, and the code's own last. */
static void describe_code(struct v8_writer *writer)
{
	const struct v8_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark next, own = as_mark(as), describe = as_mark(as), done = as_mark(as);

	load_smi(as, INDEX, AT(DATA, layout->inlined_count));
	as_set(as, OF_LINK(next), NUM(0));
	next = as_here(as);
	as_subtract(as, INDEX, INDEX, NUM(1));
	as_if(as, INDEX, EQUAL, NUM(-1), own);
	as_word(as, SHARED, AT(DATA, layout->literals));
	as_left(as, SCRATCH, INDEX, NUM(3));
	as_add(as, SHARED, SHARED, REG(SCRATCH));
	as_word(as, SHARED, AT(SHARED, ARRAY_DATA));
	as_and(as, SHARED, SHARED, NUM(~WEAK_BIT));
	as_jump(as, describe);
	as_place(as, own);
	v8_find_shared_of_code(writer);
	as_place(as, describe);
	describe_function(writer);
	as_if(as, INDEX, EQUAL, NUM(-1), done);
	as_set(as, OF_LINK(item), REG(EXCERPT));
	as_keep_registers(as, OF_LINK(next), OF_LINK(item), OF_LINK(next));
	as_jump(as, next);

	as_place(as, done);
	as_set(as, OF_CODE(format), NUM(V8_CODE));
	as_set(as, OF_CODE(function), REG(EXCERPT));
	as_set(as, OF_CODE(inlined), REG(OF_LINK(next)));
	keep_array(as, OF_CODE(positions), AT(CODE, layout->code_positions));
	keep_array(as, OF_CODE(inlinings), AT(DATA, layout->inlinings));
	as_keep_registers(as, EXCERPT, OF_CODE(format), OF_CODE(inlined));
	as_remember(as, EXCERPT, REG(CODE_KEY));
}

void v8_add_code(struct v8_writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark is_new = as_mark(as), known = as_mark(as);

	/* No two optimisations by one thread have the same number. */
	as_word(as, SCRATCH, AT(DATA, writer->layout.optimization_id));
	as_mix(as, CODE_KEY, SCRATCH, REG(START));
	as_mix(as, CODE_KEY, CODE_KEY, REG(DATA));
	as_recall(as, EXCERPT, REG(CODE_KEY), is_new);
	as_if(as, EXCERPT, UNEQUAL, NUM(0), known);
	as_jump(as, as->on_fault);
	as_place(as, is_new);
	describe_code(writer);
	as_place(as, known);
	/* A return address is after the call. */
	as_add(as, SCRATCH, IP, AT(INTERRUPTED, -1));
	as_op(as, PROFCTL_OP_FRAME, EXCERPT, START, REG(SCRATCH));
}
