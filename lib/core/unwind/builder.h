/* SPDX-License-Identifier: MIT */
/* Collects rules in rising order of file offset, and lays them out as a table. */
#ifndef UNWIND_BUILDER_H
#define UNWIND_BUILDER_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

#include "unwind/rule.h"

/* The index alone takes 1/64 of the distance from the first byte of code to the last. */
#define BUILDER_MAX_SPAN (4ULL << 30)

typedef struct builder Builder;

/* Rows may start from file offset @start to @end, which are at most BUILDER_MAX_SPAN apart. */
struct builder *builder_new(uint64_t start, uint64_t end);
void builder_free(struct builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Builder, builder_free)

/* From now on, the virtual address @address is at file offset @offset. */
void builder_map(struct builder *builder, uint64_t address, uint64_t offset);

/* @rule holds from @address on. A row before the last one is passed over. */
void builder_add(struct builder *builder, uint64_t address, const struct profctl_unwind_rule *rule);
void builder_add_kind(struct builder *builder, uint64_t address, enum profctl_unwind_kind kind);
/* For code that has saved no register, and whose CFA is @height bytes above the stack pointer. */
void builder_add_height(struct builder *builder, uint64_t address, int height);

GBytes *builder_finish(struct builder *builder, GError **error);

#endif
