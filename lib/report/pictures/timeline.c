// SPDX-License-Identifier: MIT
/* Activity over time: a lane for each of the busiest threads, cut into columns of whole slices. */
#include "formats/display.h"
#include "pictures/page.h"

#define MAX_COLUMNS 600
#define MAX_LANES 64

struct lane {
	int64_t tid; /* -1 for the samples that have none */
	const char *name; /* the last that it went by */
	uint64_t named_at;
	double total;
	double *columns; /* shared by all lanes beyond MAX_LANES */
};

struct chart {
	uint64_t start;
	uint64_t last; /* the start of the last slice */
	uint64_t step;
	unsigned int nr_columns;
	double untimed;
	GHashTable *lane_by_tid;
	GPtrArray *lanes;
};

static const struct label *find_number(const struct sample *sample, const char *key)
{
	const struct label *label = label_set_find(sample->labels, key);

	return label && !label->text && label->number >= 0 ? label : NULL;
}

bool page_has_label(const struct selection *selection, const char *key)
{
	for (unsigned int i = 0; i < selection->samples->len; i++) {
		if (find_number(selection->samples->pdata[i], key))
			return true;
	}
	return false;
}

static struct lane *find_lane(struct chart *chart, const struct sample *sample)
{
	const struct label *label = find_number(sample, LABEL_TID);
	int64_t tid = label ? label->number : -1;
	struct lane *lane = g_hash_table_lookup(chart->lane_by_tid, &tid);

	if (!lane) {
		lane = g_new0(struct lane, 1);
		lane->tid = tid;
		g_hash_table_insert(chart->lane_by_tid, &lane->tid, lane);
		g_ptr_array_add(chart->lanes, lane);
	}
	return lane;
}

static void survey(struct chart *chart, const struct selection *selection)
{
	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		const struct label *name = label_set_find(sample->labels, LABEL_THREAD);
		const struct label *label = find_number(sample, LABEL_TIME);
		double weight = (double)selection_amount(selection, sample).weight;
		struct lane *lane;
		uint64_t time;

		if (!label) {
			chart->untimed += weight;
			continue;
		}
		time = label->number;
		chart->start = MIN(chart->start, time);
		chart->last = MAX(chart->last, time);
		lane = find_lane(chart, sample);
		lane->total += weight;
		if (name && name->text && time >= lane->named_at) {
			lane->name = name->text;
			lane->named_at = time;
		}
	}
}

/* The span is the recording's, or the one asked for, so that a quiet start or end shows too. */
static void choose_columns(struct chart *chart, const struct selection *selection)
{
	const struct report_options *options = selection->options;
	const struct profile *profile = selection->profile;
	uint64_t slice = CLAMP(profile->slice_ns, 1, INT64_MAX);
	uint64_t end = profile->recordings > 1 ? 0 : MIN(profile->duration_ns, INT64_MAX);
	uint64_t slices;

	end = options->to_ns ? MIN(options->to_ns, end) : end;
	chart->start -= (chart->start - options->from_ns) / slice * slice;
	chart->last = MAX(chart->last, end ? end - 1 : 0);
	slices = (chart->last - chart->start) / slice + 1;
	chart->step = ((slices - 1) / MAX_COLUMNS + 1) * slice;
	chart->nr_columns = (chart->last - chart->start) / chart->step + 1;
}

static int compare_busiest_first(const void *left, const void *right)
{
	const struct lane *a = *(struct lane *const *)left, *b = *(struct lane *const *)right;

	if (a->total != b->total)
		return a->total > b->total ? -1 : 1;
	return a->tid < b->tid ? -1 : 1;
}

static void fill_columns(struct chart *chart, const struct selection *selection)
{
	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		const struct label *time = find_number(sample, LABEL_TIME);
		uint64_t column;

		if (!time)
			continue;
		column = ((uint64_t)time->number - chart->start) / chart->step;
		find_lane(chart, sample)->columns[column] +=
			(double)selection_amount(selection, sample).weight;
	}
}

static json_t *lane_to_json(const struct chart *chart, unsigned int index)
{
	const struct lane *lane = chart->lanes->pdata[index];
	unsigned int count = chart->lanes->len;
	bool is_rest = index == MAX_LANES && count > MAX_LANES + 1;
	g_autoptr(GString) name = g_string_new(NULL);
	json_t *columns = json_array();

	if (is_rest) {
		display_count(name, count - MAX_LANES);
		g_string_append(name, " other threads");
	} else if (lane->tid < 0) {
		g_string_append(name, count > 1 ? "[unlabelled]" : "all threads");
	} else {
		display_text(name, lane->name ?: "");
	}
	for (unsigned int i = 0; i < chart->nr_columns; i++)
		json_array_append_new(columns, json_real(lane->columns[i]));
	return json_pack("{ss so* so}", "name", name->str, "tid",
			 is_rest || lane->tid < 0 ? NULL : json_integer(lane->tid), "columns",
			 columns);
}

json_t *timeline_to_json(const struct selection *selection)
{
	g_autoptr(GHashTable) lane_by_tid = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GPtrArray) lanes = g_ptr_array_new_with_free_func(g_free);
	struct chart chart = { UINT64_MAX, .lane_by_tid = lane_by_tid, .lanes = lanes };
	g_autofree double *cells = NULL;
	json_t *shown;

	survey(&chart, selection);
	if (!lanes->len)
		return NULL;
	choose_columns(&chart, selection);
	g_ptr_array_sort(lanes, compare_busiest_first);
	cells = g_new0(double, (size_t)(MAX_LANES + 1) * chart.nr_columns);
	for (size_t i = 0; i < lanes->len; i++) {
		struct lane *lane = lanes->pdata[i];

		lane->columns = cells + MIN(i, MAX_LANES) * chart.nr_columns;
	}
	fill_columns(&chart, selection);

	shown = json_array();
	for (unsigned int i = 0; i < MIN(lanes->len, MAX_LANES + 1); i++)
		json_array_append_new(shown, lane_to_json(&chart, i));
	return json_pack("{s:f,s:f,s:f,s:o}", "start", (double)chart.start, "step",
			 (double)chart.step, "untimed", chart.untimed, "lanes", shown);
}
