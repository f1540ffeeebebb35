// SPDX-License-Identifier: MIT
/*
 * Finds a system call by its shape: the number is moved into a register, and is in rax when the
 * instruction for the call follows. Bytes are searched first, as decoding is slow.
 */
#include <string.h>

#include <capstone.h>

#include "collect/object.h"

#define MOV_IMMEDIATE 0xb8 /* plus the number of the register */
#define MOV_IMMEDIATE_LONG 0xc7 /* the register is in the next byte */
#define DIRECT_REGISTER 0xc0
#define REX_B 0x41 /* selects r8 to r15 */
#define SYSCALL "\x0f\x05"

/* In the order of their numbers. A set of them has a bit for each. */
static const x86_reg registers[][2] = {
	{ X86_REG_EAX, X86_REG_RAX },  { X86_REG_ECX, X86_REG_RCX },  { X86_REG_EDX, X86_REG_RDX },
	{ X86_REG_EBX, X86_REG_RBX },  { X86_REG_ESP, X86_REG_RSP },  { X86_REG_EBP, X86_REG_RBP },
	{ X86_REG_ESI, X86_REG_RSI },  { X86_REG_EDI, X86_REG_RDI },  { X86_REG_R8D, X86_REG_R8 },
	{ X86_REG_R9D, X86_REG_R9 },   { X86_REG_R10D, X86_REG_R10 }, { X86_REG_R11D, X86_REG_R11 },
	{ X86_REG_R12D, X86_REG_R12 }, { X86_REG_R13D, X86_REG_R13 }, { X86_REG_R14D, X86_REG_R14 },
	{ X86_REG_R15D, X86_REG_R15 },
};

#define RAX_ALONE 1U
#define KEPT_BY_CALLS 0xf028U /* rbx, rbp, and r12 to r15 */

static unsigned int set_of(const cs_x86 *detail, unsigned int index)
{
	const cs_x86_op *operand = &detail->operands[index];

	if (index >= detail->op_count || operand->type != X86_OP_REG)
		return 0;
	for (unsigned int i = 0; i < G_N_ELEMENTS(registers); i++) {
		if (operand->reg == registers[i][0] || operand->reg == registers[i][1])
			return 1U << i;
	}
	return 0;
}

/* The registers that hold the number after @decoded, of which @holders did before. */
static unsigned int follow(const cs_insn *decoded, unsigned int holders)
{
	const cs_x86 *detail = &decoded->detail->x86;
	unsigned int target = set_of(detail, 0);

	if (decoded->id == X86_INS_CALL)
		return holders & KEPT_BY_CALLS;
	if (decoded->id == X86_INS_MOV && set_of(detail, 1) & holders)
		return holders | target;
	return target && detail->operands[0].access & CS_AC_WRITE ? holders & ~target : holders;
}

static bool leads_to_call(const uint8_t *code, size_t size, unsigned int holders)
{
	uint64_t address = 0;
	bool found = false;
	cs_insn *decoded;
	csh handle;

	if (!memmem(code, size, SYSCALL, strlen(SYSCALL)) ||
	    cs_open(CS_ARCH_X86, CS_MODE_64, &handle) != CS_ERR_OK)
		return false;
	cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoded = cs_malloc(handle);
	while (holders && !found && cs_disasm_iter(handle, &code, &size, &address, decoded)) {
		found = decoded->id == X86_INS_SYSCALL && holders & RAX_ALONE;
		holders = follow(decoded, holders);
	}
	cs_free(decoded, 1);
	cs_close(&handle);
	return found;
}

/* Where a move of the constant at @at would put it. What looks like a prefix may not be one. */
static unsigned int targets_of(const uint8_t *at)
{
	unsigned int low = 1U << (at[-1] & 7);

	if ((at[-1] & ~7) == MOV_IMMEDIATE)
		return at[-2] == REX_B ? low | low << 8 : low;
	return at[-2] == MOV_IMMEDIATE_LONG && (at[-1] & ~7) == DIRECT_REGISTER ? low : 0;
}

bool object_code_makes_system_call(const uint8_t *code, size_t size, uint32_t number)
{
	const uint8_t *end = code + size;

	for (const uint8_t *at = code + MIN(size, 2);
	     (at = memmem(at, end - at, &number, sizeof(number))); at++) {
		const uint8_t *next = at + sizeof(number);

		if (targets_of(at) &&
		    leads_to_call(next, MIN(end - next, OBJECT_CALL_DISTANCE), targets_of(at)))
			return true;
	}
	return false;
}
