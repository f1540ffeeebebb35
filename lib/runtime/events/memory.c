// SPDX-License-Identifier: MIT
/*
 * A wrong rule or a frame pointer that is none must not crash the program. So each page is tried
 * once with a system call, and a thread remembers the stretch of its stack that has passed.
 */
#include <string.h>

#include "events/code.h"
#include "events/readable.h"
#include "kmod/unwind_walk.h"

#define WORD 8
#define LENGTH_BITS 19
#define MAX_PAGES ((1U << LENGTH_BITS) - 1)
/* An address further off than this is taken to be in another stack. */
#define MAX_PAGES_BELOW 64
#define MAX_PAGES_ABOVE 2048

/* The first page and the number of pages, in one word so that a signal never sees half of it. */
static EVENTS_TLS uint64_t known;

static struct profctl_unwind_memory span(uint64_t first, uint64_t end)
{
	return (struct profctl_unwind_memory){ first << PAGE_BITS,
					       ((end - first) << PAGE_BITS) - (WORD - 1) };
}

static struct profctl_unwind_memory remember(uint64_t first, uint64_t end)
{
	if (end - first <= MAX_PAGES)
		__atomic_store_n(&known, first << LENGTH_BITS | (end - first), __ATOMIC_RELAXED);
	return span(first, end);
}

struct profctl_unwind_memory memory_around(uint64_t sp)
{
	uint64_t both = __atomic_load_n(&known, __ATOMIC_RELAXED), page = sp >> PAGE_BITS;
	uint64_t first = both >> LENGTH_BITS, end = first + (both & MAX_PAGES);

	if (page >= first && page < end)
		return span(first, end);
	if (page < first && first - page <= MAX_PAGES_BELOW && pages_are_readable(page + 1, first))
		return remember(page, end);
	return remember(page, page + 1);
}

static bool reach(struct profctl_unwind_memory *memory, uint64_t address)
{
	uint64_t end = (memory->low + memory->count + WORD - 1) >> PAGE_BITS;
	uint64_t wanted = ((address + WORD - 1) >> PAGE_BITS) + 1;

	if (!word_is_readable(address))
		return false;
	if (wanted > end && wanted - end <= MAX_PAGES_ABOVE && pages_are_readable(end, wanted))
		*memory = remember(memory->low >> PAGE_BITS, wanted);
	return true;
}

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	if (address - memory->low >= memory->count && !reach(memory, address))
		return false;
	memcpy(value, (const void *)(uintptr_t)address, sizeof(*value));
	return true;
}
