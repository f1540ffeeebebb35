// SPDX-License-Identifier: MIT
#include <string.h>

#include "languages/python/python.h"

/* Each trampoline from its start, through its call of the evaluator, and two bytes more. */
#define WITHOUT_RBP "\x48\x83\xec\x08\xff\xd1\x48\x83"
#define WITH_RBP "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"
#define TO_RETURN 6
#define JUMP_NEAR 0xe9

const unsigned int python_newest = 14;
const bool python_links_early;

int64_t python_jump_target(const uint8_t *code, size_t size, size_t place)
{
	int32_t distance;
	size_t next = place + 1 + sizeof(distance);

	if (next > size || code[place] != JUMP_NEAR)
		return -1;
	memcpy(&distance, code + place + 1, sizeof(distance));
	return (int64_t)next + distance;
}

void python_end_run(struct assembler *as, int scratch)
{
	struct mark other = as_mark(as), leave = as_mark(as), none = as_mark(as);

	as->on_fault = none;
	as_unless_bytes(as, scratch, AT(IP, -TO_RETURN), WITH_RBP, other);
	as_word(as, FP, REG(SP));
	as_jump(as, leave);
	as_place(as, other);
	as_unless_bytes(as, scratch, AT(IP, -TO_RETURN), WITHOUT_RBP, none);
	as_place(as, leave);
	as_word(as, IP, AT(SP, 8));
	as_set(as, SP, AT(SP, 16));
	as_end(as, PROFCTL_RECIPE_CALLER);
	as_place(as, none);
	as_end(as, PROFCTL_RECIPE_STEP);
}
