/* SPDX-License-Identifier: MIT */
/*
 * Writing a journal. Each library that links this code has one of its own in each process.
 *
 * Nothing here takes a lock, calls malloc(), keeps a descriptor or changes errno, so any thread and
 * any signal handler may call it. Records never move and are never freed: update them in place.
 *
 * The child of a fork starts with no journal. Its parent's stays mapped, but the child must not
 * write there: keep journal_generation() beside a pointer that is cached, or keep the pointer in
 * memory from journal_map_private().
 */
#ifndef JOURNAL_JOURNAL_H
#define JOURNAL_JOURNAL_H

#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

#include "journal/format.h"

/* The program may have functions of the same names. */
#pragma redefine_extname journal_open profctl_journal_open
#pragma redefine_extname journal_open_in profctl_journal_open_in
#pragma redefine_extname journal_abandon profctl_journal_abandon
#pragma redefine_extname journal_heed_limits profctl_journal_heed_limits
#pragma redefine_extname journal_leave_parent profctl_journal_leave_parent
#pragma redefine_extname journal_generation profctl_journal_generation
#pragma redefine_extname journal_add profctl_journal_add
#pragma redefine_extname journal_publish profctl_journal_publish
#pragma redefine_extname journal_intern profctl_journal_intern
#pragma redefine_extname journal_ref profctl_journal_ref
#pragma redefine_extname journal_at profctl_journal_at
#pragma redefine_extname journal_text profctl_journal_text
#pragma redefine_extname journal_warn profctl_journal_warn
#pragma redefine_extname journal_map_private profctl_journal_map_private
#pragma redefine_extname journal_map_once profctl_journal_map_once
#pragma redefine_extname journal_unmap_private profctl_journal_unmap_private

/* Creates this process's journal unless it exists. NULL if no record is listening. */
struct journal_header *journal_open(void);

/* For code that comes into a running program: the journal is the empty file @fd, which is kept open. */
struct journal_header *journal_open_in(int fd);

/* Lets go of the file, for good. Threads that are still writing go on in memory that nobody reads. */
void journal_abandon(void);

/*
 * False for NULL, and in a child that shares its parent's memory, as after vfork(): there
 * journal_open() gives the parent's journal.
 */
static inline bool journal_is_own(const struct journal_header *header)
{
	return header && header->pid == (uint32_t)getpid();
}

/*
 * A journal reserves gigabytes of address space, which count against RLIMIT_AS. These give some
 * back: after that limit has been lowered, and first thing in the child of a fork.
 */
void journal_heed_limits(void);
void journal_leave_parent(void);

/* Differs from that of every ancestor's journal; 0 while this process has none. */
uint32_t journal_generation(void);

/*
 * A zeroed record of @size bytes, its struct journal_record included, which record ignores until
 * it is published. Opens the journal. NULL if there is none, or no room; record reports the latter.
 */
void *journal_add(size_t size);
void journal_publish(void *record, uint32_t type);

/*
 * Finds the published record of this type whose bytes after its head are @key, or adds one of
 * @size bytes that is zero behind the key. @key must have no padding. NULL as for journal_add().
 */
void *journal_intern(uint32_t type, const void *key, size_t key_size, size_t size);

/* Between records and references. NULL and 0 stand for each other. */
uint32_t journal_ref(const void *record);
void *journal_at(uint32_t ref);

/* The reference of the one JOURNAL_TEXT with a copy of @text, or 0. */
uint32_t journal_text(const char *text);

/* Puts a sentence at the head of reports, once. */
void journal_warn(const char *text);

/* Zeroed memory that record never sees, and that is zero again after a fork. NULL on failure. */
void *journal_map_private(size_t size);
void journal_unmap_private(void *memory, size_t size);

/* The same at *@slot, unless some thread has put memory there already. Returns what is there. */
void *journal_map_once(void **slot, size_t size);

/* For a counter that several threads share. */
static inline void journal_count(int64_t *counter, int64_t amount)
{
	__atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

#endif
