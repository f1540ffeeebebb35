// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The steps of a walk on arm64. unwind_walk.c includes this.
 *
 * A call leaves its return address in x30 and the stack as it was. So a frame that was interrupted may
 * have no size and no saved return address; any other must have both, or its caller would be itself.
 */

#define LR PROFCTL_UNWIND_LR

/* From the stack pointer, past siginfo and the start of ucontext, to x0. Then come x1 to x30, sp and pc. */
#define SIGNAL_REGISTERS 312

#define CODE_RET 0xd65f03c0
#define CODE_RETAA 0xd65f0bff
#define CODE_RETAB 0xd65f0fff
#define CODE_BTI_C 0xd503245f
/* paciasp and autiasp, with either key. */
#define IS_SIGNING(code) (((code) & ~0xc0U) == 0xd503233f)
/* stp x29, x30, [sp, #N], with or without "!". */
#define SAVES_RECORD(code) (((code)&0xff407fff) == 0xa9007bfd)
/* add x29, sp, #N; sub sp, sp, #N; add sp, sp, #N. */
#define SETS_BP(code) (((code)&0xffc003ff) == 0x910003fd)
#define LOWERS_SP(code) (((code)&0xff8003ff) == 0xd10003ff)
#define RAISES_SP(code) (((code)&0xff8003ff) == 0x910003ff)

static bool saves_are_valid(const struct profctl_unwind_saves *saves)
{
	return !saves->preserved.reserved;
}

static __always_inline __u32 trail_length_of(const struct profctl_unwind_cursor *cursor)
{
	return cursor->interrupted ? 0 : cursor->trail_length;
}

static __always_inline void add_to_trail(struct profctl_unwind_cursor *cursor, __u32 *length,
					 const struct profctl_unwind_rule *rule, __u64 cfa)
{
	struct profctl_unwind_trace *trace = &cursor->trail[(*length)++ % PROFCTL_UNWIND_TRAIL];

	trace->cfa = cfa;
	trace->preserved = rule->saves.preserved;
}

/* For x29, x30 and the stack pointer, which every step brings up to date. */
static __always_inline bool get_register(const struct profctl_unwind_cursor *cursor,
					 unsigned int number, __u64 *value)
{
	*value = cursor->regs[number];
	return cursor->known & REGISTER_BIT(number);
}

/* The value of any register in the cursor's frame. */
static bool find_register(const struct profctl_unwind_cursor *cursor, unsigned int number,
			  struct profctl_unwind_memory *memory, __u64 *value)
{
	const __u32 length = trail_length_of(cursor);
	unsigned int index = number - PROFCTL_UNWIND_X19;
	__u32 frames = index < PROFCTL_UNWIND_PRESERVED ? length : 0;

	if (number < PROFCTL_UNWIND_X19 && length > MAX_PRIVATE_CALLS)
		return false;
	index = array_index_nospec(index, PROFCTL_UNWIND_PRESERVED);
	for (; frames; frames--) {
		const struct profctl_unwind_trace *trace =
			&cursor->trail[(frames - 1) % PROFCTL_UNWIND_TRAIL];
		__s64 place = trace->preserved.places[index];

		if (length - frames == PROFCTL_UNWIND_TRAIL || place == PROFCTL_UNWIND_PLACE_LOST)
			return false;
		if (place != PROFCTL_UNWIND_PLACE_UNCHANGED)
			return read_slot(memory, trace->cfa, trace->preserved.origin + place,
					 value);
	}
	return get_register(cursor, array_index_nospec(number, PROFCTL_UNWIND_REGISTERS), value);
}

static enum profctl_unwind_result leave_frame(struct profctl_unwind_cursor *cursor, __u64 ip,
					      __u64 sp, __u32 known)
{
	bool is_leaf = cursor->interrupted && sp == cursor->regs[SP];

	cursor->ip = profctl_unwind_strip(ip);
	if (!cursor->ip || (!is_leaf && !move_stack_pointer(cursor, sp)))
		return PROFCTL_UNWIND_BROKEN;
	cursor->interrupted = false;
	cursor->known = known;
	return PROFCTL_UNWIND_STEPPED;
}

static bool is_return(__u32 code)
{
	return code == CODE_RET || code == CODE_RETAA || code == CODE_RETAB;
}

/* At the edges of a function x29 is still, or again, the caller's, and following it would skip that. */
static bool is_frameless(__u64 ip, struct profctl_unwind_memory *memory)
{
	__u32 code, next;
	__u64 word;

	if (!profctl_unwind_read(memory, ip, &word))
		return false;
	code = word;
	next = word >> 32;
	if (LOWERS_SP(code))
		return SAVES_RECORD(next);
	if (RAISES_SP(code))
		return is_return(next) || IS_SIGNING(next);
	return is_return(code) || code == CODE_BTI_C || IS_SIGNING(code) || SAVES_RECORD(code) ||
	       SETS_BP(code);
}

