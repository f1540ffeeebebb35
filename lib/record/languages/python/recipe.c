// SPDX-License-Identifier: MIT
/*
 * Python's frames are a list on the heap, which each thread's state starts. Each native frame of the
 * evaluator runs a part of that list, and the recipe adds that part after stepping over it:
 *
 *   3.9, 3.10	one frame for each, so they are counted off
 *   3.11	those from a _PyCFrame, which lies in the native frame, to that of the next
 *   from 3.12	those up to an entry frame, which lies in the native frame
 */
#include <dwarf.h>

#include "languages/python/python.h"
#include "unwind/eh_frame.h"

#define OBJECT_TYPE 8
#define OBJECT_LENGTH 16
#define BYTES_DATA 32
#define STRING_STATE 32
#define STRING_WIDTH_SHIFT 2
#define STRING_COMPACT 0x20
#define STRING_ASCII 0x40
#define NEXT_THREAD 8
#define CFRAME_3_11_FRAME 8
#define CFRAME_3_11_PREVIOUS 16
#define FIRST_OWNER_OF_ENTRIES 3
/* From 3.14 on, a reference to an object has flags in its low bits. */
#define REFERENCE_MASK (~3ULL)

/* The evaluator may link its _PyCFrame or entry frame in before that is filled, within its first bytes. */
#define MAX_PROLOGUE_SIZE 192
/* A rare path of the prologue returns to it with one jump. The evaluator's loop has more. */
#define LEAST_JUMPS_OF_LOOP 3
/* Less than a thread's whole stack, so that the next thread's is not taken for it. */
#define MAX_STACK_IN_USE (4 << 20)

enum {
	HAS_THREAD = KEPT_BY_PYTHON,
	/* The frame or _PyCFrame that the next run starts with. */
	NEXT,
	INTERPRETER = FIRST_TEMPORARY,
	STATE,
	BEST,
	DISTANCE,
	FRAME,
	STOP,
	CODE,
	KEY,
	EXCERPT,
	OBJECT,
	LENGTH,
	FLAGS,
	SCRATCH,
	/* As struct python_function. */
	FORMAT,
	NAME,
	NAME_WIDTH,
	FILE_NAME,
	FILE_WIDTH,
	LINE_TABLE,
	FIRST_LINE,
	BYTECODE,
};

struct writer {
	struct assembler as;
	struct python_layout layout;
	/* Relative to BIAS. */
	int64_t runtime, code_type;
	/* Ends the run. */
	struct mark done;
	/* The same, with one frame that could not be read in place of the run's. */
	struct mark unread;
	/* For a code object that is new; it comes back to @described, or to @nameless. */
	struct mark describe, described, nameless;
};

static void unless_in_own_frame(struct assembler *as, int address, struct mark target)
{
	as_if(as, address, BELOW, REG(OWN_SP), target);
	as_if(as, address, NOT_BELOW, REG(SP), target);
}

/* Goes to @found if STATE is this thread's. */
static void try_state(struct writer *writer, struct mark found)
{
	const struct python_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark other = as_mark(as);

	if (layout->native_id) {
		as_word(as, SCRATCH, AT(STATE, layout->native_id));
		as_if(as, SCRATCH, EQUAL, REG(THREAD), found);
	} else {
		as_word(as, SCRATCH, AT(STATE, layout->innermost));
		unless_in_own_frame(as, SCRATCH, other);
		as_jump(as, found);
	}
	as_place(as, other);
}

