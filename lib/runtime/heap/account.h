/* SPDX-License-Identifier: MIT */
/* Charges each block to the stack that allocated it. All of these keep errno. */
#ifndef HEAP_ACCOUNT_H
#define HEAP_ACCOUNT_H

#include "heap/blocks.h"

/* After the allocator has returned @address, which is not NULL. */
void account_allocation(const void *address, size_t size, const void *caller);

/* Before the allocator gets @address back, since another thread may then be given it. */
void account_free(const void *address);

/* The same in two steps, for realloc(), which may fail and leave the block as it was. */
struct block account_detach(const void *address);
void account_settle(struct block block, bool was_freed);

#endif
