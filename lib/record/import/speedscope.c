// SPDX-License-Identifier: MIT
/* speedscope's JSON: shared frames, and for each thread either samples or events. */
#include <math.h>
#include <string.h>

#include "import/frame_text.h"
#include "import/importers.h"
#include "import/json_file.h"
#include "profile/wire.h"

#define FRACTIONS_IN_A_COUNT 1e6

enum quantity {
	QUANTITY_TIME,
	QUANTITY_SIZE,
	QUANTITY_COUNT,
	NR_QUANTITIES
};

static const struct unit {
	const char *name;
	enum quantity quantity;
	double scale;
} units[] = {
	{ "nanoseconds", QUANTITY_TIME, 1 },	{ "microseconds", QUANTITY_TIME, 1e3 },
	{ "milliseconds", QUANTITY_TIME, 1e6 }, { "seconds", QUANTITY_TIME, 1e9 },
	{ "bytes", QUANTITY_SIZE, 1 },		{ "none", QUANTITY_COUNT, 1 },
};

/* What only all of a file's profiles together tell. */
struct survey {
	bool has[NR_QUANTITIES];
	bool has_events;
	bool has_fractions; /* of a count */
	bool weights_differ;
	double weight; /* of a sample, in the unit of its value */
	/* Of the events that are in a unit of time. */
	double start_ns;
	double end_ns;
};

struct speedscope {
	struct intake *intake;
	struct survey survey;
	const json_t *frames;
	struct location **locations; /* by frame, once it has been used */
	bool has_running_lines; /* a frame's line is the one that ran, not its function's first */
	unsigned int value_of[NR_QUANTITIES];

	/* Of the profile that is being read. */
	const struct unit *unit;
	const char *name;
	GArray *open; /* uint32_t: frames, outermost first */
};

static const struct unit *unit_of(const json_t *profile)
{
	for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
		if (!strcmp(json_file_text(profile, "unit"), units[i].name))
			return &units[i];
	}
	return NULL;
}

static void survey_weights(struct survey *survey, const json_t *weights, const struct unit *unit)
{
	for (size_t i = 0; i < json_array_size(weights); i++) {
		double weight = json_number_value(json_array_get(weights, i)) * unit->scale;

		survey->has_fractions |= unit->quantity == QUANTITY_COUNT &&
					 weight != floor(weight);
		survey->weights_differ |= !weight || (survey->weight && weight != survey->weight);
		survey->weight = weight;
	}
}

static void survey_events(struct survey *survey, const json_t *events, const struct unit *unit)
{
	survey->has_events = true;
	for (size_t i = 0; i < json_array_size(events); i++) {
		double at = json_number_value(json_object_get(json_array_get(events, i), "at"));

		survey->has_fractions |= unit->quantity == QUANTITY_COUNT && at != floor(at);
		if (unit->quantity != QUANTITY_TIME)
			continue;
		survey->start_ns = fmin(survey->start_ns, at * unit->scale);
		survey->end_ns = fmax(survey->end_ns, at * unit->scale);
	}
}

static bool survey_profiles(struct survey *survey, const json_t *profiles, GError **error)
{
	*survey = (struct survey){ .start_ns = INFINITY, .end_ns = -INFINITY };
	for (size_t i = 0; i < json_array_size(profiles); i++) {
		const json_t *profile = json_array_get(profiles, i);
		const json_t *samples = json_object_get(profile, "samples");
		const json_t *weights = json_object_get(profile, "weights");
		const json_t *events = json_object_get(profile, "events");
		const struct unit *unit = unit_of(profile);

		if (!unit)
			return wire_damaged(error, "profiles[%zu] has no known unit", i);
		survey->has[unit->quantity] = true;
		if (!strcmp(json_file_text(profile, "type"), "evented") && json_is_array(events))
			survey_events(survey, events, unit);
		else if (strcmp(json_file_text(profile, "type"), "sampled") != 0 ||
			 !json_is_array(samples))
			return wire_damaged(error, "profiles[%zu] has neither samples nor events",
					    i);
		else if (json_array_size(samples) != json_array_size(weights))
			return wire_damaged(error, "profiles[%zu] has %zu samples and %zu weights",
					    i, json_array_size(samples), json_array_size(weights));
		else
			survey_weights(survey, weights, unit);
	}
	return true;
}

/* Samples of unequal weight may each be the sum of many, so only equal ones are ticks. */
static struct intake *new_intake(struct speedscope *reader)
{
	const struct survey *survey = &reader->survey;
	const struct value_type all[NR_QUANTITIES] = {
		[QUANTITY_TIME] = { INTAKE_EVENT_TIME, "nanoseconds" },
		[QUANTITY_SIZE] = { "size", "bytes" },
		[QUANTITY_COUNT] = { INTAKE_EVENT_COUNTS,
				     survey->has_fractions ? "millionths" : "count" },
	};
	struct value_type types[NR_QUANTITIES];
	struct intake *intake;
	unsigned int count = 0;
	int64_t period;

