// SPDX-License-Identifier: MIT
/*
 * One lock orders all changes, which is what makes the peak exact. Stacks are found outside it.
 * When sampling, blocks that are passed over do not take it at all.
 */
#include "heap/account.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/param.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/cpu.h"
#include "events/events.h"
#include "heap/format.h"

#define FILTER_BITS 15
#define SPINS 100

enum {
	UNLOCKED,
	LOCKED,
	CONTENDED
};

/* A fork wipes it: the child answers only for what it allocates itself. */
struct heap {
	int lock;
	struct blocks blocks;
	struct heap_total *total;
	/* When sampling: how many of @blocks have each hash. It is read without the lock. */
	uint32_t filter[1 << FILTER_BITS];
};

static struct heap *heap;
static uint64_t sample_bytes;

/* Keeps a signal handler that allocates from waiting for its own thread. */
static EVENTS_TLS volatile bool is_busy;
static EVENTS_TLS uint64_t random_state;

static __attribute__((noinline)) bool set_up(void)
{
	if (!journal_open())
		return false;
	__atomic_store_n(&sample_bytes, events_setting(HEAP_SAMPLE_VARIABLE), __ATOMIC_RELAXED);
	return journal_map_once((void **)&heap, sizeof(*heap));
}

static bool is_set_up(void)
{
	return __atomic_load_n(&heap, __ATOMIC_ACQUIRE) || set_up();
}

__attribute__((constructor)) static void set_up_early(void)
{
	is_set_up();
}

static __attribute__((noinline)) void futex(int operation, int value)
{
	int saved = errno;

	syscall(SYS_futex, &heap->lock, operation, value, NULL);
	errno = saved;
}

/* Not a pthread mutex, which --locks would take for one of the program's. */
static void lock(void)
{
	if (__libc_single_threaded)
		return;
	for (int spins = 0; spins < SPINS; spins++) {
		int state = __atomic_load_n(&heap->lock, __ATOMIC_RELAXED);

		if (state == UNLOCKED &&
		    __atomic_compare_exchange_n(&heap->lock, &state, LOCKED, false,
						__ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return;
		arch_spin_hint();
	}
	while (__atomic_exchange_n(&heap->lock, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
		futex(FUTEX_WAIT_PRIVATE, CONTENDED);
}

static void unlock(void)
{
	if (!__libc_single_threaded &&
	    __atomic_exchange_n(&heap->lock, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
		futex(FUTEX_WAKE_PRIVATE, 1);
}

/* One block in so many of this size is kept, and stands for them all; so sums have no bias. */
static int64_t weight_of(uint64_t size)
{
	return size >= sample_bytes ? 1 : (int64_t)(sample_bytes / MAX(size, 1));
}

static bool is_chosen(uint64_t weight)
{
	if (weight == 1)
		return true;
	if (!random_state)
		random_state = events_now() ^ (uintptr_t)&random_state;
	random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return !((__uint128_t)random_state * weight >> 64);
}

static uint32_t *filter_of(uint64_t address)
{
	return &heap->filter[address * 0x9e3779b97f4a7c15ULL >> (64 - FILTER_BITS)];
}

static void change_filter(uint64_t address, int change)
{
	if (sample_bytes)
		__atomic_store_n(filter_of(address), *filter_of(address) + change,
				 __ATOMIC_RELAXED);
}

static void change_live(struct heap_site *site, int64_t bytes)
{
	struct heap_total *total = heap->total;

	site->bytes_at_peak = heap_site_peak(site, total);
	site->peaks = total->peaks;
	site->live_bytes += bytes;
	total->live_bytes += bytes;
	if (total->live_bytes > total->peak_bytes) {
		total->peak_bytes = total->live_bytes;
		total->peaks++;
	}
}

static void credit(struct block block)
{
	struct heap_site *site = journal_at(block.site);
	int64_t weight = weight_of(block_size(block));

	site->frees += weight;
	change_live(site, -weight * (int64_t)block_size(block));
}

static bool attach(struct block block)
{
	struct block replaced;

	if (!heap->total)
		heap->total = journal_intern(JOURNAL_HEAP, "", 0, sizeof(*heap->total));
	if (!heap->total || !blocks_add(&heap->blocks, block, &replaced)) {
		journal_count((int64_t *)&journal_open()->refused, 1);
		return false;
	}
	/* An older block at this address must have been freed by a call that has no hook. */
	if (replaced.address)
		credit(replaced);
	else
		change_filter(block.address, 1);
	return true;
}

static struct block detach(const void *address)
{
	struct block block = blocks_remove(&heap->blocks, (uintptr_t)address);

	if (block.address)
		change_filter(block.address, -1);
	return block;
}

static void charge(const void *address, size_t size, int64_t weight, const void *caller)
{
	const struct heap_key key = { events_stack(caller), events_thread_label() };
	struct heap_site *site = journal_intern(JOURNAL_HEAP_SITE, &key, sizeof(key),
						sizeof(*site));

	if (!site)
		return;
	lock();
	if (attach(block_make(address, size, journal_ref(site)))) {
		site->allocations += weight;
		site->bytes += weight * (int64_t)size;
		change_live(site, weight * (int64_t)size);
	}
	unlock();
}

void account_allocation(const void *address, size_t size, const void *caller)
{
	if (is_busy)
		return;
	is_busy = true;
	if (is_set_up() && is_chosen(weight_of(size)))
		charge(address, size, weight_of(size), caller);
	is_busy = false;
}

static bool may_be_known(const void *address)
{
	return address && !is_busy && __atomic_load_n(&heap, __ATOMIC_ACQUIRE) &&
	       (!sample_bytes || __atomic_load_n(filter_of((uintptr_t)address), __ATOMIC_RELAXED));
}

static void enter(void)
{
	is_busy = true;
	lock();
}

static void leave(void)
{
	unlock();
	is_busy = false;
}

void account_free(const void *address)
{
	struct block block;

	if (!may_be_known(address))
		return;
	enter();
	block = detach(address);
	if (block.address)
		credit(block);
	leave();
}

struct block account_detach(const void *address)
{
	struct block block = {};

	if (may_be_known(address)) {
		enter();
		block = detach(address);
		leave();
	}
	return block;
}

void account_settle(struct block block, bool was_freed)
{
	if (!block.address)
		return;
	enter();
	if (was_freed)
		credit(block);
	else
		attach(block);
	leave();
}
