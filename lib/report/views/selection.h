/* SPDX-License-Identifier: MIT */
/*
 * The step between a profile and any view, picture or export: the samples that pass the user's
 * filters, as stacks of named frames, with the amount that each stands for.
 *
 *	for (unsigned int i = 0; i < selection->samples->len; i++) {
 *		const struct sample *sample = selection->samples->pdata[i];
 *		struct frames stack = selection_stack(selection, sample);
 *		struct amount amount = selection_amount(selection, sample);
 */
#ifndef VIEWS_SELECTION_H
#define VIEWS_SELECTION_H

#include "formats/document.h"
#include "profile/own_code.h"
#include "views/report.h"

enum module_detail {
	MODULE_SHOW, /* every function */
	MODULE_HIDE, /* one frame for each visit */
	MODULE_API, /* the function through which it was entered */
};

/* The mappings that people think of as one: all builds of a path, or all processes of a name. */
struct module {
	uint32_t index;
	const char *name; /* the whole path where two modules have the same file name */
	const struct mapping *mapping; /* the first of them */
	bool several_builds;
	enum module_detail detail;
	enum code_owner owner; /* of its code, apart from what a library has put into it */
	bool listed; /* passes --module */
	struct frame *whole; /* stands for its unnamed code, and for all of it when hidden */
	struct frame *outside; /* with --own, stands for its code where that has no own caller */
};

/* A function in a module, inlined or not. */
struct frame {
	uint32_t index;
	const char *name;
	const struct module *module; /* NULL for a mark such as "[stack broken]" */
	const struct function *function; /* NULL for a mark and for a whole module */
	struct focus focus; /* in @name, for the root of a command line */
	bool listed; /* passes --module and --function */
};

/* Innermost first, and at least one. A stack that is known to be incomplete ends with a mark. */
struct frames {
	const struct frame *const *frames;
	unsigned int depth;
};

/*
 * @value is what is shown: ticks, as a rule. Shares follow @weight, the nanoseconds or events of
 * those ticks, so that they are right after a merge of different rates. Without ticks the two are
 * the same.
 */
struct amount {
	int64_t value;
	int64_t weight;
};

struct measure {
	unsigned int value_index;
	unsigned int weight_index;
	bool ticks;
	enum column_type type; /* of the value */
	const char *noun; /* "ticks", or the name of the value type */
	/* Of the weight, if a number as it is shown does not tell it, as with microseconds; or NULL. */
	const char *unit;
	/* What follows a bare number of the value and of the weight: "microseconds of delay". */
	const char *value_words;
	char *weight_words;
};

struct selection {
	const struct profile *profile;
	const struct report_options *options;
	struct measure measure;

	GPtrArray *modules; /* struct module, by index */
	GPtrArray *frames; /* struct frame, by index */
	GPtrArray *
		passing; /* the samples that pass every filter, as a rule with their stacks folded */
	GPtrArray *samples; /* those of them whose measure is not 0 */
	GPtrArray
		*unmatched; /* a sentence for each pattern, or default value, that finds nothing */

	struct amount all; /* of the whole profile */
	struct amount base; /* what passes the filters on labels and time: 100% */
	struct amount selected; /* what passes those on code as well */
	struct amount by_end[STACK_UNKNOWN + 1]; /* @selected, by how stacks ended */
	double trials; /* independent observations behind @base; 0 if that is not known */

	uint64_t most_rows; /* for views that shorten their own tables */
	struct report_options own_options; /* what @options points to */
	/* If the caller sets it, this frame stands in for whatever options->argument matches. */
	const struct frame *subject;
	struct frame_table *table;
	const struct frame **roots; /* by label set; NULL without --root */
	struct folding *folding;
	GHashTable *command_words; /* see commands_focus() */
	uint8_t *owners; /* see owners_of() */
	struct tally *frame_tallies; /* see code_tally_frames() */
};

/* @profile, and what @options point to, must outlive the result. */
struct selection *selection_new(const struct profile *profile, const struct report_options *options,
				GError **error);
void selection_free(struct selection *selection);

typedef struct selection Selection;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* With inline frames spelled out and --hide and --api applied. Valid until the next call. */
struct frames selection_stack(struct selection *selection, const struct sample *sample);

/*
 * The frames of one location, after --no-inline and --own but before --hide and --api. In the stack
 * of a selected sample, a location has a line for each of them, or no lines.
 */
struct frames selection_location(const struct selection *selection,
				 const struct location *location);

/* With --root, the mark that stands for the value of that label; else NULL. It is in no stack. */
static inline const struct frame *selection_root(const struct selection *selection,
						 const struct label_set *labels)
{
	return selection->roots ? selection->roots[labels->index] : NULL;
}

/* The stack that a selected sample had before it was folded. */
static inline const struct stack *selection_recorded_stack(const struct selection *selection,
							   const struct sample *sample)
{
	return selection->profile->stacks->pdata[sample->stack->index];
}

const struct module *selection_module(const struct selection *selection,
				      const struct mapping *mapping);

/* The frames that a user's pattern names, as for --function. The caller unrefs the array. */
GPtrArray *selection_find_frames(const struct selection *selection, const char *pattern);

/* How values in a unit such as "bytes" are shown. */
enum column_type selection_unit_type(const char *unit);

/* Whether any selected sample has callers, so that a total can differ from a self. */
bool selection_has_stacks(const struct selection *selection);

/* The weight of one observation, which after a late interrupt is several ticks; 0 if exact. */
double selection_step(const struct selection *selection);

/* The 95% interval of a share, from 0 to 1, that was found in so many trials. */
void share_interval(double share, double trials, double *low, double *high);

/* A percentage of @selection->base, with its 95% interval where one can be given. */
struct cell selection_share(const struct selection *selection, struct amount amount);

static inline struct amount selection_amount(const struct selection *selection,
					     const struct sample *sample)
{
	return (struct amount){ sample->values[selection->measure.value_index],
				sample->values[selection->measure.weight_index] };
}

static inline void amount_add(struct amount *sum, struct amount amount)
{
	sum->value += amount.value;
	sum->weight += amount.weight;
}

#endif
