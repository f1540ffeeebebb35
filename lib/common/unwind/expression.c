// SPDX-License-Identifier: MIT
#include "unwind/expression.h"

#include <dwarf.h>

#include "arch/stack.h"

static bool accept_operation(struct scanner *expression, uint8_t operation)
{
	return scanner_left(expression) && *expression->next == operation &&
	       scanner_byte(expression);
}

static bool is_finished(const struct scanner *expression)
{
	return !scanner_failed(expression) && !scanner_left(expression);
}

static bool accept_register(struct scanner *expression, uint8_t *number, int64_t *offset)
{
	if (!scanner_left(expression) || *expression->next < DW_OP_breg0 ||
	    *expression->next >= DW_OP_breg0 + PROFCTL_UNWIND_REGISTERS)
		return false;
	*number = scanner_byte(expression) - DW_OP_breg0;
	*offset = (int64_t)scanner_sleb128(expression);
	return true;
}

static bool accept_bytes(struct scanner *expression, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (scanner_byte(expression) != bytes[i])
			return false;
	}
	return true;
}

/* Compilers use INDIRECT when they realign the stack; OpenSSL's assembly uses INDEXED too. */
static enum profctl_unwind_kind parse_cfa(struct scanner *expression,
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
		addend = scanner_uleb128(expression);
	rule->addend = addend;
	return is_finished(expression) && addend <= UINT8_MAX ? kind : PROFCTL_UNWIND_UNKNOWN;
}

void expression_parse_cfa(struct scanner expression, struct profctl_unwind_rule *rule)
{
	*rule = (struct profctl_unwind_rule){ .saves = rule->saves };
	rule->kind = parse_cfa(&expression, rule);
}

bool expression_parse_from_fp(struct scanner expression, int64_t *distance)
{
	uint8_t number;

	return accept_register(&expression, &number, distance) && number == ARCH_FP &&
	       is_finished(&expression);
}
