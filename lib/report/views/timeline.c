// SPDX-License-Identifier: MIT
/* The view timeline: the load in each span of time, and what was hottest in it. */
#include "base/clock.h"
#include "formats/display.h"
#include "profile/waits.h"
#include "views/filters.h"
#include "views/leader.h"
#include "views/tally.h"
#include "views/views.h"

/* With the head, they fit a tall terminal. */
#define DEFAULT_SPANS 30
#define MAX_SPANS 100000

/* Slices are numbered along it, and a row has @per_row of them. */
struct axis {
	int64_t origin; /* after the profile's start; negative if the first slice is a part of one */
	int64_t slice_ns;
	int64_t length_ns;
	int64_t first, last;
	int64_t per_row;
};

struct timed {
	int64_t slice;
	const struct sample *sample;
};

struct sums {
	int64_t start, end;
	struct amount amount;
	double peak;
	struct leader program, frame;
};

/* Negative if it has none. */
static int64_t time_of(const struct label_set *labels)
{
	const struct label *time = label_set_find(labels, LABEL_TIME);

	return time && !time->text ? MIN(time->number, INT64_MAX / 4) : -1;
}

/* The files of a series start within a few milliseconds of where they should. */
static int64_t slice_at(const struct axis *axis, int64_t ns)
{
	return ns ? (ns - axis->origin + axis->slice_ns / 2) / axis->slice_ns : 0;
}

static int64_t start_of(const struct axis *axis, int64_t slice)
{
	return CLAMP(axis->origin + slice * axis->slice_ns, 0, axis->length_ns);
}

static int64_t round_up_to_step(int64_t count)
{
	static const int64_t steps[] = { 1, 2, 5, 10, 20, 30, 60, 100, 200, 300, 600 };

	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
		if (count <= steps[i])
			return steps[i];
	}
	return (count + 599) / 600 * 600;
}

static void lay_out(const struct selection *selection, const GArray *samples, struct axis *axis)
{
	const struct report_options *options = selection->options;
	const struct profile *profile = selection->profile;
	int64_t rows = (int64_t)MIN(options->top ?: DEFAULT_SPANS, MAX_SPANS);
	int64_t latest = 0, earliest = INT64_MAX, end;

	for (unsigned int i = 0; i < samples->len; i++) {
		int64_t time = time_of(g_array_index(samples, struct timed, i).sample->labels);

		latest = MAX(latest, time);
		earliest = MIN(earliest, time);
	}
	axis->length_ns = MAX((int64_t)profile_length_ns(profile), latest + 1);
	axis->slice_ns = CLAMP((int64_t)profile->slice_ns, 1, INT64_MAX / 4);
	/* One recording's slices keep step with the clock, and not with its start. */
	if (profile->recordings == 1 && latest % axis->slice_ns)
		axis->origin = latest % axis->slice_ns - axis->slice_ns;

	/* Ticks that have no time are older than those that have. */
	axis->first = slice_at(axis, earliest);
	if (options->from_ns || samples->len == selection->samples->len)
		axis->first = MIN(axis->first, ((int64_t)options->from_ns - axis->origin +
						(options->from_ns ? axis->slice_ns - 1 : 0)) /
						       axis->slice_ns);
	end = options->to_ns ? MIN((int64_t)options->to_ns, axis->length_ns) : axis->length_ns;
	axis->last = MAX(slice_at(axis, latest), slice_at(axis, end) - 1);
	axis->per_row = round_up_to_step((axis->last - axis->first) / rows + 1);
}

/* All threads' time is much the same in every span, and a spike is in the part that runs. */
static bool counts_only_running(const struct selection *selection)
{
	return g_str_equal(selection->profile->event, PROFILE_EVENT_WALL_TIME) &&
	       !selection->options->labels;
}

/* A part of a slice is too short to tell a peak by. */
static double load_in_slice(const struct axis *axis, int64_t slice, int64_t weight)
{
	int64_t ns = start_of(axis, slice + 1) - start_of(axis, slice);

	return (double)weight / (double)MAX(ns, axis->slice_ns / 2 + 1);
}

