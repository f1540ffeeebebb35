/* SPDX-License-Identifier: MIT */
/* What an instruction does, in terms that hold for any CPU. Registers are numbered as in DWARF. */
#ifndef ARCH_ISA_OPERATION_H
#define ARCH_ISA_OPERATION_H

#include <stdbool.h>
#include <stdint.h>

/* The most general registers that an instruction set has. */
#define ISA_REGISTERS 32
#define ISA_NO_REGISTER UINT8_MAX

enum operation_class {
	CLASS_COMPUTE,
	CLASS_NOP,
	CLASS_BRANCH,
	CLASS_LOAD,
	CLASS_STORE, /* whether or not it reads first */
	CLASS_DIVISION, /* and square roots, which share the divider */
	CLASS_ATOMIC, /* and fences */
	CLASS_SYSTEM,
	CLASS_UNKNOWN,
};

enum operation_control {
	CONTROL_NEXT,
	CONTROL_CALL, /* of @target, if that is not 0 */
	CONTROL_BRANCH, /* to @target, or on to the next instruction */
	/* The rest do not go on to the next instruction. */
	CONTROL_JUMP,
	CONTROL_JUMP_INDIRECT,
	CONTROL_LEAVE, /* a return or a trap */
};

/* @base + @index * @scale + @constant */
struct operation_sum {
	int64_t constant;
	int32_t scale;
	uint8_t base;
	uint8_t index;
	bool is_in_image; /* @constant is an address in the file, wherever that is loaded */
};

/*
 * What becomes of @reg. Its source is @source, or with @from_memory what is at @memory, times
 * @source.scale unless that is 0.
 */
enum operation_result {
	RESULT_NONE,
	RESULT_COPY,
	RESULT_ADD,
	RESULT_PRODUCT, /* as a copy, with @source.index multiplied by @other too */
	RESULT_SELECT, /* it becomes @other, or the source */
	RESULT_MASK, /* by @source.constant, after a shift down by @source_shift */
	RESULT_SHIFT_DOWN, /* by as many bits */
	RESULT_STORE, /* it stays, and is written to @memory */
};

struct operation {
	uint64_t address;
	uint64_t target;
	const char *mnemonic; /* lasts for ever */
	uint8_t size;
	enum operation_class class;
	enum operation_control control;
	uint16_t vector_bits; /* 0 for a scalar one */
	bool fuses; /* a branch that follows retires together with it */
	bool repeats; /* it can be interrupted halfway */

	struct operation_sum memory;
	uint16_t memory_size; /* 0 if it has no such operand */
	bool memory_is_written;
	bool memory_is_of_thread; /* it counts from the thread pointer */
	bool memory_is_unknown; /* it accesses some, but @memory cannot say where */
	uint64_t memory_mask; /* the only bits of it that matter, or 0 */

	enum operation_result result;
	uint8_t reg;
	uint8_t reg_size; /* in bytes */
	uint8_t other;
	/* @reg has the first half of @memory and @other the second. Either may be ISA_NO_REGISTER. */
	bool is_pair;
	bool from_memory;
	uint8_t source_shift;
	struct operation_sum source;
	int16_t stack_change; /* of a push or a pop, whose @memory counts from before */
	int16_t base_change; /* the same of any other @memory.base */
	/* A bit for each register. @result and those changes overrule @written. */
	uint32_t read;
	uint32_t written;
};

#endif
