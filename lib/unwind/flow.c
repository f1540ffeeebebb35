// SPDX-License-Identifier: MIT
/*
 * Each place where a function may start is given a trial: follow every path from it, tracking the
 * height of the stack. A trial stands if paths agree wherever they meet, and every return finds
 * the return address on top. Data, and blocks that belong to some other function, soon fail that.
 */
#include "unwind/flow.h"

#include <string.h>

#define WORD 8
#define FUNCTION_ALIGNMENT 16
/* With a frame pointer, rbp is this far below the CFA. */
#define BP_HEIGHT 16
#define MAX_HEIGHT (1 << 30)
/* Trials may overlap; this keeps their cost linear. */
#define STEPS_PER_BYTE 8

struct frame {
	int32_t height; /* from rsp to the CFA; 0 if unknown */
	bool has_frame_pointer;
	struct profctl_unwind_saves saves;
};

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
};

struct flow {
	struct decoder *decoder;
	const struct code *code;
	struct site *sites; /* one for each byte */
	size_t *budget;
	size_t steps_left;
	GArray *trial; /* positions of the sites on trial, in the order they were reached */
	bool has_proof;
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

static bool set_height(struct frame *frame, int64_t height)
{
	frame->height = (int32_t)height;
	return height >= WORD && height < MAX_HEIGHT;
}

static bool grow(struct frame *frame, int64_t bytes)
{
	return !frame->height || set_height(frame, frame->height + bytes);
}

static bool overwrite(struct frame *frame, uint8_t number)
{
	int slot = unwind_slot_of(number);

	if (number == PROFCTL_UNWIND_SP)
		frame->height = 0;
	if (number == PROFCTL_UNWIND_BP)
		frame->has_frame_pointer = false;
	if (slot >= 0 && frame->saves.slots[slot] == PROFCTL_UNWIND_UNCHANGED)
		frame->saves.slots[slot] = PROFCTL_UNWIND_LOST;
	return frame->height || frame->has_frame_pointer;
}

static bool push(struct frame *frame, uint8_t number)
{
	int slot = unwind_slot_of(number);

	if (!grow(frame, WORD))
		return false;
	if (slot >= 0 && frame->height && frame->saves.slots[slot] == PROFCTL_UNWIND_UNCHANGED)
		frame->saves.slots[slot] = unwind_slot_at(-frame->height);
	return true;
}

static bool pop(struct frame *frame, uint8_t number)
{
	int slot = unwind_slot_of(number);

	if (!overwrite(frame, number))
		return false;
	if (slot >= 0 && frame->height && frame->saves.slots[slot] == -frame->height / WORD)
		frame->saves.slots[slot] = PROFCTL_UNWIND_UNCHANGED;
	return grow(frame, -WORD);
}

/* Returns false if the instruction makes no sense in this frame. */
static bool execute(struct frame *frame, const struct instruction *instruction)
{
	switch (instruction->effect) {
	case EFFECT_INVALID:
		return false;
	case EFFECT_WRITE:
		return overwrite(frame, instruction->number);
	case EFFECT_PUSH:
		return push(frame, instruction->number);
	case EFFECT_POP:
		return pop(frame, instruction->number);
	case EFFECT_ADD_TO_SP:
		return grow(frame, -(int64_t)instruction->value);
	case EFFECT_SP_FROM_BP:
		return frame->has_frame_pointer &&
		       set_height(frame, BP_HEIGHT - (int64_t)instruction->value);
	case EFFECT_BP_FROM_SP:
		if (!overwrite(frame, PROFCTL_UNWIND_BP))
			return false;
		frame->has_frame_pointer = frame->height == BP_HEIGHT;
		return true;
	case EFFECT_LEAVE:
		return frame->has_frame_pointer && set_height(frame, BP_HEIGHT) &&
		       pop(frame, PROFCTL_UNWIND_BP);
	case EFFECT_RETURN:
		return frame->height == WORD;
	default:
		return true;
	}
}

static bool reach(struct flow *flow, size_t position, const struct frame *frame)
{
	struct site *site;

	if (position >= flow->code->size)
		return true;
	site = &flow->sites[position];
	if (site->standing >= ON_TRIAL) {
		flow->has_proof |= site->standing == PROVEN;
		return site->frame.has_frame_pointer == frame->has_frame_pointer &&
		       (frame->has_frame_pointer || site->frame.height == frame->height);
	}
	site->standing = ON_TRIAL;
	site->frame = *frame;
	g_array_append_val(flow->trial, position);
	return true;
}

/* After a call that does not return may come another function. */
static bool may_start_function(struct flow *flow, size_t position)
{
	return position >= flow->code->size ||
	       !((flow->code->address + position) % FUNCTION_ALIGNMENT) ||
	       decode_at(flow, position)->effect == EFFECT_PADDING;
}

static bool follow(struct flow *flow, size_t position)
{
	const struct instruction *instruction = decode_at(flow, position);
	struct frame frame = flow->sites[position].frame;
	size_t next = position + instruction->length;

	if (!flow->steps_left || !execute(&frame, instruction))
		return false;
	flow->steps_left--;
	flow->has_proof |= instruction->effect == EFFECT_RETURN;
	if ((instruction->effect == EFFECT_BRANCH || instruction->effect == EFFECT_JUMP) &&
	    !reach(flow, position + instruction->value, &frame))
		return false;
	if (!goes_on(instruction))
		return true;
	if (instruction->effect != EFFECT_CALL)
		return reach(flow, next, &frame);
	if (!may_start_function(flow, next))
		reach(flow, next, &frame);
	return true;
}

static enum standing run_trial(struct flow *flow, size_t start, const struct frame *frame)
{
	enum standing verdict;
	bool holds = true;

