/* SPDX-License-Identifier: MIT */
/* The views. To add one, declare its builder here and give it a line in views.c. */
#ifndef VIEWS_VIEWS_H
#define VIEWS_VIEWS_H

#include "views/selection.h"

struct output;

/* How much a report says about the profile before its own tables. */
enum head_size {
	HEAD_NORMAL, /* the ledger in one line, and the main facts */
	HEAD_BRIEF, /* for someone who has just made the recording */
	HEAD_FULL, /* the ledger as a table, and every fact */
	HEAD_LEDGER, /* the same with every counter */
};

struct view {
	const char *name;
	const char *summary;
	/* Adds tables to a document that has its head. They are sorted and shortened afterwards. */
	bool (*build)(struct selection *selection, struct document *document, GError **error);
	enum head_size head;
	bool optional; /* it can do without its @argument */
	bool of_machine_code; /* so no machinery is folded into scripts */
	bool of_timers; /* it is built from timers_as_samples() */
	/* It is stacks weighed by one value, so a format of stacks, such as svg, can show it too. */
	bool is_stacks;
	bool has_page; /* as html it is the interactive page, like the overview */
	/* What it measures unless the user says, if the profile has it. May be NULL. */
	const char *value;
	/* What it needs in report_options.argument, as help calls it; NULL for nothing. */
	const char *argument;
	/* In place of the text format, for a view whose text is another program's input. */
	void (*write_text)(const struct document *document, const struct report_options *options,
			   const struct output *output);
};

/* NULL is the overview. */
const struct view *view_find(const char *name, GError **error);

/* A line for each view, for help. The caller frees it. */
char *view_summaries(void);

/* The head and the view's tables, not yet sorted or shortened: see document_arrange(). */
struct document *view_build(const struct view *view, struct selection *selection, GError **error);

bool overview_build(struct selection *selection, struct document *document, GError **error);
bool summary_build(struct selection *selection, struct document *document, GError **error);
bool ticks_build(struct selection *selection, struct document *document, GError **error);
bool modules_build(struct selection *selection, struct document *document, GError **error);
bool functions_build(struct selection *selection, struct document *document, GError **error);
bool lines_build(struct selection *selection, struct document *document, GError **error);
bool pcs_build(struct selection *selection, struct document *document, GError **error);
bool programs_build(struct selection *selection, struct document *document, GError **error);
bool processes_build(struct selection *selection, struct document *document, GError **error);
bool threads_build(struct selection *selection, struct document *document, GError **error);
bool timeline_build(struct selection *selection, struct document *document, GError **error);
bool waits_build(struct selection *selection, struct document *document, GError **error);
bool memory_build(struct selection *selection, struct document *document, GError **error);
bool stats_build(struct selection *selection, struct document *document, GError **error);
bool cpus_build(struct selection *selection, struct document *document, GError **error);
bool tags_build(struct selection *selection, struct document *document, GError **error);
bool labels_build(struct selection *selection, struct document *document, GError **error);
bool timers_build(struct selection *selection, struct document *document, GError **error);
bool imbalance_build(struct selection *selection, struct document *document, GError **error);
bool regions_build(struct selection *selection, struct document *document, GError **error);
bool callers_build(struct selection *selection, struct document *document, GError **error);
bool callees_build(struct selection *selection, struct document *document, GError **error);
bool heap_build(struct selection *selection, struct document *document, GError **error);
bool leaks_build(struct selection *selection, struct document *document, GError **error);
bool io_build(struct selection *selection, struct document *document, GError **error);
bool descriptors_build(struct selection *selection, struct document *document, GError **error);
bool locks_build(struct selection *selection, struct document *document, GError **error);
bool mpi_build(struct selection *selection, struct document *document, GError **error);
bool tree_build(struct selection *selection, struct document *document, GError **error);
bool call_counts_build(struct selection *selection, struct document *document, GError **error);
bool jvm_threads_build(struct selection *selection, struct document *document, GError **error);
bool jvm_gc_build(struct selection *selection, struct document *document, GError **error);
bool jvm_alloc_build(struct selection *selection, struct document *document, GError **error);
bool jvm_live_build(struct selection *selection, struct document *document, GError **error);
bool jvm_fields_build(struct selection *selection, struct document *document, GError **error);
bool source_build(struct selection *selection, struct document *document, GError **error);
bool disasm_build(struct selection *selection, struct document *document, GError **error);
bool remarks_build(struct selection *selection, struct document *document, GError **error);
bool instructions_build(struct selection *selection, struct document *document, GError **error);
bool data_build(struct selection *selection, struct document *document, GError **error);
bool layout_build(struct selection *selection, struct document *document, GError **error);
bool order_build(struct selection *selection, struct document *document, GError **error);
void order_write(const struct document *document, const struct report_options *options,
		 const struct output *output);

#endif
