// SPDX-License-Identifier: MIT
/*
 * The frame is certain at two kinds of instruction: one that is called, and a return. From those it
 * spreads along the flow of control, forward and backward, so that a block which only a jump table
 * reaches is known by its way out, and a function that never returns by its way in.
 *
 * Everything else is a guess: that a call returns, and that code which nothing reaches starts a
 * function. Guesses are made in the order of their likelihood. Each is a trial, which is taken back
 * if it contradicts what is known.
 */
#include "unwind/sites_x86.h"

#define STACK_ALIGNMENT 16
/* Trials may overlap; this keeps their cost linear. */
#define STEPS_PER_SITE 32
/* A jump from further away is to a rare path, which the compiler has put beside strangers. */
#define NEAR 2048
/* How many instructions a prologue or an epilogue may be mixed with. */
#define PROLOGUE_REACH 12
#define EPILOGUE_REACH 4

/* Guesses that a call returns, the safest first. Each is from its known side to the other. */
enum crossing {
	BACK_FROM_SEQUEL, /* nothing else leads to what follows the call */
	ON_TO_SEQUEL,
	ON_TO_LABEL, /* a jump does, from nearby */
	BACK_FROM_LABEL,
	/* These wait until the starts of functions have been guessed. */
	ON_TO_STRANGER,
	BACK_FROM_STRANGER,
	NR_CROSSINGS,
	NO_CROSSING = NR_CROSSINGS,
};

struct change {
	uint32_t index;
	uint8_t standing;
	struct x86_frame frame;
};

struct flow {
	struct x86_site *sites;
	uint32_t count;
	uint64_t address; /* of place 0 */
	size_t steps_left;
	bool lacks_memory;
	bool is_trial;
	bool needs_aligned_calls;
	bool has_uneven_loop; /* in this spread: each round leaves the stack at another height */
	/* What the sites were before this spread. It is the queue of those to go on from, too. */
	struct vector changes;
	struct vector calls[NR_CROSSINGS]; /* indexes */
};

static bool is_call(const struct x86_site *site)
{
	/* A system call may not return either. */
	return site->instruction.effect == EFFECT_CALL ||
	       site->instruction.effect == EFFECT_SYSCALL;
}

/* The ABI wants this of a call, though assembly may call its own parts as it likes. */
static bool is_aligned(const struct x86_frame *frame)
{
	return !(frame->height % STACK_ALIGNMENT);
}

static const struct x86_site *skip_padding(const struct x86_site *site)
{
	for (int i = 0; i < PROLOGUE_REACH && !site->first_jumper && !site->is_called &&
			site->instruction.effect == EFFECT_PADDING;
	     i++)
		site++;
	return site;
}

static int64_t growth(const struct x86_instruction *instruction)
{
	if (instruction->effect == EFFECT_PUSH)
		return WORD;
	if (instruction->effect == EFFECT_POP || instruction->effect == EFFECT_LEAVE)
		return -WORD;
	if (instruction->effect == EFFECT_MOVE && instruction->reg == PROFCTL_UNWIND_SP &&
	    instruction->base == PROFCTL_UNWIND_SP)
		return -(int64_t)instruction->value;
	return 0;
}

/* Whether the code saves a register that calls preserve, before it changes any. */
static bool has_prologue(const struct x86_site *site)
{
	struct x86_frame frame = x86_frame_at_call;

	for (int i = 0; i < PROLOGUE_REACH && x86_site_goes_on(site) && !is_call(site);
	     i++, site++) {
		if (x86_frame_forward(&frame, &site->instruction) != OUTCOME_KNOWN)
			return false;
		for (int slot = 0; slot < PROFCTL_UNWIND_SLOTS; slot++) {
			if (frame.slots[slot] != PROFCTL_UNWIND_UNCHANGED)
				return frame.slots[slot] != PROFCTL_UNWIND_LOST;
		}
	}
	return false;
}

