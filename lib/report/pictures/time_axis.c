// SPDX-License-Identifier: MIT
/* Cutting a recording into the columns of the page's timeline. */
#include "pictures/page_samples.h"

#define MAX_COLUMNS 600

static int64_t time_of(const struct label_set *labels)
{
	const struct label *label = label_set_find(labels, LABEL_TIME);

	return label && !label->text ? label->number : -1;
}

/* The span is the recording's, or the one asked for, so that a quiet start or end shows too. */
struct time_axis time_axis_of(const struct selection *selection)
{
	const struct report_options *options = selection->options;
	const struct profile *profile = selection->profile;
	uint64_t slice = CLAMP(profile->slice_ns, 1, INT64_MAX);
	uint64_t end = profile->recordings > 1 ? 0 : MIN(profile->duration_ns, INT64_MAX);
	uint64_t start = UINT64_MAX, last = 0, step;

	for (unsigned int i = 0; i < selection->passing->len; i++) {
		const struct sample *sample = selection->passing->pdata[i];
		int64_t time = time_of(sample->labels);

		if (time < 0)
			continue;
		start = MIN(start, (uint64_t)time);
		last = MAX(last, (uint64_t)time);
	}
	if (start > last)
		return (struct time_axis){};

	end = options->to_ns ? MIN(options->to_ns, end) : end;
	start -= (start - options->from_ns) / slice * slice;
	last = MAX(last, end ? end - 1 : 0);
	step = ((last - start) / slice / MAX_COLUMNS + 1) * slice;
	return (struct time_axis){ start, step, (last - start) / step + 1 };
}

int64_t time_axis_column(const struct time_axis *axis, const struct label_set *labels)
{
	int64_t time = time_of(labels);

	if (!axis->nr_columns || time < 0 || (uint64_t)time < axis->start)
		return -1;
	return (int64_t)(((uint64_t)time - axis->start) / axis->step);
}
