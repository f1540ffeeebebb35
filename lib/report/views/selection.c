// SPDX-License-Identifier: MIT
#include "views/selection.h"

#include <math.h>
#include <string.h>

#include "profile/event_counts.h"
#include "profile/waits.h"
#include "views/filters.h"
#include "views/folding.h"
#include "views/frames.h"
#include "views/label_keys.h"
#include "views/owners.h"
#include "views/roots.h"
#include "views/views.h"

/* The normal distribution has 95% of its mass within this many standard deviations. */
#define Z_95 1.959964

enum column_type selection_unit_type(const char *unit)
{
	if (!strcmp(unit, "nanoseconds"))
		return COLUMN_NANOSECONDS;
	return strcmp(unit, "bytes") ? COLUMN_COUNT : COLUMN_BYTES;
}

static bool find_value(const struct profile *profile, const char *name, unsigned int *index,
		       GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (unsigned int i = 0; i < profile->nr_values; i++) {
		if (!g_ascii_strcasecmp(profile->value_types[i].name, name)) {
			*index = i;
			return true;
		}
		g_string_append_printf(names, "%s%s", i ? ", " : "", profile->value_types[i].name);
	}
	return error_fail(error, "the profile has no value '%s'; it has %s", name, names->str);
}

static void describe_measure(struct measure *measure, const struct profile *profile)
{
	const struct value_type *weight = &profile->value_types[measure->weight_index];
	const char *name = measure->ticks ? profile->event : weight->name;

	if (selection_unit_type(weight->unit) == COLUMN_COUNT && *weight->unit &&
	    strcmp(weight->unit, "count") != 0 && strcmp(weight->unit, name) != 0)
		measure->unit = weight->unit;
	measure->weight_words = measure->unit ? g_strdup_printf("%s of %s", measure->unit, name) :
						g_strdup(name);
	measure->value_words = measure->ticks ? measure->noun : measure->weight_words;
}

static bool has_amounts(const struct profile *profile, unsigned int index)
{
	for (unsigned int i = 0; i < profile->samples->len; i++) {
		if (((const struct sample *)profile->samples->pdata[i])->values[index])
			return true;
	}
	return false;
}

/* Another tool's default says nothing of what it found: Go's is the memory still in use. */
static void check_default_value(struct selection *selection)
{
	const struct profile *profile = selection->profile;
	g_autoptr(GString) others = g_string_new(NULL);

	if (*profile->kind || has_amounts(profile, profile->default_value))
		return;
	for (unsigned int i = 0; i < profile->nr_values; i++) {
		if (has_amounts(profile, i))
			g_string_append_printf(others, "%s--value %s", others->len ? " or " : "",
					       profile->value_types[i].name);
	}
	if (others->len)
		g_ptr_array_add(
			selection->unmatched,
			g_strdup_printf("the default value, %s, is 0 in every sample; try %s",
					selection->measure.noun, others->str));
}

static bool choose_measure(struct selection *selection, GError **error)
{
	const struct profile *profile = selection->profile;
	bool ticks = !strcmp(profile->kind, PROFILE_KIND_TICKS);
	unsigned int index = ticks && profile->default_value == 1 ? 0 : profile->default_value;
	const struct view *view = view_find(selection->options->view, NULL);
	const char *wanted = selection->options->value;

	if (!wanted && view && view->value && profile_find_value(profile, view->value) >= 0)
		wanted = view->value;
	if (wanted && !find_value(profile, wanted, &index, error))
		return false;
	ticks &= index == 0;
	selection->measure = (struct measure){
		.value_index = index,
		.weight_index = ticks ? 1 : index,
		.ticks = ticks,
		.type = selection_unit_type(profile->value_types[index].unit),
		.noun = ticks ? "ticks" : profile->value_types[index].name,
	};
	describe_measure(&selection->measure, profile);
	if (!wanted)
		check_default_value(selection);
	return true;
}

static bool passes_through_listed(const struct selection *selection, const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->depth; i++) {
		struct frames own = selection_location(selection, stack->locations[i]);

		for (unsigned int line = 0; line < own.depth; line++) {
			if (own.frames[line]->listed)
				return true;
		}
	}
	return false;
}

/*
 * The innermost frame of @sample, if listed code has been charged to it; else NULL. It is how
 * "--own --function malloc" finds the own functions that the time in malloc goes to.
 */
static const struct frame *stand_in_for_listed(const struct selection *selection,
					       const struct sample *sample)
{
	const struct frame *leaf =
		selection_location(selection, sample->stack->locations[0]).frames[0];
	const struct stack *stack = selection_recorded_stack(selection, sample);

	for (uint32_t i = 0; i < stack->depth; i++) {
		struct frames all = frames_recorded(selection, stack->locations[i]);

		for (unsigned int line = 0; line < all.depth; line++) {
			if (all.frames[line] == leaf)
				return NULL;
			if (all.frames[line]->listed)
				return leaf;
		}
	}
	return NULL;
}

/* Only once all samples are selected, as it would let more of them pass. */
static void list_stand_ins(struct selection *selection, const GPtrArray *stand_ins)
{
	for (unsigned int i = 0; i < stand_ins->len; i++) {
		struct frame *frame = stand_ins->pdata[i];

		frame->listed = true;
		((struct module *)selection->modules->pdata[frame->module->index])->listed = true;
	}
}

