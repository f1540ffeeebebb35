/* SPDX-License-Identifier: MIT */
/* From a kernel address to its code module. Symbols are read only once a tick needs them. */
#ifndef PERF_KERNEL_H
#define PERF_KERNEL_H

#include "perf/code.h"

struct kernel {
	struct codes *codes;
	struct code *image;
	/* What is neither the image nor a module: BPF programs and trampolines. */
	struct code *jit;
	/* struct kernel_module, as listed at the time @listed. */
	GPtrArray *modules;
	uint64_t listed;
	/* The count of uevents then, and from when on it is known to have been that. */
	uint64_t uevents;
	uint64_t quiet_since;
};

void kernel_init(struct kernel *kernel, struct codes *codes);
void kernel_destroy(struct kernel *kernel);

/* If not, all kernel code counts as the image, and only in total. */
bool kernel_has_symbols(struct kernel *kernel);

/* No reference. NULL if modules came or went there around @time, so that it cannot be known. */
struct code *kernel_find(struct kernel *kernel, uint64_t address, uint64_t time);

#endif
