// SPDX-License-Identifier: MIT
/*
 * Capstone gives names and operands. Lengths, jumps and the registers that change come from the
 * unwinder's decoder: capstone 4 lacks much of AVX-512, and is often wrong about what is written.
 */
#include "arch/isa_operation_x86.h"

#include <string.h>

#include "unwind/decode_x86.h"

#define WORD 8
#define BIT(reg) (1U << (reg))
/* All but rbx, rbp, rsp and r12 to r15. */
#define CALLER_SAVED 0x0f37
#define MAX_SHIFT 30
#define EVEX_PREFIX 0x62

#define LEGACY(x)                                                                                \
	{                                                                                        \
		X86_REG_R##x##X, X86_REG_E##x##X, X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H \
	}
#define POINTER(x)                                                      \
	{                                                               \
		X86_REG_R##x, X86_REG_E##x, X86_REG_##x, X86_REG_##x##L \
	}
#define NUMBERED(n)                                                             \
	{                                                                       \
		X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B \
	}

static const x86_reg names_of[X86_REGISTERS][5] = {
	LEGACY(A),    LEGACY(D),    LEGACY(C),	  LEGACY(B),	POINTER(SI),  POINTER(DI),
	POINTER(BP),  POINTER(SP),  NUMBERED(8),  NUMBERED(9),	NUMBERED(10), NUMBERED(11),
	NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15),
};

static const struct operation_sum no_sum = { .base = ISA_NO_REGISTER, .index = ISA_NO_REGISTER };

static uint8_t dwarf_number(x86_reg reg)
{
	for (uint8_t number = 0; reg && number < X86_REGISTERS; number++) {
		for (size_t i = 0; i < G_N_ELEMENTS(*names_of); i++) {
			if (names_of[number][i] == reg)
				return number;
		}
	}
	return ISA_NO_REGISTER;
}

static uint32_t register_bit(x86_reg reg)
{
	uint8_t number = dwarf_number(reg);

	return number == ISA_NO_REGISTER ? 0 : BIT(number);
}

/* Whether @name starts with one of the words in @list, each of which ends with a space. */
static bool starts_with_any(const char *name, const char *list)
{
	for (const char *end; (end = strchr(list, ' ')); list = end + 1) {
		if (!strncmp(name, list, end - list))
			return true;
	}
	return false;
}

/* Without prefixes such as "lock", and without the "v" of AVX. */
static const char *bare_name(const cs_insn *decoded)
{
	const char *space = strrchr(decoded->mnemonic, ' ');
	const char *name = space ? space + 1 : decoded->mnemonic;

	return name + (*name == 'v');
}

static struct operation_sum sum_of_memory(const struct operation *op, const x86_op_mem *memory)
{
	return (struct operation_sum){
		.constant = memory->disp +
			    (memory->base == X86_REG_RIP ? (int64_t)(op->address + op->size) : 0),
		.scale = memory->scale,
		.base = dwarf_number(memory->base),
		.index = dwarf_number(memory->index),
		.is_in_image = memory->base == X86_REG_RIP,
	};
}

static void describe_memory(struct operation *op, const cs_insn *decoded, unsigned int index)
{
	static const char only_read[] =
		"cmp test push call jmp div idiv mul imul prefetch fld fild "
		"fadd fsub fmul fdiv fcom fiadd fisub fimul fidiv ficom "
		"ldmxcsr xrstor fxrstor scas ";
	const cs_x86 *detail = &decoded->detail->x86;
	const cs_x86_op *operand = &detail->operands[index];
	const char *name = bare_name(decoded);
	/* The second is that of a string instruction, and the first of a gather has a vector. */
	bool is_odd = op->memory_size || operand->mem.segment == X86_REG_GS ||
		      (operand->mem.index && !register_bit(operand->mem.index));

	op->memory = sum_of_memory(op, &operand->mem);
	op->memory_size = g_str_has_prefix(name, "prefetch") ? 1 : MAX(operand->size, 1);
	op->memory_is_of_thread = operand->mem.segment == X86_REG_FS;
	op->memory_is_unknown = is_odd || op->repeats;
	op->memory_is_written |= starts_with_any(name, "xchg cmpxchg ") ||
				 (!index && decoded->id != X86_INS_BT &&
				  !starts_with_any(name, only_read));
	if (index || detail->op_count != 2 || detail->operands[1].type != X86_OP_IMM)
		return;
	if (decoded->id == X86_INS_TEST || decoded->id == X86_INS_OR || decoded->id == X86_INS_XOR)
		op->memory_mask = detail->operands[1].imm;
	else if (decoded->id == X86_INS_AND)
		op->memory_mask = ~detail->operands[1].imm;
}

