// SPDX-License-Identifier: MIT
/*
 * An interrupt waits for the oldest instruction to finish, so a tick shows the one after the slow
 * one. Which that was is open at the target of a branch, and in a bucket with several instructions.
 * A slow candidate then wins over a fast one, but only if it runs at least as often.
 */
#include "data/causes.h"

enum pace {
	PACE_REGISTERS,
	PACE_CACHED, /* the top of the stack, and calls */
	PACE_SLOW,
};

static enum pace pace_of(const struct routine *routine, const struct operation *operation)
{
	if (!operation->size)
		return operation == &routine->elsewhere ? PACE_SLOW : PACE_CACHED;
	if (operation->class >= CLASS_DIVISION)
		return PACE_SLOW;
	if (!operation->memory_size)
		return PACE_REGISTERS;
	return operation->memory.base == routine->isa->stack_register &&
			       operation->memory.index == ISA_NO_REGISTER ?
		       PACE_CACHED :
		       PACE_SLOW;
}

static bool drop_faster(const struct routine *routine, GPtrArray *causes, enum pace pace)
{
	unsigned int before = causes->len;

	for (unsigned int i = causes->len; i--;) {
		if (pace_of(routine, causes->pdata[i]) < pace)
			g_ptr_array_remove_index(causes, i);
	}
	return causes->len < before;
}

bool causes_keep_slowest(const struct routine *routine, GPtrArray *causes)
{
	enum pace slowest = PACE_REGISTERS;

	for (unsigned int i = 0; i < causes->len; i++)
		slowest = MAX(slowest, pace_of(routine, causes->pdata[i]));
	return drop_faster(routine, causes, slowest);
}

static void add_cause(GPtrArray *causes, const struct operation *operation)
{
	if (!g_ptr_array_find(causes, operation, NULL))
		g_ptr_array_add(causes, (void *)operation);
}

static bool ends_block(const struct operation *operation)
{
	return operation->control != CONTROL_NEXT || operation->class == CLASS_SYSTEM ||
	       operation->repeats;
}

/* A loop is entered once for many rounds. Returns whether @index is the head of one. */
static bool keep_back_edges(const struct routine *routine, uint32_t index, GPtrArray *sources)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; sources->len > 1 && i < sources->len; i++) {
		uint32_t source = routine_index_of(routine, sources->pdata[i]);

		if (source != ROUTINE_NONE && routine_dominates(routine, index, source))
			sources->pdata[kept++] = sources->pdata[i];
	}
	if (kept)
		g_ptr_array_set_size(sources, (int)kept);
	return kept;
}

/* The instructions that may have run just before @index. */
static GPtrArray *find_sources(const struct routine *routine, uint32_t index, enum skid skid)
{
	const struct routine_links *links = &routine->links[index];
	const struct operation *operations = routine->operations;
	GPtrArray *sources = g_ptr_array_new();

	if (!index)
		add_cause(sources, &routine->call);
	if (links->is_orphan)
		add_cause(sources, &routine->jump);
	if (links->follows && (skid != SKID_BLOCK || ends_block(&operations[index - 1])))
		add_cause(sources, &operations[index - 1]);
	for (uint32_t i = links->first_source; i != ROUTINE_NONE; i = routine->links[i].next_source)
		g_ptr_array_add(sources, (void *)&operations[i]);
	return sources;
}

static const struct operation *retired_with(const struct routine *routine,
					    const struct operation *source)
{
	if (source->control == CONTROL_CALL)
		return &routine->back;
	if (source->control == CONTROL_BRANCH &&
	    !routine_is_entered_at(routine, routine_index_of(routine, source)) &&
	    source[-1].fuses && source[-1].memory_size)
		return source - 1;
	return source;
}

