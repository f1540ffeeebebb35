// SPDX-License-Identifier: MIT
/*
 * Each instruction that nothing leads to yet is taken for the start of a function, or else for a case
 * of the last jump through a table. All paths from it are followed. If one ends in a return with the
 * frame still there, or meets code that has another frame, the guess was wrong and is taken back.
 */
#include "unwind/flow.h"

#include <string.h>

#include "unwind/frame_arm64.h"

/* mov x8, #number; the same with w8 differs only in the top bit. */
#define SETS_CALL(code, number) (((code) | 1U << 31) == (0xd2800008 | (number) << 5))
#define CALL_SIGRETURN 139
#define CALL_CLONE 220
#define CALL_CLONE3 435
/* mov x1, sp: as in vfork(), the child has no stack of its own. */
#define CODE_SAME_STACK 0x910003e1
/* How far before its svc a call is set up. */
#define SET_UP 8

enum role {
	UNREACHED,
	HAS_FRAME,
	AFTER_CLONE, /* has one too, unless it is the child that runs here */
	OUTERMOST,
	SIGNAL_RETURN,
	GIVEN_UP,
};

struct site {
	struct arm64_frame frame;
	uint32_t code;
	uint8_t role;
	bool is_called;
	bool ends_piece; /* the next site is not at the next address */
};

struct flow {
	const struct flow_code *codes;
	size_t nr_codes;
	struct vector firsts; /* uint32_t: for each of @codes, the index of its first site */
	struct vector sites;
	struct vector
		reached; /* uint32_t: the sites of the present guess, in the order of their visits */
	struct arm64_frame at_table; /* of the last jump through one */
	bool has_table;
	bool is_one_function;
	struct arm64_frame body; /* if so, its frame between prologue and epilogue */
	bool is_out_of_memory;
};

static struct site *site_at(const struct flow *flow, size_t index)
{
	return (struct site *)flow->sites.items + index;
}

static uint32_t first_of(const struct flow *flow, size_t piece)
{
	return ((const uint32_t *)flow->firsts.items)[piece];
}

static uint64_t start_of(const struct flow_code *code)
{
	return (code->address + ARM64_LENGTH - 1) & -(uint64_t)ARM64_LENGTH;
}

static size_t count_of(const struct flow_code *code)
{
	size_t skipped = start_of(code) - code->address;

	return code->size > skipped ? (code->size - skipped) / ARM64_LENGTH : 0;
}

static uint64_t address_of(const struct flow *flow, size_t index)
{
	size_t low = 0;

	for (size_t count = flow->nr_codes; count > 1; count -= count / 2)
		low += first_of(flow, low + count / 2) <= index ? count / 2 : 0;
	return start_of(&flow->codes[low]) + (index - first_of(flow, low)) * ARM64_LENGTH;
}

/* NULL if it is in none of the pieces. */
static struct site *find_site(const struct flow *flow, uint64_t address)
{
	size_t low = 0, within;

	for (size_t count = flow->nr_codes; count > 1; count -= count / 2)
		low += flow->codes[low + count / 2].address <= address ? count / 2 : 0;
	within = (address - start_of(&flow->codes[low])) / ARM64_LENGTH;
	return within < count_of(&flow->codes[low]) ? site_at(flow, first_of(flow, low) + within) :
						      NULL;
}

static struct site *target_of(const struct flow *flow, const struct site *site, int64_t distance)
{
	return distance ? find_site(flow, address_of(flow, site - site_at(flow, 0)) + distance) :
			  NULL;
}

static bool load(struct flow *flow)
{
	for (size_t piece = 0; piece < flow->nr_codes; piece++) {
		const struct flow_code *code = &flow->codes[piece];
		const uint8_t *next = code->bytes + (start_of(code) - code->address);
		uint32_t *first = vector_append(&flow->firsts, sizeof(*first));

		if (!first)
			return false;
		*first = flow->sites.count;
		for (size_t left = count_of(code); left; left--, next += ARM64_LENGTH) {
			struct site *site = vector_append(&flow->sites, sizeof(*site));

			if (!site)
				return false;
			*site = (struct site){ .ends_piece = left == 1 };
			memcpy(&site->code, next, sizeof(site->code));
		}
	}
	return true;
}

