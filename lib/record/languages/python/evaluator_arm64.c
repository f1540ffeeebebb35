// SPDX-License-Identifier: MIT
#include <string.h>

#include "languages/code_arm64.h"
#include "languages/python/python.h"

#define CALL_EVALUATOR 0xd63f0060 /* blr x3 */
/* "b" has these 6 bits on top, and below them its distance in instructions. */
#define BRANCH 0x05

const unsigned int python_newest = 13;
const bool python_links_early = true;

int64_t python_jump_target(const uint8_t *code, size_t size, size_t place)
{
	uint32_t word;

	if (place % INSTRUCTION || place + INSTRUCTION > size)
		return -1;
	memcpy(&word, code + place, sizeof(word));
	return word >> 26 == BRANCH ? (int64_t)place + ((int32_t)(word << 6) >> 6) * INSTRUCTION :
				      -1;
}

void python_end_run(struct assembler *as, int scratch)
{
	struct mark none = as_mark(as);

	as->on_fault = none;
	as_word(as, scratch, AT(IP, -INSTRUCTION));
	as_if(as, scratch, UNEQUAL, NUM(BOTH(CALL_EVALUATOR, POP_RECORD)), none);
	as_word(as, scratch, AT(IP, -3 * INSTRUCTION));
	as_if(as, scratch, UNEQUAL, NUM(BOTH(PUSH_RECORD, COPY_SP_TO_FP)), none);
	as_pop_record(as, SP);
	as_end(as, PROFCTL_RECIPE_CALLER);
	as_place(as, none);
	as_end(as, PROFCTL_RECIPE_STEP);
}
