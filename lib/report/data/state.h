/* SPDX-License-Identifier: MIT */
/* What is in the registers and on the stack, and how one instruction changes that. */
#ifndef DATA_STATE_H
#define DATA_STATE_H

#include "data/routine.h"
#include "data/scene.h"

#define STATE_SLOTS 32

/* A register that has been put on the stack. */
struct stack_slot {
	int64_t offset;
	struct content content;
};

struct machine_state {
	struct content registers[ISA_REGISTERS];
	unsigned int nr_registers;
	unsigned int nr_slots;
	struct stack_slot slots[STATE_SLOTS];
};

/* Nothing is known. */
void state_init(struct machine_state *state, const struct isa *isa);

/* The address of the operation's operand in memory. */
struct content state_address(const struct machine_state *state, const struct operation *operation);

/* Adds that @reg is the pointer @stated, which also tells of copies that were made of it unknown. */
void state_learn(struct machine_state *state, const struct scene *scene, unsigned int reg,
		 const struct content *stated);

/* @scene is that of @operation, with the registers of @state. */
void state_step(struct machine_state *state, const struct scene *scene, const struct isa *isa,
		const struct operation *operation);

/* Makes @state cover @other as well, as scene_join() does. Returns whether it has changed. */
bool state_join(struct machine_state *state, const struct machine_state *other,
		const struct scene *scene, bool is_step);

#endif