/* A return address is looked up by the instruction before it, which is a nop for that reason. */
static void mark_landmarks(struct flow *flow)
{
	for (size_t i = 0; i < flow->sites.count; i++) {
		struct site *site = site_at(flow, i), *callee;
		int64_t distance;

		callee = arm64_flow_of(site->code, &distance) == FLOW_CALL ?
				 target_of(flow, site, distance) :
				 NULL;
		if (callee)
			callee->is_called = true;
		if (site->ends_piece || !SETS_CALL(site->code, CALL_SIGRETURN) ||
		    site[1].code != ARM64_SVC)
			continue;
		site[0].role = site[1].role = SIGNAL_RETURN;
		if (i && !site[-1].ends_piece && site[-1].code == ARM64_NOP)
			site[-1].role = SIGNAL_RETURN;
	}
}

/* Whether the svc at @code, which has @before instructions before it, starts a child on a new stack. */
static bool is_clone(const void *code, size_t stride, size_t before)
{
	bool clones = false;

	for (size_t back = 1; back <= before && back <= SET_UP; back++) {
		uint32_t earlier;

		memcpy(&earlier, (const char *)code - back * stride, sizeof(earlier));
		if (earlier == CODE_SAME_STACK || earlier == ARM64_SVC)
			return earlier == ARM64_SVC && clones;
		clones |= SETS_CALL(earlier, CALL_CLONE) || SETS_CALL(earlier, CALL_CLONE3);
	}
	return clones;
}

static bool is_same_frame(const struct arm64_frame *a, const struct arm64_frame *b)
{
	/* After alloca() the stack pointer differs from path to path, and is of no use on any. */
	return a->saved_fp == b->saved_fp && a->saved_lr == b->saved_lr &&
	       (a->sp == b->sp || (a->fp == b->fp && a->fp != FRAME_UNKNOWN));
}

static bool enqueue(struct flow *flow, const struct site *site)
{
	uint32_t *index = vector_append(&flow->reached, sizeof(*index));

	flow->is_out_of_memory |= !index;
	if (index)
		*index = site - site_at(flow, 0);
	return index;
}

/* Returns false if that contradicts what is known. */
static bool reach(struct flow *flow, struct site *site, enum role role,
		  const struct arm64_frame *frame)
{
	bool knows_less;

	if (!site || site->role == SIGNAL_RETURN || site->role == GIVEN_UP)
		return true;
	if (site->role == UNREACHED) {
		site->role = role;
		site->frame = *frame;
		return enqueue(flow, site);
	}
	if (role == OUTERMOST || site->role == OUTERMOST)
		return true;
	if (!is_same_frame(&site->frame, frame))
		return false;
	knows_less = arm64_frame_merge_preserved(&site->frame, frame);
	if (site->frame.sp != frame->sp && site->frame.sp != FRAME_UNKNOWN) {
		site->frame.sp = FRAME_UNKNOWN;
		knows_less = true;
	}
	return !knows_less || enqueue(flow, site);
}

/* A call that never returns may be the last instruction of its function. */
static struct site *site_after(struct site *site, enum arm64_flow kind)
{
	if (site->ends_piece || (kind != FLOW_ON && kind != FLOW_CALL && kind != FLOW_BRANCH))
		return NULL;
	if (site[1].is_called || (kind == FLOW_CALL && arm64_is_prologue(site[1].code)))
		return NULL;
	return site + 1;
}

/* Of frames that differ, one after alloca() holds for the others too. */
static void note_body(struct flow *flow, const struct arm64_frame *frame)
{
	if (frame->sp && (!flow->body.sp || frame->sp == FRAME_UNKNOWN))
		flow->body = *frame;
}

