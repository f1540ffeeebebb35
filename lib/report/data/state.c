// SPDX-License-Identifier: MIT
#include "data/state.h"

#define WORD 8
/*
 * After it has been aligned, the stack pointer is an unknown way from the frame's address. It is
 * then counted from here, where no other variables are.
 */
#define ALIGNED_STACK (-(INT64_C(1) << 40))

void state_init(struct machine_state *state, const struct isa *isa)
{
	for (unsigned int i = 0; i < ISA_REGISTERS; i++)
		state->registers[i] = content_unknown();
	state->nr_registers = isa->nr_registers;
	state->nr_slots = 0;
}

static struct content evaluate(const struct machine_state *state, const struct operation_sum *sum,
			       struct content start)
{
	start.offset = offset_plus(start.offset, sum->constant);
	if (sum->is_in_image)
		start.kind = CONTENT_GLOBAL;
	if (sum->base != ISA_NO_REGISTER)
		start = content_add(start, state->registers[sum->base], 1);
	if (sum->index != ISA_NO_REGISTER)
		start = content_add(start, state->registers[sum->index], sum->scale);
	return start;
}

struct content state_address(const struct machine_state *state, const struct operation *operation)
{
	if (operation->memory_is_unknown)
		return content_unknown();
	return evaluate(state, &operation->memory,
			operation->memory_is_of_thread ?
				content_exact(CONTENT_GLOBAL, CATALOG_THREAD_POINTER) :
				content_exact(CONTENT_NUMBER, 0));
}

static bool may_be_pointer(const struct content *content)
{
	return content->kind == CONTENT_NUMBER && content->stride == 1 && content->is_loose &&
	       (!content->symbol || content->factor == 1);
}

void state_learn(struct machine_state *state, const struct scene *scene, unsigned int reg,
		 const struct content *stated)
{
	struct content old = state->registers[reg];

	state->registers[reg] = scene_combine(scene, &old, stated);
	for (unsigned int i = 0; old.symbol && may_be_pointer(&old) && i < state->nr_registers;
	     i++) {
		struct content *copy = &state->registers[i];
		int64_t distance = offset_minus(copy->offset, old.offset);

		if (copy->symbol != old.symbol || !may_be_pointer(copy))
			continue;
		*copy = *stated;
		copy->offset = offset_plus(stated->offset, distance);
	}
}

/* What malloc() returns may never be in a variable, but it has the type of where it is put. */
static void learn_from_store(struct machine_state *state, const struct scene *scene,
			     const struct operation *operation)
{
	struct content address = state_address(state, operation), declared;
	struct datum datum;

	if (operation->reg_size != WORD || !may_be_pointer(&state->registers[operation->reg]) ||
	    !scene_find(scene, &address, WORD, 0, &datum) ||
	    (datum.storage == STORAGE_STACK && !datum.is_home))
		return;
	declared = scene_read(scene, &datum);
	if (content_is_address(&declared))
		state_learn(state, scene, operation->reg, &declared);
}

static const struct content *find_slot(const struct machine_state *state, int64_t offset)
{
	for (unsigned int i = 0; i < state->nr_slots; i++) {
		if (state->slots[i].offset == offset)
			return &state->slots[i].content;
	}
	return NULL;
}

static bool is_worth_a_slot(const struct content *content)
{
	return content_is_address(content) || content->kind == CONTENT_DISTANCE ||
	       (content->kind == CONTENT_NUMBER && content->stride != 1 &&
		(content->stride || !content->offset));
}

