// SPDX-License-Identifier: MIT
/* The input is 16 registers, a stack and a table. No walk may leave the table, or go on for ever. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <glib.h>

#include "kmod/unwind_walk.h"

#define STACK_SIZE 256
/* Between two switches, the stack pointer rises by at least a byte with each step. */
#define MAX_STEPS (2 * STACK_SIZE * (PROFCTL_UNWIND_MAX_SWITCHES + 1))
#define MAX_STARTS 64

struct profctl_unwind_memory {
	__u64 regs[PROFCTL_UNWIND_REGISTERS];
	uint8_t stack[STACK_SIZE]; /* at address 0 */
};

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	if (address > STACK_SIZE - sizeof(*value))
		return false;
	memcpy(value, memory->stack + address, sizeof(*value));
	return true;
}

static void walk(const struct profctl_unwind_header *table, struct profctl_unwind_memory *memory,
		 __u64 ip)
{
	struct profctl_unwind_cursor cursor = { .ip = ip, .known = 0xffff, .interrupted = true };
	unsigned int steps = 0;

	memcpy(cursor.regs, memory->regs, sizeof(cursor.regs));
	while (profctl_unwind_step(&cursor, table, table->start + cursor.ip, memory) ==
	       PROFCTL_UNWIND_STEPPED) {
		if (++steps > MAX_STEPS)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree struct profctl_unwind_header *table = NULL;
	struct profctl_unwind_memory memory;

	if (size < sizeof(memory))
		return 0;
	memcpy(&memory, data, sizeof(memory));
	size -= sizeof(memory);
	table = g_memdup2(data + sizeof(memory), size);
	if (!profctl_unwind_validate(table, size))
		return 0;
	for (__u64 start = 0; start < MAX_STARTS; start++)
		walk(table, &memory, start * start / 4);
	return 0;
}
