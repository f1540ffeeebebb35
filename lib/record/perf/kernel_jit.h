/* SPDX-License-Identifier: MIT */
/* Code that the kernel generates, as it was at the time of the last record. */
#ifndef PERF_KERNEL_JIT_H
#define PERF_KERNEL_JIT_H

#include "perf/code.h"

struct kernel_jit {
	struct codes *codes;
	/* struct jit_symbol by address. NULL unless records tell of every change. */
	GTree *symbols;
	/* Since the start or the last gap: bpf() has been asked, and /proc/kallsyms read. */
	bool has_programs, has_kallsyms;
	/* Records from before this time are not all there. */
	uint64_t gap_end;
};

/* For records from a file: nothing is found but what they tell of. */
void kernel_jit_init(struct kernel_jit *jit, struct codes *codes);

/* Call it once RECORD_KERNEL_CODE is coming from the whole machine. Without it, nothing is found. */
void kernel_jit_follow(struct kernel_jit *jit, struct codes *codes);
void kernel_jit_destroy(struct kernel_jit *jit);

/* Takes any record. */
void kernel_jit_apply(struct kernel_jit *jit, const struct record *record);

/* No reference. NULL if nothing is known to have been at @address at @time. */
struct code *kernel_jit_find(struct kernel_jit *jit, uint64_t address, uint64_t time);

/* Learns of the code that was there before the records began, for later ticks. It is slow, once. */
void kernel_jit_complete(struct kernel_jit *jit);

#endif
