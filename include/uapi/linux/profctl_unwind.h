/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The unwind table of one file, as given to PROFCTL_IOC_LOAD_TABLE. With no gaps:
 *
 *	struct profctl_unwind_header header;
 *	__u32 index[header.nr_blocks + 1];
 *	__u32 rows[header.nr_rows];
 *	struct profctl_unwind_rule rules[header.nr_rules];
 *
 * Code is addressed by file offset and cut into blocks. index[n] is the number of rows that start
 * before block n: at least 1, never falling, and nr_rows at the end. A row holds its position in
 * its block and the number of a rule, which applies up to the next row. Row 0 stands for what
 * comes before the first block. Outside the blocks, frame pointers are used.
 *
 * Registers are numbered as in DWARF. The CFA (canonical frame address) is the caller's stack
 * pointer, as it was before the call. The registers, and struct profctl_unwind_saves, are those of
 * the machine that this is compiled for.
 */
#ifndef _UAPI_LINUX_PROFCTL_UNWIND_H
#define _UAPI_LINUX_PROFCTL_UNWIND_H

#include <linux/types.h>

#define PROFCTL_UNWIND_MAGIC 0x57554350 /* "PCUW" */
#define PROFCTL_UNWIND_VERSION 1

/* profctl_unwind_header.machine */
#define PROFCTL_UNWIND_MACHINE_X86_64 0
#define PROFCTL_UNWIND_MACHINE_ARM64 1

#define PROFCTL_UNWIND_BLOCK_SHIFT 8
#define PROFCTL_UNWIND_BLOCK_SIZE (1U << PROFCTL_UNWIND_BLOCK_SHIFT)

/* A row is position << PROFCTL_UNWIND_RULE_BITS | rule. */
#define PROFCTL_UNWIND_RULE_BITS 24
#define PROFCTL_UNWIND_RULE_MASK ((1U << PROFCTL_UNWIND_RULE_BITS) - 1)

#ifdef __aarch64__
#define PROFCTL_UNWIND_X0 0
#define PROFCTL_UNWIND_X19 19
#define PROFCTL_UNWIND_BP 29
#define PROFCTL_UNWIND_LR 30
#define PROFCTL_UNWIND_SP 31
#define PROFCTL_UNWIND_REGISTERS 32
#else
#define PROFCTL_UNWIND_AX 0
#define PROFCTL_UNWIND_BX 3
#define PROFCTL_UNWIND_BP 6
#define PROFCTL_UNWIND_SP 7
#define PROFCTL_UNWIND_R12 12
#define PROFCTL_UNWIND_REGISTERS 16
#endif

/**
 * struct profctl_unwind_header - the start of a table
 * @magic: PROFCTL_UNWIND_MAGIC
 * @version: PROFCTL_UNWIND_VERSION
 * @start: file offset of the first block
 * @nr_blocks: number of blocks
 * @nr_rows: number of rows
 * @nr_rules: number of rules
 * @machine: whose registers and rules these are; a table for another machine is malformed
 * @reserved: the former name of @machine
 */
struct profctl_unwind_header {
	__u32 magic;
	__u32 version;
	__aligned_u64 start;
	__u32 nr_blocks;
	__u32 nr_rows;
	__u32 nr_rules;
	union {
		__u32 machine;
		__u32 reserved;
	};
};

/*
 * Unless a kind says otherwise, the return address is in the word below the CFA on x86-64. On arm64 it
 * is the value of x30, which the saves tell, and may be signed.
 */
enum profctl_unwind_kind {
	PROFCTL_UNWIND_FRAME_POINTER = 0, /* nothing is known: try the frame pointer */
	PROFCTL_UNWIND_OFFSET = 1, /* CFA = base + offset */
	PROFCTL_UNWIND_INDIRECT = 2, /* CFA = *(base + offset) + addend */
	PROFCTL_UNWIND_INDEXED = 3, /* CFA = *(base + offset + 8 * other) + addend */
	PROFCTL_UNWIND_IN_REGISTER = 4, /* as OFFSET, with the return address in other */
	PROFCTL_UNWIND_CLONE = 5, /* as ENTRY if rax, or x0, is 0, else as OFFSET */
	PROFCTL_UNWIND_SIGNAL = 6, /* the stack pointer is at a struct ucontext; arm64: siginfo */
	PROFCTL_UNWIND_ENTRY = 7, /* a thread starts here: there is no caller */
	PROFCTL_UNWIND_UNKNOWN = 8, /* there is a caller, but no rule can find it */
};