static bool is_vector_register(x86_reg reg)
{
	return (reg >= X86_REG_XMM0 && reg <= X86_REG_ZMM31) ||
	       (reg >= X86_REG_MM0 && reg <= X86_REG_MM7);
}

/* Whether it works on one number, though in a vector register. */
static bool is_scalar(const cs_insn *decoded)
{
	const cs_x86 *detail = &decoded->detail->x86;
	const char *name = bare_name(decoded);
	bool has_memory = false, has_one_register = true;

	for (unsigned int i = 0; i < detail->op_count; i++) {
		has_memory |= detail->operands[i].type == X86_OP_MEM;
		has_one_register &= detail->operands[i].type == X86_OP_REG &&
				    detail->operands[i].reg == detail->operands[0].reg;
	}
	/* Scalar code, too, clears and copies its registers with these. */
	if (detail->operands[0].size == 16 &&
	    ((has_one_register && starts_with_any(name, "pxor xorp ")) ||
	     (!has_memory && starts_with_any(name, "movap "))))
		return true;
	if (*name == 'p' || g_str_has_prefix(name, "broadcast"))
		return false;
	return !strcmp(name, "movd") || !strcmp(name, "movq") || g_str_has_suffix(name, "ss") ||
	       g_str_has_suffix(name, "sd") || strstr(name, "ss2") || strstr(name, "sd2");
}

static void describe_operands(struct operation *op, const cs_insn *decoded)
{
	const cs_x86 *detail = &decoded->detail->x86;

	for (unsigned int i = 0; i < detail->op_count; i++) {
		const cs_x86_op *operand = &detail->operands[i];

		if (operand->type == X86_OP_REG) {
			if (i || !starts_with_any(bare_name(decoded), "mov lea "))
				op->read |= register_bit(operand->reg);
			if (is_vector_register(operand->reg))
				op->vector_bits = MAX(op->vector_bits, 8 * operand->size);
		} else if (operand->type == X86_OP_MEM) {
			op->read |= register_bit(operand->mem.base) |
				    register_bit(operand->mem.index);
			if (decoded->id != X86_INS_LEA && decoded->id != X86_INS_NOP)
				describe_memory(op, decoded, i);
		}
	}
	for (unsigned int i = 0; i < decoded->detail->regs_read_count; i++)
		op->read |= register_bit(decoded->detail->regs_read[i]);
	if (op->vector_bits && is_scalar(decoded))
		op->vector_bits = 0;
}

static struct operation_sum multiple_of(uint8_t reg, int32_t scale)
{
	return (struct operation_sum){ .scale = scale, .base = ISA_NO_REGISTER, .index = reg };
}

/* False for an operand that is neither a number, a general register nor memory. */
static bool take_source(struct operation *op, const cs_x86_op *operand, int sign)
{
	op->from_memory = operand->type == X86_OP_MEM;
	if (operand->type == X86_OP_IMM)
		op->source.constant = (int64_t)(sign * (uint64_t)(op->reg_size == WORD ?
									  operand->imm :
									  (int32_t)operand->imm));
	else if (operand->type == X86_OP_REG && operand->size >= 4 && register_bit(operand->reg))
		op->source = multiple_of(dwarf_number(operand->reg), sign);
	else
		return op->from_memory && sign > 0;
	return true;
}

