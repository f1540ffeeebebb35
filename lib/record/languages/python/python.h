/* SPDX-License-Identifier: MIT */
/* What the files of this folder share. */
#ifndef PYTHON_PYTHON_H
#define PYTHON_PYTHON_H

#include "languages/assembler.h"
#include "languages/language.h"

#define PYTHON_EVALUATOR "_PyEval_EvalFrameDefault"

/* Where one version has the fields that are read, in bytes. 0 stands for one that it lacks. */
struct python_layout {
	int minor;
	/* In _PyRuntimeState. */
	int interpreters, main_thread, runtime_holder;
	/* In PyInterpreterState. The holder is the thread that has the GIL, or had it last. */
	int next_interpreter, threads, interpreter_holder;
	/* In PyThreadState. @innermost is a frame, or in 3.11 and 3.12 a _PyCFrame. */
	int thread_id, native_id, innermost;
	/* In a frame. */
	int previous, code, instruction, owner;
	/* In PyCodeObject. */
	int first_line, file, name, line_table, bytecode;
	/* Where a string's characters start, if they are ASCII and if not. */
	int ascii, compact;
};

/* A frame's excerpt. Its value is the number or, from 3.11 on, the place of its instruction. */
struct python_function {
	/* LANGUAGE_PYTHON + minor * LANGUAGE_FORMAT */
	uint64_t format;
	uint64_t name, name_width;
	uint64_t file, file_width;
	uint64_t line_table;
	uint64_t first_line;
	/* What that place is for the first instruction. */
	uint64_t bytecode;
};

bool python_find_layout(Elf *elf, struct python_layout *layout, GError **error);
GBytes *python_recipe(Elf *elf);
bool python_name_frame(struct language_namer *namer, uint64_t excerpt, uint64_t value);

/* The last minor version that is known on this CPU. */
extern const unsigned int python_newest;

/* Whether compilers for this CPU make the evaluator link its entry frame in before that is filled. */
extern const bool python_links_early;

/*
 * Takes the code at @place for an unconditional jump, and gives its target; else -1. Both count from
 * the start of @code, which has @size bytes.
 */
int64_t python_jump_target(const uint8_t *code, size_t size, size_t place);

/* Ends a run that has stepped to the evaluator's caller, and passes over a trampoline of -X perf. */
void python_end_run(struct assembler *as, int scratch);

#endif