static bool visit(struct flow *flow, size_t index)
{
	struct site *site = site_at(flow, index), *target;
	enum role role = site->role, role_at_target = site->role;
	struct arm64_frame frame = site->frame;
	enum arm64_flow kind;
	int64_t distance;

	kind = arm64_flow_of(site->code, &distance);
	target = kind == FLOW_CALL ? NULL : target_of(flow, site, distance);
	if (role == OUTERMOST)
		return reach(flow, site_after(site, kind), role, &frame) &&
		       reach(flow, target && !target->is_called ? target : NULL, role, &frame);
	if (kind == FLOW_RETURN)
		return arm64_frame_is_at_call(&frame);
	if (kind == FLOW_JUMP_INDIRECT) {
		flow->at_table = frame;
		flow->has_table = true;
	}
	if (kind == FLOW_CALL || kind == FLOW_JUMP_INDIRECT)
		note_body(flow, &frame);
	arm64_frame_advance(&frame, site->code);
	/* What follows a call that never returns may be a way out that has no frame. */
	if (kind == FLOW_CALL && flow->is_one_function) {
		reach(flow, site_after(site, kind), role, &frame);
		return frame.saved_lr != FRAME_UNKNOWN;
	}
	if (frame.sp < 0 && frame.sp != FRAME_UNKNOWN)
		return false;
	if (site->code == ARM64_SVC && is_clone(&site->code, sizeof(*site), index))
		role = AFTER_CLONE;
	/* The first branch after it is the child's. */
	if (role == AFTER_CLONE && kind == FLOW_BRANCH) {
		role_at_target = OUTERMOST;
		role = HAS_FRAME;
	}
	return reach(flow, site_after(site, kind), role, &frame) &&
	       reach(flow, target, role_at_target, &frame);
}

/* What a wrong guess has reached gets @role_if_wrong. */
static bool guess(struct flow *flow, struct site *start, enum role role, struct arm64_frame frame,
		  enum role role_if_wrong)
{
	const uint32_t *reached;
	bool holds;

	flow->reached.count = 0;
	holds = reach(flow, start, role, &frame);
	for (size_t i = 0; holds && i < flow->reached.count; i++)
		holds = visit(flow, ((const uint32_t *)flow->reached.items)[i]);
	reached = flow->reached.items;
	for (size_t i = 0; !holds && i < flow->reached.count; i++)
		site_at(flow, reached[i])->role = role_if_wrong;
	return holds;
}

/* Padding leads on to a function or to a case alike. */
static bool is_filler(const struct site *site)
{
	int64_t distance;

	return site->code == ARM64_NOP || arm64_flow_of(site->code, &distance) == FLOW_TRAP;
}

/* Each site is given up after its second guess at the latest, so the work stays linear. */
static void explain(struct flow *flow, struct site *site)
{
	struct arm64_frame at_table = flow->at_table;
	bool is_function = site->is_called || arm64_is_prologue(site->code);

	if (!site->is_called && is_filler(site)) {
		site->role = GIVEN_UP;
		return;
	}
	flow->has_table &= !is_function;
	if (flow->has_table && guess(flow, site, HAS_FRAME, at_table, UNREACHED))
		return;
	flow->has_table = false;
	guess(flow, site, HAS_FRAME, ARM64_FRAME_AT_CALL, GIVEN_UP);
}

/* Not all of them are padding: some functions start with a nop in place of a landing pad. */
static void explain_nops(struct flow *flow)
{
	for (size_t i = flow->sites.count; i--;) {
		struct site *site = site_at(flow, i);

		if (site->role == GIVEN_UP && site->code == ARM64_NOP && !site->ends_piece &&
		    site[1].role == HAS_FRAME) {
			site->role = HAS_FRAME;
			site->frame = site[1].frame;
		}
	}
}

static bool follow(struct flow *flow, uint64_t entry)
{
	struct site *outermost;

	if (!load(flow))
		return false;
	mark_landmarks(flow);
	outermost = entry ? find_site(flow, entry) : NULL;
	if (outermost)
		guess(flow, outermost, OUTERMOST, ARM64_FRAME_AT_CALL, GIVEN_UP);
	for (size_t i = 0; i < flow->sites.count; i++) {
		if (site_at(flow, i)->role == UNREACHED)
			explain(flow, site_at(flow, i));
	}
	explain_nops(flow);
	return !flow->is_out_of_memory;
}

static struct profctl_unwind_rule rule_of(const struct site *site)
{
	static const uint8_t kinds[] = { [UNREACHED] = PROFCTL_UNWIND_UNKNOWN,
					 [OUTERMOST] = PROFCTL_UNWIND_ENTRY,
					 [SIGNAL_RETURN] = PROFCTL_UNWIND_SIGNAL,
					 [GIVEN_UP] = PROFCTL_UNWIND_UNKNOWN };
	struct profctl_unwind_rule rule = { .kind = site ? kinds[site->role] :
							   PROFCTL_UNWIND_UNKNOWN };