static enum operation_result result_with_number(struct operation *op, const cs_insn *decoded)
{
	const cs_x86 *detail = &decoded->detail->x86;
	const cs_x86_op *second = &detail->operands[1];
	int64_t number = detail->operands[detail->op_count - 1].imm;

	switch (decoded->id) {
	case X86_INS_SHL:
	case X86_INS_SAL:
		if (number < 0 || number > MAX_SHIFT)
			return RESULT_NONE;
		op->source = multiple_of(op->reg, 1 << number);
		return RESULT_COPY;
	case X86_INS_IMUL:
		op->from_memory = second->type == X86_OP_MEM;
		op->source = multiple_of(op->from_memory ? ISA_NO_REGISTER :
							   dwarf_number(second->reg),
					 (int32_t)number);
		return RESULT_COPY;
	case X86_INS_AND:
		take_source(op, second, 1);
		return RESULT_MASK;
	case X86_INS_SHR:
	case X86_INS_SAR:
		take_source(op, second, 1);
		return RESULT_SHIFT_DOWN;
	default:
		return RESULT_NONE;
	}
}

/* For an instruction whose first operand is the general register @op->reg. */
static enum operation_result result_of(struct operation *op, const cs_insn *decoded)
{
	const cs_x86 *detail = &decoded->detail->x86;
	const cs_x86_op *second = &detail->operands[1];

	switch (decoded->id) {
	case X86_INS_MOV:
	case X86_INS_MOVABS:
	case X86_INS_MOVSXD:
	case X86_INS_MOVSX:
	case X86_INS_MOVZX:
		return take_source(op, second, 1) ? RESULT_COPY : RESULT_NONE;
	case X86_INS_LEA:
		op->source = sum_of_memory(op, &second->mem);
		return RESULT_COPY;
	case X86_INS_ADD:
	case X86_INS_SUB:
		return take_source(op, second, decoded->id == X86_INS_ADD ? 1 : -1) ? RESULT_ADD :
										      RESULT_NONE;
	case X86_INS_INC:
	case X86_INS_DEC:
		op->source.constant = decoded->id == X86_INS_INC ? 1 : -1;
		return RESULT_ADD;
	case X86_INS_NEG:
		op->source = multiple_of(op->reg, -1);
		return RESULT_COPY;
	case X86_INS_XOR:
		return second->type == X86_OP_REG && second->reg == detail->operands[0].reg ?
			       RESULT_COPY :
			       RESULT_NONE;
	default:
		if (g_str_has_prefix(decoded->mnemonic, "cmov"))
			return take_source(op, second, 1) ? RESULT_SELECT : RESULT_NONE;
		return detail->operands[detail->op_count - 1].type == X86_OP_IMM ?
			       result_with_number(op, decoded) :
			       RESULT_NONE;
	}
}

static void describe_result(struct operation *op, const cs_insn *decoded)
{
	const cs_x86 *detail = &decoded->detail->x86;
	bool is_store = decoded->id == X86_INS_MOV && op->memory_is_written;
	const cs_x86_op *operand = &detail->operands[is_store];

	if (decoded->id == X86_INS_CDQE) {
		op->result = RESULT_COPY;
		op->reg = X86_DWARF_AX;
		op->reg_size = 4;
		op->source = multiple_of(op->reg, 1);
	} else if (detail->op_count && operand->type == X86_OP_REG && register_bit(operand->reg)) {
		op->reg = op->other = dwarf_number(operand->reg);
		op->reg_size = operand->size;
		op->result = is_store ? RESULT_STORE : result_of(op, decoded);
	}
}

static void describe_stack(struct operation *op, const struct x86_instruction *plain)
{
	bool is_push = plain->effect == EFFECT_PUSH;

	op->stack_change = is_push ? -WORD : WORD;
	if (op->memory_size)
		return;
	op->memory.base = X86_DWARF_SP;
	op->memory.constant = is_push ? -WORD : 0;
	op->memory_size = WORD;
	op->memory_is_written = is_push;
}

