/* SPDX-License-Identifier: MIT */
/*
 * The samples that the page carries, for its script to add up as the reader chooses. They are the
 * selection's with all their values, and those that the page cannot tell apart are one.
 */
#ifndef PICTURES_PAGE_SAMPLES_H
#define PICTURES_PAGE_SAMPLES_H

#include "profile/arena.h"
#include "views/selection.h"

/* Stacks share their outer frames, as the nodes of a tree. Beyond so many, they lose frames. */
#define PAGE_MAX_NODES 1000000

/* The timeline's columns, each of whole slices. In nanoseconds from the recording's start. */
struct time_axis {
	uint64_t start;
	uint64_t step;
	unsigned int nr_columns; /* 0 if no sample has a time */
};

/* Stands for all label sets that the page shows alike. */
struct page_task {
	const struct label_set *labels;
	const struct frame *root; /* see flame_root() */
};

struct page_samples {
	struct selection *selection;
	struct time_axis axis;
	/* The frames that stacks have, in the page's own numbering. NULL is the mark of a gap. */
	GPtrArray *functions;
	uint32_t *function_of; /* by frame, and then for the gap: its number plus 1, or 0 */
	GPtrArray *tasks; /* struct page_task */
	GPtrArray *waits; /* struct wait_group; NULL if the profile has none */
	bool has_gaps;

	GPtrArray *nodes;
	GPtrArray *rows;
	struct obstack arena;
};

/* @selection must measure ticks if the profile has any, and outlive the result. */
struct page_samples *page_samples_new(struct selection *selection, GError **error);
void page_samples_free(struct page_samples *samples);

typedef struct page_samples PageSamples;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PageSamples, page_samples_free)

/* As JSON that has only numbers: SampleData in data.js. */
void page_samples_write(const struct page_samples *samples, FILE *stream);

/* The labels that tell tasks apart, ended by NULL. */
extern const char *const page_task_keys[];

struct time_axis time_axis_of(const struct selection *selection);

/* -1 if the labels have no time. */
int64_t time_axis_column(const struct time_axis *axis, const struct label_set *labels);

#endif
