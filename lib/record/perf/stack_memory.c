// SPDX-License-Identifier: MIT
/*
 * Beyond the copy, a sample still has the words that the kernel read when it followed the frame
 * pointer. Whether those are frames is for the unwind rules to say, so they are offered as memory
 * and never taken as callers. The kernel keeps each record's return address but not its link to the
 * next, so a link is given as a stand-in: an address that no process has, where that record is read.
 */
#include "perf/stack_memory.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "kmod/recipe.h"
#include "target/live_memory.h"
#include "target/proc.h"

/* A read further up than this is a wild one, and not of a frame that the copy left out. */
#define MAX_STACK_SIZE (8 << 20)
#define SMALLEST_PAGE 4096
/* A thread that has gone on has changed its innermost frames. */
#define COMPARED_SIZE 2048
#define FIRST_STAND_IN (1ULL << 62)
/* So far apart that no rule's offset leads from one to another. */
#define STAND_IN_SPACING (1ULL << 40)

bool stack_memory_read_copy(const struct record_sample *sample, uint64_t address, __u64 *value)
{
	uint64_t offset = address - sample->registers[ARCH_SP];

	if (offset >= sample->stack_size || sample->stack_size - offset < sizeof(*value))
		return false;
	memcpy(value, sample->stack + offset, sizeof(*value));
	return true;
}

static bool read_record(const struct record_sample *sample, uint64_t index, uint64_t offset,
			__u64 *value)
{
	if (index >= sample->nr_user_returns)
		return false;
	if (offset == offsetof(struct arch_frame_record, return_address))
		*value = sample->user_returns[index];
	else if (offset == offsetof(struct arch_frame_record, fp))
		*value = FIRST_STAND_IN + (index + 1) * STAND_IN_SPACING;
	else
		return false;
	return true;
}

/* Where uprobes are in use, the kernel may put the word at the stack pointer before the chain. */
static bool may_be_shifted(const struct record_sample *sample)
{
	__u64 top;

	return stack_memory_read_copy(sample, sample->registers[ARCH_SP], &top) &&
	       top == sample->user_returns[0];
}

static bool read_chain(const struct record_sample *sample, uint64_t address, __u64 *value)
{
	__u64 record = sample->registers[ARCH_FP];

	if (!sample->nr_user_returns || address < sample->registers[ARCH_SP] ||
	    may_be_shifted(sample))
		return false;
	if (address >= FIRST_STAND_IN)
		return read_record(sample, (address - FIRST_STAND_IN) / STAND_IN_SPACING,
				   address % STAND_IN_SPACING, value);
	for (uint32_t i = 0; i < sample->nr_user_returns; i++) {
		if (read_record(sample, i, address - record, value))
			return true;
		if (!stack_memory_read_copy(sample, record + offsetof(struct arch_frame_record, fp),
					    &record))
			break;
	}
	return false;
}

static bool read_thread(const struct record_sample *sample, uint64_t address, __u64 *value)
{
	return sample->reads_thread && proc_read_memory((pid_t)sample->reads_thread, address, value,
							sizeof(*value)) == sizeof(*value);
}

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	if (stack_memory_read_copy(memory->sample, address, value) ||
	    (memory->live && live_memory_read(memory->live, value, address, sizeof(*value))) ||
	    read_chain(memory->sample, address, value) ||
	    read_thread(memory->sample, address, value))
		return true;
	if (address && address == memory->extra_address) {
		*value = memory->extra_value;
		return true;
	}
	memory->missed = address;
	return false;
}

bool profctl_recipe_copy(struct profctl_unwind_memory *memory, void *to, __u64 address, size_t size)
{
	return memory->live && live_memory_read(memory->live, to, address, size);
}

bool stack_memory_is_current(const struct record_sample *sample, pid_t tid)
{
	size_t size = MIN(sample->stack_size, COMPARED_SIZE);
	char now[COMPARED_SIZE];

	return sample->reads_thread ||
	       (size && proc_read_memory(tid, sample->registers[ARCH_SP], now, size) == size &&
		!memcmp(now, sample->stack, size));
}

bool stack_memory_missed_red_zone(const struct profctl_unwind_memory *memory)
{
	uint64_t below = memory->sample->registers[ARCH_SP] - memory->missed;

	return below && below <= ARCH_RED_ZONE;
}

bool stack_memory_missed_outer_frame(const struct profctl_unwind_memory *memory)
{
	return memory->missed - memory->sample->registers[ARCH_SP] < MAX_STACK_SIZE ||
	       (memory->missed - FIRST_STAND_IN) / STAND_IN_SPACING <= PERF_MAX_STACK_DEPTH;
}

/*
 * The kernel's copy ends at a page that is not there, as in an array that was never used. A read
 * from outside maps the shared page of zeros, which takes no memory, and later copies go past it.
 */
void stack_memory_bridge_hole(const struct profctl_unwind_memory *memory, pid_t tid)
{
	const struct record_sample *sample = memory->sample;
	uint64_t page = sample->registers[ARCH_SP] + sample->stack_size, size = getpagesize();
	struct iovec pages[RECORD_MAX_STACK_SIZE / SMALLEST_PAGE + 1];
	char bytes[sizeof(pages) / sizeof(*pages)];
	size_t count = 0;

	if (sample->reads_thread || page % size ||
	    memory->missed - sample->registers[ARCH_SP] >= RECORD_MAX_STACK_SIZE)
		return;
	for (; page <= memory->missed; page += size)
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		pages[count++] = (struct iovec){ (void *)page, 1 };
	process_vm_readv(tid, &(struct iovec){ bytes, count }, 1, pages, count, 0);
}
