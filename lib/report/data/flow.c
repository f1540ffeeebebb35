// SPDX-License-Identifier: MIT
/*
 * DWARF names a register only while a variable of the source is in it. Most accesses go through
 * others: a field that was just loaded, or a pointer that the compiler made up for a loop. So what
 * DWARF states is carried forward through the instructions, until no path adds anything.
 */
#include "data/flow.h"

#include "data/state.h"
#include "data/variables.h"

/* Each round loses knowledge, so a few are enough for code that a compiler wrote. */
#define MAX_ROUNDS 200
#define MAX_EPILOGUE 3

/* A place where paths meet. */
struct junction {
	struct machine_state state;
	bool is_pending;
};

struct type_flow {
	struct catalog *catalog;
	const struct routine *routine;
	GArray *variables; /* struct variable_place */
	GArray *in_memory; /* ranges of them */
	GPtrArray *statements; /* owns what @stated points to */
	/* By instruction. */
	const struct content *(*stated)[ISA_REGISTERS];
	struct junction **junctions; /* NULL where none has been reached */
	GPtrArray *accesses;
	struct junction *dispatch; /* after any indirect jump */
};

/* What a variable's place says of its register; unknown if nothing. */
static struct content statement_of(struct catalog *catalog, const struct variable_place *place)
{
	struct field_query query = { place->type, place->name, .is_variable = true,
				     .offset = (int64_t)place->part_offset,
				     .size = sizeof(uint64_t) };
	struct content content = content_unknown();
	struct scene scene = { .catalog = catalog };
	struct datum datum;

	if (place->in_memory && place->type->kind == TYPE_RECORD &&
	    place->part_size == place->type->size)
		content = content_pointer(place->type, place->name);
	else if (!place->in_memory && place->part_size >= query.size &&
		 field_find(catalog, &query, &datum.field))
		content = scene_read(&scene, &datum);
	content.offset = offset_minus(0, place->offset);
	content.in_array &= !place->offset;
	return content;
}

static void add_statement(struct type_flow *flow, const struct variable_place *place)
{
	const struct routine *routine = flow->routine;
	struct content content = statement_of(flow->catalog, place);
	const struct content *before = NULL, *after = NULL;
	struct scene scene = { .catalog = flow->catalog };
	uint32_t end = routine_find(routine, place->high);

	if (content.kind != CONTENT_POINTER)
		return;
	for (uint32_t i = routine_find(routine, place->low); i < end; i++) {
		const struct content **stated = &flow->stated[i][place->reg];

		if (!after || *stated != before) {
			struct content both = *stated ? scene_combine(&scene, *stated, &content) :
							content;

			before = *stated;
			after = g_memdup2(&both, sizeof(both));
			g_ptr_array_add(flow->statements, (void *)after);
		}
		*stated = after;
	}
}

static void index_variables(struct type_flow *flow)
{
	for (unsigned int i = 0; i < flow->variables->len; i++) {
		struct variable_place *place = &g_array_index(flow->variables,
							      struct variable_place, i);

		if (place->in_memory)
			range_table_add(flow->in_memory, place->low, place->high, place);
		if (place->reg != PLACE_FRAME && place->reg != flow->routine->isa->stack_register)
			add_statement(flow, place);
	}
	range_table_sort(flow->in_memory);
}

static struct scene scene_at(const struct type_flow *flow, uint32_t index,
			     const struct machine_state *state)
{
	return (struct scene){ flow->catalog, flow->routine->operations[index].address,
			       flow->in_memory, state->registers };
}

/* Returns whether the junction has changed. */
static bool arrive(const struct type_flow *flow, struct junction **junction, uint32_t index,
		   const struct machine_state *state, bool is_step)
{
	struct scene scene = scene_at(flow, index, state);

	if (!*junction) {
		*junction = g_new(struct junction, 1);
		(*junction)->state = *state;
		for (unsigned int i = 0; i < state->nr_registers; i++)
			(*junction)->state.registers[i].symbol = 0;
	} else if (!state_join(&(*junction)->state, state, &scene, is_step)) {
		return false;
	}
	(*junction)->is_pending = true;
	return true;
}

