// SPDX-License-Identifier: MIT
/*
 * libdw answers for one address at a time, running the FDE from its start for each. This runs each
 * FDE once, and keeps its state in the shape of a rule, so that most rows are a plain copy.
 */
#include "unwind/cfi_rows.h"

#include <dwarf.h>

#include "unwind/expression.h"

#define PRIMARY_OPERATION 0xc0
#define MAX_CIE_INSTRUCTIONS 256

/* Where the caller's value of a register is. */
enum place {
	PLACE_USUAL, /* see the members of struct cfi_state */
	PLACE_NOWHERE,
	PLACE_REGISTER,
	PLACE_AT_CFA,
	PLACE_AT_FP,
	PLACE_OTHER,
	PLACE_ABOVE_STUB, /* the stack pointer is the CFA, plus what a linker's stub has pushed */
};

/* Where the return address is if nothing says that it was saved. */
#define UNSAVED_RETURN (ARCH_CALLS_BY_LINK_REGISTER ? PLACE_USUAL : PLACE_OTHER)

/* @value is a distance in bytes or a register, as @place requires. */
static inline void set_place(struct cfi_state *state, uint64_t column, enum place place,
			     uint64_t value)
{
	int slot = arch_slot_of(column);

	if (place == PLACE_REGISTER && value >= PROFCTL_UNWIND_REGISTERS)
		place = PLACE_OTHER;
	if (slot >= 0) {
		struct profctl_unwind_saves *saves = &state->rule.saves;

		if (place == PLACE_AT_CFA || place == PLACE_AT_FP)
			saves->slots[slot] = unwind_slot_at((int64_t)value);
		else if (place == PLACE_USUAL)
			saves->slots[slot] = PROFCTL_UNWIND_UNCHANGED;
		else
			saves->slots[slot] = PROFCTL_UNWIND_LOST;
		state->slots_at_fp &= ~(1U << slot);
		state->slots_at_fp |= (place == PLACE_AT_FP) << slot;
	} else {
		arch_set_other_slot(&state->rule.saves, column,
				    place == PLACE_AT_CFA ? unwind_slot_at((int64_t)value) :
				    place == PLACE_USUAL  ? PROFCTL_UNWIND_UNCHANGED :
							    PROFCTL_UNWIND_LOST);
	}
	if (column == ARCH_RETURN_COLUMN) {
		if (place == PLACE_USUAL)
			place = UNSAVED_RETURN;
		else if (place == PLACE_AT_CFA && arch_return_fits((int64_t)value))
			place = PLACE_USUAL;
		state->return_place = place;
		state->return_register = place == PLACE_REGISTER ? value : 0;
	} else if (column == ARCH_SP) {
		state->sp_place = place;
		state->sp_register = place == PLACE_REGISTER ? value : 0;
	}
}

static void restore_place(struct cfi_rows *cfi, uint64_t column)
{
	const struct cfi_state *initial = &cfi->initial;
	struct cfi_state *state = &cfi->state;
	int slot = arch_slot_of(column);

	if (slot >= 0) {
		state->rule.saves.slots[slot] = initial->rule.saves.slots[slot];
		state->slots_at_fp &= ~(1U << slot);
		state->slots_at_fp |= initial->slots_at_fp & 1U << slot;
	} else {
		arch_set_other_slot(&state->rule.saves, column,
				    arch_other_slot(&initial->rule.saves, column));
	}
	if (column == ARCH_RETURN_COLUMN) {
		state->return_place = initial->return_place;
		state->return_register = initial->return_register;
	} else if (column == ARCH_SP) {
		set_place(state, column, initial->sp_place, initial->sp_register);
	}
}

static void set_cfa_register(struct cfi_state *state, uint64_t number)
{
	bool is_general = number < PROFCTL_UNWIND_REGISTERS;

	state->rule.kind = is_general ? PROFCTL_UNWIND_OFFSET : PROFCTL_UNWIND_UNKNOWN;
	state->rule.base = number;
	state->rule.other = 0;
	state->rule.addend = 0;
	state->plt_push = 0;
}

static void set_cfa_offset(struct cfi_state *state, uint64_t offset)
{
	state->rule.offset = (int32_t)offset;
	state->offset_unknown = state->rule.offset != (int64_t)offset;
}

static struct scanner read_block(struct scanner *program)
{
	return scanner_take(program, scanner_uleb128(program));
}

static void run_cfa_expression(struct cfi_state *state, struct scanner expression)
{
	expression_parse_cfa(expression, &state->rule);
	state->plt_push = arch_plt_push(expression.next, scanner_left(&expression));
	state->offset_unknown = false;
}

