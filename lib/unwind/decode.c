// SPDX-License-Identifier: MIT
#include "unwind/decode.h"

#include <capstone.h>
#include <glib.h>
#include <linux/profctl_unwind.h>

struct decoder {
	csh handle;
	cs_insn *decoded;
};

struct decoder *decoder_new(void)
{
	/* The first cs_open() fills in global tables. */
	static GMutex lock;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
	struct decoder decoder;

	if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder.handle) != CS_ERR_OK)
		return NULL;
	cs_option(decoder.handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoder.decoded = cs_malloc(decoder.handle);
	return g_memdup2(&decoder, sizeof(decoder));
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	cs_free(decoder->decoded, 1);
	cs_close(&decoder->handle);
	g_free(decoder);
}

static uint8_t preserved_register(const cs_x86_op *operand)
{
	if (operand->type != X86_OP_REG)
		return NO_REGISTER;
	switch (operand->reg) {
	case X86_REG_RBX:
	case X86_REG_EBX:
		return PROFCTL_UNWIND_BX;
	case X86_REG_RBP:
	case X86_REG_EBP:
		return PROFCTL_UNWIND_BP;
	case X86_REG_RSP:
	case X86_REG_ESP:
		return PROFCTL_UNWIND_SP;
	case X86_REG_R12 ... X86_REG_R15:
		return PROFCTL_UNWIND_R12 + operand->reg - X86_REG_R12;
	case X86_REG_R12D ... X86_REG_R15D:
		return PROFCTL_UNWIND_R12 + operand->reg - X86_REG_R12D;
	default:
		return NO_REGISTER;
	}
}

static enum effect write_effect(const cs_insn *decoded, uint8_t target, int64_t *value)
{
	const cs_x86_op *source = &decoded->detail->x86.operands[1];

	if (target == PROFCTL_UNWIND_BP && decoded->id == X86_INS_MOV &&
	    preserved_register(source) == PROFCTL_UNWIND_SP)
		return EFFECT_BP_FROM_SP;
	if (target != PROFCTL_UNWIND_SP)
		return EFFECT_WRITE;
	if (decoded->id == X86_INS_MOV && preserved_register(source) == PROFCTL_UNWIND_BP)
		return EFFECT_SP_FROM_BP;
	if ((decoded->id == X86_INS_ADD || decoded->id == X86_INS_SUB) &&
	    source->type == X86_OP_IMM) {
		*value = decoded->id == X86_INS_ADD ? source->imm : -source->imm;
		return EFFECT_ADD_TO_SP;
	}
	if (decoded->id != X86_INS_LEA || source->mem.index != X86_REG_INVALID)
		return EFFECT_WRITE;
	*value = source->mem.disp;
	if (source->mem.base == X86_REG_RSP)
		return EFFECT_ADD_TO_SP;
	return source->mem.base == X86_REG_RBP ? EFFECT_SP_FROM_BP : EFFECT_WRITE;
}

static enum effect find_effect(const struct decoder *decoder, uint8_t number, int64_t *value)
{
	const cs_insn *decoded = decoder->decoded;
	const cs_x86_op *first = &decoded->detail->x86.operands[0];

	switch (decoded->id) {
	case X86_INS_NOP:
		return EFFECT_PADDING;
	case X86_INS_PUSH:
	case X86_INS_PUSHFQ:
		return EFFECT_PUSH;
	case X86_INS_POP:
	case X86_INS_POPFQ:
		return EFFECT_POP;
	case X86_INS_LEAVE:
		return EFFECT_LEAVE;
	case X86_INS_CALL:
		*value = first->type == X86_OP_IMM ? first->imm : 0;
		return EFFECT_CALL;
	case X86_INS_RET:
		return EFFECT_RETURN;
	case X86_INS_INT3:
	case X86_INS_HLT:
	case X86_INS_UD2:
		return EFFECT_TRAP;
	case X86_INS_CMP:
	case X86_INS_TEST:
		return EFFECT_NONE;
	default:
		break;
	}
	if (cs_insn_group(decoder->handle, decoded, CS_GRP_JUMP)) {
		if (first->type != X86_OP_IMM)
			return EFFECT_JUMP_INDIRECT;
		*value = first->imm;
		return decoded->id == X86_INS_JMP ? EFFECT_JUMP : EFFECT_BRANCH;
	}
	if (number != NO_REGISTER && first->access & CS_AC_WRITE)
		return write_effect(decoded, number, value);
	return EFFECT_NONE;
}

struct instruction decoder_read(struct decoder *decoder, const uint8_t *code, size_t size)
{
	struct instruction instruction = { .length = 1, .number = NO_REGISTER };
	const cs_x86 *detail = &decoder->decoded->detail->x86;
	uint64_t address = 0;
	int64_t value = 0;

	/* Zeros fill the space between sections; no real code adds al to (rax). */
	if (!code[0] && (size == 1 || !code[1]))
		return instruction;
	if (!cs_disasm_iter(decoder->handle, &code, &size, &address, decoder->decoded))
		return instruction;
	instruction.length = decoder->decoded->size;
	if (detail->op_count)
		instruction.number = preserved_register(&detail->operands[0]);
	instruction.effect = find_effect(decoder, instruction.number, &value);
	instruction.value = (int32_t)value;
	return instruction;
}
