// SPDX-License-Identifier: MIT
#include "locks/track.h"

static EVENTS_TLS struct lock_waiter *waiter;
static EVENTS_TLS uint32_t waiter_generation;

static struct lock_waiter *own_waiter(void)
{
	if (waiter_generation != journal_generation()) {
		waiter = journal_add(sizeof(*waiter));
		waiter_generation = journal_generation();
		if (waiter)
			journal_publish(waiter, JOURNAL_LOCK_WAITER);
	}
	return waiter;
}

struct lock_wait wait_begin(enum lock_kind kind, const void *caller)
{
	const struct lock_key key = { events_stack(caller), events_thread_label(), kind };
	struct lock_site *site = journal_intern(JOURNAL_LOCK_SITE, &key, sizeof(key),
						sizeof(*site));
	struct lock_waiter *own = site ? own_waiter() : NULL;

	if (!own)
		return (struct lock_wait){};
	journal_count(&site->waits, 1);
	own->since_ns = events_now();
	__atomic_store_n(&own->site, journal_ref(site), __ATOMIC_RELEASE);
	return (struct lock_wait){ site, own->since_ns };
}

void wait_end(const struct lock_wait *wait)
{
	if (!wait->site || !waiter)
		return;
	__atomic_store_n(&waiter->site, 0, __ATOMIC_RELAXED);
	journal_count(&wait->site->ns, (int64_t)(events_now() - wait->since_ns));
}

void wait_withdraw(struct lock_wait *wait)
{
	if (!wait->site || !waiter)
		return;
	__atomic_store_n(&waiter->site, 0, __ATOMIC_RELAXED);
	journal_count(&wait->site->waits, -1);
	wait->site = NULL;
}