/* Runs the instructions whose first operand is a register. Returns false for any other. */
static bool run_column(struct cfi_rows *cfi, uint8_t operation, struct scanner *program)
{
	uint64_t column = scanner_uleb128(program), scale = cfi->cie->data_alignment;
	struct cfi_state *state = &cfi->state;
	int64_t distance;

	switch (operation) {
	case DW_CFA_def_cfa:
		set_cfa_register(state, column);
		set_cfa_offset(state, scanner_uleb128(program));
		return true;
	case DW_CFA_def_cfa_sf:
		set_cfa_register(state, column);
		set_cfa_offset(state, scanner_sleb128(program) * scale);
		return true;
	case DW_CFA_def_cfa_register:
		/* After an expression there is no offset to keep. */
		if (state->rule.kind != PROFCTL_UNWIND_OFFSET)
			state->offset_unknown = true;
		set_cfa_register(state, column);
		return true;
	case DW_CFA_offset_extended:
		set_place(state, column, PLACE_AT_CFA, scanner_uleb128(program) * scale);
		return true;
	case DW_CFA_offset_extended_sf:
		set_place(state, column, PLACE_AT_CFA, scanner_sleb128(program) * scale);
		return true;
	case DW_CFA_GNU_negative_offset_extended:
		set_place(state, column, PLACE_AT_CFA, -scanner_uleb128(program) * scale);
		return true;
	case DW_CFA_restore_extended:
		restore_place(cfi, column);
		return true;
	case DW_CFA_undefined:
		set_place(state, column, PLACE_NOWHERE, 0);
		return true;
	case DW_CFA_same_value:
		set_place(state, column, PLACE_USUAL, 0);
		return true;
	case DW_CFA_register:
		set_place(state, column, PLACE_REGISTER, scanner_uleb128(program));
		return true;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		if (!scanner_uleb128(program) && column == ARCH_SP)
			set_place(state, column, PLACE_USUAL, 0);
		else
			set_place(state, column, PLACE_OTHER, 0);
		return true;
	case DW_CFA_expression:
		if (expression_parse_from_fp(read_block(program), &distance))
			set_place(state, column, PLACE_AT_FP, distance);
		else
			set_place(state, column, PLACE_OTHER, 0);
		return true;
	case DW_CFA_val_expression:
		read_block(program);
		set_place(state, column, PLACE_OTHER, 0);
		return true;
	default:
		return false;
	}
}

/* Runs an instruction that is not among the commonest. Returns how far it advances. */
static __attribute__((noinline)) uint64_t run_rare(struct cfi_rows *cfi, uint8_t operation,
						   struct scanner *program)
{
	switch (operation) {
	case DW_CFA_advance_loc1:
		return scanner_byte(program);
	case DW_CFA_advance_loc2:
		return scanner_unsigned(program, 2);
	case DW_CFA_advance_loc4:
		return scanner_unsigned(program, 4);
	case DW_CFA_def_cfa_offset_sf:
		set_cfa_offset(&cfi->state, scanner_sleb128(program) * cfi->cie->data_alignment);
		break;
	case DW_CFA_def_cfa_expression:
		run_cfa_expression(&cfi->state, read_block(program));
		break;
	case DW_CFA_remember_state:
		if (cfi->depth < CFI_MAX_REMEMBERED)
			cfi->remembered[cfi->depth++] = cfi->state;
		else
			scanner_fail(program);
		break;
	case DW_CFA_restore_state:
		if (cfi->depth)
			cfi->state = cfi->remembered[--cfi->depth];
		else
			scanner_fail(program);
		break;
	/* The walker strips every return address, whether it is signed or not. */
	case DW_CFA_AARCH64_negate_ra_state:
		break;
	case DW_CFA_GNU_args_size:
		scanner_uleb128(program);
		break;
	default:
		if (!run_column(cfi, operation, program))
			scanner_fail(program);
	}
	return 0;
}

uint64_t cfi_rows_next(struct cfi_rows *cfi, struct scanner *program)
{
	uint64_t advance = 0;

	while (!advance && program->next != program->end) {
		uint8_t operation = scanner_byte(program);
		uint8_t operand = operation & ~PRIMARY_OPERATION;

		if (operation == DW_CFA_def_cfa_offset)
			set_cfa_offset(&cfi->state, scanner_uleb128(program));
		else if ((operation & PRIMARY_OPERATION) == DW_CFA_advance_loc)
			advance = operand;
		else if ((operation & PRIMARY_OPERATION) == DW_CFA_offset)
			set_place(&cfi->state, operand, PLACE_AT_CFA,
				  scanner_uleb128(program) * cfi->cie->data_alignment);
		else if ((operation & PRIMARY_OPERATION) == DW_CFA_restore)
			restore_place(cfi, operand);
		else if (operation != DW_CFA_nop)
			advance = run_rare(cfi, operation, program);
	}
	return advance * cfi->cie->code_alignment;
}

