/* SPDX-License-Identifier: MIT */
/*
 * What --races keeps in a journal, and in a profile.
 *
 * In a profile, a report of ThreadSanitizer is a sample for each of its stacks. These are its
 * parts, and LABEL_RACE ties them together.
 */
#ifndef RACES_FORMAT_H
#define RACES_FORMAT_H

#include "journal/format.h"

/* 1 at each of the two accesses of a race. */
#define RACE_ACCESSES "race_accesses"
/* 1 at every other part of a report. */
#define RACE_STACKS "race_stacks"
/* 1 for each program whose reports would have been heard. Without one, no races means nothing. */
#define RACE_CHECKS "race_checks"
#define RACE_SUPPRESSED "race_suppressed"

/* Every part has these, as far as they are known. */
#define LABEL_RACE "race" /* number: it differs between reports, also of different runs */
#define LABEL_RACE_KIND "race_kind" /* text: the sanitizer's own word, such as "data-race" */
#define LABEL_RACE_PART "race_part" /* text: from race_part_name() */
#define LABEL_RACE_STORAGE "race_storage" /* text: from race_storage_name() */
#define LABEL_RACE_VARIABLE "race_variable" /* text: a global's name, or a descriptor's number */
#define LABEL_RACE_SIZE "race_size" /* number: the bytes of that global or block */
#define LABEL_RACE_OFFSET "race_offset" /* number: where in it the accesses meet */
/* These differ from part to part. */
#define LABEL_RACE_ACCESS "race_access" /* text: "read", "write", "atomic read" or "atomic write" */
#define LABEL_RACE_BYTES "race_bytes" /* number: of the access */
#define LABEL_RACE_CALL "race_call" /* text: what the stack has called, such as "memcpy" */

/* It stays at the head of other views, and is left out of the one that it points to. */
#define RACES_HINT "ThreadSanitizer has reports. 'profctl report races' shows source and stacks."

#define RACES_HOW_TO_BUILD \
	"compile and link the program with -fsanitize=thread -g, by GCC or Clang, and do not strip it"

enum {
	JOURNAL_RACE_RUNTIME = JOURNAL_RACES_BASE,
	JOURNAL_RACE_REPORT,
	JOURNAL_RACE_SUPPRESSED,
};

enum race_runtime_state {
	RACE_RUNTIME_ABSENT,
	RACE_RUNTIME_HEARD,
	RACE_RUNTIME_STRIPPED, /* its functions cannot be found */
	RACE_RUNTIME_TAKEN, /* neither of its hooks is free */
	RACE_RUNTIME_PROTECTED, /* its code cannot be changed */
};

/* One in each program that has started with the sanitizer. A forked child has none. */
struct race_runtime {
	struct journal_record record;
	uint32_t state; /* enum race_runtime_state */
	uint32_t options; /* a text: TSAN_OPTIONS */
};

struct race_suppressed {
	struct journal_record record;
	int64_t key; /* 0 */
	int64_t reports;
};

enum race_part {
	RACE_PART_THIS, /* the access or call at which the sanitizer spoke up */
	RACE_PART_OTHER, /* the earlier one */
	RACE_PART_THREAD, /* where the thread of the first was created */
	RACE_PART_OTHER_THREAD,
	/* Where the block or descriptor is from. For a stack or TLS it only names the thread. */
	RACE_PART_ORIGIN,
	NR_RACE_PARTS
};

static inline const char *race_part_name(enum race_part part)
{
	return (const char *const[NR_RACE_PARTS]){ "this", "other", "thread", "other-thread",
						   "origin" }[part];
}

enum race_storage {
	RACE_STORAGE_UNKNOWN,
	RACE_STORAGE_GLOBAL,
	RACE_STORAGE_HEAP,
	RACE_STORAGE_STACK,
	RACE_STORAGE_TLS,
	RACE_STORAGE_FD,
	NR_RACE_STORAGES
};

/* The sanitizer's own words. */
static inline const char *race_storage_name(enum race_storage storage)
{
	return (const char *const[NR_RACE_STORAGES]){
		"", "global", "heap", "stack", "tls", "fd"
	}[storage];
}

#define RACE_PRESENT (1U << 0)
#define RACE_ACCESS (1U << 1)
#define RACE_WRITE (1U << 2)
#define RACE_ATOMIC (1U << 3)

#define RACE_MAIN_THREAD 0
#define RACE_NO_THREAD (-1)

struct race_stack {
	uint32_t flags;
	/* 0 if the sanitizer had none. A frame is repeated for each function that is inlined there. */
	uint32_t stack;
	uint32_t bytes;
	int32_t thread; /* the sanitizer's number, as in "T1" */
	uint32_t tid;
	uint32_t thread_name; /* a text, or 0 */
};

struct race_report {
	struct journal_record record;
	uint32_t kind; /* a text */
	uint32_t storage; /* enum race_storage */
	/* An offset in the heap's block, an ELF address of a global, or a descriptor. */
	uint64_t place;
	uint64_t block_size;
	uint32_t module_frame; /* for a global, some frame in its file */
	struct race_stack parts[NR_RACE_PARTS];
};

#endif
