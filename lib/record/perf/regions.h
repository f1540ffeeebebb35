/* SPDX-License-Identifier: MIT */
/* What a process has mapped: an array of struct region, in order and without overlaps. */
#ifndef PERF_REGIONS_H
#define PERF_REGIONS_H

#include "perf/moved.h"

struct region {
	uint64_t start, end;
	/* An address less this is an offset in the code module. */
	uint64_t bias;
	/* NULL for anonymous memory, whose code module is the process's own. */
	struct code *code;
	/* If it lies where a file's text belongs; else NULL. */
	struct moved *moved;
	/* In place of those three, among the areas of data: what a node AREA says of it. */
	enum profctl_area area;
	char name[PROFCTL_COMM_SIZE];
};

GArray *regions_new(void);

/* Takes over the references of @region, which replaces whatever was at its addresses. */
void regions_put(GArray *regions, const struct region *region);

/* @to is empty. */
void regions_copy(GArray *to, const GArray *from);

/* The index of the first region that ends after @address. */
guint regions_first_after(const GArray *regions, uint64_t address);

/* NULL if none holds @address. */
const struct region *regions_find(const GArray *regions, uint64_t address);

#endif