static void store(struct machine_state *state, const struct operation *operation)
{
	struct content address = state_address(state, operation);

	if (!content_is_exact(&address, CONTENT_STACK))
		return;
	for (unsigned int i = state->nr_slots; i--;) {
		int64_t distance = offset_minus(state->slots[i].offset, address.offset);

		if (distance > -WORD && distance < operation->memory_size)
			state->slots[i] = state->slots[--state->nr_slots];
	}
	if (operation->result != RESULT_STORE || operation->reg_size != WORD ||
	    state->nr_slots == STATE_SLOTS || !is_worth_a_slot(&state->registers[operation->reg]))
		return;
	state->slots[state->nr_slots] = (struct stack_slot){ address.offset,
							     state->registers[operation->reg] };
	state->slots[state->nr_slots++].content.symbol = 0;
}

static struct content load(const struct machine_state *state, const struct scene *scene,
			   const struct operation *operation)
{
	struct content address = state_address(state, operation), declared = content_unknown();
	const struct content *saved = NULL;
	struct datum datum = {};
	uint64_t variable;

	if (operation->memory_size != WORD)
		return declared;
	if (content_is_exact(&address, CONTENT_GLOBAL)) {
		/* The thread pointer points to itself. */
		if (address.offset == CATALOG_THREAD_POINTER)
			return address;
		variable = catalog_read_got(scene->catalog, address.offset);
		if (variable)
			return content_exact(CONTENT_GLOBAL, (int64_t)variable);
	}
	if (scene_find(scene, &address, WORD, 0, &datum))
		declared = scene_read(scene, &datum);
	if (content_is_exact(&address, CONTENT_STACK) && !datum.is_home)
		saved = find_slot(state, address.offset);
	if (!saved)
		return declared;
	return content_is_address(&declared) ? scene_combine(scene, saved, &declared) : *saved;
}

/* An unknown number gets a symbol when it is first used, so that its multiples can be added up. */
static void name_unknown(struct machine_state *state, uint8_t reg, uint64_t address)
{
	struct content *content = reg == ISA_NO_REGISTER ? NULL : &state->registers[reg];

	if (!content || content->kind != CONTENT_NUMBER || !content->stride || content->symbol)
		return;
	content->symbol = (uint32_t)(address * ISA_REGISTERS + reg) ?: 1;
	content->factor = 1;
	content->unit = content->stride;
}

/* Where no instruction multiplies by a constant, the size of an element is in a register. */
static struct content product(const struct machine_state *state, const struct operation *operation)
{
	const struct operation_sum *sum = &operation->source;
	const struct content *size = &state->registers[operation->other];
	const struct content *count = &state->registers[sum->index];
	struct content base = sum->base == ISA_NO_REGISTER ? content_exact(CONTENT_NUMBER, 0) :
							     state->registers[sum->base];

	if (!content_is_exact(size, CONTENT_NUMBER)) {
		size = count;
		count = &state->registers[operation->other];
	}
	if (!content_is_exact(size, CONTENT_NUMBER))
		return content_add(base, content_unknown(), sum->scale);
	return content_add(base, *count,
			   sum->scale < 0 ? offset_minus(0, size->offset) : size->offset);
}

static struct content compute(struct machine_state *state, const struct scene *scene,
			      const struct isa *isa, const struct operation *operation)
{
	const struct operation_sum *sum = &operation->source;
	const struct content *old = &state->registers[operation->reg];
	struct content source;

	name_unknown(state, sum->base, operation->address);
	name_unknown(state, sum->index, operation->address);
	if (operation->result == RESULT_MASK)
		return operation->reg == isa->stack_register ?
			       content_exact(CONTENT_STACK, ALIGNED_STACK) :
			       content_mask(sum->constant);
	if (operation->result == RESULT_SHIFT_DOWN)
		return content_unknown();
	if (operation->result == RESULT_PRODUCT)
		return product(state, operation);
	source = operation->result == RESULT_ADD ? *old : content_exact(CONTENT_NUMBER, 0);
	if (operation->from_memory)
		source = content_add(source, load(state, scene, operation), sum->scale ?: 1);
	else
		source = evaluate(state, sum, source);
	if (operation->result != RESULT_SELECT)
		return source;
	source = scene_join(scene, &state->registers[operation->other], &source, false);
	source.symbol = 0;
	return source;
}

