// SPDX-License-Identifier: MIT
#include "unwind/expression.h"

#include <dwarf.h>

static bool accept_operation(struct reader *expression, uint8_t operation)
{
	return reader_left(expression) && *expression->next == operation && reader_byte(expression);
}

static bool is_finished(const struct reader *expression)
{
	return !reader_failed(expression) && !reader_left(expression);
}

static bool accept_register(struct reader *expression, uint8_t *number, int64_t *offset)
{
	if (!reader_left(expression) || *expression->next < DW_OP_breg0 ||
	    *expression->next >= DW_OP_breg0 + PROFCTL_UNWIND_REGISTERS)
		return false;
	*number = reader_byte(expression) - DW_OP_breg0;
	*offset = (int64_t)reader_sleb128(expression);
	return true;
}

static bool accept_bytes(struct reader *expression, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (reader_byte(expression) != bytes[i])
			return false;
	}
	return true;
}

/* Compilers use INDIRECT when they realign the stack; OpenSSL's assembly uses INDEXED too. */
static enum profctl_unwind_kind parse_cfa(struct reader *expression,
					  struct profctl_unwind_rule *rule)
{
	static const uint8_t scale[] = { DW_OP_lit8, DW_OP_mul, DW_OP_plus };
	enum profctl_unwind_kind kind = PROFCTL_UNWIND_INDIRECT;
	uint64_t addend = 0;
	int64_t offset;

	if (!accept_register(expression, &rule->base, &offset) || offset != (int32_t)offset)
		return PROFCTL_UNWIND_UNKNOWN;
	rule->offset = (int32_t)offset;
	if (is_finished(expression))
		return PROFCTL_UNWIND_OFFSET;
	if (accept_register(expression, &rule->other, &offset)) {
		if (offset || !accept_bytes(expression, scale, sizeof(scale)))
			return PROFCTL_UNWIND_UNKNOWN;
		kind = PROFCTL_UNWIND_INDEXED;
	}
	if (!accept_operation(expression, DW_OP_deref))
		return PROFCTL_UNWIND_UNKNOWN;
	if (accept_operation(expression, DW_OP_plus_uconst))
		addend = reader_uleb128(expression);
	rule->addend = addend;
	return is_finished(expression) && addend <= UINT8_MAX ? kind : PROFCTL_UNWIND_UNKNOWN;
}

void expression_parse_cfa(struct reader expression, struct profctl_unwind_rule *rule)
{
	*rule = (struct profctl_unwind_rule){ .saves = rule->saves };
	rule->kind = parse_cfa(&expression, rule);
}

/* rsp + 8 + ((rip & 15) >= position) << 3 */
unsigned int expression_parse_plt(struct reader expression)
{
	static const uint8_t before[] = { DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and };
	static const uint8_t after[] = { DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus };
	uint8_t literal;

	if (!accept_bytes(&expression, before, sizeof(before)))
		return 0;
	literal = reader_byte(&expression);
	if (literal < DW_OP_lit1 || literal > DW_OP_lit15 ||
	    !accept_bytes(&expression, after, sizeof(after)) || !is_finished(&expression))
		return 0;
	return literal - DW_OP_lit0;
}

bool expression_parse_from_bp(struct reader expression, int64_t *distance)
{
	uint8_t number;

	return accept_register(&expression, &number, distance) && number == PROFCTL_UNWIND_BP &&
	       is_finished(&expression);
}