/* The pace of the slowest source that is passed on every way to @index. */
static enum pace unavoidable_pace(const struct routine *routine, uint32_t index,
				  const GPtrArray *sources)
{
	enum pace slowest = PACE_REGISTERS;

	for (unsigned int i = 0; i < sources->len; i++) {
		uint32_t source = routine_index_of(routine, sources->pdata[i]);
		enum pace pace = pace_of(routine, sources->pdata[i]);

		if (pace > slowest && source != ROUTINE_NONE &&
		    (sources->len == 1 || routine_dominates(routine, source, index)))
			slowest = pace;
	}
	return slowest;
}

/* For the instructions from @start up to @end, which are entered only at the first. */
static bool add_straight_run(const struct routine *routine, uint32_t start, uint32_t end,
			     GPtrArray *causes)
{
	g_autoptr(GPtrArray) sources = find_sources(routine, start, SKID_INSTRUCTION);
	enum pace pace;
	bool has_dropped;

	if (keep_back_edges(routine, start, sources))
		g_ptr_array_set_size(causes, 0);
	for (unsigned int i = 0; i < sources->len; i++)
		sources->pdata[i] = (void *)retired_with(routine, sources->pdata[i]);
	pace = unavoidable_pace(routine, start, sources);
	for (uint32_t i = start; i < end; i++) {
		const struct operation *operation = &routine->operations[i];

		if (!operation->repeats && i == start)
			continue;
		operation = operation->repeats ? operation : retired_with(routine, operation - 1);
		pace = MAX(pace, pace_of(routine, operation));
		add_cause(sources, operation);
	}
	has_dropped = drop_faster(routine, sources, pace);
	for (unsigned int i = 0; i < sources->len; i++)
		add_cause(causes, sources->pdata[i]);
	return has_dropped;
}

static bool is_jumped_back_to(const struct routine *routine, uint32_t index)
{
	/* The list starts with the last. */
	uint32_t last = routine->links[index].first_source;

	return last != ROUTINE_NONE && last >= index;
}

/* Adds all of the block that ends with @source. */
static void add_block(const struct routine *routine, const struct operation *source,
		      GPtrArray *causes)
{
	uint32_t i = routine_index_of(routine, source);

	if (i == ROUTINE_NONE || source->control == CONTROL_CALL) {
		add_cause(causes, &routine->elsewhere);
		return;
	}
	for (;; i--) {
		add_cause(causes, &routine->operations[i]);
		if (!routine->links[i].follows || is_jumped_back_to(routine, i) ||
		    ends_block(&routine->operations[i - 1]))
			return;
	}
}

static void add_blocks_before(const struct routine *routine, uint32_t index, GPtrArray *causes)
{
	g_autoptr(GPtrArray) sources = find_sources(routine, index, SKID_BLOCK);

	/* Its own branch comes back to a loop that is entered without one. */
	if (keep_back_edges(routine, index, sources) || is_jumped_back_to(routine, index))
		g_ptr_array_set_size(causes, 0);
	for (unsigned int i = 0; i < sources->len; i++)
		add_block(routine, sources->pdata[i], causes);
	if (routine->operations[index].repeats)
		add_cause(causes, &routine->operations[index]);
}

bool causes_find(const struct routine *routine, uint64_t low, uint64_t high, enum skid skid,
		 GPtrArray *causes)
{
	uint32_t first = routine_find(routine, low), last = routine_find(routine, high), end;
	bool has_dropped = false;

	g_ptr_array_set_size(causes, 0);
	for (uint32_t i = first; i < last; i++) {
		if (skid == SKID_NONE)
			add_cause(causes, &routine->operations[i]);
		else if (skid == SKID_BLOCK)
			add_blocks_before(routine, i, causes);
	}
	/* An emulator, too, may stop within a block: for a fault, or at the end of a page. */
	if (causes->len)
		return skid == SKID_NONE && causes_keep_slowest(routine, causes);
	for (uint32_t start = first; start < last; start = end) {
		for (end = start + 1; end < last && !routine_is_entered_at(routine, end);)
			end++;
		has_dropped |= add_straight_run(routine, start, end, causes);
	}
	return has_dropped;
}