static bool is_tail_call(const struct routine *routine, uint32_t index)
{
	for (uint32_t i = index; index - i < MAX_EPILOGUE && !routine_is_entered_at(routine, i);) {
		if (routine->operations[--i].stack_change > 0)
			return true;
	}
	return false;
}

/* Jump tables are not read, so each indirect jump is taken to lead to every orphan. */
static void dispatch(struct type_flow *flow, uint32_t index, const struct machine_state *state)
{
	const struct routine *routine = flow->routine;

	if (is_tail_call(routine, index) || !arrive(flow, &flow->dispatch, index, state, false))
		return;
	for (uint32_t i = 0; i < routine->count; i++) {
		if (routine->links[i].is_orphan)
			arrive(flow, &flow->junctions[i], i, &flow->dispatch->state, false);
	}
}

static void apply_statements(const struct type_flow *flow, uint32_t index,
			     struct machine_state *state)
{
	struct scene scene = scene_at(flow, index, state);

	for (unsigned int i = 0; i < state->nr_registers; i++) {
		const struct content *stated = flow->stated[index][i];

		/* The frame pointer is the base of all other variables too. */
		if (stated && !(stated->offset && state->registers[i].kind == CONTENT_STACK))
			state_learn(state, &scene, i, stated);
	}
}

/* Whether an operation after @index in its block writes to the same place. */
static bool is_written_back(const struct routine *routine, uint32_t index)
{
	const struct operation_sum *place = &routine->operations[index].memory;

	while (++index < routine->count && !routine_is_entered_at(routine, index)) {
		const struct operation *next = &routine->operations[index];

		if (next->memory_is_written && next->memory.base == place->base &&
		    next->memory.constant == place->constant)
			return true;
	}
	return false;
}

/* Whether what is in @reg is sure to be of no more use after @index. */
static bool is_spent(const struct routine *routine, uint32_t index, uint8_t reg)
{
	while (++index < routine->count) {
		const struct operation *next = &routine->operations[index];

		if (next->read >> reg & 1)
			return false;
		if (next->written >> reg & 1 || next->control == CONTROL_LEAVE)
			return true;
		if (next->control != CONTROL_NEXT)
			return false;
	}
	return false;
}

/* A bit field is loaded with its neighbours, which are then shifted and masked away. */
static uint64_t bits_in_use(const struct routine *routine, uint32_t index)
{
	const struct operation *load = &routine->operations[index];
	uint64_t mask = UINT64_MAX;
	unsigned int shift = 0;
	uint8_t reg = load->reg;

	if (load->result != RESULT_COPY || load->is_pair)
		return load->memory_mask;
	for (uint32_t i = index + 1; i < routine->count && !routine_is_entered_at(routine, i);
	     i++) {
		const struct operation *next = &routine->operations[i];
		uint64_t number = next->source.constant;

		if (next->control == CONTROL_NEXT && !((next->read | next->written) >> reg & 1))
			continue;
		if (!(next->read >> reg & 1) || next->reg_size < load->memory_size ||
		    (next->reg != reg && !is_spent(routine, i, reg)))
			break;
		reg = next->reg;
		if (next->result == RESULT_SHIFT_DOWN && number < 64 - shift) {
			shift += number;
		} else if (next->result == RESULT_MASK && next->source_shift < 64 - shift) {
			shift += next->source_shift;
			mask &= number << shift;
		} else {
			break;
		}
	}
	mask &= UINT64_MAX << shift;
	return mask == UINT64_MAX || is_written_back(routine, index) ? 0 : mask;
}

static void note_access(struct type_flow *flow, uint32_t index, const struct machine_state *state)
{
	const struct operation *operation = &flow->routine->operations[index];
	struct content address = state_address(state, operation);
	struct scene scene = scene_at(flow, index, state);
	struct data_access *access = g_new0(struct data_access, 1);
	bool saves_register = operation->stack_change && address.kind == CONTENT_STACK;

	access->is_named = !saves_register &&
			   scene_find(&scene, &address, operation->memory_size,
				      bits_in_use(flow->routine, index), &access->datum);
	/* A variable is said to be on the stack only once it has been put there. */
	scene.address += operation->size;
	if (!saves_register && address.kind == CONTENT_STACK && operation->memory_is_written &&
	    !access->datum.is_home)
		access->is_named = scene_find(&scene, &address, operation->memory_size, 0,
					      &access->datum);
	if (!access->is_named)
		access->datum.storage = address.kind == CONTENT_STACK  ? STORAGE_STACK :
					address.kind == CONTENT_GLOBAL ? STORAGE_GLOBAL :
									 0;
	flow->accesses->pdata[index] = access;
}

