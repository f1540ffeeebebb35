/* SPDX-License-Identifier: MIT */
/* What the files of lib/runtime/journal share. */
#ifndef JOURNAL_PROCESS_H
#define JOURNAL_PROCESS_H

#include "journal/journal.h"

#pragma redefine_extname journal_process profctl_journal_process

#define JOURNAL_ROOT_BITS 14

/* A fork wipes it, which is how the child comes to have no journal. */
struct journal_process {
	struct journal_header *header;
	bool has_failed;
	uint32_t generation;
	/* Bytes that can be written without a fault. */
	uint32_t usable;
	/* Of the tries of journal_intern(). */
	uint32_t roots[1 << JOURNAL_ROOT_BITS];
};

/* NULL until journal_open() is first called. */
extern struct journal_process *journal_process __attribute__((visibility("hidden")));

#endif
