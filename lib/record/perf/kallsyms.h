/* SPDX-License-Identifier: MIT */
/* The functions of the kernel image or of one kernel module, from /proc/kallsyms. */
#ifndef PERF_KALLSYMS_H
#define PERF_KALLSYMS_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>
#include <linux/profctl.h>

#define KALLSYMS_PATH "/proc/kallsyms"

struct kallsyms {
	/* The text, which offsets are counted from. */
	uint64_t base;
	uint32_t size;
	GArray *entries;
	GString *names;
};

struct kernel_function {
	uint32_t offset;
	uint32_t size;
	const char *name;
};

/* From KALLSYMS_PATH or a copy of it. NULL if addresses are hidden there. */
struct kallsyms *kallsyms_read_image(const char *path);

/* Of a symbol of the image, which need not be a function; or 0. */
uint64_t kallsyms_read_address(const char *path, const char *name);

/* Fills in the empty tables among the values of @modules, whose keys are the modules' names. */
void kallsyms_read_modules(GHashTable *modules);

typedef void (*kallsyms_generated_fn)(uint64_t address, const char *name, bool is_bpf, void *data);

/* Calls @handle for the code of BPF, ftrace and kprobes. */
void kallsyms_read_generated(kallsyms_generated_fn handle, void *data);

/* An empty table for a module whose text starts at @base and has at most @size bytes. */
struct kallsyms *kallsyms_new(uint64_t base, uint32_t size);

/* NULL is fine. */
void kallsyms_free(struct kallsyms *symbols);

static inline bool kallsyms_holds(const struct kallsyms *symbols, uint64_t address)
{
	return address - symbols->base < symbols->size;
}

bool kallsyms_find(const struct kallsyms *symbols, uint64_t offset,
		   struct kernel_function *function);

/* The same, as PROFCTL_IOC_SYMBOL answers. */
bool kallsyms_describe(const struct kallsyms *symbols, struct profctl_symbol *symbol);

/* Whether a call chain passes through the image's handler of soft interrupts. */
bool kallsyms_has_softirq(const struct kallsyms *symbols, const uint64_t *frames, size_t count);

/* 0 unless there is just one function of that name, or one of that @size too. */
uint64_t kallsyms_address_of(const struct kallsyms *symbols, const char *name, uint32_t size);

#endif