/* Takes the samples from *@next on that lie before the slice @end. */
static void add_up(struct selection *selection, const struct axis *axis, const GArray *samples,
		   unsigned int *next, int64_t end, struct sums *sums)
{
	int64_t slice = -1, in_slice = 0;

	for (; *next < samples->len; ++*next) {
		const struct timed *timed = &g_array_index(samples, struct timed, *next);
		const struct label *process = label_set_find(timed->sample->labels, LABEL_PROCESS);
		struct amount amount = selection_amount(selection, timed->sample);

		if (timed->slice >= end)
			break;
		if (counts_only_running(selection) &&
		    state_of(timed->sample->labels) > PROFCTL_THREAD_RUNNING)
			continue;
		in_slice = (timed->slice == slice ? in_slice : 0) + amount.weight;
		slice = timed->slice;
		sums->peak = MAX(sums->peak, load_in_slice(axis, slice, in_slice));
		amount_add(&sums->amount, amount);
		leader_add(&sums->program, process ? process->text : NULL, amount.weight);
		leader_add(&sums->frame, selection_stack(selection, timed->sample).frames[0],
			   amount.weight);
	}
}

static bool has_load(const struct selection *selection)
{
	return selection->measure.ticks && profile_measures_time(selection->profile);
}

static void add_columns(struct table *table, const struct selection *selection, bool has_peaks)
{
	bool is_cpu = counts_only_running(selection) ||
		      g_str_equal(selection->profile->event, PROFILE_EVENT_CPU_TIME);
	const char *load = is_cpu ? "CPUs" : "Threads";

	table_add_column(table, NULL, "Time", COLUMN_TEXT);
	table_add_column(table, "time", NULL, COLUMN_TEXT);
	table_add_column(table, "start_ns", NULL, COLUMN_NANOSECONDS);
	table_add_column(table, "duration_ns", NULL, COLUMN_NANOSECONDS);
	table_add_column(table, "self", has_load(selection) ? NULL : "Self",
			 selection->measure.type);
	table_add_column(table, "load", has_load(selection) ? load : NULL, COLUMN_REAL);
	table_add_column(table, "peak_load", has_load(selection) && has_peaks ? "Peak" : NULL,
			 COLUMN_REAL)
		->dispensable = DROP_DETAIL;
	table_add_column(table, NULL, "", COLUMN_BAR);
	table_add_column(table, "process", "Program", COLUMN_TEXT);
	table_add_column(table, "process_percent", "Share", COLUMN_PERCENT)->dispensable =
		DROP_TIME;
	table_add_column(table, "module", NULL, COLUMN_TEXT);
	table_add_column(table, "function", "Function", COLUMN_TEXT);
	table_add_column(table, "function_percent", "Share", COLUMN_PERCENT)->dispensable =
		DROP_SECOND_VALUE;
}

/*
 * In words that --from and --to take. It is rounded to seconds if that moves it by no more than half
 * of @precision_ns, and so leaves the middle of anything that wide on the same side.
 */
static const char *describe_time(const struct selection *selection, struct document *document,
				 const struct axis *axis, int64_t ns, int64_t precision_ns)
{
	int64_t start = (int64_t)MIN(selection->profile->start_ns, INT64_MAX / 4);
	bool has_days = axis->length_ns >= NS_PER_SECOND * 23 * 3600;
	bool is_rounded = precision_ns >= NS_PER_SECOND * 99 / 100;
	g_autofree char *clock = date_format(start + ns + (is_rounded ? NS_PER_SECOND / 2 : 0),
					     has_days ? "%FT%T" : "%T");

	if (!start)
		return document_printf(document, "%.3fs", (double)ns / NS_PER_SECOND);
	if (is_rounded)
		return document_printf(document, "%s", clock);
	return document_printf(document, "%s.%03d", clock,
			       (int)((start + ns) % NS_PER_SECOND / NS_PER_MS));
}

static void put_share(struct table *table, const struct leader *leader, int64_t weight)
{
	table_put(table, leader->key && weight ?
				 cell_real(100 * (double)leader->weight / (double)weight) :
				 (struct cell){});
}