/* A value that is no event has been measured, and not sampled. */
static double count_trials_of_value(const struct selection *selection)
{
	struct event_count events[PROFILE_MAX_VALUES];
	size_t count = event_counts_list(selection->profile, events);

	for (size_t i = 1; i < count; i++) {
		if (events[i].index == selection->measure.value_index && events[i].step > 0)
			return (double)selection->base.weight / events[i].step;
	}
	return 0;
}

/*
 * Ticks of unequal weight say less than as many equal ones (Kish's effective sample size), and the
 * ticks of one late interrupt are a single observation. Those of a wait are not: it is timed.
 */
static double count_trials(const struct selection *selection)
{
	const struct profile *profile = selection->profile;
	double taken = (double)profile_counter(profile, "taken");
	double interrupts = (double)profile_counter(profile, "interrupts");
	double trials = (double)selection->base.value;

	if (!selection->measure.ticks)
		return count_trials_of_value(selection);
	if (profile->mean_period)
		trials = fmin(trials,
			      (double)selection->base.weight / (double)profile->mean_period);
	if (profile_has_waits(profile))
		return trials;
	return interrupts > 0 && interrupts < taken ? trials * interrupts / taken : trials;
}

static void select_samples(struct selection *selection, const bool *labels_pass)
{
	const struct report_options *options = selection->options;
	const GPtrArray *samples = selection->profile->samples;
	bool has_stand_ins = (options->modules || options->functions) &&
			     (options->charge.own || options->charge.no_inline);
	g_autoptr(GPtrArray) stand_ins = g_ptr_array_new();

	for (unsigned int i = 0; i < samples->len; i++) {
		struct sample *sample = folding_apply(selection->folding, samples->pdata[i]);
		struct amount amount = selection_amount(selection, sample);
		const struct frame *stand_in;

		amount_add(&selection->all, amount);
		if (!labels_pass[sample->labels->index])
			continue;
		amount_add(&selection->base, amount);
		stand_in = has_stand_ins ? stand_in_for_listed(selection, sample) : NULL;
		if (stand_in)
			g_ptr_array_add(stand_ins, (void *)stand_in);
		else if (!passes_through_listed(selection, sample->stack))
			continue;
		g_ptr_array_add(selection->passing, sample);
		/*
		 * A sample without this value is another collector's, and would only give rows of
		 * zeros.
		 */
		if (!amount.value && !amount.weight)
			continue;
		amount_add(&selection->selected, amount);
		amount_add(&selection->by_end[sample->stack->end], amount);
		g_ptr_array_add(selection->samples, sample);
	}
	list_stand_ins(selection, stand_ins);
	selection->trials = count_trials(selection);
}

struct selection *selection_new(const struct profile *profile, const struct report_options *options,
				GError **error)
{
	g_autoptr(Selection) selection = g_new0(struct selection, 1);
	g_autofree bool *labels_pass = NULL;

	selection->profile = profile;
	selection->own_options = *options;
	selection->options = &selection->own_options;
	selection->most_rows = options->top ?: REPORT_ALL_ROWS;
	selection->samples = g_ptr_array_new();
	selection->passing = g_ptr_array_new();
	selection->unmatched = g_ptr_array_new_with_free_func(g_free);
	frames_build(selection);
	if (options->root)
		roots_build(selection);
	filters_mark_code(selection);
	owners_mark(selection);
	selection->folding = folding_new(selection);

	if ((options->root && !label_keys_check(profile, options->root, "give to --root", error)) ||
	    !choose_measure(selection, error) ||
	    !filters_place_span(profile, profile->slice_ns, &selection->own_options, error))
		return NULL;
	labels_pass = filters_pick_labels(selection, error);
	if (!labels_pass)
		return NULL;
	select_samples(selection, labels_pass);
	return g_steal_pointer(&selection);
}

void selection_free(struct selection *selection)
{
	if (!selection)
		return;
	frames_free(selection);
	folding_free(selection->folding);
	g_ptr_array_unref(selection->samples);
	g_ptr_array_unref(selection->passing);
	g_ptr_array_unref(selection->unmatched);
	g_free(selection->measure.weight_words);
	g_clear_pointer(&selection->command_words, g_hash_table_unref);
	g_free((void *)selection->roots);
	g_free(selection->owners);
	g_free(selection->frame_tallies);
	g_free(selection);
}

bool selection_has_stacks(const struct selection *selection)
{
	for (unsigned int end = STACK_COMPLETE; end <= STACK_UNKNOWN; end++) {
		if (selection->by_end[end].value)
			return true;
	}
	return false;
}

double selection_step(const struct selection *selection)
{
	if (selection->trials > 0)
		return (double)selection->base.weight / selection->trials;
	return selection->measure.ticks ? (double)selection->profile->period : 0;
}

/* Wilson's score interval, which unlike the normal one holds up near 0% and 100%. */
void share_interval(double share, double trials, double *low, double *high)
{
	double z2 = Z_95 * Z_95, centre = (trials * share + z2 / 2) / (trials + z2);
	double reach = Z_95 * sqrt(trials * share * (1 - share) + z2 / 4) / (trials + z2);

	*low = fmax(centre - reach, 0);
	*high = fmin(centre + reach, 1);
}

struct cell selection_share(const struct selection *selection, struct amount amount)
{
	double share, low, high;
	struct cell cell;

	if (!selection->base.weight)
		return (struct cell){};
	share = (double)amount.weight / (double)selection->base.weight;
	cell = cell_real(100 * share);
	if (selection->trials <= 0 || share < 0 || share > 1)
		return cell;

	share_interval(share, selection->trials, &low, &high);
	cell.has_interval = true;
	cell.low = (float)(100 * low);
	cell.high = (float)(100 * high);
	return cell;
}