	for (enum quantity quantity = 0; quantity < NR_QUANTITIES; quantity++) {
		reader->value_of[quantity] = count;
		if (survey->has[quantity])
			types[count++] = all[quantity];
	}
	if (count == 1 && !survey->has_events) {
		if (survey->has[QUANTITY_COUNT] && !survey->has_fractions)
			return intake_new_counted();
		if (survey->has[QUANTITY_TIME] && !survey->weights_differ &&
		    intake_scale(survey->weight, 1, &period) && period) {
			intake = intake_new_timed();
			intake->profile->period = period;
			return intake;
		}
	}
	intake = intake_new(profile_new("", types, count));
	for (unsigned int i = 1; i < count; i++)
		profile_add_note(intake->profile, NOTE_HINT, NULL,
				 "the file has profiles in another unit, which --value %s shows",
				 types[i].name);
	return intake;
}

static struct location *locate(const struct speedscope *reader, const json_t *frame)
{
	int64_t line = MAX(json_file_index(json_object_get(frame, "line")), 0);
	struct function like = { .name = json_file_text(frame, "name"),
				 .file = json_file_text(frame, "file"),
				 .start_line = reader->has_running_lines ? 0 : line };

	if (!*like.file)
		return frame_text_locate(reader->intake, like.name);
	return intake_locate(reader->intake, frame_text_module_of_source(reader->intake, like.file),
			     &like, reader->has_running_lines ? line : 0);
}

static const struct stack *stack_of_open(struct speedscope *reader, struct task_labels *task,
					 GError **error)
{
	struct intake *intake = reader->intake;

	*task = (struct task_labels){};
	g_ptr_array_set_size(intake->path, 0);
	for (unsigned int i = 0; i < reader->open->len; i++) {
		uint32_t index = g_array_index(reader->open, uint32_t, i);
		const json_t *frame = json_array_get(reader->frames, index);

		if (!intake->path->len &&
		    frame_text_take_task(intake, json_file_text(frame, "name"), task)) {
			intake->frames_walked++;
			continue;
		}
		if (!reader->locations[index])
			reader->locations[index] = locate(reader, frame);
		g_ptr_array_add(intake->path, reader->locations[index]);
	}
	if (!task->tid && *reader->name)
		task->thread = reader->name;
	return intake_stack(intake, STACK_UNKNOWN, error);
}

static bool find_frame(const struct speedscope *reader, const json_t *number, uint32_t *frame)
{
	int64_t index = json_file_index(number);

	*frame = (uint32_t)index;
	return index >= 0 && json_is_object(json_array_get(reader->frames, index));
}

static double scale_of(const struct speedscope *reader)
{
	bool is_fraction = reader->unit->quantity == QUANTITY_COUNT && reader->survey.has_fractions;

	return is_fraction ? FRACTIONS_IN_A_COUNT : reader->unit->scale;
}

/* @time may be NULL. */
static bool add_amount(struct speedscope *reader, int64_t amount, const struct label *time,
		       GError **error)
{
	const struct profile *profile = reader->intake->profile;
	int64_t values[NR_QUANTITIES] = {};
	struct task_labels task;
	const struct stack *stack = stack_of_open(reader, &task, error);

	if (profile->period) {
		values[0] = amount / (int64_t)profile->period;
		values[1] = amount;
	} else {
		values[reader->value_of[reader->unit->quantity]] = amount;
	}
	return stack && intake_add(reader->intake, stack,
				   task_labels_intern(reader->intake, &task, time), values, error);
}

/* They get no times: writers leave out the samples of idle threads, or sort them by stack. */
static bool read_samples(struct speedscope *reader, const json_t *profile, size_t index,
			 GError **error)
{
	const json_t *samples = json_object_get(profile, "samples");
	const json_t *weights = json_object_get(profile, "weights");

	for (size_t i = 0; i < json_array_size(samples); i++) {
		const json_t *frames = json_array_get(samples, i);
		const json_t *weight = json_array_get(weights, i);
		bool is_sound = json_is_array(frames);
		int64_t amount;

		g_array_set_size(reader->open, json_array_size(frames));
		for (unsigned int level = 0; level < reader->open->len; level++)
			is_sound &= find_frame(reader, json_array_get(frames, level),
					       &g_array_index(reader->open, uint32_t, level));
		if (!is_sound)
			return wire_damaged(
				error, "profiles[%zu].samples[%zu] has a frame that is not there",
				index, i);
		if (!json_is_number(weight) ||
		    !intake_scale(json_number_value(weight), scale_of(reader), &amount))
			return wire_damaged(
				error,
				"profiles[%zu].weights[%zu] is no number, negative or too large",
				index, i);
		if (!add_amount(reader, amount, NULL, error))
			return false;
	}
	return true;
}

