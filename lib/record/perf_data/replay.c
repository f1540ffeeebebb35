// SPDX-License-Identifier: MIT
#include "perf_data/replay.h"

#include "perf/kallsyms.h"
#include "profile/wire.h"

#define MAX_THREADS 1000000
#define MAX_REGIONS 16000000
/* Slices are widened tenfold until there are no more than this. */
#define MAX_SLICES 3000
#define KERNEL_PID UINT32_MAX
#define IDLE_NAME "swapper"

struct replay *replay_new(const struct recording *recording, bool is_surveyed)
{
	struct replay *replay = g_new0(struct replay, 1);

	replay->recording = recording;
	replay->is_surveyed = is_surveyed;
	replay->config = (struct perf_config){ .options = &replay->options, .bucket = 1 };
	replay->counts = g_hash_table_new(NULL, NULL);
	codes_init(&replay->codes, &replay->config);
	tasks_init(&replay->tasks, &replay->codes);
	kernel_code_init(&replay->kernel, recording, &replay->codes);
	user_code_init(&replay->user, &replay->kernel);
	frames_init(&replay->frames, &replay->tasks, &replay->kernel);
	places_init(&replay->places, &replay->user);
	return replay;
}

void replay_free(struct replay *replay)
{
	profile_free(replay->profile);
	places_destroy(&replay->places);
	frames_destroy(&replay->frames);
	tasks_destroy(&replay->tasks);
	user_code_destroy(&replay->user);
	kernel_code_destroy(&replay->kernel);
	codes_destroy(&replay->codes);
	g_hash_table_unref(replay->counts);
	g_free(replay);
}

/* A pipe has told of its events and its machine by the time of its first sample. */
static void start_profile(struct replay *replay)
{
	const struct recording *recording = replay->recording;
	uint64_t length = recording->last_time - recording->first_time;

	if (replay->profile)
		return;
	replay->frames.is_native = recording_is_native(recording);
	replay->profile = values_start(&replay->values, recording, replay->is_surveyed);
	if (!(replay->values.ticking->layout.fields & PERF_SAMPLE_TIME))
		return;
	replay->profile->slice_ns = PROFCTL_DEFAULT_SLICE_NS;
	while (length / replay->profile->slice_ns > MAX_SLICES)
		replay->profile->slice_ns *= 10;
}

static const struct label_set *find_labels(struct replay *replay, const struct record *record,
					   const struct recorded_event *event,
					   const struct thread *thread)
{
	uint64_t time = CLAMP(record->time, replay->first_time, replay->last_time) -
			replay->first_time;
	uint64_t slice = replay->profile->slice_ns;
	/* A task that has been released has the number -1. */
	struct label labels[6] = {
		{ .key = LABEL_PID, .number = MAX((int32_t)record->pid, 0) },
		{ .key = LABEL_PROCESS, .text = record->pid ? thread->process->comm : IDLE_NAME },
		{ .key = LABEL_TID, .number = MAX((int32_t)record->tid, 0) },
		{ .key = LABEL_THREAD, .text = record->pid ? thread->comm : IDLE_NAME },
	};
	size_t count = 4;

	if (event->layout.fields & PERF_SAMPLE_CPU)
		labels[count++] = (struct label){ .key = LABEL_CPU, .number = record->cpu };
	if (slice)
		labels[count++] = (struct label){ .key = LABEL_TIME,
						  .number = (int64_t)(time - time % slice) };
	return profile_labels(replay->profile, labels, count);
}

/* Interrupt work borrows the idle task's stack, but is not idleness. */
static bool is_idle(struct replay *replay, const struct record *record)
{
	const struct record_sample *sample = &record->sample;
	const struct kallsyms *symbols;

	if (record->pid || !sample->in_kernel || sample->user_ip ||
	    sample->place != RECORD_IN_HOST || !values_can_idle(replay->values.ticking))
		return false;
	symbols = kernel_code_image(&replay->kernel)->symbols;
	return !symbols ||
	       !kallsyms_has_softirq(symbols, sample->kernel_frames, sample->nr_kernel_frames);
}

/* Returns the line of the ledger that it is in. */
static const __u64 *count_tick(struct replay *replay, const struct record *record)
{
	struct profctl_ledger *ledger = &replay->ledger;
	__u64 *line = record->sample.in_kernel ? &ledger->kernel : &ledger->user;

	if (!replay->frames.tick.nr_frames)
		line = &ledger->miss;
	else if (is_idle(replay, record))
		line = &ledger->idle;
	ledger->taken++;
	ledger->interrupts++;
	++*line;
	return line;
}

static bool check_profile(const struct replay *replay, GError **error)
{
	const struct profile *profile = replay->profile;

	if (profile->samples->len >= WIRE_MAX_SAMPLES)
		return wire_too_large(error, WIRE_MAX_SAMPLES, "different samples");
	if (profile->locations->len >= WIRE_MAX_LOCATIONS)
		return wire_too_large(error, WIRE_MAX_LOCATIONS, "locations");
	if (profile->mappings->len >= WIRE_MAX_MAPPINGS)
		return wire_too_large(error, WIRE_MAX_MAPPINGS, "mappings");
	return replay->nr_frames < WIRE_MAX_FRAMES ||
	       wire_too_large(error, WIRE_MAX_FRAMES, "frames");
}

