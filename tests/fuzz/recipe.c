// SPDX-License-Identifier: MIT
/* The input is a program's memory and a recipe. No run may leave its machine, or go on for ever. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <glib.h>

#include "kmod/recipe.h"

#define MEMORY_SIZE 256
#define STORE_SIZE 4096
#define MAX_FRAMES 8
#define OPS 2000

struct profctl_unwind_memory {
	uint8_t bytes[MEMORY_SIZE]; /* at address 0 */
};

bool profctl_recipe_copy(struct profctl_unwind_memory *memory, void *to, __u64 address, size_t size)
{
	if (address > MEMORY_SIZE || size > MEMORY_SIZE - address)
		return false;
	memcpy(to, memory->bytes + address, size);
	return true;
}

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	return profctl_recipe_copy(memory, value, address, sizeof(*value));
}

/* Each excerpt is found again under its number. */
static void check_store(struct profctl_excerpts *store)
{
	for (__u32 slot = 0; slot <= store->mask; slot++) {
		__u32 number, length;
		const void *bytes = profctl_excerpts_at(store, slot, &number, &length);

		if (bytes && profctl_excerpts_add(store, bytes, length) != number)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree struct profctl_frame *frames = g_new(struct profctl_frame, MAX_FRAMES);
	g_autofree struct profctl_machine *machine = g_new0(struct profctl_machine, 1);
	g_autofree void *stores = g_malloc0(STORE_SIZE);
	g_autofree struct profctl_recipe *recipe = NULL;
	struct profctl_unwind_cursor cursor = { 0 };
	struct profctl_unwind_memory memory;
	struct profctl_excerpt_pair pair = { 0 };

	if (size < sizeof(memory))
		return 0;
	memcpy(&memory, data, sizeof(memory));
	size -= sizeof(memory);
	recipe = g_memdup2(data + sizeof(memory), size);
	if (!profctl_recipe_validate(recipe, size))
		return 0;
	profctl_excerpts_init(&pair, stores, STORE_SIZE, 1);
	machine->first = frames;
	machine->end = frames + MAX_FRAMES;
	for (__u32 i = 0; i < recipe->nr_ranges; i++) {
		profctl_machine_start(machine, i ? pair.in_use : NULL, 1, 1, OPS);
		profctl_machine_run(machine, recipe, recipe->ranges[i].entry, &cursor, &memory);
		if (machine->registers[PROFCTL_RECIPE_ZERO])
			abort();
		check_store(pair.in_use);
		profctl_excerpts_renew(&pair);
	}
	return 0;
}