/* An x29 of 0 proves nothing, as it may be any variable: only a rule can end a stack. */
static enum profctl_unwind_result step_frame_pointer(struct profctl_unwind_cursor *cursor,
						     struct profctl_unwind_memory *memory)
{
	__u64 record, ip;

	cursor->trail_length = 0;
	if (!get_register(cursor, BP, &record))
		return PROFCTL_UNWIND_BROKEN;
	if (cursor->interrupted && is_frameless(cursor->ip, memory))
		return get_register(cursor, LR, &ip) ?
			       leave_frame(cursor, ip, cursor->regs[SP], REGISTER_BIT(BP)) :
			       PROFCTL_UNWIND_BROKEN;
	if (record % WORD || record < cursor->regs[SP] ||
	    !profctl_unwind_read(memory, record, &cursor->regs[BP]) ||
	    !profctl_unwind_read(memory, record + WORD, &ip))
		return PROFCTL_UNWIND_BROKEN;
	return leave_frame(cursor, ip, record + WORD + WORD, REGISTER_BIT(BP));
}

static enum profctl_unwind_result step_signal(struct profctl_unwind_cursor *cursor,
					      struct profctl_unwind_memory *memory)
{
	__u64 saved = cursor->regs[SP] + SIGNAL_REGISTERS, sp;

	if (!(cursor->known & REGISTER_BIT(SP)))
		return PROFCTL_UNWIND_BROKEN;
	for (unsigned int number = 0; number < SP; number++) {
		if (!read_slot(memory, saved, number, &cursor->regs[number]))
			return PROFCTL_UNWIND_BROKEN;
	}
	if (!read_slot(memory, saved, SP, &sp) || !read_slot(memory, saved, SP + 1, &cursor->ip) ||
	    !move_stack_pointer(cursor, sp))
		return PROFCTL_UNWIND_BROKEN;
	cursor->interrupted = true;
	cursor->known = ~0U;
	return PROFCTL_UNWIND_STEPPED;
}

/* Without a stack pointer, a function that keeps a frame record is found by where that must lie. */
static bool find_cfa_by_record(const struct profctl_unwind_cursor *cursor,
			       const struct profctl_unwind_rule *rule, __u64 *cfa)
{
	__s64 slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_BP];

	if (rule->kind != PROFCTL_UNWIND_OFFSET || rule->other == BP || slot >= 0 ||
	    rule->saves.slots[PROFCTL_UNWIND_SLOT_LR] != slot + 1 || !get_register(cursor, BP, cfa))
		return false;
	*cfa -= slot * WORD;
	return *cfa - rule->offset >= cursor->regs[SP];
}

static bool find_cfa(const struct profctl_unwind_cursor *cursor,
		     const struct profctl_unwind_rule *rule, struct profctl_unwind_memory *memory,
		     __u64 *cfa)
{
	__u64 index = 0;

	if (!find_register(cursor, rule->base, memory, cfa))
		return rule->base == SP && find_cfa_by_record(cursor, rule, cfa);
	*cfa += rule->offset;
	if (rule->kind != PROFCTL_UNWIND_INDIRECT && rule->kind != PROFCTL_UNWIND_INDEXED)
		return true;
	if ((rule->kind == PROFCTL_UNWIND_INDEXED &&
	     !find_register(cursor, rule->other, memory, &index)) ||
	    !profctl_unwind_read(memory, *cfa + index * WORD, cfa))
		return false;
	*cfa += rule->addend;
	return true;
}

static enum profctl_unwind_result step_cfa(struct profctl_unwind_cursor *cursor,
					   const struct profctl_unwind_rule *rule,
					   struct profctl_unwind_memory *memory)
{
	__s64 bp_slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_BP];
	__s64 lr_slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_LR];
	__u32 known = cursor->known & ~REGISTER_BIT(LR);
	__u64 cfa, ip;
	bool found;

	if (!find_cfa(cursor, rule, memory, &cfa))
		return PROFCTL_UNWIND_BROKEN;
	if (rule->kind == PROFCTL_UNWIND_IN_REGISTER)
		found = find_register(cursor, rule->other, memory, &ip);
	else if (lr_slot == PROFCTL_UNWIND_UNCHANGED)
		found = get_register(cursor, LR, &ip);
	else
		found = read_slot(memory, cfa, lr_slot, &ip);
	if (!found)
		return PROFCTL_UNWIND_BROKEN;
	/* Losing x29 breaks the stack only if a caller turns out to need it. */
	if (bp_slot != PROFCTL_UNWIND_UNCHANGED) {
		known &= ~REGISTER_BIT(BP);
		if (read_slot(memory, cfa, bp_slot, &cursor->regs[BP]))
			known |= REGISTER_BIT(BP);
	}
	cursor->trail_length = trail_length_of(cursor);
	add_to_trail(cursor, &cursor->trail_length, rule, cfa);
	return leave_frame(cursor, ip, cfa, known | REGISTER_BIT(SP));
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
		if (!cursor->interrupted || !(cursor->known & REGISTER_BIT(PROFCTL_UNWIND_X0)))
			return PROFCTL_UNWIND_BROKEN;
		if (!cursor->regs[PROFCTL_UNWIND_X0])
			return PROFCTL_UNWIND_DONE;
		break;
	}
	return step_cfa(cursor, rule, memory);
}