	flow->has_proof = false;
	g_array_set_size(flow->trial, 0);
	reach(flow, start, frame);
	for (guint i = 0; holds && i < flow->trial->len; i++)
		holds = follow(flow, g_array_index(flow->trial, size_t, i));

	if (!holds)
		verdict = UNREACHED;
	else
		verdict = flow->has_proof ? PROVEN : GUESSED;
	for (guint i = 0; i < flow->trial->len; i++)
		flow->sites[g_array_index(flow->trial, size_t, i)].standing = verdict;
	return verdict;
}

/* Tries two frames; if neither is proven, @likelier is the guess. */
static void try_start(struct flow *flow, size_t position, const struct frame *likelier,
		      const struct frame *other)
{
	if (run_trial(flow, position, likelier) != PROVEN &&
	    run_trial(flow, position, other) != PROVEN && flow->steps_left)
		run_trial(flow, position, likelier);
}

static bool is_filler(const struct instruction *instruction)
{
	return instruction->effect == EFFECT_PADDING || instruction->effect == EFFECT_TRAP ||
	       instruction->effect == EFFECT_INVALID;
}

/* Code that nothing has reached is a new function, or follows a call or an indirect jump. */
static void find_functions(struct flow *flow)
{
	const struct frame fresh = { .height = WORD, .saves = unwind_rule_at_call.saves };
	bool after_end = true, after_call = false;
	struct frame inherited = fresh;

	for (size_t position = 0; position < flow->code->size && *flow->budget;) {
		const struct instruction *instruction = decode_at(flow, position);
		const struct site *site = &flow->sites[position];
		bool is_new = !site->standing && !is_filler(instruction);

		/* An odd number of zeros before a section would swallow its first byte. */
		if (after_end && !site->standing && !flow->code->bytes[position]) {
			position++;
			continue;
		}
		if (is_new && after_call)
			try_start(flow, position, &inherited, &fresh);
		else if (is_new && after_end)
			try_start(flow, position, &fresh, &inherited);
		if (instruction->effect != EFFECT_PADDING) {
			after_call = site->standing && site->standing != ENTRY &&
				     instruction->effect == EFFECT_CALL;
			after_end = !goes_on(instruction) || instruction->effect == EFFECT_CALL;
			if (after_call || (site->standing && site->frame.height > WORD &&
					   instruction->effect == EFFECT_JUMP_INDIRECT))
				inherited = site->frame;
		}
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
	struct profctl_unwind_rule rule = {
		.kind = PROFCTL_UNWIND_OFFSET,
		.base = site->frame.has_frame_pointer ? PROFCTL_UNWIND_BP : PROFCTL_UNWIND_SP,
		.offset = site->frame.has_frame_pointer ? BP_HEIGHT : site->frame.height,
		.saves = site->frame.saves,
	};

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
	g_autoptr(GArray) trial = g_array_new(FALSE, FALSE, sizeof(size_t));
	g_autofree struct site *sites = g_new0(struct site, code->size);
	struct flow flow = {
		.decoder = decoder,
		.code = code,
		.sites = sites,
		.budget = budget,
		.steps_left = code->size * STEPS_PER_BYTE,
		.trial = trial,
	};

	mark_entry(&flow, entry - code->address);
	find_functions(&flow);
	add_rows(builder, &flow);
}
