// SPDX-License-Identifier: MIT
/*
 * Notes each pair of locks of which a thread took one while it held the other.
 *
 * Nothing says when a std::mutex ends and another begins at its address, and taking the two for one
 * would show cycles that do not exist. So a lock gets a serial number, in a field that glibc clears
 * when it initializes the lock and otherwise uses only for robust mutexes.
 */
#include "locks/track.h"

#define MAX_HELD 32
#define MAX_PAIRS 250000

static EVENTS_TLS struct lock_use held[MAX_HELD];
static EVENTS_TLS unsigned int nr_held;

static uint32_t last_serial, nr_pairs;

static uint32_t serial_in(unsigned long *field)
{
	unsigned long known = __atomic_load_n(field, __ATOMIC_RELAXED), fresh;

	if (known)
		return known;
	fresh = __atomic_add_fetch(&last_serial, 1, __ATOMIC_RELAXED);
	return __atomic_compare_exchange_n(field, &known, fresh, false, __ATOMIC_RELAXED,
					   __ATOMIC_RELAXED) ?
		       fresh :
		       known;
}

struct lock_use order_identify_mutex(pthread_mutex_t *mutex)
{
	struct lock_use use = { .address = (uintptr_t)mutex, .kind = LOCK_KIND_MUTEX };

	if (!(mutex->__data.__kind & (MUTEX_ROBUST | MUTEX_SHARED)))
		use.serial = serial_in((unsigned long *)&mutex->__data.__list.__next);
	return use;
}

struct lock_use order_identify_rwlock(pthread_rwlock_t *rwlock, enum lock_kind kind)
{
	struct lock_use use = { .address = (uintptr_t)rwlock, .kind = kind };

	if (!rwlock->__data.__shared)
		use.serial = serial_in(&rwlock->__data.__pad2);
	return use;
}

static void add_pair(const struct lock_pair *pair, const void *caller)
{
	struct lock_order *order = journal_intern(JOURNAL_LOCK_ORDER, pair, sizeof(*pair),
						  sizeof(*order));

	if (!order || __atomic_load_n(&order->stack, __ATOMIC_RELAXED))
		return;
	__atomic_store_n(&order->thread, events_thread_label(), __ATOMIC_RELAXED);
	__atomic_store_n(&order->stack, events_stack(caller), __ATOMIC_RELAXED);
	if (__atomic_add_fetch(&nr_pairs, 1, __ATOMIC_RELAXED) == MAX_PAIRS)
		journal_warn("Lock order was checked only for the first 250,000 pairs of locks.");
}

void order_want(struct lock_use lock, const void *caller)
{
	if (!nr_held || __atomic_load_n(&nr_pairs, __ATOMIC_RELAXED) >= MAX_PAIRS)
		return;
	/* A recursive lock that the thread already has cannot make it wait. */
	for (unsigned int i = 0; i < nr_held; i++) {
		if (held[i].address == lock.address)
			return;
	}
	for (unsigned int i = 0; i < nr_held; i++)
		add_pair(&(struct lock_pair){ held[i], lock }, caller);
}

void order_hold(struct lock_use lock)
{
	if (nr_held < MAX_HELD)
		held[nr_held++] = lock;
	else
		journal_warn(
			"Lock order was checked only for the first 32 locks that a thread held.");
}

bool order_release(const void *address)
{
	for (unsigned int i = nr_held; i--;) {
		if (held[i].address == (uintptr_t)address) {
			held[i] = held[--nr_held];
			return true;
		}
	}
	return false;
}