static struct content returned_by(const struct scene *scene, uint64_t callee)
{
	struct data_type *type;
	Dwarf_Die function;

	if (!callee || !catalog_find_function(scene->catalog, callee, &function, NULL))
		return content_unknown();
	type = data_type_of(scene->catalog, &function);
	return content_pointer(type->kind == TYPE_POINTER ? data_type_target(type) : NULL, NULL);
}

static void step_single(struct machine_state *state, const struct scene *scene,
			const struct isa *isa, const struct operation *operation)
{
	bool has_result = operation->result != RESULT_NONE && operation->result != RESULT_STORE;
	struct content *base = &state->registers[operation->base_change ? operation->memory.base :
									  isa->stack_register];
	struct content result = content_unknown(), old_base = *base;
	int change = operation->base_change + operation->stack_change;
	bool is_call = operation->control == CONTROL_CALL;

	if (has_result && operation->reg_size >= WORD / 2)
		result = compute(state, scene, isa, operation);
	if (operation->reg_size < WORD && result.kind != CONTENT_NUMBER)
		result = content_unknown();
	if (operation->result == RESULT_STORE)
		learn_from_store(state, scene, operation);
	if (operation->memory_is_written)
		store(state, operation);
	for (unsigned int i = 0; i < state->nr_registers; i++) {
		if (operation->written >> i & 1)
			state->registers[i] = is_call ? content_exact(CONTENT_DEAD, 0) :
							content_unknown();
	}
	if (has_result)
		state->registers[operation->reg] = result;
	if (is_call)
		state->registers[isa->result_register] = returned_by(scene, operation->target);
	if (change) {
		*base = old_base;
		base->offset = offset_plus(old_base.offset, change);
	}
}

static struct operation half_of(const struct operation *pair, bool is_second)
{
	struct operation half = *pair;

	half.memory_size /= 2;
	if (is_second) {
		half.reg = pair->other;
		half.memory.constant += half.memory_size;
	}
	if (half.reg == ISA_NO_REGISTER)
		half.result = RESULT_NONE;
	return half;
}

void state_step(struct machine_state *state, const struct scene *scene, const struct isa *isa,
		const struct operation *operation)
{
	struct operation half;
	bool loads_base_first;
	uint8_t first;

	if (!operation->is_pair || operation->result == RESULT_NONE) {
		step_single(state, scene, isa, operation);
		return;
	}
	/* Both halves need the base as it was. */
	loads_base_first = operation->reg == operation->memory.base;
	half = half_of(operation, loads_base_first);
	first = half.reg;
	half.written = half.base_change = half.stack_change = 0;
	step_single(state, scene, isa, &half);
	half = half_of(operation, !loads_base_first);
	if (operation->from_memory && first != ISA_NO_REGISTER)
		half.written &= ~(1U << first);
	step_single(state, scene, isa, &half);
}

static bool join_into(struct content *content, const struct content *other,
		      const struct scene *scene, bool is_step)
{
	struct content joined = scene_join(scene, content, other, is_step);
	bool has_changed = !content_equal(&joined, content);

	*content = joined;
	content->symbol = 0;
	return has_changed;
}

bool state_join(struct machine_state *state, const struct machine_state *other,
		const struct scene *scene, bool is_step)
{
	bool has_changed = false;

	for (unsigned int i = 0; i < state->nr_registers; i++)
		has_changed |= join_into(&state->registers[i], &other->registers[i], scene,
					 is_step);
	for (unsigned int i = state->nr_slots; i--;) {
		const struct content *saved = find_slot(other, state->slots[i].offset);

		if (saved)
			has_changed |= join_into(&state->slots[i].content, saved, scene, is_step);
		else
			state->slots[i] = state->slots[--state->nr_slots];
		has_changed |= !saved;
	}
	return has_changed;
}
