// SPDX-License-Identifier: MIT
/* The timeline in the extension of a file. */
#include "profile/parser.h"
#include "profile/timeline.h"
#include "profile/writer.h"

static Wire__TimelineRow *pack_row(struct writer *writer, const struct timeline_row *row,
				   GPtrArray *parts)
{
	Wire__TimelineRow *packed = writer_new_message(parts, &wire__timeline_row__descriptor);
	uint64_t previous_ns = 0;

	packed->pid = row->pid;
	packed->tid = row->tid;
	packed->lane = row->lane;
	packed->process = writer_string(writer, row->process);
	packed->thread = writer_string(writer, row->thread);
	WRITER_NEW_REPEATED(parts, packed, steps_ns, row->events->len);
	WRITER_NEW_REPEATED(parts, packed, durations_ns, row->events->len);
	WRITER_NEW_REPEATED(parts, packed, subjects, row->events->len);
	for (unsigned int i = 0; i < row->events->len; i++) {
		const struct timeline_event *event = &g_array_index(row->events,
								    struct timeline_event, i);

		packed->steps_ns[i] = event->start_ns - previous_ns;
		packed->durations_ns[i] = event->duration_ns;
		packed->subjects[i] = event->subject;
		previous_ns = event->start_ns;
	}
	return packed;
}

Wire__Timeline *writer_pack_timeline(struct writer *writer, GPtrArray *parts)
{
	const struct timeline *timeline = writer->profile->timeline;
	Wire__Timeline *packed;

	if (!timeline || timeline_count_events(timeline) > TIMELINE_MAX_SAVED_EVENTS)
		return NULL;
	packed = writer_new_message(parts, &wire__timeline__descriptor);
	WRITER_NEW_REPEATED(parts, packed, subject_locations, timeline->subjects->len);
	WRITER_NEW_REPEATED(parts, packed, subject_details, timeline->subjects->len);
	for (unsigned int i = 0; i < timeline->subjects->len; i++) {
		const struct timeline_subject *subject = &g_array_index(timeline->subjects,
									struct timeline_subject, i);

		packed->subject_locations[i] = subject->location->index + 1;
		packed->subject_details[i] = writer_string(writer, subject->detail);
	}
	WRITER_NEW_REPEATED(parts, packed, rows, timeline->rows->len);
	for (unsigned int i = 0; i < timeline->rows->len; i++)
		packed->rows[i] = pack_row(writer, timeline->rows->pdata[i], parts);
	return packed;
}

static bool read_row(struct parser *parser, const Wire__TimelineRow *saved)
{
	const struct timeline_row like = {
		.pid = saved->pid,
		.tid = saved->tid,
		.lane = saved->lane,
		.process = parser_string(parser, saved->process),
		.thread = parser_string(parser, saved->thread),
	};
	struct timeline_row *row = timeline_row(parser->profile, &like);
	uint64_t start_ns = 0;

	if (row->events->len || saved->n_durations_ns != saved->n_steps_ns ||
	    saved->n_subjects != saved->n_steps_ns)
		return false;
	for (size_t i = 0; i < saved->n_steps_ns; i++) {
		if (saved->subjects[i] >= parser->profile->timeline->subjects->len ||
		    saved->steps_ns[i] > INT64_MAX - start_ns)
			return false;
		start_ns += saved->steps_ns[i];
		if (saved->durations_ns[i] > INT64_MAX - start_ns)
			return false;
		timeline_add(row, saved->subjects[i], start_ns, saved->durations_ns[i]);
	}
	return true;
}

static bool read_timeline(struct parser *parser, const Wire__Timeline *saved,
			  struct location *(*find)(void *data, uint64_t id), void *data)
{
	if (saved->n_subject_details != saved->n_subject_locations)
		return false;
	timeline_create(parser->profile);
	for (size_t i = 0; i < saved->n_subject_locations; i++) {
		struct location *location = find(data, saved->subject_locations[i]);

		if (!location)
			return false;
		timeline_add_subject(parser->profile, location,
				     parser_string(parser, saved->subject_details[i]));
	}
	for (size_t i = 0; i < saved->n_rows; i++) {
		/* A later release may have more kinds of row. */
		if (saved->rows[i]->lane < NR_TIMELINE_LANES && !read_row(parser, saved->rows[i]))
			return false;
	}
	return true;
}

bool parser_read_timeline(struct parser *parser, struct location *(*find)(void *data, uint64_t id),
			  void *data, GError **error)
{
	const Wire__Timeline *saved = parser->extension ? parser->extension->timeline : NULL;
	size_t count = 0;

	if (!saved)
		return true;
	for (size_t i = 0; i < saved->n_rows; i++)
		count += saved->rows[i]->n_steps_ns;
	if (count > TIMELINE_MAX_SAVED_EVENTS)
		return wire_too_large(error, TIMELINE_MAX_SAVED_EVENTS, "events in its timeline");
	return read_timeline(parser, saved, find, data) ||
	       wire_damaged(error, "its timeline makes no sense");
}
