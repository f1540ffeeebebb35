/* SPDX-License-Identifier: MIT */
/* Obstacks as the model and the reader use them. obstack_free() gives memory back. */
#ifndef PROFILE_ARENA_H
#define PROFILE_ARENA_H

#include <obstack.h>
#include <stdint.h>

#include <glib.h>

#define ARENA_CHUNK_SIZE (64 << 10)

static inline void arena_init(struct obstack *arena)
{
	obstack_specify_allocation(arena, ARENA_CHUNK_SIZE, sizeof(uint64_t), g_malloc, g_free);
}

/* glibc's macro aligns a pointer by counting from NULL, to which Clang's UBSan objects. */
__attribute__((no_sanitize("pointer-overflow"))) static inline void *arena_take(
	struct obstack *arena, size_t size)
{
	return obstack_alloc(arena, size);
}

#endif