/* A thread's ID is the address of its own data, which lies just above its stack, unless it is the first. */
static void weigh_state(struct writer *writer, struct mark unused)
{
	const struct python_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark weighed = as_mark(as), better = as_mark(as), worse = as_mark(as);

	as_word(as, OBJECT, AT(STATE, layout->thread_id));
	as_subtract(as, SCRATCH, OBJECT, REG(SP));
	as_if(as, SCRATCH, BELOW, NUM(MAX_STACK_IN_USE), weighed);
	as_if(as, OBJECT, UNEQUAL, REG(KEY), worse);
	as_if(as, OBJECT, NOT_BELOW, REG(SP), worse);
	as_set(as, SCRATCH, NUM(MAX_STACK_IN_USE));
	as_place(as, weighed);
	as_if(as, SCRATCH, BELOW, REG(DISTANCE), better);
	/* A thread that is about to start still has the ID of its creator. */
	as_if(as, SCRATCH, UNEQUAL, REG(DISTANCE), worse);
	as_word(as, OBJECT, AT(STATE, layout->innermost));
	as_if(as, OBJECT, EQUAL, NUM(0), worse);
	as_place(as, better);
	as_set(as, DISTANCE, REG(SCRATCH));
	as_set(as, BEST, REG(STATE));
	as_place(as, worse);
}

static void for_each_state(struct writer *writer, void (*visit)(struct writer *, struct mark),
			   struct mark found)
{
	const struct python_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark interpreter, state, no_more_states = as_mark(as), end = as_mark(as);

	interpreter = as_here(as);
	as_if(as, INTERPRETER, EQUAL, NUM(0), end);
	as_word(as, STATE, AT(INTERPRETER, layout->threads));
	as_if(as, STATE, EQUAL, NUM(0), no_more_states);
	state = as_here(as);
	visit(writer, found);
	as_word(as, STATE, AT(STATE, NEXT_THREAD));
	as_if(as, STATE, UNEQUAL, NUM(0), state);
	as_place(as, no_more_states);
	as_word(as, INTERPRETER, AT(INTERPRETER, layout->next_interpreter));
	as_jump(as, interpreter);
	as_place(as, end);
}

static void find_state_by_stack(struct writer *writer)
{
	struct assembler *as = &writer->as;

	as_word(as, KEY, AT(BIAS, writer->runtime + writer->layout.main_thread));
	as_set(as, DISTANCE, NUM(-1));
	as_set(as, BEST, NUM(0));
	for_each_state(writer, weigh_state, writer->done);
	as_if(as, BEST, EQUAL, NUM(0), writer->done);
	as_set(as, STATE, REG(BEST));
}

/* A thread that runs has the GIL, as a rule, which spares the search. */
static void find_state_by_proof(struct writer *writer)
{
	const struct python_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark search = as_mark(as), found = as_mark(as);

	as->on_fault = search;
	as_word(as, STATE,
		layout->runtime_holder ? AT(BIAS, writer->runtime + layout->runtime_holder) :
					 AT(INTERPRETER, layout->interpreter_holder));
	as_if(as, STATE, EQUAL, NUM(0), search);
	try_state(writer, found);
	as_place(as, search);
	as->on_fault = writer->unread;
	for_each_state(writer, try_state, found);
	as_jump(as, writer->done);
	as_place(as, found);
}

/* Sets NEXT, in the first run of a walk that finds the thread. */
static void find_innermost(struct writer *writer)
{
	const struct python_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark known = as_mark(as);

	as_if(as, HAS_THREAD, UNEQUAL, NUM(0), known);
	as_word(as, INTERPRETER, AT(BIAS, writer->runtime + layout->interpreters));
	if (layout->thread_id)
		find_state_by_stack(writer);
	else
		find_state_by_proof(writer);
	as_word(as, NEXT, AT(STATE, layout->innermost));
	if (layout->minor == 12)
		as_word(as, NEXT, REG(NEXT));
	as_set(as, HAS_THREAD, NUM(1));
	as_place(as, known);
}

/*
 * Adds FRAME, and moves it on to its caller. A code object that is made where another was freed often
 * has its strings at the same addresses too, so the key is made of what they say.
 */