/* From a junction to the next. The last time over, it notes the accesses. */
static void run_from(struct type_flow *flow, uint32_t index, bool is_last)
{
	const struct routine *routine = flow->routine;
	struct machine_state state = flow->junctions[index]->state;

	flow->junctions[index]->is_pending = false;
	do {
		const struct operation *operation = &routine->operations[index];
		struct scene scene = scene_at(flow, index, &state);
		uint32_t target = routine->links[index].target;

		apply_statements(flow, index, &state);
		if (is_last && operation->memory_size)
			note_access(flow, index, &state);
		state_step(&state, &scene, routine->isa, operation);
		if (!is_last && target != ROUTINE_NONE)
			arrive(flow, &flow->junctions[target], target, &state, target <= index);
		if (!is_last && operation->control == CONTROL_JUMP_INDIRECT)
			dispatch(flow, index, &state);
	} while (++index < routine->count && !routine_is_entered_at(routine, index));
	if (!is_last && index < routine->count && routine->links[index].follows)
		arrive(flow, &flow->junctions[index], index, &state, false);
}

/* Starts at an instruction of which nothing is known but its frame. */
static void enter(struct type_flow *flow, uint32_t index, bool is_called)
{
	const struct isa *isa = flow->routine->isa;
	unsigned int reg = isa->stack_register;
	int64_t depth = isa->entry_depth;
	struct machine_state state;

	state_init(&state, isa);
	if (catalog_find_frame(flow->catalog, flow->routine->operations[index].address, &reg,
			       &depth) ||
	    is_called)
		state.registers[reg] = content_exact(CONTENT_STACK, offset_minus(0, depth));
	arrive(flow, &flow->junctions[index], index, &state, false);
}

static bool settle(struct type_flow *flow)
{
	bool has_run = true;

	for (unsigned int round = 0; has_run && round < MAX_ROUNDS; round++) {
		has_run = false;
		for (uint32_t i = 0; i < flow->routine->count; i++) {
			if (!flow->junctions[i] || !flow->junctions[i]->is_pending)
				continue;
			run_from(flow, i, false);
			has_run = true;
		}
	}
	return !has_run;
}

static void follow(struct type_flow *flow, bool is_called)
{
	const struct routine *routine = flow->routine;

	enter(flow, 0, is_called);
	if (!settle(flow))
		return;
	/* What is left is entered from elsewhere, as the cold part of a function is. */
	for (uint32_t i = 0; i < routine->count; i++) {
		if (!flow->junctions[i] && routine->links[i].is_orphan)
			enter(flow, i, false);
	}
	if (!settle(flow))
		return;
	for (uint32_t i = 0; i < routine->count; i++) {
		if (flow->junctions[i])
			run_from(flow, i, true);
	}
}

GPtrArray *flow_find_accesses(struct catalog *catalog, const struct routine *routine,
			      GError **error)
{
	struct type_flow flow = { catalog, .routine = routine };
	Dwarf_Die function;
	Dwarf_Addr entry;

	if (!catalog_find_function(catalog, routine->low, &function, error))
		return NULL;
	flow.variables = variables_of(catalog, &function, routine->isa->nr_registers);
	flow.in_memory = range_table_new();
	flow.statements = g_ptr_array_new_with_free_func(g_free);
	flow.stated = g_malloc0_n(routine->count, sizeof(*flow.stated));
	flow.junctions = g_new0(struct junction *, routine->count);
	flow.accesses = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_set_size(flow.accesses, (int)routine->count);

	index_variables(&flow);
	follow(&flow, !dwarf_entrypc(&function, &entry) && entry == routine->low);

	for (uint32_t i = 0; i < routine->count; i++)
		g_free(flow.junctions[i]);
	g_free((void *)flow.junctions);
	g_free(flow.dispatch);
	g_free((void *)flow.stated);
	g_ptr_array_unref(flow.statements);
	g_array_unref(flow.in_memory);
	g_array_unref(flow.variables);
	return flow.accesses;
}
