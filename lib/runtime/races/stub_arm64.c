// SPDX-License-Identifier: MIT
/*
 * A stub may be a single instruction, and a branch that short reaches only 128 MB. So it leads to a
 * veneer, in a page that is mapped nearby and stays.
 */
#include "races/stub.h"

#include <sys/mman.h>
#include <sys/syscall.h>

#define B 0x14000000
#define B_DISTANCE_MASK 0x03ffffff
#define B_REACH (128L << 20)
#define BTI_C 0xd503245f
#define RET 0xd65f03c0

struct veneer {
	uint32_t load; /* ldr x16, target */
	uint32_t go; /* br x16, which may land where a call does */
	const void *target;
};

/* What compilers put before the return. */
static bool is_harmless(uint32_t word)
{
	switch (word) {
	case BTI_C:
	case 0x2a0103e0: /* mov w0, w1 */
	case 0x12000020: /* and w0, w1, #1 */
	case 0x12001c20: /* and w0, w1, #0xff */
		return true;
	default:
		return false;
	}
}

bool stub_is_replaceable(const void *code)
{
	const uint32_t *next = code;

	while (is_harmless(*next))
		next++;
	return *next == RET;
}

/* Below, because the heap grows from the end of a program. */
static struct veneer *map_below(const void *code)
{
	long start = (long)code & -LARGEST_PAGE;

	for (long at = start - LARGEST_PAGE; at > 0 && (long)code - at < B_REACH;
	     at -= LARGEST_PAGE) {
		long got = SYSTEM_CALL(SYS_mmap, at, sizeof(struct veneer), PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

		if (got == at)
			return (struct veneer *)at;
		/* Before Linux 4.17 the address is only a hint. */
		if (got > 0)
			SYSTEM_CALL(SYS_munmap, got, sizeof(struct veneer));
	}
	return NULL;
}

/* The page of @code is not checked for landing pads once it has been made writable, so a bti may go. */
bool stub_replace(void *code, const void *target)
{
	struct veneer *veneer = map_below(code);
	uint32_t *first = code;

	if (!veneer)
		return false;
	*veneer = (struct veneer){ 0x58000050, 0xd61f0200, target };
	__builtin___clear_cache((char *)veneer, (char *)(veneer + 1));
	if (SYSTEM_CALL(SYS_mprotect, (long)veneer, sizeof(*veneer), PROT_READ | PROT_EXEC))
		return false;
	*first = B | (((uintptr_t)veneer - (uintptr_t)code) / sizeof(*first) & B_DISTANCE_MASK);
	__builtin___clear_cache(code, (char *)(first + 1));
	return true;
}
