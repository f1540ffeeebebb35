// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The steps of a walk on x86-64. unwind_walk.c includes this. */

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

static bool saves_are_valid(const struct profctl_unwind_saves *saves)
{
	return saves->from_bp <= 1 && !saves->reserved;
}

/* The value of any register in the cursor's frame. */
static bool get_register(const struct profctl_unwind_cursor *cursor, unsigned int number,
			 struct profctl_unwind_memory *memory, __u64 *value)
{
	unsigned int slot = PROFCTL_UNWIND_SLOT_BX;
	__u32 frames = cursor->trail_length;

	number = array_index_nospec(number, PROFCTL_UNWIND_REGISTERS);
	if (!(PRESERVED_REGISTERS & REGISTER_BIT(number)) && frames > MAX_PRIVATE_CALLS)
		return false;
	if (number >= PROFCTL_UNWIND_R12)
		slot = PROFCTL_UNWIND_SLOT_R12 + number - PROFCTL_UNWIND_R12;
	else if (number != PROFCTL_UNWIND_BX)
		frames = 0;
	slot = array_index_nospec(slot, PROFCTL_UNWIND_SLOTS);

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

/* Finishes a step whose return address is already in the cursor. */
static enum profctl_unwind_result leave_frame(struct profctl_unwind_cursor *cursor,
					      const struct profctl_unwind_saves *saves, __u64 cfa,
					      __u64 anchor, struct profctl_unwind_memory *memory)
{
	if (!cursor->ip || !move_stack_pointer(cursor, cfa))
		return PROFCTL_UNWIND_BROKEN;
	cursor->interrupted = false;
	cursor->trail[cursor->trail_length++ % PROFCTL_UNWIND_TRAIL] =
		(struct profctl_unwind_trace){ anchor, *saves };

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

/* Nearly every rule finds the CFA at a fixed distance from one of these, and is called plain. */
enum plain_base {
	NOT_PLAIN,
	PLAIN_FROM_SP,
	PLAIN_FROM_BP
};

static __always_inline enum plain_base plain_base_of(const struct profctl_unwind_rule *rule)
{
	if (unlikely(rule->kind != PROFCTL_UNWIND_OFFSET || rule->saves.from_bp ||
		     rule->saves.slots[PROFCTL_UNWIND_SLOT_BP] == PROFCTL_UNWIND_LOST))
		return NOT_PLAIN;
	if (likely(rule->base == SP))
		return rule->offset > 0 ? PLAIN_FROM_SP : NOT_PLAIN;
	return rule->base == BP ? PLAIN_FROM_BP : NOT_PLAIN;
}

/*
 * A run of plain steps, which has no call in it and fits in registers. Until end_run(), these stand
 * for the cursor's own. Most functions that save rbp use it as just another variable, so only the
 * place is noted, in @saved_bp, and read when it is needed.
 */
struct run {
	__u64 ip;
	__u64 sp;
	__u64 saved_bp;
	__u32 trail_length;
};

static __always_inline struct run begin_run(const struct profctl_unwind_cursor *cursor)
{
	return (struct run){ cursor->ip, cursor->regs[SP], 0, cursor->trail_length };
}

/* Returns false, and stays in the same frame, if the rule or the stack is in any way unusual. */
static __always_inline bool run_on(struct profctl_unwind_cursor *cursor, struct run *run,
				   const struct profctl_unwind_rule *rule, enum plain_base base,
				   struct profctl_unwind_memory *memory)
{
	__s64 bp_slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_BP];
	struct profctl_unwind_trace *trace;
	__u64 cfa = run->sp + rule->offset, ip;

	if (unlikely(base != PLAIN_FROM_SP)) {
		if (base == NOT_PLAIN || !fetch_bp(cursor, &run->saved_bp, memory) ||
		    !(cursor->known & REGISTER_BIT(BP)))
			return false;
		cfa = cursor->regs[BP] + rule->offset;
		if (cfa <= run->sp)
			return false;
	}
	if (unlikely(!profctl_unwind_read(memory, cfa - WORD, &ip) || !ip))
		return false;

	if (bp_slot != PROFCTL_UNWIND_UNCHANGED)
		run->saved_bp = cfa + bp_slot * WORD;
	run->ip = ip;
	run->sp = cfa;
	trace = &cursor->trail[run->trail_length++ % PROFCTL_UNWIND_TRAIL];
	trace->anchor = cfa;
	trace->saves = rule->saves;
	return true;
}

/* Returns false if a read failed, which breaks the stack only if a caller turns out to need rbp. */
static __always_inline bool end_run(struct profctl_unwind_cursor *cursor, struct run *run,
				    struct profctl_unwind_memory *memory)
{
	if (run->trail_length == cursor->trail_length)
		return true;
	cursor->ip = run->ip;
	cursor->regs[SP] = run->sp;
	cursor->trail_length = run->trail_length;
	cursor->interrupted = false;
	return fetch_bp(cursor, &run->saved_bp, memory);
}