static void load_cie(struct cfi_rows *cfi, const struct eh_frame_cie *cie)
{
	struct scanner program = cie->instructions;

	cfi->cie = cie;
	cfi->initial = (struct cfi_state){
		.rule = { .kind = PROFCTL_UNWIND_UNKNOWN, .saves = unwind_rule_at_call.saves },
		.return_place = UNSAVED_RETURN,
		.signal_frame = cie->signal_frame,
	};
	cfi->state = cfi->initial;
	cfi->depth = 0;
	if (cie->return_register == ARCH_RETURN_COLUMN &&
	    scanner_left(&program) <= MAX_CIE_INSTRUCTIONS && !cfi_rows_next(cfi, &program) &&
	    !scanner_failed(&program))
		cfi->initial = cfi->state;
}

void cfi_rows_start(struct cfi_rows *cfi, const struct eh_frame_fde *fde)
{
	if (cfi->cie != fde->cie)
		load_cie(cfi, fde->cie);
	cfi->state = cfi->initial;
	cfi->depth = 0;
	if (arch_overlooks_stub(fde->instructions.next, scanner_left(&fde->instructions)))
		cfi->state.sp_place = PLACE_ABOVE_STUB;
	if (arch_starts_late(fde->instructions.next, scanner_left(&fde->instructions)))
		cfi->state.return_place = PLACE_NOWHERE;
}

bool cfi_rows_are_empty(struct cfi_rows *cfi, const struct eh_frame_fde *fde)
{
	for (const uint8_t *next = fde->instructions.next; next != fde->instructions.end; next++) {
		if (*next != DW_CFA_nop)
			return false;
	}
	cfi_rows_start(cfi, fde);
	return cfi_is_at_call(&cfi->state);
}

/* A rule measures all of its slots from one place, so the others are lost. */
static void keep_slots(struct profctl_unwind_saves *saves, unsigned int kept)
{
	for (int slot = 0; slot < PROFCTL_UNWIND_SLOTS; slot++) {
		if (!(kept & 1U << slot) && saves->slots[slot] != PROFCTL_UNWIND_UNCHANGED)
			saves->slots[slot] = PROFCTL_UNWIND_LOST;
	}
}

static void lose_saves(struct profctl_unwind_saves *saves)
{
	keep_slots(saves, 0);
	for (int number = 0; number < PROFCTL_UNWIND_REGISTERS; number++) {
		if (arch_other_slot(saves, number) != PROFCTL_UNWIND_UNCHANGED)
			arch_set_other_slot(saves, number, PROFCTL_UNWIND_LOST);
	}
}

enum profctl_unwind_kind cfi_express(const struct cfi_state *state,
				     struct profctl_unwind_rule *rule)
{
	if (state->return_place == PLACE_NOWHERE)
		return PROFCTL_UNWIND_ENTRY;
	if (state->signal_frame && rule->kind == PROFCTL_UNWIND_INDIRECT && rule->base == ARCH_SP &&
	    rule->offset == ARCH_UCONTEXT_SP)
		return PROFCTL_UNWIND_SIGNAL;
	if (state->offset_unknown)
		return PROFCTL_UNWIND_UNKNOWN;
	if (state->sp_place == PLACE_ABOVE_STUB)
		return arch_add_stub(rule);
	if (state->slots_at_fp)
		keep_slots(&rule->saves, arch_measure_from_fp(&rule->saves) ? state->slots_at_fp :
									      ~state->slots_at_fp);
	if (state->return_place == PLACE_USUAL && state->sp_place == PLACE_USUAL)
		return rule->kind;
	if (state->return_place != PLACE_REGISTER || rule->kind != PROFCTL_UNWIND_OFFSET)
		return PROFCTL_UNWIND_UNKNOWN;

	rule->other = state->return_register;
	if (state->sp_place == PLACE_REGISTER) {
		/* In longjmp the CFA is the jump buffer, not the next stack pointer. */
		rule->base = state->sp_register;
		rule->offset = 0;
		lose_saves(&rule->saves);
	} else if (state->sp_place != PLACE_USUAL) {
		return PROFCTL_UNWIND_UNKNOWN;
	}
	return PROFCTL_UNWIND_IN_REGISTER;
}
