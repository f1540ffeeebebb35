// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "unwind_walk.h"

#ifdef __KERNEL__
#include <linux/compiler.h>
#else
#include <sys/cdefs.h>
#define noinline __attribute_noinline__
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#define WORD 8
#define BP PROFCTL_UNWIND_BP
#define SP PROFCTL_UNWIND_SP
#define REGISTER_BIT(number) (1U << (number))

/* What a call preserves: rbx, rbp, rsp, and r12 to r15. */
#define PRESERVED_REGISTERS 0xf0c8

/* Offsets in struct ucontext. Its registers start with r8 to r15. */
#define UCONTEXT_REGISTERS 40
#define UCONTEXT_IP 168

/* Instructions, as the low bytes of a little-endian word. */
#define CODE_ENDBR64 0xfa1e0ff3
#define CODE_PUSH_BP 0x55
#define CODE_MOV_SP_TO_BP 0xe58948
#define CODE_MOV_BP_FROM_SP 0xec8b48
#define CODE_RET 0xc3
#define CODE_RET_POP 0xc2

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
	    header->version != PROFCTL_UNWIND_VERSION || header->reserved)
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
	       rule->other < PROFCTL_UNWIND_REGISTERS && rule->saves.from_bp <= 1 &&
	       !rule->saves.reserved;
}

