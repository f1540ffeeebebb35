/* SPDX-License-Identifier: MIT */
/* A process's memory as it is now, read in blocks that serve for the rest of one walk. */
#ifndef TARGET_LIVE_MEMORY_H
#define TARGET_LIVE_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct live_memory;

struct live_memory *live_memory_new(void);
void live_memory_free(struct live_memory *memory);

/* Begins a walk of a thread. */
void live_memory_open(struct live_memory *memory, pid_t tid);

bool live_memory_read(struct live_memory *memory, void *to, uint64_t address, size_t size);

#endif
