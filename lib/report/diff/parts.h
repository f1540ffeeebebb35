/* SPDX-License-Identifier: MIT */
/* The steps of a diff, for one another. */
#ifndef DIFF_PARTS_H
#define DIFF_PARTS_H

#include "diff/diff.h"
#include "profile/stats.h"

/* A run while it is gone over. What is to outlast that goes through diff_keep(). */
struct open_run {
	const struct diff_run *run;
	struct selection *selection;
	/* The second time. */
	struct diff_module **module_of; /* by the index of the selection's module */
	struct diff_row **row_of; /* by that of its frame; NULL for a mark */

	/* Either may be NULL. The selection is of the last that is not, or else of the run's own. */
	struct profile *from_file;
	struct profile *timers;
	struct profile *regrouped; /* with --rows; it then takes the place of both */
};

/* The diff's one copy of @text. */
static inline const char *diff_keep(const struct diff *diff, const char *text)
{
	return g_string_chunk_insert_const(diff->strings, text);
}

/* Each run is shown to both matchers. After that they match, modules first. */
struct module_matcher *module_matcher_new(struct diff *diff);
void module_matcher_free(struct module_matcher *matcher);
void module_matcher_survey(struct module_matcher *matcher, const struct open_run *run);
/* Fills in the diff's @modules and @module_rows. */
void module_matcher_match(struct module_matcher *matcher);
/* By a mapping's name and path. NULL if no run had it. */
struct diff_module *module_matcher_find(const struct module_matcher *matcher, const char *name,
					const char *path);

struct function_matcher *function_matcher_new(struct diff *diff);
void function_matcher_free(struct function_matcher *matcher);
void function_matcher_survey(struct function_matcher *matcher, const struct open_run *run);
void function_matcher_match(struct function_matcher *matcher);
/* Fills in @row_of by @module_of, and adds the rows that are new to the diff's @function_rows. */
void function_matcher_assign(struct function_matcher *matcher, struct open_run *run);
/* Once every run has been assigned, settles which rows are unmatched. */
void function_matcher_finish(struct function_matcher *matcher);

void diff_init_figures(struct diff *diff);
void diff_add_to_figures(struct diff *diff, enum side side, const struct profile *profile);
/* Whether every run has it. */
bool diff_has_figure(const struct diff *diff, const struct diff_figure *figure);
struct change diff_estimate_figure(const struct diff *diff, const struct diff_figure *figure,
				   double risk);

/* Once all else has been judged. */
bool diff_judge_gate(struct diff *diff, GError **error);

/* Whether the format of the options needs the diff's @flame. */
bool diff_is_drawn(const struct diff *diff);

/* The parts of the document. */
void diff_add_facts(const struct diff *diff, struct document *document);
void diff_add_notes(const struct diff *diff, struct document *document);
/* With @brief, a table ends after the rows that have a verdict and a few more. */
void diff_add_tables(const struct diff *diff, struct document *document, bool brief);

/* "slower" and "faster" for time, or else "more" and "less". */
const char *diff_verdict_name(const struct diff *diff, enum verdict verdict);

const char *diff_figure_verdict(const struct diff_figure *figure, enum verdict verdict);

/* A mean or a bound as a whole number; empty if it is not known. */
struct cell diff_amount_cell(double amount);

#endif
