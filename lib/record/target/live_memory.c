// SPDX-License-Identifier: MIT
#include "target/live_memory.h"

#include <string.h>
#include <sys/uio.h>

#include <glib.h>

#include "target/proc.h"

/* The kernel's work for a read is mostly for each page, whatever part of it is copied. */
#define BLOCK_SIZE 1024
#define SLOT_BITS 9
#define NR_SLOTS (1 << SLOT_BITS)

struct block {
	uint64_t address;
	/* The numbers of the last walks that it was read for, and used by. */
	uint64_t read_for, used_by;
	char bytes[BLOCK_SIZE];
};

struct live_memory {
	pid_t tid;
	uint64_t walk;
	struct block *used[NR_SLOTS];
	unsigned int nr_used;
	struct block blocks[NR_SLOTS];
};

struct live_memory *live_memory_new(void)
{
	return g_new0(struct live_memory, 1);
}

void live_memory_free(struct live_memory *memory)
{
	g_free(memory);
}

/* A thread's next stack is much like its last, so the blocks of that are read in one call. */
void live_memory_open(struct live_memory *memory, pid_t tid)
{
	unsigned int count = tid == memory->tid ? memory->nr_used : 0;
	struct iovec local[NR_SLOTS], remote[NR_SLOTS];
	ssize_t size = 0;

	memory->tid = tid;
	memory->walk++;
	memory->nr_used = 0;
	for (unsigned int i = 0; i < count; i++) {
		local[i] = (struct iovec){ memory->used[i]->bytes, BLOCK_SIZE };
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		remote[i] = (struct iovec){ (void *)memory->used[i]->address, BLOCK_SIZE };
	}
	if (count)
		size = process_vm_readv(tid, local, count, remote, count, 0);
	for (ssize_t i = 0; i < MIN(size / BLOCK_SIZE, count); i++)
		memory->used[i]->read_for = memory->walk;
}

static const struct block *find_block(struct live_memory *memory, uint64_t address)
{
	struct block *block = &memory->blocks[address * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];

	if (block->read_for != memory->walk || block->address != address) {
		if (proc_read_memory(memory->tid, address, block->bytes, BLOCK_SIZE) != BLOCK_SIZE)
			return NULL;
		block->address = address;
		block->read_for = memory->walk;
	}
	if (block->used_by != memory->walk)
		memory->used[memory->nr_used++] = block;
	block->used_by = memory->walk;
	return block;
}

bool live_memory_read(struct live_memory *memory, void *to, uint64_t address, size_t size)
{
	while (size) {
		size_t within = address % BLOCK_SIZE, part = MIN(size, BLOCK_SIZE - within);
		const struct block *block = find_block(memory, address - within);

		if (!block)
			return false;
		to = mempcpy(to, block->bytes + within, part);
		address += part;
		size -= part;
	}
	return true;
}
