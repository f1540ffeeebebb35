/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a tick's registers to the address of its data. Both engines are built with this. */
#ifndef PROFCTL_OPERANDS_H
#define PROFCTL_OPERANDS_H

#include <linux/profctl_unwind.h>

#include "portable.h"

static inline bool profctl_operand_is_valid(const struct profctl_operand *operand)
{
	return operand->length &&
	       (operand->base < PROFCTL_UNWIND_REGISTERS ||
		operand->base >= PROFCTL_OPERAND_START) &&
	       (operand->index < PROFCTL_UNWIND_REGISTERS ||
		operand->index == PROFCTL_OPERAND_NONE) &&
	       !(operand->flags & ~(PROFCTL_OPERAND_SHIFT_MASK | PROFCTL_OPERAND_WRITES));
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

/* @bias is the address of offset 0 of the code module. */
static inline __u64 profctl_operand_address(const struct profctl_operand *operand,
					    const __u64 *regs, __u64 bias)
{
	__u64 base = operand->base == PROFCTL_OPERAND_START ?
			     bias + operand->start :
			     profctl_operand_register(regs, operand->base);

	return base + operand->displacement +
	       (profctl_operand_register(regs, operand->index)
		<< (operand->flags & PROFCTL_OPERAND_SHIFT_MASK));
}

#endif
