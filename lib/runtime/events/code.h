/* SPDX-License-Identifier: MIT */
/* What this library knows about the program's code: its modules, and how to leave each frame. */
#ifndef EVENTS_CODE_H
#define EVENTS_CODE_H

#include <link.h>

#include <linux/profctl_unwind.h>

#include "arch/stack.h"
#include "events/events.h"
#include "events/rules.h"

#define FRAME_CACHE_BITS 13

enum {
	PRIVATE_ADDRESS = JOURNAL_PRIVATE_BASE,
	PRIVATE_OBJECT,
	PRIVATE_RULES,
};

/* Most frames can be left with no register but the stack and frame pointers. */
enum frame_shape {
	FRAME_OTHER,
	FRAME_FROM_SP,
	FRAME_FROM_FP,
	FRAME_OUTERMOST,
};

/* A JOURNAL_FRAME. All up to @epoch is its key, and never changes. */
struct frame_record {
	struct journal_frame saved;
	struct profctl_unwind_rule rule;
	uint32_t shape; /* enum frame_shape */
	/* The last events_code_epoch in which the address was known to mean this code. */
	uint32_t epoch;
};

/* References of frames by a hash of their address, in memory that a fork wipes. NULL at first. */
extern uint32_t *frame_cache __attribute__((visibility("hidden")));

static inline size_t frame_cache_slot(uint64_t address)
{
	return address * 0x9e3779b97f4a7c15ULL >> (64 - FRAME_CACHE_BITS);
}

/* The frame of any address, which is also put in the cache. NULL if there is no room. */
struct frame_record *frame_find(uint64_t address, bool is_exact);

/* The JOURNAL_MODULE of @object, or 0; and where in its file @address is. */
uint32_t module_find(const struct dl_find_object *object, uint64_t address, uint64_t *offset);

/* Says where the rules of @object are, whose JOURNAL_MODULE is @module. False if there is no room. */
bool module_describe(const struct dl_find_object *object, uint32_t module,
		     struct loaded_file *file);

/* Addresses at which a word can be read: @count of them, from @low on. */
struct profctl_unwind_memory {
	uint64_t low;
	uint64_t count;
};

/* What is known to be readable around @sp, which must be in the calling thread's stack. */
struct profctl_unwind_memory memory_around(uint64_t sp);

#endif
