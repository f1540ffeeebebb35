/* SPDX-License-Identifier: MIT */
/* From a kernel address to its code module. Symbols are read only once a tick needs them. */
#ifndef PERF_KERNEL_H
#define PERF_KERNEL_H

#include "perf/kernel_jit.h"

struct kernel {
	struct codes *codes;
	struct code *image;
	struct kernel_jit jit;
	/* What is neither the image nor a module, and has no name. */
	struct code *unnamed;
	/* struct kernel_module, as listed at the time @listed. */
	GPtrArray *modules;
	uint64_t listed;
	/* The count of uevents then, and from when on it is known to have been that. */
	uint64_t uevents;
	uint64_t quiet_since;
	/* The results of kernel_address_of() in the image. */
	GHashTable *addresses;
};

void kernel_init(struct kernel *kernel, struct codes *codes);
void kernel_destroy(struct kernel *kernel);

/* No reference. */
struct code *kernel_image(struct kernel *kernel);

/* If not, all kernel code counts as the image, and only in total. */
bool kernel_has_symbols(struct kernel *kernel);

/* No reference. NULL if modules came or went there around @time, so that it cannot be known. */
struct code *kernel_find(struct kernel *kernel, uint64_t address, uint64_t time);

/* Of a module that is loaded now, or with "" of the image. NULL if there are none. */
const struct kallsyms *kernel_symbols_of(struct kernel *kernel, const char *module_name);

/* Of "NAME+0xOFFSET/0xSIZE [MODULE]", as the kernel prints addresses; or 0. */
uint64_t kernel_address_of(struct kernel *kernel, const char *symbol);

#endif
