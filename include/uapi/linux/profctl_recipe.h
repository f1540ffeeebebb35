/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * A recipe tells a walk how to read the frames that a language's runtime keeps in its own way. It is
 * given to PROFCTL_IOC_LOAD_TABLE. With no gaps:
 *
 *	struct profctl_recipe header;
 *	struct profctl_recipe_op ops[header.nr_ops];
 *
 * At a frame whose offset lies in one of the header's ranges, the walk runs the ops from that range's
 * entry to an END. They can read the walked process and their own registers, and nothing else. A
 * walk has a limited number of ops for all its runs, and its stack is cut where they run out.
 *
 * What names a frame may be freed at any time after the tick. So a recipe copies it into an
 * excerpt: constant bytes that the session keeps once, under a number. A dump has the excerpts, and
 * only whoever wrote the recipe knows what they mean.
 */
#ifndef _UAPI_LINUX_PROFCTL_RECIPE_H
#define _UAPI_LINUX_PROFCTL_RECIPE_H

#include <linux/types.h>

#define PROFCTL_RECIPE_MAGIC 0x43524350 /* "PCRC" */
#define PROFCTL_RECIPE_VERSION 1

#define PROFCTL_RECIPE_MAX_RANGES 8
#define PROFCTL_RECIPE_MAX_OPS 2048
#define PROFCTL_RECIPE_MAX_MIXED 256
#define PROFCTL_MAX_EXCERPT 16384

/* The first are set for each run. The others start a walk as 0, and last through all its runs. */
enum profctl_recipe_register {
	PROFCTL_RECIPE_ZERO = 0, /* cannot be written */
	PROFCTL_RECIPE_IP = 1,
	PROFCTL_RECIPE_SP = 2, /* on arm64, an odd one says only that the true one is higher */
	PROFCTL_RECIPE_FP = 3, /* 0 if it is not known */
	PROFCTL_RECIPE_INTERRUPTED = 4, /* 1 unless the frame in the range is at a return address */
	PROFCTL_RECIPE_BIAS = 5, /* an address in the range, less its offset */
	PROFCTL_RECIPE_OWN_SP = 6, /* the stack pointer of the frame in the range */
	PROFCTL_RECIPE_THREAD = 7, /* the thread's number in its own PID namespace */
	PROFCTL_RECIPE_FIRST_FREE = 8,
};

#define PROFCTL_RECIPE_REGISTERS 40

/* profctl_recipe_range.flags */
#define PROFCTL_RECIPE_AFTER_STEP (1U << 0) /* the table has made IP, SP and FP the caller's */
#define PROFCTL_RECIPE_GENERATED (1U << 1) /* anonymous memory here is never a file's text */

/**
 * struct profctl_recipe_range - where a recipe applies; of two that overlap, the first counts
 * @start: an offset in the code module
 * @length: bytes
 * @entry: the first op to run
 * @flags: PROFCTL_RECIPE_*
 */
struct profctl_recipe_range {
	__aligned_u64 start;
	__aligned_u64 length;
	__u32 entry;
	__u32 flags;
};

/**
 * struct profctl_recipe - the start of a recipe
 * @magic: PROFCTL_RECIPE_MAGIC
 * @version: PROFCTL_RECIPE_VERSION
 * @nr_ranges: elements used in @ranges
 * @nr_ops: a power of two; the first op follows the last
 * @ranges: see above
 */
struct profctl_recipe {
	__u32 magic;
	__u32 version;
	__u32 nr_ranges;
	__u32 nr_ops;
	struct profctl_recipe_range ranges[PROFCTL_RECIPE_MAX_RANGES];
};

/*
 * A, B and C are the registers @a, @b and @c, and X is B + @value. An op that cannot read, or finds
 * no room, goes to @target and leaves A as it was.
 */
enum profctl_recipe_code {
	PROFCTL_OP_END = 0, /* with the enum profctl_recipe_end in @c */
	PROFCTL_OP_FRAME = 1, /* adds a SCRIPT node: excerpt A, which may be 0, and value X - C */
	PROFCTL_OP_UNDO = 2, /* takes back the nodes of this run */
	PROFCTL_OP_REMEMBER = 3, /* A under the key X, in this address space, for a while */
	PROFCTL_OP_IF_EQUAL = 4, /* goes to @target if A == X */
	PROFCTL_OP_IF_UNEQUAL = 5,
	PROFCTL_OP_IF_BELOW = 6, /* unsigned */
	PROFCTL_OP_IF_NOT_BELOW = 7,

	/* The rest write A. */
	PROFCTL_OP_LOAD = 8, /* the 8 bytes at X */
	PROFCTL_OP_LOAD_PART = 9, /* the @c bytes at X, from 1 to 7 */
	PROFCTL_OP_ADD = 10, /* C + X */
	PROFCTL_OP_SUBTRACT = 11, /* C - X */
	PROFCTL_OP_AND = 12,
	PROFCTL_OP_SHIFT_LEFT = 13, /* C << X % 64 */
	PROFCTL_OP_SHIFT_RIGHT = 14,
	PROFCTL_OP_SHIFT_SIGNED = 15, /* right, keeping the sign */
	PROFCTL_OP_CPU_REGISTER = 16, /* number @c in DWARF, as it was last interrupted */
	PROFCTL_OP_MIX = 17, /* a hash of C and X */
	/*
	 * A hash of A, of the pointer P that is at X, and of the string at P + @extra, whose length
	 * is the 16 bits at P + @c. Of that string it takes the last PROFCTL_RECIPE_MAX_MIXED bytes,
	 * in whole aligned words.
	 */
	PROFCTL_OP_MIX_STRING = 18,
	/*
	 * What was remembered under the key X. If that is nothing, it goes to @target; but once
	 * most of the walk's ops are used up, it gives 0 instead.
	 */
	PROFCTL_OP_RECALL = 19,
	PROFCTL_OP_KEEP = 20, /* the excerpt of the C bytes at X, up to PROFCTL_MAX_EXCERPT */
	PROFCTL_OP_KEEP_REGISTERS = 21, /* the excerpt of @c registers, from B on */
};

enum profctl_recipe_end {
	PROFCTL_RECIPE_STEP = 0, /* step by the unwind table, unless that has been done */
	/* IP, SP and FP are those of the next frame. On arm64, A is its x30, or 0 if not known. */
	PROFCTL_RECIPE_CALLER = 1,
	PROFCTL_RECIPE_COMPLETE = 2,
	PROFCTL_RECIPE_BROKEN = 3,
};

/**
 * struct profctl_recipe_op - one instruction
 * @code: enum profctl_recipe_code
 * @a: below PROFCTL_RECIPE_REGISTERS, whatever it means
 * @b: the same
 * @c: the same
 * @target: the number of an op
 * @extra: see @code
 * @value: see @code
 */
struct profctl_recipe_op {
	__u8 code;
	__u8 a;
	__u8 b;
	__u8 c;
	__u16 target;
	__u16 extra;
	__aligned_u64 value;
};

#endif /* _UAPI_LINUX_PROFCTL_RECIPE_H */