#ifdef __aarch64__
/* Indexes of profctl_unwind_saves.slots. */
enum profctl_unwind_slot {
	PROFCTL_UNWIND_SLOT_BP = 0,
	PROFCTL_UNWIND_SLOT_LR = 1,
};

#define PROFCTL_UNWIND_SLOTS 2

/* Values in profctl_unwind_saves.slots that are no distance. */
#define PROFCTL_UNWIND_UNCHANGED 0x7fffffff
#define PROFCTL_UNWIND_LOST 0x7ffffffe

/* x19 to x28 */
#define PROFCTL_UNWIND_PRESERVED 10

/* Values in profctl_unwind_preserved.places that are no distance. */
#define PROFCTL_UNWIND_PLACE_UNCHANGED 0
#define PROFCTL_UNWIND_PLACE_LOST 255

/**
 * struct profctl_unwind_preserved - where x19 to x28 are, which lie together anywhere in a frame
 * @origin: a distance in 8-byte words from the CFA
 * @places: for each register, the distance in such words from @origin
 * @reserved: zero
 */
struct profctl_unwind_preserved {
	__s32 origin;
	__u8 places[PROFCTL_UNWIND_PRESERVED];
	__u16 reserved;
};

/**
 * struct profctl_unwind_saves - where a function keeps its caller's registers
 * @slots: for x29 and x30, the distance in 8-byte words from the CFA
 * @preserved: the others
 */
struct profctl_unwind_saves {
	__s32 slots[PROFCTL_UNWIND_SLOTS];
	struct profctl_unwind_preserved preserved;
};
#else
/* Indexes of profctl_unwind_saves.slots: the registers that a function preserves. */
enum profctl_unwind_slot {
	PROFCTL_UNWIND_SLOT_BP = 0,
	PROFCTL_UNWIND_SLOT_BX = 1,
	PROFCTL_UNWIND_SLOT_R12 = 2, /* r13, r14 and r15 follow */
};

#define PROFCTL_UNWIND_SLOTS 6

/* Values in profctl_unwind_saves.slots that are no distance. */
#define PROFCTL_UNWIND_UNCHANGED 127
#define PROFCTL_UNWIND_LOST 126

/**
 * struct profctl_unwind_saves - where a function keeps its caller's registers
 * @slots: for each register, the distance in 8-byte words from the CFA
 * @from_bp: 1 if the distances are from the function's own rbp instead, else 0
 * @reserved: zero
 */
struct profctl_unwind_saves {
	__s8 slots[PROFCTL_UNWIND_SLOTS];
	__u8 from_bp;
	__u8 reserved;
};
#endif

/**
 * struct profctl_unwind_rule - how to find the caller; @kind says which fields count
 * @kind: enum profctl_unwind_kind
 * @base: a register
 * @other: a register. With PROFCTL_UNWIND_OFFSET on arm64, PROFCTL_UNWIND_BP says that x29 is just
 *	another register, which does not point at where it is saved.
 * @addend: bytes
 * @offset: bytes
 * @saves: for the kinds that have a CFA
 */
struct profctl_unwind_rule {
	__u8 kind;
	__u8 base;
	__u8 other;
	__u8 addend;
	__s32 offset;
	struct profctl_unwind_saves saves;
};

/* In place of a register of an operand. */
#define PROFCTL_OPERAND_NONE 0xff
#define PROFCTL_OPERAND_START 0xfe /* as the base only: the address of its own @start */

/* profctl_operand.flags */
#define PROFCTL_OPERAND_SHIFT_MASK 0x07 /* how far the index is shifted left */
#define PROFCTL_OPERAND_WRITES 0x08
/* Only on arm64: the index is the lower half of its register, without or with a sign. */
#define PROFCTL_OPERAND_INDEX_U32 0x10
#define PROFCTL_OPERAND_INDEX_S32 0x20

/**
 * struct profctl_operand - how the registers give the address of a tick's data; see PROFCTL_DATA
 * @start: the first offset in the code module at which this holds
 * @displacement: added to the base and the shifted index
 * @length: at how many offsets it holds; at least 1
 * @base: a register, as rules number them, or PROFCTL_OPERAND_*
 * @index: a register, or PROFCTL_OPERAND_NONE
 * @flags: PROFCTL_OPERAND_*
 *
 * A code module's operands are in rising order, and do not overlap.
 */
struct profctl_operand {
	__u32 start;
	__s32 displacement;
	__u8 length;
	__u8 base;
	__u8 index;
	__u8 flags;
};

#endif /* _UAPI_LINUX_PROFCTL_UNWIND_H */
