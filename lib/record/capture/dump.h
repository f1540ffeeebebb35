/* SPDX-License-Identifier: MIT */
/* The records of PROFCTL_IOC_DUMP, checked and indexed. */
#ifndef CAPTURE_DUMP_H
#define CAPTURE_DUMP_H

#include <stdint.h>

#include <linux/profctl.h>

#include "base/error.h"

struct code_module {
	struct profctl_module info;
	const char *name;
};

struct dump {
	/* All zero with PROFCTL_DUMP_MODULES. */
	struct profctl_status status;
	/* struct code_module */
	GPtrArray *modules;
	/* struct profctl_node. Node n is at n - 1, and after its parent. */
	GPtrArray *nodes;
	/* struct profctl_excerpt, each followed by its bytes. */
	GPtrArray *excerpts;
	/* struct profctl_description, each followed by its texts. May be NULL. */
	GPtrArray *descriptions;
	/* struct profctl_slice, the oldest first. */
	GPtrArray *slices;
	void *records;
	/* NULL, or what holds those of @nodes that are in no record. */
	struct profctl_node *added_nodes;
};

static inline const struct profctl_count *slice_counts(const struct profctl_slice *slice)
{
	return (const void *)((const char *)slice + slice->size);
}

/* Takes over @records, which come from malloc(), even on failure. */
struct dump *dump_parse(void *records, size_t length, GError **error);

/* NULL is fine. */
void dump_free(struct dump *dump);

typedef struct dump Dump;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dump, dump_free)

/* Sets @error for a dump that breaks the interface, and returns false. */
bool dump_fail(GError **error, const char *fault);

#endif