static void add_frame(struct writer *writer)
{
	const struct python_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;

	as->on_fault = writer->nameless;
	as_word(as, CODE, AT(FRAME, layout->code));
	if (layout->minor >= 14)
		as_and(as, CODE, CODE, NUM(REFERENCE_MASK));
	/* With the number after it, which is as constant. */
	as_word(as, KEY, AT(CODE, layout->first_line));
	as_mix_string(as, KEY, AT(CODE, layout->name), OBJECT_LENGTH, layout->ascii);
	as_mix_string(as, KEY, AT(CODE, layout->file), OBJECT_LENGTH, layout->ascii);
	as_mix_string(as, KEY, AT(CODE, layout->line_table), OBJECT_LENGTH, BYTES_DATA);
	as_recall(as, EXCERPT, REG(KEY), writer->describe);
	as_place(as, writer->described);
	as_load(as, SCRATCH, AT(FRAME, layout->instruction), layout->bytecode ? 8 : 4);
	as_op(as, PROFCTL_OP_FRAME, EXCERPT, layout->bytecode ? CODE : ZERO, REG(SCRATCH));
	as->on_fault = writer->unread;
}

/* Leaves KEY 0 if it says too little of the string, which is so for all but ASCII. */
static void keep_string(struct writer *writer, int field, int excerpt, int width)
{
	struct assembler *as = &writer->as;
	struct mark wide = as_mark(as), placed = as_mark(as);

	as_word(as, OBJECT, AT(CODE, field));
	as_word(as, LENGTH, AT(OBJECT, OBJECT_LENGTH));
	as_load(as, FLAGS, AT(OBJECT, STRING_STATE), 1);
	as_right(as, width, FLAGS, NUM(STRING_WIDTH_SHIFT));
	as_and(as, width, width, NUM(7));
	as_and(as, FLAGS, FLAGS, NUM(STRING_COMPACT | STRING_ASCII));
	as_if(as, FLAGS, EQUAL, NUM(STRING_COMPACT), wide);
	as_if(as, FLAGS, UNEQUAL, NUM(STRING_COMPACT | STRING_ASCII), writer->nameless);
	as_set(as, OBJECT, AT(OBJECT, writer->layout.ascii));
	as_jump(as, placed);

	as_place(as, wide);
	as_set(as, OBJECT, AT(OBJECT, writer->layout.compact));
	as_right(as, SCRATCH, width, NUM(1));
	as_left(as, LENGTH, LENGTH, REG(SCRATCH));
	as_set(as, KEY, NUM(0));
	as_place(as, placed);
	as_keep(as, excerpt, REG(OBJECT), LENGTH);
}

static void describe_code(struct writer *writer)
{
	const struct python_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;

	as_place(as, writer->describe);
	as->on_fault = writer->nameless;
	as_word(as, SCRATCH, AT(CODE, OBJECT_TYPE));
	as_if(as, SCRATCH, UNEQUAL, AT(BIAS, writer->code_type), writer->nameless);
	keep_string(writer, layout->name, NAME, NAME_WIDTH);
	keep_string(writer, layout->file, FILE_NAME, FILE_WIDTH);
	as_word(as, OBJECT, AT(CODE, layout->line_table));
	as_word(as, LENGTH, AT(OBJECT, OBJECT_LENGTH));
	as_keep(as, LINE_TABLE, AT(OBJECT, BYTES_DATA), LENGTH);
	as_load(as, FIRST_LINE, AT(CODE, layout->first_line), 4);
	as_set(as, BYTECODE, NUM(layout->bytecode));
	as_set(as, FORMAT, NUM(LANGUAGE_PYTHON + layout->minor * LANGUAGE_FORMAT));
	as_keep_registers(as, EXCERPT, FORMAT, BYTECODE);
	as_if(as, KEY, EQUAL, NUM(0), writer->described);
	as_remember(as, EXCERPT, REG(KEY));
	as_jump(as, writer->described);
}

