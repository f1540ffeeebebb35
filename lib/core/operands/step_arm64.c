// SPDX-License-Identifier: MIT
#include "operands/step.h"

#include "arch/isa_operation_arm64.h"
#include "operands/table_arm64.h"

static struct step_address address_of(const struct operation_sum *memory, uint32_t word)
{
	struct step_address address = { .displacement = memory->constant,
					.base = memory->is_in_image ? PROFCTL_OPERAND_START :
								      memory->base,
					.index = PROFCTL_OPERAND_NONE };

	if (memory->index == ISA_NO_REGISTER)
		return address;
	address.index = memory->index;
	address.shift = __builtin_ctz(memory->scale);
	if (!arm64_bit(word, 13))
		address.extension = arm64_bit(word, 15) ? PROFCTL_OPERAND_INDEX_S32 :
							  PROFCTL_OPERAND_INDEX_U32;
	return address;
}

void step_decode(struct step *step, const uint8_t *code, size_t size, size_t before,
		 uint64_t address)
{
	struct operation op = arm64_describe_operation(code, size, address, NULL);
	uint32_t word = size < ARM64_LENGTH ? 0 : arm64_word(code);

	*step = (struct step){
		.length = op.size,
		.is_straight = op.control == CONTROL_NEXT && word != ARM64_SVC,
		.repeats = op.repeats,
		.changed = op.written,
		.advance = op.base_change + op.stack_change,
		.target = op.target,
	};
	if (op.control == CONTROL_JUMP_INDIRECT)
		step->table = arm64_find_table(code, before, address);
	if (op.memory_is_unknown) {
		step->access = STEP_HIDDEN_ACCESS;
	} else if (op.memory_size && !arm64_prefetches(word)) {
		step->access = op.memory_is_written ? STEP_WRITES : STEP_READS;
		step->address = address_of(&op.memory, word);
	}
}
