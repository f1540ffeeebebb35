// SPDX-License-Identifier: MIT
#include "collect/collector.h"

#include <inttypes.h>
#include <sys/syscall.h>

#include "collect/lock_cycles.h"
#include "profile/hash.h"
#include "profile/own_code.h"

/* In one process. Most are the same mistake again, on other locks. */
#define MAX_CYCLES_EXAMINED 1000
#define MAX_STEPS 1000

static const struct value_type wait_types[] = { { LOCK_WAITS, "count" },
						{ LOCK_TIME, "nanoseconds" } };
static const struct value_type step_type = { LOCK_CYCLE_STEPS, "count" };

static const char *const kinds[NR_LOCK_KINDS] = {
	[LOCK_KIND_MUTEX] = "mutex",	    [LOCK_KIND_READ] = "rwlock-read",
	[LOCK_KIND_WRITE] = "rwlock-write", [LOCK_KIND_CONDITION] = "condition",
	[LOCK_KIND_SPIN] = "spin",	    [LOCK_KIND_SEMAPHORE] = "semaphore",
	[LOCK_KIND_BARRIER] = "barrier",    [LOCK_KIND_FUTEX] = "futex",
	[LOCK_KIND_FILE] = "file",
};

static gboolean wanted;

static const GOptionEntry options[] = {
	{ "locks", 0, 0, G_OPTION_ARG_NONE, &wanted,
	  "Record waits for locks, and cycles in their order", NULL },
	G_OPTION_ENTRY_NULL,
};

BLIND_SPOT(
	go_locks, "--locks does not see the locks and channels of Go, in ",
	". Go's runtime/pprof writes mutex and block profiles, which 'profctl report' reads. " SEE_WAITS);
BLIND_SPOT(direct_calls,
	   "--locks does not see waits that go straight to the kernel, past libc, as they can in ",
	   ". " SEE_WAITS);

static bool is_wanted(void)
{
	return wanted;
}

static bool prepare(struct launch *launch, GError **error)
{
	if (!wanted)
		return true;
	launch_enable(launch, "--locks", LOCK_TIME, "locks");
	launch_expect(launch, wait_types, G_N_ELEMENTS(wait_types));
	launch_expect(launch, &step_type, 1);
	return launch_preload(launch, "locks", error);
}

/* So that the caller of a Rust or C++ lock is charged, as that of a pthread lock is. */
static bool is_in_standard_library(const struct location *location)
{
	return location->nr_lines &&
	       function_is_standard(location->lines[location->nr_lines - 1].function);
}

static const struct stack *stack_of(struct journal_reader *journal, const struct lock_key *key)
{
	if (key->kind == LOCK_KIND_FUTEX)
		return reader_stack_outside(journal, key->stack, is_in_standard_library);
	return reader_stack(journal, key->stack);
}

static void add_waits(struct journal_reader *journal, const struct lock_site *site, int64_t waits,
		      int64_t ns)
{
	struct label kind = { .key = LABEL_LOCK };

	if (!site || site->key.kind >= NR_LOCK_KINDS) {
		reader_damaged(journal);
		return;
	}
	kind.text = kinds[site->key.kind];
	reader_add(journal, stack_of(journal, &site->key),
		   reader_labels(journal, site->key.thread, &kind, 1), wait_types,
		   (int64_t[]){ waits, ns }, G_N_ELEMENTS(wait_types));
}

struct cycle_reader {
	struct journal_reader *journal;
	struct profile *profile;
	/* For each cycle so far, a hash of the set of its stacks. */
	GHashTable *seen;
	unsigned int examined;
};

static void add_step(struct cycle_reader *reader, const struct lock_order *order, unsigned int step)
{
	g_autofree char *held = g_strdup_printf("0x%" PRIx64, order->key.held.address);
	g_autofree char *taken = g_strdup_printf("0x%" PRIx64, order->key.taken.address);
	const struct label labels[] = {
		{ .key = LABEL_CYCLE, .number = g_hash_table_size(reader->seen) },
		{ .key = LABEL_STEP, .number = step },
		{ .key = LABEL_HELD, .text = held },
		{ .key = LABEL_TAKEN, .text = taken },
	};

	reader_add(reader->journal, reader_stack(reader->journal, order->stack),
		   reader_labels(reader->journal, order->thread, labels, G_N_ELEMENTS(labels)),
		   &step_type, (int64_t[]){ 1 }, 1);
}

static bool add_cycle(const struct lock_order *const *steps, unsigned int count, void *data)
{
	g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
	struct cycle_reader *reader = data;
	uint64_t hash = 0;

	count = MIN(count, MAX_STEPS);
	for (unsigned int i = 0; i < count; i++) {
		if (g_hash_table_add(stacks, GUINT_TO_POINTER(steps[i]->stack)))
			hash += hash_number(hash_number(0, steps[i]->stack), 0);
	}
	if (g_hash_table_add(reader->seen, GSIZE_TO_POINTER(hash))) {
		for (unsigned int i = 0; i < count; i++)
			add_step(reader, steps[i], i + 1);
		profile_add_note(reader->profile, NOTE_WARNING, NULL,
				 "Locks are taken in a cycle, which can deadlock. 'profctl report "
				 "locks' shows the stacks.");
	}
	return ++reader->examined < MAX_CYCLES_EXAMINED;
}

static void add_cycles(struct journal_reader *journal, struct profile *profile)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) orders = g_ptr_array_new();
	struct cycle_reader reader = { .journal = journal, .profile = profile, .seen = seen };
	const struct lock_order *order;

	reader_for_each(journal, order, JOURNAL_LOCK_ORDER)
		g_ptr_array_add(orders, (void *)order);
	cycles_find(orders, add_cycle, &reader);
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	const struct lock_waiter *waiter;
	const struct lock_site *site;

	reader_for_each(journal, site, JOURNAL_LOCK_SITE)
		add_waits(journal, site, site->waits, site->ns);
	reader_for_each(journal, waiter, JOURNAL_LOCK_WAITER) {
		uint64_t end_ns = reader_end_ns(journal);

		if (waiter->site && end_ns > waiter->since_ns)
			add_waits(journal,
				  reader_at(journal, waiter->site, JOURNAL_LOCK_SITE,
					    sizeof(*site)),
				  0, (int64_t)(end_ns - waiter->since_ns));
	}
	add_cycles(journal, profile);
}

static const struct loss *examine(const struct object *object)
{
	if (object_is_go(object->file))
		return &go_locks;
	if (object->has_threads && object_makes_system_call(object->file, SYS_futex))
		return &direct_calls;
	return NULL;
}

const struct collector locks_collector = { .options = options,
					   .prepare = prepare,
					   .read = read_journal,
					   .is_wanted = is_wanted,
					   .examine = examine,
					   .alternative = SEE_WAITS };
