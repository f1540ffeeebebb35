// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "unwind_walk.h"

#include "portable.h"

#ifndef __KERNEL__
#define noinline __attribute_noinline__
#endif

#define WORD 8
#define BP PROFCTL_UNWIND_BP
#define SP PROFCTL_UNWIND_SP
#define REGISTER_BIT(number) (1U << (number))

/*
 * Across a call of its own parts, assembly may keep its CFA or return address in a register that
 * calls need not preserve. Further out, such a register can only be stale.
 */
#define MAX_PRIVATE_CALLS 2

static __always_inline bool read_slot(struct profctl_unwind_memory *memory, __u64 anchor,
				      __s64 slot, __u64 *value)
{
	return slot != PROFCTL_UNWIND_LOST &&
	       profctl_unwind_read(memory, anchor + slot * WORD, value);
}

/* Every walk ends, because the stack pointer rises in all steps but a few. */
static bool move_stack_pointer(struct profctl_unwind_cursor *cursor, __u64 sp)
{
	if (unlikely(sp <= cursor->regs[SP]) && cursor->switches++ >= PROFCTL_UNWIND_MAX_SWITCHES)
		return false;
	cursor->regs[SP] = sp;
	return true;
}

/* Reads the frame pointer from where a run has noted it, if anywhere. False if that fails. */
static __always_inline bool fetch_bp(struct profctl_unwind_cursor *cursor, __u64 *saved_bp,
				     struct profctl_unwind_memory *memory)
{
	__u64 place = *saved_bp;

	if (!place)
		return true;
	*saved_bp = 0;
	cursor->known |= REGISTER_BIT(BP);
	if (likely(profctl_unwind_read(memory, place, &cursor->regs[BP])))
		return true;
	cursor->known &= ~REGISTER_BIT(BP);
	return false;
}

/* Each architecture supplies saves_are_valid(), step_any() and the parts of a run. */
#ifdef __x86_64__
#include "unwind_walk_x86.c" /* NOLINT(bugprone-suspicious-include) */
#elif defined(__aarch64__)
#include "unwind_walk_arm64.c" /* NOLINT(bugprone-suspicious-include) */
#endif

static const struct profctl_unwind_rule no_rule = { .kind = PROFCTL_UNWIND_FRAME_POINTER };

static const __u32 *table_index(const struct profctl_unwind_header *header)
{
	return (const __u32 *)(header + 1);
}

static const __u32 *table_rows(const struct profctl_unwind_header *header)
{
	return table_index(header) + header->nr_blocks + 1;
}

static const struct profctl_unwind_rule *table_rules(const struct profctl_unwind_header *header)
{
	return (const struct profctl_unwind_rule *)(table_rows(header) + header->nr_rows);
}

static bool header_is_valid(const struct profctl_unwind_header *header, size_t size)
{
	__u64 words;

	if (size < sizeof(*header) || header->magic != PROFCTL_UNWIND_MAGIC ||
	    header->version != PROFCTL_UNWIND_VERSION || header->machine != PROFCTL_UNWIND_MACHINE)
		return false;
	words = (__u64)header->nr_blocks + 1 + header->nr_rows;
	return size == sizeof(*header) + words * sizeof(__u32) +
			       (__u64)header->nr_rules * sizeof(struct profctl_unwind_rule);
}

static bool index_is_valid(const struct profctl_unwind_header *header)
{
	const __u32 *index = table_index(header);
	__u32 block;

	for (block = 0; block < header->nr_blocks; block++) {
		if (index[block] > index[block + 1])
			return false;
	}
	return index[0] >= 1 && index[header->nr_blocks] == header->nr_rows;
}

static bool rule_is_valid(const struct profctl_unwind_rule *rule)
{
	return rule->kind <= PROFCTL_UNWIND_UNKNOWN && rule->base < PROFCTL_UNWIND_REGISTERS &&
	       rule->other < PROFCTL_UNWIND_REGISTERS && saves_are_valid(&rule->saves);
}

/* Rows out of order within a block are let through: they mislead only their owner's own walks. */
bool profctl_unwind_validate(const void *table, size_t size)
{
	const struct profctl_unwind_header *header = table;
	__u32 i;

	if (!header_is_valid(header, size))
		return false;
	/* The header's numbers say where the rest is. */
	barrier_nospec();
	if (!index_is_valid(header))
		return false;
	for (i = 0; i < header->nr_rows; i++) {
		if ((table_rows(header)[i] & PROFCTL_UNWIND_RULE_MASK) >= header->nr_rules)
			return false;
	}
	for (i = 0; i < header->nr_rules; i++) {
		if (!rule_is_valid(&table_rules(header)[i]))
			return false;
	}
	return true;
}

/*
 * Whoever made the table chose every number in it, and whoever is walked chose @offset, so no index
 * rests on a branch alone.
 */
static __always_inline const struct profctl_unwind_rule *find_rule(
	const struct profctl_unwind_header *table, __u64 offset)
{
	const __u32 *rows;
	size_t low, count;
	__u32 key, rule;
	__u64 block;

	if (unlikely(!table))
		return &no_rule;
	offset -= table->start;
	block = offset >> PROFCTL_UNWIND_BLOCK_SHIFT;
	if (unlikely(block >= table->nr_blocks))
		return &no_rule;
	block = array_index_nospec(block, table->nr_blocks);

	/* From the row that reaches into the block, through as many as a block has places for. */
	low = table_index(table)[block] - 1;
	count = table_index(table)[block + 1] - low;
	count = count > PROFCTL_UNWIND_BLOCK_SIZE ? PROFCTL_UNWIND_BLOCK_SIZE + 1 : count;
	key = (__u32)offset << PROFCTL_UNWIND_RULE_BITS | PROFCTL_UNWIND_RULE_MASK;
	rows = table_rows(table);
	for (; count > 1; count -= count / 2) {
		if (rows[array_index_nospec(low + count / 2, table->nr_rows)] <= key)
			low += count / 2;
	}
	rule = rows[array_index_nospec(low, table->nr_rows)] & PROFCTL_UNWIND_RULE_MASK;
	return &table_rules(table)[array_index_nospec(rule, table->nr_rules)];
}

const struct profctl_unwind_rule *profctl_unwind_find(const void *table, __u64 offset)
{
	return find_rule(table, offset);
}

enum profctl_unwind_result profctl_unwind_step(struct profctl_unwind_cursor *cursor,
					       const void *table, __u64 offset,
					       struct profctl_unwind_memory *memory)
{
	/* A call may be the last instruction of its function, so look at the call itself. */
	const struct profctl_unwind_rule *rule = find_rule(table, offset - !cursor->interrupted);
	struct run run = begin_run(cursor);

	if (unlikely(!run_on(cursor, &run, rule, plain_base_of(rule), memory)))
		return step_any(cursor, rule, memory);
	end_run(cursor, &run, memory);
	return PROFCTL_UNWIND_STEPPED;
}