static void put_row(struct table *table, const struct selection *selection, const struct axis *axis,
		    const struct sums *sums)
{
	int64_t start = (int64_t)MIN(selection->profile->start_ns, INT64_MAX / 4);
	g_autofree char *date = date_format(start + sums->start, "%FT%T.%f%:z");
	double load = (double)sums->amount.weight /
		      (double)MAX(sums->end - sums->start, axis->slice_ns / 2 + 1);
	const struct frame *frame = sums->frame.key;

	table_add_row(table);
	table_put_text(table, describe_time(selection, table->document, axis, sums->start,
					    axis->slice_ns * axis->per_row));
	table_put_text(table, start ? date : NULL);
	table_put_number(table, sums->start);
	table_put_number(table, sums->end - sums->start);
	table_put_number(table, sums->amount.value);
	table_put(table, has_load(selection) ? cell_real(load) : (struct cell){});
	table_put(table, has_load(selection) ? cell_real(sums->peak) : (struct cell){});
	table_put_real(table, load * NS_PER_SECOND);
	table_put_text(table, sums->program.key);
	put_share(table, &sums->program, sums->amount.weight);
	table_put_text(table, frame && frame->module ? frame->module->name : NULL);
	table_put_text(table, frame ? frame->name : NULL);
	put_share(table, &sums->frame, sums->amount.weight);
}

static void add_rows(struct table *table, struct selection *selection, const struct axis *axis,
		     const GArray *samples)
{
	struct sums busiest = {};
	unsigned int next = 0;

	for (int64_t slice = axis->first; slice <= axis->last; slice += axis->per_row) {
		int64_t end = MIN(slice + axis->per_row, axis->last + 1);
		struct sums sums = { .start = start_of(axis, slice), .end = start_of(axis, end) };

		add_up(selection, axis, samples, &next, end, &sums);
		put_row(table, selection, axis, &sums);
		leader_clear(&sums.program);
		leader_clear(&sums.frame);
		if (sums.amount.weight > busiest.amount.weight)
			busiest = sums;
	}
	table_scale_bars(table);
	if (table->rows->len > 1 && busiest.amount.weight)
		document_hint(table->document,
			      "for the busiest span, give any view --from %s --to %s",
			      describe_time(selection, table->document, axis, busiest.start,
					    axis->slice_ns),
			      describe_time(selection, table->document, axis, busiest.end,
					    axis->slice_ns));
}

static int compare_slices(const void *left, const void *right)
{
	const struct timed *a = left, *b = right;

	return (a->slice > b->slice) - (a->slice < b->slice);
}

bool timeline_build(struct selection *selection, struct document *document, GError **error)
{
	g_autoptr(GArray) samples = g_array_new(false, false, sizeof(struct timed));
	struct amount untimed = {};
	struct axis axis = {};
	struct table *table;

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		struct timed timed = { .sample = selection->samples->pdata[i] };

		if (time_of(timed.sample->labels) >= 0)
			g_array_append_val(samples, timed);
		else
			amount_add(&untimed, selection_amount(selection, timed.sample));
	}
	table = document_add_table(document, "timeline", "Load over time");
	table->in_csv = true;
	table->fixed = true;
	if (!samples->len) {
		add_columns(table, selection, false);
		if (selection->samples->len)
			document_warn(document,
				      "the profile has no times; " FILTERS_HOW_TO_GET_TIMES);
		return true;
	}

	lay_out(selection, samples, &axis);
	for (unsigned int i = 0; i < samples->len; i++) {
		struct timed *timed = &g_array_index(samples, struct timed, i);

		timed->slice = slice_at(&axis, time_of(timed->sample->labels));
	}
	g_array_sort(samples, compare_slices);
	table->title = document_printf(
		document, "Load in spans of %s, with the hottest program and function of each",
		display_number(document, COLUMN_NANOSECONDS, axis.per_row * axis.slice_ns));
	add_columns(table, selection, axis.per_row > 1);
	add_rows(table, selection, &axis, samples);
	if (untimed.value)
		document_hint(document,
			      "%s %s have no time, as when they are older than the history",
			      display_number(document, selection->measure.type, untimed.value),
			      selection->measure.value_words);
	return true;
}
