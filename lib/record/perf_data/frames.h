/* SPDX-License-Identifier: MIT */
/* From a recorded sample to its frames. */
#ifndef PERF_DATA_FRAMES_H
#define PERF_DATA_FRAMES_H

#include "perf/tasks.h"
#include "perf/tick_table.h"
#include "perf_data/kernel_code.h"

struct frames {
	struct tasks *tasks;
	struct kernel_code *kernel;
	bool is_native;

	/* Of the last sample. A miss has no frames, and one without @code stands for unknown ones. */
	struct tick tick;
	enum stack_end end;
	/* The chain lacks callers close to the leaf, or in its middle. */
	bool lacks_frame_pointers;
};

void frames_init(struct frames *frames, struct tasks *tasks, struct kernel_code *kernel);
void frames_destroy(struct frames *frames);

void frames_find(struct frames *frames, const struct record *record,
		 const struct recorded_event *event, struct process *process);

#endif
