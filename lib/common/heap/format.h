/* SPDX-License-Identifier: MIT */
/* What --heap keeps in a journal, and in a profile. */
#ifndef HEAP_FORMAT_H
#define HEAP_FORMAT_H

#include "journal/format.h"

/* Bytes for each sample; 0 for every block. */
#define HEAP_SAMPLE_VARIABLE "PROFCTL_HEAP_SAMPLE"

/* pprof knows all but the frees and the peak by these names. */
#define HEAP_ALLOCATIONS "alloc_objects"
#define HEAP_ALLOCATED "alloc_space"
#define HEAP_FREES "free_objects"
#define HEAP_LIVE_BLOCKS "inuse_objects"
#define HEAP_LIVE "inuse_space"
#define HEAP_PEAK "peak_space"

enum {
	JOURNAL_HEAP = JOURNAL_HEAP_BASE,
	JOURNAL_HEAP_SITE,
	JOURNAL_HEAP_TAKEN,
};

/* One in a journal. */
struct heap_total {
	struct journal_record record;
	int64_t live_bytes;
	int64_t peak_bytes;
	/* How often @peak_bytes has risen. */
	uint64_t peaks;
};

/*
 * A new peak touches no site. Instead, a site that is about to change first saves what it held at
 * the latest peak, unless it has done so already.
 */
struct heap_site {
	struct journal_record record;
	struct heap_key {
		uint32_t stack;
		uint32_t thread;
	} key;
	int64_t allocations;
	int64_t bytes;
	int64_t frees;
	int64_t live_bytes;
	int64_t bytes_at_peak;
	uint64_t peaks;
};

/* Memory that the program took from the kernel itself, at one place in its code. */
struct heap_taken {
	struct journal_record record;
	uint64_t frame;
	int64_t bytes;
};

static inline int64_t heap_site_peak(const struct heap_site *site, const struct heap_total *total)
{
	return site->peaks == total->peaks ? site->bytes_at_peak : site->live_bytes;
}

#endif