static bool has_epilogue(const struct x86_site *site)
{
	for (int i = 0; i < EPILOGUE_REACH && !site->first_jumper; i++) {
		if (!x86_site_goes_on(--site) || is_call(site))
			break;
		if (growth(&site->instruction))
			return growth(&site->instruction) < 0;
	}
	return false;
}

static bool is_near(const struct x86_site *a, const struct x86_site *b)
{
	return a->place - b->place + NEAR < 2 * NEAR;
}

/* Whether a function may start right after a call, which then does not return. */
static bool may_start_function(const struct flow *flow, const struct x86_site *site)
{
	return has_prologue(site) ||
	       (!site->first_jumper && !((flow->address + site->place) % ARCH_FUNCTION_ALIGNMENT));
}

static enum crossing rank_crossing(const struct flow *flow, const struct x86_site *call,
				   bool is_backward)
{
	const struct x86_site *next = skip_padding(call + 1);
	bool is_stranger;

	if (next->is_called || next->standing > SITE_KNOWN)
		return NO_CROSSING;
	/* Only a function or a case of a switch is worth padding, if no jump names it. */
	if (next != call + 1 && !next->first_jumper)
		return is_backward && next->frame.height == WORD ? NO_CROSSING :
		       is_backward				 ? BACK_FROM_STRANGER :
								   ON_TO_STRANGER;
	is_stranger = next->first_jumper && !is_near(next, &flow->sites[next->first_jumper]);
	if (!is_backward) {
		if (is_stranger || may_start_function(flow, next))
			return ON_TO_STRANGER;
		return next->first_jumper ? ON_TO_LABEL : ON_TO_SEQUEL;
	}
	if (next->frame.height == WORD && has_prologue(next))
		return NO_CROSSING;
	if (is_stranger || (call->instruction.effect == EFFECT_CALL && !is_aligned(&next->frame)))
		return BACK_FROM_STRANGER;
	return next->first_jumper ? BACK_FROM_LABEL : BACK_FROM_SEQUEL;
}

static void put_off(struct flow *flow, uint32_t call, bool is_backward)
{
	enum crossing crossing = rank_crossing(flow, &flow->sites[call], is_backward);
	uint32_t *entry;

	if (crossing == NO_CROSSING)
		return;
	entry = vector_append(&flow->calls[crossing], sizeof(*entry));
	if (entry)
		*entry = call;
	flow->lacks_memory |= !entry;
}

static void change_site(struct flow *flow, uint32_t index, const struct x86_frame *frame)
{
	struct change *change = vector_append(&flow->changes, sizeof(*change));
	struct x86_site *site = &flow->sites[index];

	flow->lacks_memory |= !change;
	if (!change)
		return;
	*change = (struct change){ index, site->standing, site->frame };
	site->standing = SITE_KNOWN;
	site->frame = *frame;
}

/* These return false on a contradiction. */
static bool reach(struct flow *flow, uint32_t index, const struct x86_frame *frame)
{
	const struct x86_site *site = &flow->sites[index];
	struct x86_frame narrowed = site->frame;

	if (site->standing == SITE_OPEN)
		change_site(flow, index, frame);
	else if (site->standing == SITE_KNOWN && x86_frame_narrow(&narrowed, frame))
		change_site(flow, index, &narrowed);
	return site->standing != SITE_KNOWN || !x86_frames_conflict(&site->frame, frame);
}

static bool reach_back(struct flow *flow, uint32_t index, struct x86_frame frame)
{
	const struct x86_site *site = &flow->sites[index];
	enum x86_outcome outcome;

	if (site->standing > SITE_KNOWN)
		return true;
	outcome = x86_frame_backward(&frame, &site->instruction);
	if (outcome != OUTCOME_KNOWN)
		return outcome == OUTCOME_LOST;
	if (site->standing == SITE_OPEN)
		change_site(flow, index, &frame);
	return !x86_frames_conflict(&site->frame, &frame);
}