/* Returns where it goes on to FRAME's caller. */
static struct mark add_one_frame(struct writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark has_frame = as_mark(as), onward;

	as_if(as, NEXT, UNEQUAL, NUM(0), has_frame);
	as_frame(as, ZERO, NUM(LANGUAGE_PYTHON | LANGUAGE_SURPLUS));
	as_jump(as, writer->done);
	as_place(as, has_frame);
	as_set(as, FRAME, REG(NEXT));
	add_frame(writer);
	onward = as_here(as);
	as_word(as, NEXT, AT(FRAME, writer->layout.previous));
	as_jump(as, writer->done);
	return onward;
}

static struct mark add_frames_of_cframe(struct writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark frame, onward;

	unless_in_own_frame(as, NEXT, writer->done);
	as_word(as, FRAME, AT(NEXT, CFRAME_3_11_FRAME));
	as_word(as, NEXT, AT(NEXT, CFRAME_3_11_PREVIOUS));
	as_word(as, STOP, AT(NEXT, CFRAME_3_11_FRAME));
	frame = as_here(as);
	add_frame(writer);
	onward = as_here(as);
	as_word(as, FRAME, AT(FRAME, writer->layout.previous));
	as_if(as, FRAME, UNEQUAL, REG(STOP), frame);
	as_jump(as, writer->done);
	return onward;
}

static struct mark add_frames_to_entry(struct writer *writer)
{
	const struct python_layout *layout = &writer->layout;
	struct assembler *as = &writer->as;
	struct mark frame, onward, entry = as_mark(as), not_linked = as_mark(as);

	as_set(as, FRAME, REG(NEXT));
	as_if(as, FRAME, EQUAL, NUM(0), writer->done);
	frame = as_here(as);
	as_load(as, SCRATCH, AT(FRAME, layout->owner), 1);
	as_if(as, SCRATCH, NOT_BELOW, NUM(FIRST_OWNER_OF_ENTRIES), entry);
	add_frame(writer);
	onward = as_here(as);
	as_word(as, FRAME, AT(FRAME, layout->previous));
	as_jump(as, frame);

	as_place(as, entry);
	unless_in_own_frame(as, FRAME, not_linked);
	as_word(as, NEXT, AT(FRAME, layout->previous));
	as_jump(as, writer->done);
	/* The evaluator is starting or ending, and these frames are those of one further out. */
	as_place(as, not_linked);
	as_op(as, PROFCTL_OP_UNDO, 0, 0, REG(ZERO));
	as_jump(as, writer->done);
	return onward;
}

static struct mark write_run(struct writer *writer)
{
	struct assembler *as = &writer->as;
	struct mark entry = as_here(as), onward;

	as->on_fault = writer->unread;
	find_innermost(writer);
	if (writer->layout.minor <= 10)
		onward = add_one_frame(writer);
	else
		onward = writer->layout.minor == 11 ? add_frames_of_cframe(writer) :
						      add_frames_to_entry(writer);
	describe_code(writer);
	as_place(as, writer->nameless);
	as_frame(as, ZERO, NUM(LANGUAGE_PYTHON));
	as_jump(as, onward);

	as_place(as, writer->unread);
	as_op(as, PROFCTL_OP_UNDO, 0, 0, REG(ZERO));
	as_frame(as, ZERO, NUM(LANGUAGE_PYTHON));
	as_place(as, writer->done);
	if (writer->layout.minor >= 12)
		python_end_run(as, SCRATCH);
	else
		as_end(as, PROFCTL_RECIPE_STEP);
	return entry;
}

/* Leaves out the frames of an evaluator that may not have filled its _PyCFrame or entry frame yet. */
static struct mark write_run_for_prologue(struct writer *writer, struct mark usual)
{
	struct assembler *as = &writer->as;
	struct mark entry = as_here(as);

