/* SPDX-License-Identifier: MIT */
/* What the files of this folder share. */
#ifndef V8_V8_H
#define V8_V8_H

#include "languages/assembler.h"
#include "languages/language.h"

/* Kinds of excerpt. A frame's value is an offset in its code if that is optimised. */
#define V8_FUNCTION (LANGUAGE_JAVASCRIPT + 0 * LANGUAGE_FORMAT)
#define V8_CODE (LANGUAGE_JAVASCRIPT + 1 * LANGUAGE_FORMAT)

/* As a width: the excerpt is a struct v8_link of the last part, and each part has one byte a character. */
#define V8_IN_PARTS 0

/* A string that is not there has the excerpt 0. */
struct v8_function {
	uint64_t format;
	uint64_t name, name_width;
	uint64_t script, script_width;
	/* In UTF-16 units: of the script's source, and where the function starts in that. */
	uint64_t source_length, start;
};

struct v8_code {
	uint64_t format;
	uint64_t function;
	/* The table from offsets to places in the source, and the places where functions were inlined. */
	uint64_t positions, inlinings;
	/* A struct v8_link of functions in the order of their numbers, or 0. */
	uint64_t inlined;
};

/* A list of excerpts. */
struct v8_link {
	uint64_t item, next;
};

/* Offsets are from a tagged pointer, and so one less than in the object. */
struct v8_layout {
	int major;
	int map_type;
	int function_type, shared_type, scope_type, script_type, code_type, instructions_type;
	int bytecode_type, first_other_than_string;
	int function_shared;
	/* After the flags, in the same word, comes its number in the script. */
	int shared_name, shared_script, shared_flags;
	int script_source, script_name, script_id;
	int scope_locals, scope_variables, scope_start;
	/* Of instructions: their header's size, and its pointer to the code, or 0 if it is that. */
	int header_size, header_code;
	int code_flags, code_size, code_positions, code_deoptimization;
	int last_unoptimized_kind;
	/* In the data for deoptimisation. */
	int inlined_count, literals, optimization_id, own_shared, inlinings;
};

enum {
	FUNCTION = FIRST_TEMPORARY,
	SHARED,
	CODE,
	DATA,
	START,
	EXCERPT,
	KEY,
	CODE_KEY,
	OBJECT,
	LENGTH,
	TYPE,
	SCRATCH,
	INDEX,
	SCRIPT,
	/* As struct v8_function, struct v8_code and struct v8_link. */
	FUNCTION_WORDS,
	CODE_WORDS = FUNCTION_WORDS + sizeof(struct v8_function) / sizeof(uint64_t),
	LINK_WORDS = CODE_WORDS + sizeof(struct v8_code) / sizeof(uint64_t),
};

struct v8_writer {
	struct assembler as;
	struct v8_layout layout;
};

/* Each of these goes to as->on_fault if it cannot do its part. */

/* Sets SHARED from FUNCTION. */
void v8_find_shared(struct v8_writer *writer, struct mark no_function);
/* Sets CODE, START and DATA from IP, if that is in optimised code. */
void v8_find_code(struct v8_writer *writer, struct mark unoptimized);
void v8_unless_bytecode(struct v8_writer *writer, int object, struct mark other);
/* Sets SHARED from DATA. */
void v8_find_shared_of_code(struct v8_writer *writer);
/* These add a frame. */
void v8_add_function(struct v8_writer *writer);
void v8_add_code(struct v8_writer *writer);

/* What differs from CPU to CPU. */
extern const struct v8_cpu {
	/* The last major version that is known, and the words for those that are. */
	int newest;
	const char *known;
	/* What a map's address lies between. */
	uint64_t lowest_map, address_limit;
} v8_cpu;

/* Ends of a run: as at a call, with only the frame pointer saved since, and from the frame at FP. */
struct v8_exits {
	struct mark bare, pushed, by_fp;
};

struct v8_exits v8_write_exits(struct assembler *as);
/* Takes an exit if the instructions at IP show that there is no whole frame just now. */
void v8_leave_if_frameless(struct assembler *as, const struct v8_exits *exits);

/* The whole run for a frame in V8's own built-in code, or in what it has generated. */
struct mark v8_write_run(struct v8_writer *writer, bool is_generated);

bool v8_name_frame(struct language_namer *namer, uint64_t excerpt, uint64_t value);

#endif
