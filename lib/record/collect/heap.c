// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "base/value.h"
#include "collect/collector.h"
#include "heap/format.h"

#define MAX_SAMPLE (1ULL << 30)
/* Less is a buffer or a table, not a heap. */
#define LEAST_OWN_HEAP (1 << 20)

static const struct value_type types[] = {
	{ HEAP_ALLOCATIONS, "count" }, { HEAP_ALLOCATED, "bytes" }, { HEAP_FREES, "count" },
	{ HEAP_LIVE_BLOCKS, "count" }, { HEAP_LIVE, "bytes" },	    { HEAP_PEAK, "bytes" },
};

static gboolean wanted;
static char *sample;
static uint64_t sample_bytes;

static const GOptionEntry options[] = {
	{ "heap", 0, 0, G_OPTION_ARG_NONE, &wanted, "Record allocations, their peak, and leaks",
	  NULL },
	{ "heap-sample", 0, 0, G_OPTION_ARG_FILENAME, &sample,
	  "The same, from about one block in each SIZE allocated, as 512k", "SIZE" },
	G_OPTION_ENTRY_NULL,
};

BLIND_SPOT(go_heap, "--heap does not see the Go heap of ",
	   ", only what C code allocates there. Go's runtime/pprof writes heap profiles, which "
	   "'profctl report' reads.");
BLIND_SPOT(own_allocator, "--heap does not see the blocks of the allocator that is built into ",
	   ". Build it with libc's malloc. " SEE_MEMORY);
static const struct loss own_memory = {
	"--heap does not see the memory that is mapped directly by ",
	", as by an allocator of its own, which is more than malloc ever held. " SEE_MEMORY,
	.explained_by = (const struct loss *const[]){ &go_heap, &own_allocator, NULL },
};

static bool is_wanted(void)
{
	return wanted || sample;
}

static bool parse_sample(GError **error)
{
	return value_parse_option("--heap-sample", sample, value_parse_bytes, 1, MAX_SAMPLE,
				  "1 to 1G", &sample_bytes, error);
}

static bool prepare(struct launch *launch, GError **error)
{
	g_autofree char *setting = NULL;

	if (!is_wanted())
		return true;
	if (sample && !parse_sample(error))
		return false;
	setting = g_strdup_printf("%" PRIu64, sample_bytes);
	launch_setenv(launch, HEAP_SAMPLE_VARIABLE, setting);
	launch_enable(launch, sample ? "--heap-sample" : "--heap", HEAP_ALLOCATED, "heap");
	launch_expect(launch, types, G_N_ELEMENTS(types));
	return launch_preload(launch, "heap", error);
}

static bool is_operator_new(const struct location *location)
{
	return location->nr_lines &&
	       g_str_has_prefix(location->lines[location->nr_lines - 1].function->name,
				"operator new");
}

static void add_site(struct journal_reader *journal, const struct heap_site *site,
		     const struct heap_total *total)
{
	/*
	 * What a program has not freed when it calls exec is no leak, since exec discards the heap.
	 */
	bool can_leak = reader_header(journal)->state != JOURNAL_REPLACED;
	const int64_t values[] = {
		site->allocations,
		site->bytes,
		site->frees,
		can_leak ? (int64_t)((uint64_t)site->allocations - site->frees) : 0,
		can_leak ? site->live_bytes : 0,
		heap_site_peak(site, total),
	};

	reader_add(journal, reader_stack_outside(journal, site->key.stack, is_operator_new),
		   reader_labels(journal, site->key.thread, NULL, 0), types, values,
		   G_N_ELEMENTS(types));
}

static void check_own_memory(struct journal_reader *journal, int64_t peak_bytes)
{
	const struct heap_taken *taken, *most = NULL;
	const struct mapping *mapping;
	double bytes = 0;

	reader_for_each(journal, taken, JOURNAL_HEAP_TAKEN) {
		bytes += (double)taken->bytes;
		if (!most || taken->bytes > most->bytes)
			most = taken;
	}
	if (!most || bytes < LEAST_OWN_HEAP || bytes <= (double)peak_bytes)
		return;
	mapping = reader_location(journal, most->frame)->mapping;
	reader_lacks(journal, &own_memory, mapping->name);
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	const struct heap_total *total = reader_next(journal, NULL, JOURNAL_HEAP, sizeof(*total));
	const struct heap_site *site;

	reader_for_each(journal, site, JOURNAL_HEAP_SITE) {
		if (total)
			add_site(journal, site, total);
		else if (site->allocations)
			reader_damaged(journal);
	}
	check_own_memory(journal, total ? total->peak_bytes : 0);
}

static const struct loss *examine(const struct object *object)
{
	/* Besides malloc itself, the names that allocators take to live beside libc's. */
	static const char *const names[] = { "malloc",	  "je_malloc", "_rjem_malloc",
					     "mi_malloc", "tc_malloc", "rpmalloc",
					     NULL };
	unsigned int found;

	if (object_is_go(object->file))
		return &go_heap;
	found = object_find_functions(object->file, (const char *[]){ "malloc", NULL });
	/* If it came first, the process has told of it. If it did not, it is hardly in use. */
	if (found & SYMBOL_EXPORTED && object->role != JOURNAL_OBJECT_OPENED)
		return NULL;
	return object_find_functions(object->file, names) & SYMBOL_DEFINED ? &own_allocator : NULL;
}

static bool finish(struct profile *profile, GError **error)
{
	if (sample)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "Heap figures are estimates: blocks under %" PRIu64
				 " bytes were sampled.",
				 sample_bytes);
	return true;
}

const struct collector heap_collector = {
	options, prepare, read_journal, finish, is_wanted, examine, .alternative = SEE_MEMORY,
};