	as_if(as, INTERRUPTED, EQUAL, NUM(0), usual);
	as->on_fault = writer->unread;
	find_innermost(writer);
	if (writer->layout.minor == 11) {
		unless_in_own_frame(as, NEXT, writer->done);
	} else {
		as_if(as, NEXT, EQUAL, NUM(0), usual);
		as_word(as, FRAME, AT(NEXT, writer->layout.previous));
		unless_in_own_frame(as, FRAME, usual);
	}
	/* Nothing leads from there to the outer ones for certain. */
	as_frame(as, ZERO, NUM(LANGUAGE_PYTHON));
	as_end(as, PROFCTL_RECIPE_BROKEN);
	return entry;
}

/*
 * Each call and return between Python functions jumps to the start of the evaluator's loop, which
 * comes early and is hot. All is filled by then, so the prologue ends there.
 */
static uint64_t find_prologue_size(Elf *elf, const GElf_Sym *evaluator)
{
	unsigned int jumps[MAX_PROLOGUE_SIZE] = {};
	const Elf_Data *code = image_read(elf, evaluator->st_value, evaluator->st_size);

	for (size_t place = MAX_PROLOGUE_SIZE; code && place < code->d_size; place++) {
		int64_t target = python_jump_target(code->d_buf, code->d_size, place);

		if (target > 0 && target < MAX_PROLOGUE_SIZE)
			jumps[target]++;
	}
	for (uint64_t place = 0; place < MAX_PROLOGUE_SIZE; place++) {
		if (jumps[place] >= LEAST_JUMPS_OF_LOOP)
			return place;
	}
	return MAX_PROLOGUE_SIZE;
}

/*
 * The compiler moves code that seldom runs out of the function. Its FDE follows the function's, and
 * unlike that of a function it has something to say of its first instruction.
 */
static void add_cold_parts(struct assembler *as, Elf *elf, uint64_t start, struct mark entry)
{
	g_autoptr(EhFrame) frames = eh_frame_open(elf);
	struct eh_frame_fde fde = { 0 };

	while (frames && fde.start != start) {
		if (!eh_frame_next(frames, &fde))
			return;
	}
	while (frames && eh_frame_next(frames, &fde)) {
		uint8_t first = scanner_byte(&fde.instructions);

		if ((first != DW_CFA_def_cfa && first != DW_CFA_def_cfa_offset &&
		     first != DW_CFA_def_cfa_expression) ||
		    !as_file_range(as, elf, fde.start, fde.end, entry, PROFCTL_RECIPE_AFTER_STEP))
			return;
	}
}

GBytes *python_recipe(Elf *elf)
{
	GElf_Sym evaluator, runtime, code_type;
	struct assembler *as;
	struct writer writer;
	struct mark entry;
	uint64_t offset;

	if (!python_find_layout(elf, &writer.layout, NULL) ||
	    !image_find_export(elf, PYTHON_EVALUATOR, &evaluator) ||
	    !image_find_export(elf, "_PyRuntime", &runtime) ||
	    !image_find_export(elf, "PyCode_Type", &code_type) ||
	    !image_offset_of(elf, evaluator.st_value, &offset))
		return NULL;
	writer.runtime = (int64_t)(runtime.st_value - evaluator.st_value + offset);
	writer.code_type = (int64_t)(code_type.st_value - evaluator.st_value + offset);

	as = &writer.as;
	as_init(as);
	writer.done = as_mark(as);
	writer.unread = as_mark(as);
	writer.describe = as_mark(as);
	writer.described = as_mark(as);
	writer.nameless = as_mark(as);
	entry = write_run(&writer);
	if (writer.layout.minor == 11 || (writer.layout.minor >= 13 && python_links_early))
		as_range(as, offset, offset + find_prologue_size(elf, &evaluator),
			 write_run_for_prologue(&writer, entry), PROFCTL_RECIPE_AFTER_STEP);
	as_range(as, offset, offset + evaluator.st_size, entry, PROFCTL_RECIPE_AFTER_STEP);
	add_cold_parts(as, elf, evaluator.st_value, entry);
	return as_finish(as);
}