static void describe_control(struct operation *op, const struct x86_instruction *plain)
{
	uint64_t target = op->address + op->size + plain->value;

	switch (plain->effect) {
	case EFFECT_MOVE:
	case EFFECT_LOAD:
		op->written |= BIT(plain->reg);
		break;
	case EFFECT_POP:
		op->written |= plain->reg == NO_REGISTER ? 0 : BIT(plain->reg);
		describe_stack(op, plain);
		break;
	case EFFECT_PUSH:
		describe_stack(op, plain);
		break;
	case EFFECT_LEAVE:
		op->written |= BIT(X86_DWARF_SP) | BIT(X86_DWARF_BP);
		break;
	case EFFECT_SYSCALL:
		op->written |= CALLER_SAVED;
		break;
	case EFFECT_CALL:
		op->control = CONTROL_CALL;
		op->target = plain->value ? target : 0;
		op->read = op->written = CALLER_SAVED;
		break;
	case EFFECT_BRANCH:
	case EFFECT_JUMP:
		op->control = plain->effect == EFFECT_JUMP ? CONTROL_JUMP : CONTROL_BRANCH;
		op->target = target;
		break;
	case EFFECT_JUMP_INDIRECT:
		op->control = CONTROL_JUMP_INDIRECT;
		break;
	case EFFECT_RETURN:
	case EFFECT_TRAP:
	case EFFECT_INVALID:
		op->control = CONTROL_LEAVE;
		break;
	default:
		break;
	}
}

static enum operation_class class_of(const struct operation *op, const cs_insn *decoded)
{
	const char *name = bare_name(decoded);

	if (g_str_has_prefix(decoded->mnemonic, "lock") || g_str_has_suffix(name, "fence") ||
	    (decoded->id == X86_INS_XCHG && op->memory_size))
		return CLASS_ATOMIC;
	if (starts_with_any(name, "div idiv fdiv fidiv fprem sqrt fsqrt "))
		return CLASS_DIVISION;
	if (starts_with_any(name, "sys int ud hlt cpuid rdtsc rdpmc rdrand rdseed pause xgetbv "))
		return CLASS_SYSTEM;
	if (op->control != CONTROL_NEXT)
		return CLASS_BRANCH;
	if (op->memory_size)
		return op->memory_is_written ? CLASS_STORE : CLASS_LOAD;
	return starts_with_any(name, "nop endbr ") ? CLASS_NOP : CLASS_COMPUTE;
}

/* What follows the prefix of AVX-512 still tells whether there is an operand in memory. */
static void describe_unknown(struct operation *op, const uint8_t *code)
{
	bool is_evex = code[0] == EVEX_PREFIX && op->size > 5;

	op->mnemonic = is_evex ? "[AVX-512]" : "[unknown]";
	op->class = CLASS_UNKNOWN;
	op->read = UINT32_MAX;
	op->memory_is_unknown = op->memory_is_written = !is_evex || code[5] >> 6 != 3;
	op->memory_size = op->memory_is_unknown;
}

struct operation x86_describe_operation(const uint8_t *code, size_t size, uint64_t address,
					const cs_insn *decoded)
{
	struct x86_instruction plain = x86_decode(code, size);
	struct operation op = { .address = address,
				.size = plain.length,
				.memory = no_sum,
				.source = no_sum,
				.written = plain.written };

	if (!decoded || decoded->size != plain.length) {
		describe_unknown(&op, code);
		describe_control(&op, &plain);
		return op;
	}
	op.mnemonic = g_intern_string(decoded->mnemonic);
	op.repeats = g_str_has_prefix(op.mnemonic, "rep") && decoded->detail->x86.op_count == 2;
	op.fuses = decoded->id == X86_INS_CMP || decoded->id == X86_INS_TEST;
	describe_operands(&op, decoded);
	describe_result(&op, decoded);
	describe_control(&op, &plain);
	op.class = class_of(&op, decoded);
	return op;
}
