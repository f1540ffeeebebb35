// SPDX-License-Identifier: MIT
/*
 * Each place where a function may start is given a trial: follow every path from it, tracking the
 * height of the stack. A trial stands if paths agree wherever they meet, and every return finds
 * the return address on top. Data, and blocks that belong to some other function, soon fail that.
 */
#include "unwind/flow.h"

#include <string.h>

#include "unwind/frame.h"

#define FUNCTION_ALIGNMENT 16
#define STACK_ALIGNMENT 16
/* Trials may overlap; this keeps their cost linear. */
#define STEPS_PER_INSTRUCTION 16

enum standing {
	UNREACHED,
	GUESSED, /* by a trial that met no return; a later one may overrule it */
	ON_TRIAL,
	PROVEN,
	ENTRY,
};

struct site {
	struct instruction instruction; /* of length 0 until decoded */
	struct frame frame; /* before the instruction */
	uint8_t standing;
	bool is_called;
};

struct visit {
	size_t position;
	struct site before;
};

struct flow {
	struct decoder *decoder;
	const struct code *code;
	struct site *sites; /* one for each byte */
	size_t *budget;
	size_t steps_left;
	GArray *trial; /* a struct visit for each site on trial */
	GArray *calls; /* positions of calls that the trial has yet to return from */
	bool has_proof;
	bool needs_proof;
};

static const struct instruction *decode_at(struct flow *flow, size_t position)
{
	static const struct instruction unread = { .effect = EFFECT_INVALID, .length = 1 };
	struct instruction *instruction = &flow->sites[position].instruction;

	if (instruction->length)
		return instruction;
	if (!*flow->budget)
		return &unread;
	--*flow->budget;
	*instruction = decoder_read(flow->decoder, flow->code->bytes + position,
				    flow->code->size - position);
	return instruction;
}

static bool goes_on(const struct instruction *instruction)
{
	return instruction->effect != EFFECT_INVALID && instruction->effect < EFFECT_JUMP;
}

static bool reach(struct flow *flow, size_t position, const struct frame *frame)
{
	struct site *site;

	if (position >= flow->code->size)
		return true;
	site = &flow->sites[position];
	if (site->standing && frame_agrees(&site->frame, frame)) {
		flow->has_proof |= site->standing == PROVEN;
		return true;
	}
	if (site->standing >= ON_TRIAL || (site->is_called && frame->height != WORD))
		return false;
	flow->needs_proof |= site->standing == GUESSED;
	g_array_append_vals(flow->trial, &(struct visit){ position, *site }, 1);
	site->standing = ON_TRIAL;
	site->frame = *frame;
	return true;
}

static size_t skip_padding(struct flow *flow, size_t position)
{
	while (position < flow->code->size && decode_at(flow, position)->effect == EFFECT_PADDING)
		position += decode_at(flow, position)->length;
	return position;
}

/* A call may not return, and then another function may follow it. */
static bool starts_function(struct flow *flow, size_t position)
{
	const struct instruction *first;

	position = skip_padding(flow, position);
	if (position >= flow->code->size || flow->sites[position].is_called)
		return true;
	first = decode_at(flow, position);
	return !((flow->code->address + position) % FUNCTION_ALIGNMENT) &&
	       ((first->effect == EFFECT_PUSH && first->number != NO_REGISTER) ||
		(first->effect == EFFECT_ADD_TO_SP && first->value < 0));
}

static bool follow(struct flow *flow, size_t position)
{
	const struct instruction *instruction = decode_at(flow, position);
	struct frame frame = flow->sites[position].frame;

	if (!flow->steps_left || !frame_execute(&frame, instruction))
		return false;
	flow->steps_left--;
	flow->has_proof |= instruction->effect == EFFECT_RETURN;
	if (instruction->effect == EFFECT_CALL) {
		/* The ABI wants the stack aligned at a call. */
		flow->needs_proof |= frame.height % STACK_ALIGNMENT;
		g_array_append_val(flow->calls, position);
		return true;
	}
	if ((instruction->effect == EFFECT_BRANCH || instruction->effect == EFFECT_JUMP) &&
	    !reach(flow, position + instruction->value, &frame))
		return false;
	return !goes_on(instruction) || reach(flow, position + instruction->length, &frame);
}