static bool add_interval(struct speedscope *reader, int64_t from, int64_t to, GError **error)
{
	struct label time;

	if (reader->unit->quantity != QUANTITY_TIME)
		return from == to || add_amount(reader, to - from, NULL, error);
	while (from < to) {
		if (!add_amount(reader, intake_take_slice(reader->intake, &from, to, &time), &time,
				error))
			return false;
	}
	return true;
}

/* Returns what is wrong with the event, or NULL. */
static const char *apply_event(struct speedscope *reader, const json_t *event)
{
	const char *type = json_file_text(event, "type");
	GArray *open = reader->open;
	uint32_t frame;

	if (!find_frame(reader, json_object_get(event, "frame"), &frame))
		return "has a frame that is not there";
	if (!strcmp(type, "O")) {
		g_array_append_val(open, frame);
		return NULL;
	}
	if (strcmp(type, "C") != 0)
		return "is of no known type";
	if (!open->len || g_array_index(open, uint32_t, open->len - 1) != frame)
		return "closes a frame that is not the innermost";
	g_array_set_size(open, open->len - 1);
	return NULL;
}

static bool read_events(struct speedscope *reader, const json_t *events, size_t index,
			GError **error)
{
	double scale = scale_of(reader), origin = reader->survey.start_ns;
	int64_t before = 0, now;

	if (reader->unit->quantity != QUANTITY_TIME)
		origin = json_number_value(json_object_get(json_array_get(events, 0), "at")) *
			 scale;
	g_array_set_size(reader->open, 0);
	for (size_t i = 0; i < json_array_size(events); i++, before = now) {
		const json_t *event = json_array_get(events, i), *at = json_object_get(event, "at");
		double since = json_number_value(at) * scale;
		const char *fault = "has no time, or one before that of the last";

		if (json_is_number(at) && intake_scale(since - origin, 1, &now) && now >= before) {
			if (reader->open->len && !add_interval(reader, before, now, error))
				return false;
			fault = apply_event(reader, event);
		}
		if (fault)
			return wire_damaged(error, "profiles[%zu].events[%zu] %s", index, i, fault);
	}
	return !reader->open->len ||
	       wire_damaged(error, "profiles[%zu] ends with frames that are still open", index);
}

static bool read_profiles(struct speedscope *reader, const json_t *profiles, GError **error)
{
	const struct survey *survey = &reader->survey;
	int64_t duration_ns;

	if (survey->end_ns >= survey->start_ns) {
		if (!intake_scale(survey->end_ns - survey->start_ns, 1, &duration_ns))
			return wire_damaged(error, "its times are too far apart");
		intake_set_duration(reader->intake, duration_ns);
	}
	for (size_t i = 0; i < json_array_size(profiles); i++) {
		const json_t *profile = json_array_get(profiles, i);
		bool is_sampled = !strcmp(json_file_text(profile, "type"), "sampled");

		reader->unit = unit_of(profile);
		reader->name = json_file_text(profile, "name");
		if (is_sampled ? !read_samples(reader, profile, i, error) :
				 !read_events(reader, json_object_get(profile, "events"), i, error))
			return false;
	}
	return true;
}

static struct profile *read_speedscope(struct stream *stream, GError **error)
{
	g_autoptr(json_t) root = json_file_read(stream, error);
	g_autoptr(GArray) open = g_array_new(false, false, sizeof(uint32_t));
	const json_t *profiles = json_object_get(root, "profiles");
	const char *exporter = json_file_text(root, "exporter");
	struct speedscope reader = {
		.frames = json_object_get(json_object_get(root, "shared"), "frames"),
		.has_running_lines = g_str_has_prefix(exporter, "py-spy") ||
				     g_str_has_prefix(exporter, "rbspy"),
		.open = open,
	};
	g_autofree struct location **locations = NULL;
	g_autoptr(Intake) intake = NULL;

	if (!root)
		return NULL;
	if (!json_is_array(reader.frames) || !json_is_array(profiles)) {
		wire_damaged(error, "it lacks shared.frames or profiles");
		return NULL;
	}
	if (!survey_profiles(&reader.survey, profiles, error))
		return NULL;
	reader.survey.has[QUANTITY_TIME] |= !json_array_size(profiles);
	reader.locations = locations = g_new0(struct location *, json_array_size(reader.frames));
	reader.intake = intake = new_intake(&reader);
	intake->profile->engine = profile_string(intake->profile, exporter);
	return read_profiles(&reader, profiles, error) ? intake_finish(intake, error) : NULL;
}

/* Any of its members may come first, and be longer than the head. */
static bool recognises_speedscope(const uint8_t *head, size_t size)
{
	return json_file_has(head, size,
			     "speedscope\\.app\\\\?/file-format-schema|"
			     "\"shared\"\\s*:\\s*\\{\\s*\"frames\"|"
			     "\"type\"\\s*:\\s*\"(sampled|evented)\"");
}

const struct importer speedscope_importer = { recognises_speedscope, read_speedscope };
