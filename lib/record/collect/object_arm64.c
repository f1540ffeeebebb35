// SPDX-License-Identifier: MIT
/* Finds a system call by its shape: the number is moved into a register, and is in x8 at the svc. */
#include "arch/isa_operation_arm64.h"
#include "collect/object.h"

/* A set of registers has a bit for each. */
#define X8_ALONE (1U << 8)

/* The registers that hold the number after the instruction at @code, of which @holders did before. */
static uint32_t follow(const uint8_t *code, uint32_t holders)
{
	uint32_t word = arm64_word(code);
	uint32_t written = arm64_describe_operation(code, ARM64_LENGTH, 0, NULL).written;

	return arm64_is_move(word) && holders >> arm64_rm(word) & 1 ? holders | written :
								      holders & ~written;
}

static bool leads_to_call(const uint8_t *code, size_t size, uint32_t holders)
{
	for (size_t at = ARM64_LENGTH; holders && at + ARM64_LENGTH <= size; at += ARM64_LENGTH) {
		if (arm64_word(code + at) == ARM64_SVC && holders & X8_ALONE)
			return true;
		holders = follow(code + at, holders);
	}
	return false;
}

static bool moves_constant(uint32_t word, uint32_t number)
{
	return (word & 0x7fe00000) == 0x52800000 && arm64_bits(word, 20, 5) == number;
}

bool object_code_makes_system_call(const uint8_t *code, size_t size, uint32_t number)
{
	for (size_t at = 0; at + ARM64_LENGTH <= size; at += ARM64_LENGTH) {
		uint32_t word = arm64_word(code + at);

		if (moves_constant(word, number) &&
		    leads_to_call(code + at, MIN(size - at, OBJECT_CALL_DISTANCE),
				  1U << arm64_rd(word)))
			return true;
	}
	return false;
}