static bool go_forward(struct flow *flow, uint32_t index)
{
	const struct x86_site *site = &flow->sites[index];
	struct x86_frame frame = site->frame;
	enum x86_outcome outcome;
	bool agrees = true;

	if (is_call(site)) {
		if (site[1].standing == SITE_OPEN)
			put_off(flow, index, false);
		return !flow->needs_aligned_calls || site->instruction.effect != EFFECT_CALL ||
		       is_aligned(&frame);
	}
	outcome = x86_frame_forward(&frame, &site->instruction);
	if (outcome != OUTCOME_KNOWN)
		return outcome == OUTCOME_LOST;
	if (site->target)
		agrees = reach(flow, site->target, &frame);
	flow->has_uneven_loop |= !agrees && site->target <= index &&
				 is_near(site, &flow->sites[site->target]);
	return (!x86_site_goes_on(site) || reach(flow, index + 1, &frame)) && agrees;
}

static bool go_backward(struct flow *flow, uint32_t index)
{
	const struct x86_site *site = &flow->sites[index];
	bool agrees = true;

	if (is_call(site - 1) && site[-1].standing == SITE_OPEN)
		put_off(flow, index - 1, true);
	else if (!is_call(site - 1) && x86_site_goes_on(site - 1))
		agrees = reach_back(flow, index - 1, site->frame);
	for (uint32_t from = site->first_jumper; from && flow->steps_left;
	     from = flow->sites[from].next_jumper, flow->steps_left--) {
		const struct x86_site *jumper = &flow->sites[from];

		/* A branch to an unreachable path, which has no code, lands on a stranger. */
		if (flow->is_trial || jumper->instruction.effect == EFFECT_JUMP ||
		    is_near(jumper, site))
			agrees &= reach_back(flow, from, site->frame);
	}
	return agrees;
}

static void take_back(struct flow *flow)
{
	const struct change *changes = flow->changes.items;

	while (flow->changes.count) {
		const struct change *change = &changes[--flow->changes.count];

		flow->sites[change->index].standing = change->standing;
		flow->sites[change->index].frame = change->frame;
	}
}

/* What has spread through a loop of unknown length is wrong on the far side of it. */
static void give_up(struct flow *flow)
{
	const struct change *changes = flow->changes.items;

	for (size_t i = 0; i < flow->changes.count; i++) {
		if (changes[i].standing == SITE_OPEN)
			flow->sites[changes[i].index].standing = SITE_UNKNOWABLE;
	}
}

/* Gives an open site a frame, and all that follows from it. Returns whether that stands. */
static bool spread(struct flow *flow, uint32_t start, const struct x86_frame *frame)
{
	if (flow->sites[start].standing != SITE_OPEN)
		return false;
	flow->changes.count = 0;
	flow->has_uneven_loop = false;
	change_site(flow, start, frame);
	for (size_t i = 0; i < flow->changes.count; i++) {
		uint32_t index = ((const struct change *)flow->changes.items)[i].index;
		bool agrees = go_forward(flow, index);

		agrees &= go_backward(flow, index);
		if (!flow->steps_left || (!agrees && flow->is_trial)) {
			take_back(flow);
			return false;
		}
		flow->steps_left--;
	}
	if (flow->has_uneven_loop)
		give_up(flow);
	return true;
}

static bool cross(struct flow *flow, uint32_t call, bool is_backward)
{
	const struct x86_site *site = &flow->sites[call], *known = is_backward ? site + 1 : site;
	struct x86_frame frame = known->frame;

	/* The trial that asked for this may have been taken back. */
	return known->standing == SITE_KNOWN &&
	       x86_frame_forward(&frame, &site->instruction) == OUTCOME_KNOWN &&
	       spread(flow, is_backward ? call : call + 1, &frame);
}

/* Makes the guesses that come before @limit, always the safest that is left. */
static void cross_calls(struct flow *flow, enum crossing limit)
{
	for (enum crossing crossing = 0; crossing < limit;) {
		struct vector *calls = &flow->calls[crossing];

		if (!calls->count) {
			crossing++;
			continue;
		}
		cross(flow, ((const uint32_t *)calls->items)[--calls->count],
		      crossing == BACK_FROM_SEQUEL || crossing == BACK_FROM_LABEL ||
			      crossing == BACK_FROM_STRANGER);
		crossing = 0;
	}
}

