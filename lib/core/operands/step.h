/* SPDX-License-Identifier: MIT */
/* What one instruction of this CPU does with memory, the registers and the flow of control. */
#ifndef OPERANDS_STEP_H
#define OPERANDS_STEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/profctl_unwind.h>

enum step_access {
	STEP_NO_ACCESS,
	STEP_READS,
	STEP_WRITES, /* and may read */
	STEP_HIDDEN_ACCESS, /* at an address that the general registers do not give */
};

/* As in struct profctl_operand, except that with PROFCTL_OPERAND_START it is the ELF address. */
struct step_address {
	int64_t displacement;
	uint8_t base, index, shift;
	uint8_t extension; /* PROFCTL_OPERAND_INDEX_*, or 0 */
};

/* What may be a table of places to jump to. Each is @origin + (entry << @shift). */
struct step_table {
	uint64_t address; /* 0 if there is none */
	uint64_t origin;
	uint32_t count; /* 0 if it is not known */
	uint8_t width, shift;
	bool is_signed;
};

struct step {
	uint8_t length; /* at least 1 */
	bool is_straight; /* the next instruction is sure to follow at once */
	bool repeats; /* an interrupt can come in the middle of it */
	uint32_t changed; /* a bit for each register that it may change */
	enum step_access access;
	struct step_address address; /* by the registers as they are before it */
	/* What it adds to the base of that address, if that is all that it does to it, or 0. */
	int32_t advance;
	uint64_t target; /* of a direct jump or call, or 0 */
	struct step_table table;
};

/*
 * Reads at most @size bytes, which is at least 1, of the code at the ELF address @address. It may look
 * back at the @before bytes of the same function that lie before @code.
 */
void step_decode(struct step *step, const uint8_t *code, size_t size, size_t before,
		 uint64_t address);

#endif