/*
 * What follows a call that does not return is the target of some jump, which should get there
 * first. Such calls tend to come last, so this goes on from the lowest.
 */
static void return_from_a_call(struct flow *flow)
{
	const size_t *calls = &g_array_index(flow->calls, size_t, 0);
	const struct site *call;
	guint lowest = 0;
	size_t next;

	for (guint i = 1; i < flow->calls->len; i++) {
		if (calls[i] < calls[lowest])
			lowest = i;
	}
	call = &flow->sites[calls[lowest]];
	next = calls[lowest] + call->instruction.length;
	g_array_remove_index_fast(flow->calls, lowest);
	if (!starts_function(flow, next))
		reach(flow, skip_padding(flow, next), &call->frame);
}

static void undo_from(struct flow *flow, guint first)
{
	for (guint i = first; i < flow->trial->len; i++) {
		const struct visit *visit = &g_array_index(flow->trial, struct visit, i);

		flow->sites[visit->position].standing = visit->before.standing;
		flow->sites[visit->position].frame = visit->before.frame;
	}
	g_array_set_size(flow->trial, first);
}

/* Follows the trial's sites from number @first on. If that fails, they are as they were. */
static bool follow_from(struct flow *flow, guint first)
{
	bool had_proof = flow->has_proof;
	guint calls = flow->calls->len;

	for (guint i = first; i < flow->trial->len; i++) {
		if (follow(flow, g_array_index(flow->trial, struct visit, i).position))
			continue;
		undo_from(flow, first);
		g_array_set_size(flow->calls, calls);
		flow->has_proof = had_proof;
		return false;
	}
	return true;
}

static bool run_trial(struct flow *flow, size_t start, const struct frame *frame, bool needs_proof)
{
	flow->has_proof = false;
	flow->needs_proof = needs_proof;
	g_array_set_size(flow->trial, 0);
	if (!reach(flow, start, frame) || !follow_from(flow, 0))
		return false;
	while (flow->calls->len) {
		guint first = flow->trial->len;

		/* Nonsense after a call may only mean that it does not return. */
		return_from_a_call(flow);
		if (!follow_from(flow, first))
			flow->needs_proof = true;
	}
	if (flow->needs_proof && !flow->has_proof) {
		undo_from(flow, 0);
		return false;
	}
	for (guint i = 0; i < flow->trial->len; i++) {
		size_t position = g_array_index(flow->trial, struct visit, i).position;

		flow->sites[position].standing = flow->has_proof ? PROVEN : GUESSED;
	}
	return true;
}

static void try_start(struct flow *flow, size_t position, const struct frame *likelier,
		      const struct frame *other)
{
	if (!run_trial(flow, position, likelier, true) && !run_trial(flow, position, other, true) &&
	    !run_trial(flow, position, likelier, false))
		run_trial(flow, position, other, false);
}

static void mark_called(struct flow *flow)
{
	for (size_t position = 0; position < flow->code->size && *flow->budget;) {
		const struct instruction *instruction = decode_at(flow, position);
		size_t target = position + instruction->value;

		if (instruction->effect == EFFECT_CALL && target != position &&
		    target < flow->code->size)
			flow->sites[target].is_called = true;
		position += instruction->length;
	}
}

static bool is_filler(const struct instruction *instruction)
{
	return instruction->effect == EFFECT_PADDING || instruction->effect == EFFECT_TRAP ||
	       instruction->effect == EFFECT_INVALID;
}