/* Adds the frames that were last found to the profile, as a sample of @event. */
static bool add_sample(struct replay *replay, const struct record *record,
		       const struct recorded_event *event, uint64_t period, GError **error)
{
	const struct thread *thread = tasks_find(&replay->tasks, record->pid, record->tid);
	unsigned int nr_before = replay->profile->samples->len;
	const struct frames *frames = &replay->frames;
	int64_t amounts[PROFILE_MAX_VALUES] = { 0 };
	const struct stack *stack;

	if (!values_count(&replay->values, replay->profile, event, period, amounts, error))
		return false;
	if (event == replay->values.ticking && count_tick(replay, record) == &replay->ledger.idle)
		return true;
	stack = places_stack(&replay->places, replay->profile, frames);
	profile_add(replay->profile, stack, find_labels(replay, record, event, thread), amounts);
	replay->nr_stacks += frames->end != STACK_NONE;
	replay->nr_cut += frames->end == STACK_CUT;
	replay->nr_without_frame_pointers += frames->lacks_frame_pointers;
	if (replay->profile->samples->len > nr_before)
		replay->nr_frames += stack->depth;
	return check_profile(replay, error);
}

/* The leader of a group samples for all: each gets what it has counted since the last time. */
static bool add_counts(struct replay *replay, const struct record *record, GError **error)
{
	for (uint32_t i = 0; i < record->sample.nr_counts; i++) {
		const struct record_count *count = &record->sample.counts[i];
		const struct recorded_event *event = recording_event_by_id(replay->recording,
									   count->event_id);
		uint64_t key = count->event_id, before;

		if (!event)
			return wire_damaged(error,
					    "a count is of no event that the file describes");
		/* Each thread's copy of an inherited event counts for itself, under the same ID. */
		if (event->attributes.inherit)
			key ^= (uint64_t)record->tid << 40;
		before = GPOINTER_TO_SIZE(
			g_hash_table_lookup(replay->counts, GSIZE_TO_POINTER(key)));
		g_hash_table_insert(replay->counts, GSIZE_TO_POINTER(key),
				    GSIZE_TO_POINTER(count->value));
		if (g_hash_table_size(replay->counts) > RECORDING_MAX_IDS)
			return wire_too_large(error, RECORDING_MAX_IDS, "IDs of events");
		if (count->value > before &&
		    !add_sample(replay, record, event, count->value - before, error))
			return false;
	}
	return true;
}

static bool take_sample(struct replay *replay, const struct record *record,
			const struct recorded_event *event, GError **error)
{
	start_profile(replay);
	frames_find(&replay->frames, record, event,
		    tasks_find(&replay->tasks, record->pid, record->tid)->process);
	if (record->sample.nr_counts && event->layout.read_format & PERF_FORMAT_ID)
		return add_counts(replay, record, error);
	return add_sample(replay, record, event, record->sample.period, error);
}

static void count_regions(void *tid, void *value, void *sum)
{
	const struct thread *thread = value;

	if (thread->tid == thread->process->pid)
		*(uint64_t *)sum += thread->process->regions->len;
}

/* A short record of a fork copies all of a process's regions. They are counted only now and then. */
static bool apply_to_tasks(struct replay *replay, const struct record *record, GError **error)
{
	const struct thread *thread;

	tasks_apply(&replay->tasks, record);
	thread = tasks_look_up(&replay->tasks, record->pid, record->tid);
	if (record->type == RECORD_FORK && thread && record->pid != record->parent.pid)
		replay->nr_regions += thread->process->regions->len;
	/* A mapping in the middle of another splits that in two. */
	replay->nr_regions += record->type == RECORD_MAP ? 2 : 0;
	if (g_hash_table_size(replay->user.files) > WIRE_MAX_MAPPINGS)
		return wire_too_large(error, WIRE_MAX_MAPPINGS, "files");
	if (replay->nr_regions < 2 * MAX_REGIONS)
		return true;
	replay->nr_regions = 0;
	g_hash_table_foreach(replay->tasks.threads, count_regions, &replay->nr_regions);
	return replay->nr_regions <= MAX_REGIONS ||
	       wire_too_large(error, MAX_REGIONS, "mappings in all processes at a time");
}

bool replay_handle(const struct record *record, const struct recorded_event *event, void *data,
		   GError **error)
{
	struct replay *replay = data;

	if (record->time && record->time < RECORDING_MAX_TIME) {
		replay->first_time = replay->first_time ?: record->time;
		replay->last_time = MAX(replay->last_time, record->time);
		tasks_sweep(&replay->tasks, record->time);
	}
	if (g_hash_table_size(replay->tasks.threads) > MAX_THREADS)
		return wire_too_large(error, MAX_THREADS, "threads at a time");
	if (record->type == RECORD_SAMPLE)
		return take_sample(replay, record, event, error);
	if (record->type == RECORD_KERNEL_CODE ||
	    (record->type == RECORD_MAP && record->pid == KERNEL_PID))
		return kernel_code_apply(&replay->kernel, record, error);
	if (record->type == RECORD_MAP && record->map.end <= record->map.start)
		return wire_damaged(error, "a mapping has no valid size");
	return apply_to_tasks(replay, record, error);
}

/* Since Linux 6.0 each event counts its lost samples, which the rings' reports then repeat. */
static uint64_t count_dropped(const struct replay *replay)
{
	const struct recorded_event *event = replay->values.ticking;

	return replay->recording->counts_lost_samples ? event->lost_samples : event->lost_records;
}

void replay_finish(struct replay *replay)
{
	struct profile *profile;

	start_profile(replay);
	profile = replay->profile;
	values_finish(&replay->values, replay->recording, profile);
	replay->ledger.dropped = count_dropped(replay);
	replay->ledger.taken += replay->ledger.dropped;
	replay->ledger.interrupts += replay->ledger.dropped;
	/* Dropped ticks weigh a period each, unless that is more than a value can hold. */
	if (profile->period > INT64_MAX / 2 / (replay->ledger.dropped ?: 1))
		profile->period = 0;
	profile_add_ledger(profile, &replay->ledger);
	places_name(&replay->places, profile);
}
