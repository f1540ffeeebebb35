/* SPDX-License-Identifier: MIT */
/* Writes a recipe of <linux/profctl_recipe.h>, one call for each op. */
#ifndef LANGUAGES_ASSEMBLER_H
#define LANGUAGES_ASSEMBLER_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>
#include <linux/profctl_recipe.h>

#include "unwind/image.h"

/*
 * One stack can pass through several runtimes. So those that keep something from run to run have
 * registers of their own for it, and the rest are for the moment.
 */
enum {
	ZERO = PROFCTL_RECIPE_ZERO,
	IP = PROFCTL_RECIPE_IP,
	SP = PROFCTL_RECIPE_SP,
	FP = PROFCTL_RECIPE_FP,
	INTERRUPTED = PROFCTL_RECIPE_INTERRUPTED,
	BIAS = PROFCTL_RECIPE_BIAS,
	OWN_SP = PROFCTL_RECIPE_OWN_SP,
	THREAD = PROFCTL_RECIPE_THREAD,
	KEPT_BY_PYTHON = PROFCTL_RECIPE_FIRST_FREE,
	KEPT_BY_GO = KEPT_BY_PYTHON + 2,
	FIRST_TEMPORARY = KEPT_BY_GO + 2,
};

/* A register plus a number. */
struct operand {
	uint8_t base;
	int64_t value;
};

#define AT(base, offset) ((struct operand){ base, offset })
#define REG(base) AT(base, 0)
#define NUM(value) AT(ZERO, (int64_t)(value))

enum comparison {
	EQUAL = PROFCTL_OP_IF_EQUAL,
	UNEQUAL = PROFCTL_OP_IF_UNEQUAL,
	BELOW = PROFCTL_OP_IF_BELOW,
	NOT_BELOW = PROFCTL_OP_IF_NOT_BELOW,
};

/* A place among the ops, which may be given later. */
struct mark {
	uint16_t number;
};

struct assembler {
	/* Where the ops that follow go if they cannot read, or find no room. */
	struct mark on_fault;
	struct profctl_recipe header;
	GArray *ops;
	GArray *places;
};

void as_init(struct assembler *as);

/* Gives up @as. NULL if it has no range. */
GBytes *as_finish(struct assembler *as);

struct mark as_mark(struct assembler *as);
void as_place(struct assembler *as, struct mark mark);
/* A new mark, placed at the next op. */
struct mark as_here(struct assembler *as);

/* False if there are too many. The second takes virtual addresses in @elf. */
bool as_range(struct assembler *as, uint64_t start, uint64_t end, struct mark entry,
	      uint32_t flags);
bool as_file_range(struct assembler *as, Elf *elf, uint64_t start, uint64_t end, struct mark entry,
		   uint32_t flags);

void as_op(struct assembler *as, enum profctl_recipe_code code, int a, int c, struct operand x);
void as_if(struct assembler *as, int a, enum comparison comparison, struct operand x,
	   struct mark target);
void as_load(struct assembler *as, int a, struct operand x, unsigned int size);
void as_load_signed(struct assembler *as, int a, struct operand x, unsigned int size);
void as_mix_string(struct assembler *as, int a, struct operand pointer, int length_at,
		   int bytes_at);
void as_recall(struct assembler *as, int a, struct operand key, struct mark if_new);

/* Goes to @target unless the bytes at @x are the 1 to 8 of the literal @bytes. Uses @scratch. */
#define as_unless_bytes(as, scratch, x, bytes, target) \
	as_unless_memory(as, scratch, x, bytes, sizeof(bytes) - 1, target)
void as_unless_memory(struct assembler *as, int scratch, struct operand x, const char *bytes,
		      size_t size, struct mark target);

static inline void as_jump(struct assembler *as, struct mark target)
{
	as_if(as, ZERO, EQUAL, REG(ZERO), target);
}

static inline void as_word(struct assembler *as, int a, struct operand x)
{
	as_load(as, a, x, sizeof(uint64_t));
}

static inline void as_set(struct assembler *as, int a, struct operand x)
{
	as_op(as, PROFCTL_OP_ADD, a, ZERO, x);
}

static inline void as_add(struct assembler *as, int a, int c, struct operand x)
{
	as_op(as, PROFCTL_OP_ADD, a, c, x);
}

static inline void as_subtract(struct assembler *as, int a, int c, struct operand x)
{
	as_op(as, PROFCTL_OP_SUBTRACT, a, c, x);
}

static inline void as_and(struct assembler *as, int a, int c, struct operand x)
{
	as_op(as, PROFCTL_OP_AND, a, c, x);
}

static inline void as_left(struct assembler *as, int a, int c, struct operand x)
{
	as_op(as, PROFCTL_OP_SHIFT_LEFT, a, c, x);
}

static inline void as_right(struct assembler *as, int a, int c, struct operand x)
{
	as_op(as, PROFCTL_OP_SHIFT_RIGHT, a, c, x);
}

static inline void as_mix(struct assembler *as, int a, int c, struct operand x)
{
	as_op(as, PROFCTL_OP_MIX, a, c, x);
}

static inline void as_remember(struct assembler *as, int a, struct operand key)
{
	as_op(as, PROFCTL_OP_REMEMBER, a, 0, key);
}

static inline void as_keep(struct assembler *as, int a, struct operand x, int length)
{
	as_op(as, PROFCTL_OP_KEEP, a, length, x);
}

static inline void as_keep_registers(struct assembler *as, int a, int first, int last)
{
	as_op(as, PROFCTL_OP_KEEP_REGISTERS, a, last - first + 1, REG(first));
}

static inline void as_frame(struct assembler *as, int excerpt, struct operand value)
{
	as_op(as, PROFCTL_OP_FRAME, excerpt, ZERO, value);
}

static inline void as_end(struct assembler *as, enum profctl_recipe_end end)
{
	as_op(as, PROFCTL_OP_END, 0, end, REG(ZERO));
}

#endif