/* Nearly every rule finds the CFA at a fixed distance from one of these, and is called plain. */
enum plain_base {
	NOT_PLAIN,
	PLAIN_FROM_SP,
	PLAIN_FROM_BP,
	PLAIN_LEAF /* from the stack pointer, with the return address still in x30 */
};

static __always_inline enum plain_base plain_base_of(const struct profctl_unwind_rule *rule)
{
	__s32 lr_slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_LR];

	if (unlikely(rule->kind != PROFCTL_UNWIND_OFFSET || lr_slot == PROFCTL_UNWIND_LOST ||
		     rule->saves.slots[PROFCTL_UNWIND_SLOT_BP] == PROFCTL_UNWIND_LOST))
		return NOT_PLAIN;
	if (lr_slot == PROFCTL_UNWIND_UNCHANGED)
		return rule->base == SP && rule->offset >= 0 ? PLAIN_LEAF : NOT_PLAIN;
	if (likely(rule->base == SP))
		return rule->offset > 0 ? PLAIN_FROM_SP : NOT_PLAIN;
	return rule->base == BP ? PLAIN_FROM_BP : NOT_PLAIN;
}

/*
 * A run of plain steps, which has no call in it and fits in registers. Until end_run(), these stand
 * for the cursor's own. Few rules need x29, so only the place where it was saved is noted, in
 * @saved_bp, and read when it is needed.
 */
struct run {
	__u64 ip;
	__u64 sp;
	__u64 saved_bp;
	__u32 trail_length;
	bool knows_sp;
};

static __always_inline struct run begin_run(const struct profctl_unwind_cursor *cursor)
{
	return (struct run){ cursor->ip, cursor->regs[SP], 0, trail_length_of(cursor),
			     cursor->known & REGISTER_BIT(SP) };
}

static __always_inline bool has_moved(const struct profctl_unwind_cursor *cursor,
				      const struct run *run)
{
	return run->trail_length != trail_length_of(cursor);
}

/* Returns false, and stays in the same frame, if the rule or the stack is in any way unusual. */
static __always_inline bool run_on(struct profctl_unwind_cursor *cursor, struct run *run,
				   const struct profctl_unwind_rule *rule, enum plain_base base,
				   struct profctl_unwind_memory *memory)
{
	__s64 bp_slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_BP];
	__s64 lr_slot = rule->saves.slots[PROFCTL_UNWIND_SLOT_LR];
	__u64 cfa = run->sp + rule->offset, ip;

	if (unlikely(base == NOT_PLAIN || !run->knows_sp))
		return false;
	if (unlikely(base == PLAIN_FROM_BP)) {
		if (!fetch_bp(cursor, &run->saved_bp, memory) ||
		    !(cursor->known & REGISTER_BIT(BP)))
			return false;
		cfa = cursor->regs[BP] + rule->offset;
		if (cfa <= run->sp)
			return false;
	}
	if (unlikely(base == PLAIN_LEAF)) {
		if (has_moved(cursor, run) || !get_register(cursor, LR, &ip))
			return false;
	} else if (unlikely(!profctl_unwind_read(memory, cfa + lr_slot * WORD, &ip))) {
		return false;
	}
	ip = profctl_unwind_strip(ip);
	if (unlikely(!ip))
		return false;

	if (bp_slot != PROFCTL_UNWIND_UNCHANGED)
		run->saved_bp = cfa + bp_slot * WORD;
	run->ip = ip;
	run->sp = cfa;
	add_to_trail(cursor, &run->trail_length, rule, cfa);
	return true;
}

/* Returns false if a read failed, which breaks the stack only if a caller turns out to need x29. */
static __always_inline bool end_run(struct profctl_unwind_cursor *cursor, struct run *run,
				    struct profctl_unwind_memory *memory)
{
	if (!has_moved(cursor, run))
		return true;
	cursor->ip = run->ip;
	cursor->regs[SP] = run->sp;
	cursor->known &= ~REGISTER_BIT(LR);
	cursor->trail_length = run->trail_length;
	cursor->interrupted = false;
	return fetch_bp(cursor, &run->saved_bp, memory);
}