/* Rows out of order within a block are let through: they mislead only their owner's own walks. */
bool profctl_unwind_validate(const void *table, size_t size)
{
	const struct profctl_unwind_header *header = table;
	__u32 i;

	if (!header_is_valid(header, size) || !index_is_valid(header))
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

/* The parts of a table, found once for all the frames in a row that lie in its file. */
struct lookup {
	__u64 start;
	__u64 nr_blocks;
	const __u32 *index;
	const __u32 *rows;
	const struct profctl_unwind_rule *rules;
};

static __always_inline struct lookup open_table(const struct profctl_unwind_header *header)
{
	if (unlikely(!header))
		return (struct lookup){};
	return (struct lookup){ header->start, header->nr_blocks, table_index(header),
				table_rows(header), table_rules(header) };
}

static __always_inline const struct profctl_unwind_rule *find_rule(const struct lookup *table,
								   __u64 offset)
{
	size_t low, high;
	__u64 block;
	__u32 key;

	offset -= table->start;
	block = offset >> PROFCTL_UNWIND_BLOCK_SHIFT;
	if (unlikely(block >= table->nr_blocks))
		return &no_rule;

	key = (__u32)offset << PROFCTL_UNWIND_RULE_BITS | PROFCTL_UNWIND_RULE_MASK;
	low = table->index[block];
	high = table->index[block + 1];
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table->rows[middle] <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return &table->rules[table->rows[low - 1] & PROFCTL_UNWIND_RULE_MASK];
}

const struct profctl_unwind_rule *profctl_unwind_find(const void *table, __u64 offset)
{
	const struct lookup lookup = open_table(table);

	return find_rule(&lookup, offset);
}

static __always_inline bool read_slot(struct profctl_unwind_memory *memory, __u64 anchor,
				      __s64 slot, __u64 *value)
{
	return slot != PROFCTL_UNWIND_LOST &&
	       profctl_unwind_read(memory, anchor + slot * WORD, value);
}

/* The value of any register in the cursor's frame. */
static bool get_register(const struct profctl_unwind_cursor *cursor, unsigned int number,
			 struct profctl_unwind_memory *memory, __u64 *value)
{
	unsigned int slot = PROFCTL_UNWIND_SLOT_BX;
	__u32 frames = cursor->trail_length;

	if (number >= PROFCTL_UNWIND_R12)
		slot = PROFCTL_UNWIND_SLOT_R12 + number - PROFCTL_UNWIND_R12;
	else if (number != PROFCTL_UNWIND_BX)
		frames = 0;

	for (; frames; frames--) {
		const struct profctl_unwind_trace *trace =
			&cursor->trail[(frames - 1) % PROFCTL_UNWIND_TRAIL];

		if (cursor->trail_length - frames == PROFCTL_UNWIND_TRAIL)
			return false;
		if (trace->saves.slots[slot] != PROFCTL_UNWIND_UNCHANGED)
			return read_slot(memory, trace->anchor, trace->saves.slots[slot], value);
	}
	*value = cursor->regs[number];
	return cursor->known & REGISTER_BIT(number);
}

/* Every walk ends, because the stack pointer rises in all steps but a few. */
static bool move_stack_pointer(struct profctl_unwind_cursor *cursor, __u64 sp)
{
	if (unlikely(sp <= cursor->regs[SP]) && cursor->switches++ >= PROFCTL_UNWIND_MAX_SWITCHES)
		return false;
	cursor->regs[SP] = sp;
	return true;
}

static __always_inline void note_return(struct profctl_unwind_cursor *cursor,
					const struct profctl_unwind_saves *saves, __u64 anchor)
{
	cursor->interrupted = false;
	cursor->known &= PRESERVED_REGISTERS;
	cursor->trail[cursor->trail_length++ % PROFCTL_UNWIND_TRAIL] =
		(struct profctl_unwind_trace){ anchor, *saves };
}

/* Finishes a step whose return address is already in the cursor. */
static enum profctl_unwind_result leave_frame(struct profctl_unwind_cursor *cursor,
					      const struct profctl_unwind_saves *saves, __u64 cfa,
					      __u64 anchor, struct profctl_unwind_memory *memory)
{
	if (!cursor->ip || !move_stack_pointer(cursor, cfa))
		return PROFCTL_UNWIND_BROKEN;
	note_return(cursor, saves, anchor);

	if (saves->slots[PROFCTL_UNWIND_SLOT_BP] == PROFCTL_UNWIND_UNCHANGED)
		return PROFCTL_UNWIND_STEPPED;
	/* Losing rbp breaks the stack only if a caller turns out to need it. */
	if (read_slot(memory, anchor, saves->slots[PROFCTL_UNWIND_SLOT_BP], &cursor->regs[BP]))
		cursor->known |= REGISTER_BIT(BP);
	else
		cursor->known &= ~REGISTER_BIT(BP);
	return PROFCTL_UNWIND_STEPPED;
}

static bool is_frame_setup(__u64 code)
{
	code &= 0xffffff;
	return code == CODE_MOV_SP_TO_BP || code == CODE_MOV_BP_FROM_SP;
}

/*
 * At the edges of a function rbp is still, or again, the caller's, and following it would skip
 * that caller. There, returns the distance from the stack pointer to the CFA; elsewhere 0.
 */
static unsigned int frameless_size(__u64 ip, struct profctl_unwind_memory *memory)
{
	__u64 code;

	if (!profctl_unwind_read(memory, ip, &code))
		return 0;
	if ((__u32)code == CODE_ENDBR64 && (__u8)(code >> 32) == CODE_PUSH_BP)
		code >>= 32;
	if ((__u8)code == CODE_RET || (__u8)code == CODE_RET_POP ||
	    ((__u8)code == CODE_PUSH_BP && is_frame_setup(code >> 8)))
		return WORD;
	return is_frame_setup(code) ? 2 * WORD : 0;
}

/* An rbp of 0 proves nothing, as it may be any variable: only a rule can end a stack. */
static enum profctl_unwind_result step_frame_pointer(struct profctl_unwind_cursor *cursor,
						     struct profctl_unwind_memory *memory)
{
	unsigned int size = cursor->interrupted ? frameless_size(cursor->ip, memory) : 0;
	__u64 cfa = cursor->regs[SP] + size;

	if (!size) {
		__u64 bp = cursor->regs[BP];

		if (!(cursor->known & REGISTER_BIT(BP)) || bp % WORD || bp < cursor->regs[SP] ||
		    !profctl_unwind_read(memory, bp, &cursor->regs[BP]))
			return PROFCTL_UNWIND_BROKEN;
		cfa = bp + WORD + WORD;
	}
	if (!profctl_unwind_read(memory, cfa - WORD, &cursor->ip) || !cursor->ip ||
	    !move_stack_pointer(cursor, cfa))
		return PROFCTL_UNWIND_BROKEN;
	cursor->interrupted = false;
	cursor->known &= REGISTER_BIT(BP) | REGISTER_BIT(SP);
	cursor->trail_length = 0;
	return PROFCTL_UNWIND_STEPPED;
}

static enum profctl_unwind_result step_signal(struct profctl_unwind_cursor *cursor,
					      struct profctl_unwind_memory *memory)
{
	/* Where struct sigcontext has each register, in words. */
	static const __u8 places[PROFCTL_UNWIND_REGISTERS] = { 13, 12, 14, 11, 9, 8, 10, 15,
							       0,  1,  2,  3,  4, 5, 6,	 7 };
	__u64 context = cursor->regs[SP];
	unsigned int number;

	for (number = 0; number < PROFCTL_UNWIND_REGISTERS; number++) {
		__u64 value;

		if (!read_slot(memory, context + UCONTEXT_REGISTERS, places[number], &value))
			return PROFCTL_UNWIND_BROKEN;
		if (number != SP)
			cursor->regs[number] = value;
		else if (!move_stack_pointer(cursor, value))
			return PROFCTL_UNWIND_BROKEN;
	}
	if (!profctl_unwind_read(memory, context + UCONTEXT_IP, &cursor->ip))
		return PROFCTL_UNWIND_BROKEN;
	cursor->interrupted = true;
	cursor->known = REGISTER_BIT(PROFCTL_UNWIND_REGISTERS) - 1;
	cursor->trail_length = 0;
	return PROFCTL_UNWIND_STEPPED;
}

static bool find_cfa(const struct profctl_unwind_cursor *cursor,
		     const struct profctl_unwind_rule *rule, struct profctl_unwind_memory *memory,
		     __u64 *cfa)
{
	__u64 index = 0;

	if (!get_register(cursor, rule->base, memory, cfa))
		return false;
	*cfa += rule->offset;
	if (rule->kind != PROFCTL_UNWIND_INDIRECT && rule->kind != PROFCTL_UNWIND_INDEXED)
		return true;
	if (rule->kind == PROFCTL_UNWIND_INDEXED &&
	    !get_register(cursor, rule->other, memory, &index))
		return false;
	if (!profctl_unwind_read(memory, *cfa + index * WORD, cfa))
		return false;
	*cfa += rule->addend;
	return true;
}

static enum profctl_unwind_result step_cfa(struct profctl_unwind_cursor *cursor,
					   const struct profctl_unwind_rule *rule,
					   struct profctl_unwind_memory *memory)
{
	__u64 cfa, anchor;
	bool found;

	if (!find_cfa(cursor, rule, memory, &cfa))
		return PROFCTL_UNWIND_BROKEN;
	anchor = cfa;
	if (rule->saves.from_bp && !get_register(cursor, BP, memory, &anchor))
		return PROFCTL_UNWIND_BROKEN;
	if (rule->kind == PROFCTL_UNWIND_IN_REGISTER)
		found = get_register(cursor, rule->other, memory, &cursor->ip);
	else
		found = profctl_unwind_read(memory, cfa - WORD, &cursor->ip);
	if (!found)
		return PROFCTL_UNWIND_BROKEN;
	return leave_frame(cursor, &rule->saves, cfa, anchor, memory);
}

/* Out of line, so that the common step need not save registers for it. */
static noinline enum profctl_unwind_result step_any(struct profctl_unwind_cursor *cursor,
						    const struct profctl_unwind_rule *rule,
						    struct profctl_unwind_memory *memory)
{
	switch (rule->kind) {
	case PROFCTL_UNWIND_FRAME_POINTER:
		return step_frame_pointer(cursor, memory);
	case PROFCTL_UNWIND_SIGNAL:
		return step_signal(cursor, memory);
	case PROFCTL_UNWIND_ENTRY:
		return PROFCTL_UNWIND_DONE;
	case PROFCTL_UNWIND_UNKNOWN:
		return PROFCTL_UNWIND_BROKEN;
	case PROFCTL_UNWIND_CLONE:
		if (!cursor->interrupted)
			return PROFCTL_UNWIND_BROKEN;
		if (!cursor->regs[PROFCTL_UNWIND_AX])
			return PROFCTL_UNWIND_DONE;
		break;
	}
	return step_cfa(cursor, rule, memory);
}

/*
 * Nearly every step, with no call in it. Returns false, having changed nothing, if the rule or the
 * stack is in any way unusual.
 */
static __always_inline bool step_plain(struct profctl_unwind_cursor *cursor,
				       const struct profctl_unwind_rule *rule,
				       struct profctl_unwind_memory *memory)
{
	__s64 bp_slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_BP];
	__u64 cfa, ip, bp;

	if (unlikely(rule->kind != PROFCTL_UNWIND_OFFSET || rule->saves.from_bp))
		return false;
	if (likely(rule->base == SP))
		cfa = cursor->regs[SP] + rule->offset;
	else if (rule->base == BP && cursor->known & REGISTER_BIT(BP))
		cfa = cursor->regs[BP] + rule->offset;
	else
		return false;
	if (unlikely(cfa <= cursor->regs[SP] || !profctl_unwind_read(memory, cfa - WORD, &ip) ||
		     !ip))
		return false;

	if (bp_slot != PROFCTL_UNWIND_UNCHANGED) {
		if (unlikely(!read_slot(memory, cfa, bp_slot, &bp)))
			return false;
		cursor->regs[BP] = bp;
		cursor->known |= REGISTER_BIT(BP);
	}
	cursor->ip = ip;
	cursor->regs[SP] = cfa;
	note_return(cursor, &rule->saves, cfa);
	return true;
}

enum profctl_unwind_result profctl_unwind_step(struct profctl_unwind_cursor *cursor,
					       const void *table, __u64 offset,
					       struct profctl_unwind_memory *memory)
{
	const struct lookup lookup = open_table(table);
	/* A call may be the last instruction of its function, so look at the call itself. */
	const struct profctl_unwind_rule *rule = find_rule(&lookup, offset - !cursor->interrupted);

	if (likely(step_plain(cursor, rule, memory)))
		return PROFCTL_UNWIND_STEPPED;
	return step_any(cursor, rule, memory);
}
