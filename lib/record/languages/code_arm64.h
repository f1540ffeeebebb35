/* SPDX-License-Identifier: MIT */
/* Instructions of arm64, as recipes look for them. */
#ifndef LANGUAGES_CODE_ARM64_H
#define LANGUAGES_CODE_ARM64_H

#include "arch/stack.h"
#include "languages/assembler.h"

#define INSTRUCTION 4L

#define PUSH_RECORD 0xa9bf7bfd /* stp x29, x30, [sp, #-16]! */
#define COPY_SP_TO_FP 0x910003fd /* mov x29, sp */
#define POP_RECORD 0xa8c17bfd /* ldp x29, x30, [sp], #16 */
#define RETURN 0xd65f03c0

/* Two that follow each other, as one word. */
#define BOTH(first, second) ((uint64_t)(second) << 32 | (first))

static inline void as_instruction(struct assembler *as, int a, struct operand x)
{
	as_load(as, a, x, INSTRUCTION);
}

/* As it was when the innermost frame was interrupted. */
static inline void as_link_register(struct assembler *as, int a)
{
	as_op(as, PROFCTL_OP_CPU_REGISTER, a, ARCH_RETURN_COLUMN, REG(ZERO));
}

/* Leaves the frame whose x29 and x30 are saved at @record, with SP just above them. */
static inline void as_pop_record(struct assembler *as, int record)
{
	as_word(as, IP, AT(record, 8));
	as_set(as, SP, AT(record, 16));
	as_word(as, FP, AT(SP, -16));
}

#endif