static void spread_certainties(struct flow *flow)
{
	/* The way in comes first, since it shows where each register is saved from when. */
	for (uint32_t i = 0; i < flow->count; i++) {
		if (flow->sites[i].is_called)
			spread(flow, i, &x86_frame_at_call);
	}
	for (uint32_t i = 0; i < flow->count; i++) {
		if (flow->sites[i].instruction.effect == EFFECT_RETURN)
			spread(flow, i, &x86_frame_at_call);
	}
}

static void guess_tail_calls(struct flow *flow)
{
	for (uint32_t i = 0; i < flow->count; i++) {
		const struct x86_site *site = &flow->sites[i];

		if ((site->instruction.effect == EFFECT_JUMP_INDIRECT ||
		     (site->instruction.effect == EFFECT_JUMP &&
		      flow->sites[site->target].standing > SITE_KNOWN)) &&
		    has_epilogue(site) && spread(flow, i, &x86_frame_at_call))
			cross_calls(flow, ON_TO_STRANGER);
	}
}

/* Whether no instruction is sure to lead here: it is called or jumped to through a pointer. */
static bool is_head(const struct flow *flow, const struct x86_site *site)
{
	const struct x86_site *before = site - 1;

	if (site->first_jumper || site->instruction.effect == EFFECT_PADDING ||
	    site->instruction.effect >= EFFECT_TRAP)
		return false;
	while (before->instruction.effect == EFFECT_PADDING && !before->first_jumper)
		before--;
	return !x86_site_goes_on(before) ||
	       (is_call(before) && (before != site - 1 || may_start_function(flow, site)));
}

/* The cases of a jump through a table follow it, and they are mostly known by their way out. */
static void guess_dispatches(struct flow *flow)
{
	for (uint32_t i = 0; i < flow->count; i++) {
		const struct x86_site *next;

		if (flow->sites[i].instruction.effect != EFFECT_JUMP_INDIRECT)
			continue;
		next = skip_padding(&flow->sites[i + 1]);
		if (next->standing == SITE_KNOWN && next->frame.height != WORD &&
		    spread(flow, i, &next->frame))
			cross_calls(flow, ON_TO_STRANGER);
	}
}

static bool starts_function(const struct flow *flow, const struct x86_site *site)
{
	return site->standing > SITE_KNOWN || site->is_called ||
	       (site->standing == SITE_KNOWN && site->frame.height == WORD && is_head(flow, site));
}

static bool guess_function(struct flow *flow, uint32_t head)
{
	bool stands;

	flow->needs_aligned_calls = !has_prologue(&flow->sites[head]);
	stands = spread(flow, head, &x86_frame_at_call);
	flow->needs_aligned_calls = false;
	return stands;
}

/*
 * A head that is still open starts a function, or goes on with the one before it: after a call, or
 * as a case of that function's last jump through a table, which is @dispatch if there is one.
 */
static bool guess_head(struct flow *flow, uint32_t index, const struct x86_site *dispatch,
		       const struct x86_site *next_known)
{
	const struct x86_site *head = &flow->sites[index], *before = head - 1;
	bool is_inside = !has_prologue(head) && !starts_function(flow, next_known);

	if (is_call(before)) {
		if (!is_inside && guess_function(flow, index))
			return true;
		return cross(flow, index - 1, false);
	}
	if (dispatch)
		return (is_inside && spread(flow, index, &dispatch->frame)) ||
		       guess_function(flow, index) || spread(flow, index, &dispatch->frame);
	/* With no other choice, a function's alignment counts for more than that of its calls. */
	return may_start_function(flow, head) ? spread(flow, index, &x86_frame_at_call) :
						guess_function(flow, index);
}

