// SPDX-License-Identifier: MIT
/* A hash table whose entries are used again, so that its size follows the most that were open. */
#include "mpi/requests.h"

#include "events/events.h"

#define BUCKET_BITS 14
#define ENTRIES_AT_ONCE 512

struct entry {
	struct request request;
	mpi_word handle;
	uint64_t serial;
	struct entry *next; /* an older one */
};

static struct entry *buckets[1 << BUCKET_BITS];
static struct entry *unused;
static uint64_t last_serial;
static bool is_busy;

static struct entry **bucket_of(mpi_word handle)
{
	return &buckets[handle * 0x9e3779b97f4a7c15ULL >> (64 - BUCKET_BITS)];
}

/* The link to the newest entry of @handle up to @mark, or else the link at the end. */
static struct entry **find(mpi_word handle, uint64_t mark)
{
	struct entry **link = bucket_of(handle);

	while (*link && ((*link)->handle != handle || (*link)->serial > mark))
		link = &(*link)->next;
	return link;
}

static void release(struct entry *entry)
{
	entry->next = unused;
	unused = entry;
}

static struct entry *take_unused(void)
{
	struct entry *entry = unused;

	if (entry) {
		unused = entry->next;
		return entry;
	}
	entry = journal_map_private(ENTRIES_AT_ONCE * sizeof(*entry));
	for (size_t i = 1; entry && i < ENTRIES_AT_ONCE; i++)
		release(&entry[i]);
	return entry;
}

static void remove_at(struct entry **link)
{
	struct entry *entry = *link;

	*link = entry->next;
	release(entry);
}

void requests_add(mpi_word handle, const struct request *request)
{
	struct entry **bucket = bucket_of(handle), **older, *entry;

	brief_lock(&is_busy);
	/* Sends that are complete at once share a handle, and a program may never wait for them. */
	older = find(handle, last_serial);
	if (*older && !(*older)->request.receives && !(*older)->request.is_persistent)
		remove_at(older);
	entry = take_unused();
	if (entry) {
		*entry = (struct entry){ *request, handle, last_serial + 1, *bucket };
		*bucket = entry;
		__atomic_store_n(&last_serial, entry->serial, __ATOMIC_RELAXED);
	}
	brief_unlock(&is_busy);
	if (!entry)
		journal_warn("--mpi ran out of memory for requests, so the bytes of some are "
			     "missing. Raise ulimit -v.");
}

uint64_t requests_mark(void)
{
	return __atomic_load_n(&last_serial, __ATOMIC_RELAXED);
}

bool requests_take(mpi_word handle, uint64_t mark, struct request *request)
{
	struct entry **link;
	bool is_known;

	brief_lock(&is_busy);
	link = find(handle, mark);
	is_known = *link;
	if (is_known) {
		*request = (*link)->request;
		remove_at(link);
	}
	brief_unlock(&is_busy);
	return is_known;
}
