// SPDX-License-Identifier: MIT
#include "profile/timeline.h"

static guint hash_row(const void *key)
{
	const struct timeline_row *row = key;

	return (row->pid * 31 + row->tid) * NR_TIMELINE_LANES + row->lane;
}

static gboolean is_same_row(const void *left, const void *right)
{
	const struct timeline_row *a = left, *b = right;

	return a->pid == b->pid && a->tid == b->tid && a->lane == b->lane;
}

static void free_row(void *data)
{
	g_array_unref(((struct timeline_row *)data)->events);
	g_free(data);
}

void timeline_create(struct profile *profile)
{
	if (profile->timeline)
		return;
	profile->timeline = g_new(struct timeline, 1);
	*profile->timeline = (struct timeline){
		.subjects = g_array_new(false, false, sizeof(struct timeline_subject)),
		.rows = g_ptr_array_new_with_free_func(free_row),
		.row_set = g_hash_table_new(hash_row, is_same_row),
	};
}

void timeline_free(struct timeline *timeline)
{
	if (!timeline)
		return;
	g_hash_table_unref(timeline->row_set);
	g_ptr_array_unref(timeline->rows);
	g_array_unref(timeline->subjects);
	g_free(timeline);
}

uint32_t timeline_add_subject(struct profile *profile, struct location *location,
			      const char *detail)
{
	struct timeline_subject subject = { location, profile_string(profile, detail ?: "") };

	return g_array_append_val(profile->timeline->subjects, subject)->len - 1;
}

struct timeline_row *timeline_row(struct profile *profile, const struct timeline_row *like)
{
	struct timeline *timeline = profile->timeline;
	struct timeline_row *row = g_hash_table_lookup(timeline->row_set, like);

	if (!row) {
		row = g_memdup2(like, sizeof(*like));
		row->events = g_array_new(false, false, sizeof(struct timeline_event));
		g_ptr_array_add(timeline->rows, row);
		g_hash_table_add(timeline->row_set, row);
	}
	row->process = profile_string(profile, like->process);
	row->thread = profile_string(profile, like->thread);
	return row;
}

static int earliest_first(const void *left, const void *right)
{
	const struct timeline_event *a = left, *b = right;

	return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void timeline_finish(struct profile *profile)
{
	const GPtrArray *rows = profile->timeline->rows;

	for (unsigned int i = 0; i < rows->len; i++)
		g_array_sort(((struct timeline_row *)rows->pdata[i])->events, earliest_first);
	if (timeline_count_events(profile->timeline) > TIMELINE_MAX_SAVED_EVENTS)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "The timeline has more than %d million slices and instants, so a "
				 "pprof file does not keep it. Lower --max-events.",
				 TIMELINE_MAX_SAVED_EVENTS / 1000000);
}

size_t timeline_count_events(const struct timeline *timeline)
{
	size_t count = 0;

	for (unsigned int i = 0; i < timeline->rows->len; i++)
		count += ((const struct timeline_row *)timeline->rows->pdata[i])->events->len;
	return count;
}

uint64_t timeline_end_ns(const struct timeline *timeline)
{
	uint64_t end_ns = 0;

	for (unsigned int i = 0; i < timeline->rows->len; i++) {
		const GArray *events = ((struct timeline_row *)timeline->rows->pdata[i])->events;

		for (unsigned int at = 0; at < events->len; at++) {
			const struct timeline_event *event =
				&g_array_index(events, struct timeline_event, at);

			end_ns = MAX(end_ns, event->start_ns + event->duration_ns);
		}
	}
	return end_ns;
}
