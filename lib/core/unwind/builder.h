/* SPDX-License-Identifier: MIT */
/* Collects rules in rising order of file offset, and lays them out as a table. */
#ifndef UNWIND_BUILDER_H
#define UNWIND_BUILDER_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>
#include <linux/profctl_unwind.h>

/* The index alone takes 1/64 of the distance from the first byte of code to the last. */
#define BUILDER_MAX_SPAN (4ULL << 30)

typedef struct builder Builder;

/* Rows may start from file offset @start to @end, which are at most BUILDER_MAX_SPAN apart. */
struct builder *builder_new(uint64_t start, uint64_t end);
void builder_free(struct builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)

/* From now on, the virtual address @address is at file offset @offset. */
void builder_map(struct builder *builder, uint64_t address, uint64_t offset);

/* @rule holds from @address on. A row that does not come after the last one is passed over. */
void builder_add(struct builder *builder, uint64_t address, const struct profctl_unwind_rule *rule);
void builder_add_kind(struct builder *builder, uint64_t address, enum profctl_unwind_kind kind);
/* For code that has saved no register, and whose CFA is @height bytes above the stack pointer. */
void builder_add_height(struct builder *builder, uint64_t address, int height);

GBytes *builder_finish(struct builder *builder, GError **error);

/* The rule at a function's first instruction. */
extern const struct profctl_unwind_rule unwind_rule_at_call;

/* The index in profctl_unwind_saves.slots of a DWARF register, or -1. */
static inline int unwind_slot_of(uint64_t number)
{
	if (number >= PROFCTL_UNWIND_R12 && number < PROFCTL_UNWIND_REGISTERS)
		return (int)number - PROFCTL_UNWIND_R12 + PROFCTL_UNWIND_SLOT_R12;
	if (number == PROFCTL_UNWIND_BX)
		return PROFCTL_UNWIND_SLOT_BX;
	return number == PROFCTL_UNWIND_BP ? PROFCTL_UNWIND_SLOT_BP : -1;
}

/* A distance in bytes as a value for profctl_unwind_saves.slots. */
static inline int8_t unwind_slot_at(int64_t distance)
{
	if (distance % 8 || distance / 8 < INT8_MIN || distance / 8 >= PROFCTL_UNWIND_LOST)
		return PROFCTL_UNWIND_LOST;
	return (int8_t)(distance / 8);
}

#endif