	if (!site || (site->role != HAS_FRAME && site->role != AFTER_CLONE))
		return rule;
	rule = arm64_frame_rule(&site->frame);
	if (site->role == AFTER_CLONE && rule.kind == PROFCTL_UNWIND_OFFSET)
		rule.kind = PROFCTL_UNWIND_CLONE;
	return rule;
}

static bool add_rows(const struct flow *flow, size_t piece, struct vector *rows)
{
	const struct flow_code *code = &flow->codes[piece];
	struct flow_row *row = NULL;

	for (size_t i = 0; !row || i < count_of(code); i++) {
		struct profctl_unwind_rule rule =
			rule_of(count_of(code) ? site_at(flow, first_of(flow, piece) + i) : NULL);

		if (row && !memcmp(&row->rule, &rule, sizeof(rule)))
			continue;
		row = vector_append(rows, sizeof(*row));
		if (!row)
			return false;
		*row = (struct flow_row){ i ? start_of(code) + i * ARM64_LENGTH : code->address,
					  rule };
	}
	return true;
}

static void flow_clear(struct flow *flow)
{
	vector_free(&flow->firsts);
	vector_free(&flow->sites);
	vector_free(&flow->reached);
}

bool flow_find_rules(const struct flow_code *codes, size_t count, uint64_t entry,
		     struct vector *rows)
{
	struct flow flow = { .codes = codes, .nr_codes = count };
	bool is_done = !count || follow(&flow, entry);

	for (size_t piece = 0; is_done && piece < count; piece++)
		is_done = add_rows(&flow, piece, rows);
	flow_clear(&flow);
	return is_done;
}

/* What no path leads to is a case of a table or the handler of an exception, mostly in the body. */
static void explain_function(struct flow *flow)
{
	if (!guess(flow, site_at(flow, 0), HAS_FRAME, ARM64_FRAME_AT_CALL, GIVEN_UP))
		return;
	for (size_t i = 0; i < flow->sites.count; i++) {
		struct site *site = site_at(flow, i);

		if (site->role != UNREACHED || is_filler(site) || !flow->body.sp)
			continue;
		if (!guess(flow, site, HAS_FRAME, flow->body, UNREACHED))
			guess(flow, site, HAS_FRAME, ARM64_FRAME_AT_CALL, GIVEN_UP);
	}
}

bool flow_trace_function(const struct flow_code *function, struct vector *rows)
{
	struct flow flow = { .codes = function, .nr_codes = 1, .is_one_function = true };
	bool is_done = load(&flow) && flow.sites.count;

	if (is_done)
		explain_function(&flow);
	is_done = is_done && !flow.is_out_of_memory && add_rows(&flow, 0, rows);
	flow_clear(&flow);
	return is_done;
}

int32_t flow_find_height(const struct flow_code *function, uint64_t address)
{
	struct flow flow = { .codes = function, .nr_codes = 1 };
	const struct site *site = follow(&flow, 0) ? find_site(&flow, address) : NULL;
	int32_t height = site && site->role == HAS_FRAME ? site->frame.sp : 0;

	flow_clear(&flow);
	return height == FRAME_UNKNOWN ? 0 : height;
}

/* A child that has a stack of its own has left the caller's, too. */
bool flow_uses_stack(const uint8_t *bytes, size_t size)
{
	struct arm64_frame frame = ARM64_FRAME_AT_CALL;

	for (size_t at = 0; at + ARM64_LENGTH <= size && at < FLOW_PROLOGUE_SIZE;
	     at += ARM64_LENGTH) {
		uint32_t code;

		memcpy(&code, bytes + at, sizeof(code));
		arm64_frame_advance(&frame, code);
		if (!arm64_frame_is_at_call(&frame) ||
		    (code == ARM64_SVC && is_clone(bytes + at, sizeof(code), at / sizeof(code))))
			return true;
	}
	return false;
}

size_t flow_find_final_return(const uint8_t *bytes, size_t size)
{
	int64_t distance;
	uint32_t code;

	if (size < sizeof(code))
		return size;
	memcpy(&code, bytes + size - sizeof(code), sizeof(code));
	return arm64_flow_of(code, &distance) == FLOW_RETURN ? size - sizeof(code) : size;
}