static void guess_heads(struct flow *flow)
{
	const struct x86_site *sites = flow->sites, *dispatch = NULL, *next_known = sites;

	for (uint32_t i = 0; i < flow->count; i++) {
		const struct x86_site *site = &sites[i];

		if (site->standing == SITE_OPEN && is_head(flow, site)) {
			while (next_known <= site || next_known->standing == SITE_OPEN ||
			       next_known->instruction.effect == EFFECT_PADDING)
				next_known++;
			if (guess_head(flow, i, dispatch, next_known))
				cross_calls(flow, ON_TO_STRANGER);
		}
		if (starts_function(flow, site))
			dispatch = NULL;
		else if (site->standing == SITE_KNOWN && site->frame.height != WORD &&
			 site->instruction.effect == EFFECT_JUMP_INDIRECT)
			dispatch = site;
	}
}

static void find_all(struct flow *flow)
{
	spread_certainties(flow);
	flow->is_trial = true;
	cross_calls(flow, ON_TO_STRANGER);
	guess_tail_calls(flow);
	guess_dispatches(flow);
	guess_heads(flow);
	cross_calls(flow, NR_CROSSINGS);
}

/* Going back from a return would lose the height wherever a frame pointer restores it. */
static void find_from_start(struct flow *flow)
{
	spread(flow, 1, &x86_frame_at_call);
	flow->is_trial = true;
	cross_calls(flow, NR_CROSSINGS);
	guess_dispatches(flow);
	cross_calls(flow, NR_CROSSINGS);
}

static bool find_frames(const struct vector *sites, uint64_t address,
			void (*find)(struct flow *flow))
{
	struct flow flow = {
		.sites = sites->items,
		.count = sites->count,
		.address = address,
		.steps_left = sites->count * STEPS_PER_SITE,
	};

	find(&flow);
	vector_free(&flow.changes);
	for (int i = 0; i < NR_CROSSINGS; i++)
		vector_free(&flow.calls[i]);
	return !flow.lacks_memory;
}

bool flow_find_rules(const struct flow_code *codes, size_t count, uint64_t entry,
		     struct vector *rows)
{
	struct vector sites = { 0 };
	bool found = !count || (x86_sites_read(&sites, codes, count, entry) &&
				find_frames(&sites, codes->address, find_all) &&
				x86_sites_write(&sites, codes->address, rows));

	vector_free(&sites);
	return found;
}

int32_t flow_find_height(const struct flow_code *function, uint64_t address)
{
	struct vector sites = { 0 };
	int32_t height = 0;

	if (x86_sites_read(&sites, function, 1, 0) &&
	    find_frames(&sites, function->address, find_from_start)) {
		const struct x86_site *site = sites.items;

		while (site + 1 < (struct x86_site *)sites.items + sites.count &&
		       site[1].place <= address - function->address)
			site++;
		height = site->standing == SITE_KNOWN ? site->frame.height : 0;
	}
	vector_free(&sites);
	return height;
}

bool flow_uses_stack(const uint8_t *bytes, size_t size)
{
	struct x86_frame frame = x86_frame_at_call;

	size = size < FLOW_PROLOGUE_SIZE ? size : FLOW_PROLOGUE_SIZE;
	for (size_t position = 0; position < size;) {
		struct x86_instruction instruction = x86_decode(bytes + position, size - position);

		if (instruction.effect == EFFECT_INVALID)
			break;
		x86_frame_forward(&frame, &instruction);
		if (frame.height > WORD || !frame.height)
			return true;
		position += instruction.length;
	}
	return false;
}

size_t flow_find_final_return(const uint8_t *bytes, size_t size)
{
	/* Only from the start can a return be told from the last byte of something else. */
	if (x86_decode(bytes + size - 1, 1).effect != EFFECT_RETURN)
		return size;
	for (size_t position = 0;;) {
		struct x86_instruction instruction = x86_decode(bytes + position, size - position);

		if (position + instruction.length == size)
			return instruction.effect == EFFECT_RETURN ? position : size;
		position += instruction.length;
	}
}