/* Code that nothing has reached is a new function, or the target of an indirect jump. */
static void find_functions(struct flow *flow)
{
	const struct frame fresh = { .height = WORD, .saves = unwind_rule_at_call.saves };
	struct frame at_jump = fresh;
	bool after_end = true;

	for (size_t position = 0; position < flow->code->size;) {
		const struct instruction *instruction = decode_at(flow, position);
		const struct site *site = &flow->sites[position];

		/* An odd number of zeros before a section would swallow its first byte. */
		if (after_end && !site->standing && !flow->code->bytes[position]) {
			position++;
			continue;
		}
		if (site->is_called) {
			at_jump = fresh;
			run_trial(flow, position, &fresh, false);
		} else if (after_end && !site->standing && !is_filler(instruction)) {
			try_start(flow, position, &fresh, &at_jump);
		}
		if (instruction->effect != EFFECT_PADDING)
			after_end = !goes_on(instruction) || instruction->effect == EFFECT_CALL;
		if (site->standing && site->standing != ENTRY && site->frame.height != WORD &&
		    instruction->effect == EFFECT_JUMP_INDIRECT)
			at_jump = site->frame;
		position += instruction->length;
	}
}

/* A library's entry address may be that of any function, so look for what start-up code does. */
static bool is_start_up_code(const uint8_t *bytes, size_t size)
{
	static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
	static const uint8_t pass_sp[] = { 0x48, 0x89, 0xe7 }; /* mov %rsp, %rdi */
	static const uint8_t clear_rbp[] = { 0x48, 0x31, 0xed };
	static const uint8_t clear_ebp[] = { 0x31, 0xed };

	if (size < sizeof(endbr64) + sizeof(pass_sp))
		return false;
	if (!memcmp(bytes, endbr64, sizeof(endbr64)))
		bytes += sizeof(endbr64);
	return !memcmp(bytes, pass_sp, sizeof(pass_sp)) ||
	       !memcmp(bytes, clear_rbp, sizeof(clear_rbp)) ||
	       !memcmp(bytes, clear_ebp, sizeof(clear_ebp));
}

static void mark_entry(struct flow *flow, size_t position)
{
	if (position >= flow->code->size ||
	    !is_start_up_code(flow->code->bytes + position, flow->code->size - position))
		return;
	while (position < flow->code->size) {
		const struct instruction *instruction = decode_at(flow, position);

		flow->sites[position].standing = ENTRY;
		position += instruction->length;
		if (!goes_on(instruction) ||
		    (instruction->effect == EFFECT_CALL && position < flow->code->size &&
		     decode_at(flow, position)->effect == EFFECT_PADDING))
			return;
	}
}

static void add_site(struct builder *builder, uint64_t address, const struct site *site)
{
	struct profctl_unwind_rule rule = frame_rule(&site->frame);

	if (site->standing == UNREACHED)
		builder_add_kind(builder, address, PROFCTL_UNWIND_FRAME_POINTER);
	else if (site->standing == ENTRY)
		builder_add_kind(builder, address, PROFCTL_UNWIND_ENTRY);
	else
		builder_add(builder, address, &rule);
}

static void add_rows(struct builder *builder, const struct flow *flow)
{
	size_t covered = 0;

	for (size_t position = 0; position < flow->code->size; position++) {
		const struct site *site = &flow->sites[position];

		if (!site->standing && position != covered)
			continue;
		/* Padding that no trial reached runs, if at all, with the frame before it. */
		if (site->standing || !position || site->instruction.effect != EFFECT_PADDING)
			add_site(builder, flow->code->address + position, site);
		if (site->standing || site->instruction.effect == EFFECT_PADDING)
			covered = position + site->instruction.length;
	}
}

void flow_compile(struct builder *builder, struct decoder *decoder, const struct code *code,
		  uint64_t entry, size_t *budget)
{
	g_autoptr(GArray) trial = g_array_new(FALSE, FALSE, sizeof(struct visit));
	g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(size_t));
	g_autofree struct site *sites = g_new0(struct site, code->size);
	struct flow flow = {
		.decoder = decoder,
		.code = code,
		.sites = sites,
		.budget = budget,
		.steps_left = MIN(code->size, *budget) * STEPS_PER_INSTRUCTION,
		.trial = trial,
		.calls = calls,
	};

	mark_entry(&flow, entry - code->address);
	mark_called(&flow);
	find_functions(&flow);
	add_rows(builder, &flow);
}
