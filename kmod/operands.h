/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a tick's registers to the address of its data. Both engines are built with this. */
#ifndef PROFCTL_OPERANDS_H
#define PROFCTL_OPERANDS_H

#include <linux/profctl_unwind.h>

#include "portable.h"

#ifdef __aarch64__
#define PROFCTL_OPERAND_EXTENSIONS (PROFCTL_OPERAND_INDEX_U32 | PROFCTL_OPERAND_INDEX_S32)
/* The CPU ignores the top byte of an address, where a program may keep a tag. */
#define PROFCTL_ADDRESS_TAG_BITS 8
#else
#define PROFCTL_OPERAND_EXTENSIONS 0
#define PROFCTL_ADDRESS_TAG_BITS 0
#endif

static inline bool profctl_operand_is_valid(const struct profctl_operand *operand)
{
	return operand->length &&
	       (operand->base < PROFCTL_UNWIND_REGISTERS ||
		operand->base >= PROFCTL_OPERAND_START) &&
	       (operand->index < PROFCTL_UNWIND_REGISTERS ||
		operand->index == PROFCTL_OPERAND_NONE) &&
	       !(operand->flags & ~(PROFCTL_OPERAND_SHIFT_MASK | PROFCTL_OPERAND_WRITES |
				    PROFCTL_OPERAND_EXTENSIONS));
}

/* The one that holds at @offset among the @size bytes of them, or NULL. */
static inline const struct profctl_operand *profctl_operand_find(const void *table, size_t size,
								 __u64 offset)
{
	const struct profctl_operand *operand = table;
	size_t count = size / sizeof(*operand);

	if (!count)
		return NULL;
	for (size_t half; (half = count / 2); count -= half) {
		if (operand[half].start <= offset)
			operand += half;
	}
	return offset - operand->start < operand->length ? operand : NULL;
}

static inline __u64 profctl_operand_register(const __u64 *regs, __u8 number)
{
	if (number >= PROFCTL_UNWIND_REGISTERS)
		return 0;
	return regs[array_index_nospec(number, PROFCTL_UNWIND_REGISTERS)];
}

static inline __u64 profctl_operand_index(const struct profctl_operand *operand, const __u64 *regs)
{
	__u64 index = profctl_operand_register(regs, operand->index);

	if (operand->flags & PROFCTL_OPERAND_EXTENSIONS)
		index = operand->flags & PROFCTL_OPERAND_INDEX_S32 ? (__u64)(__s32)index :
								     (__u32)index;
	return index << (operand->flags & PROFCTL_OPERAND_SHIFT_MASK);
}

/* @bias is the address of offset 0 of the code module. */
static inline __u64 profctl_operand_address(const struct profctl_operand *operand,
					    const __u64 *regs, __u64 bias)
{
	__u64 base = operand->base == PROFCTL_OPERAND_START ?
			     bias + operand->start :
			     profctl_operand_register(regs, operand->base);
	__u64 address = base + operand->displacement + profctl_operand_index(operand, regs);

	return (__s64)(address << PROFCTL_ADDRESS_TAG_BITS) >> PROFCTL_ADDRESS_TAG_BITS;
}

#endif
