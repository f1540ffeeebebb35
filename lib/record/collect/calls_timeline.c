// SPDX-License-Identifier: MIT
/* Replays the threads' logs into the timeline. */
#include "collect/calls.h"
#include "collect/timeline.h"
#include "formats/display.h"

struct slice {
	uint32_t subject;
	uint64_t start_ns;
	uint32_t depth;
};

struct lane {
	struct timeline_row *row; /* NULL until it is needed */
	GArray *open; /* struct slice, outermost first */
};

struct replay {
	struct journal_reader *journal;
	struct profile *profile;
	GHashTable *subjects; /* by node */

	/* Of the log at hand. */
	const struct journal_thread *thread;
	struct lane lanes[TIMELINE_TIMERS + 1];
	uint64_t now_ns;
};

uint32_t calls_named_subject(struct profile *profile, const char *module, const char *name)
{
	return timeline_add_subject(profile, calls_named_location(profile, module, name, NULL, 0),
				    NULL);
}

static uint32_t subject_of(const struct replay *replay, uint32_t ref)
{
	struct journal_reader *journal = replay->journal;
	struct profile *profile = replay->profile;
	const struct calls_node *node;
	uint32_t subject;
	void *known;

	if (g_hash_table_lookup_extended(replay->subjects, GUINT_TO_POINTER(ref), NULL, &known))
		return GPOINTER_TO_UINT(known);
	node = reader_at(journal, ref, CALLS_NODE, sizeof(*node));
	if (node)
		subject = timeline_add_subject(profile, calls_node_location(journal, profile, node),
					       calls_node_modifiers(journal, node));
	else
		subject = calls_named_subject(profile, "[unknown]", "[unknown]");
	g_hash_table_insert(replay->subjects, GUINT_TO_POINTER(ref), GUINT_TO_POINTER(subject));
	return subject;
}

static struct timeline_row *row_of(struct replay *replay, enum timeline_lane kind)
{
	struct lane *lane = &replay->lanes[kind];

	if (!lane->row) {
		g_autofree char *name = g_strndup(replay->thread->name, JOURNAL_NAME_SIZE);

		lane->row = trace_row(replay->journal, kind, replay->thread->tid, name);
	}
	return lane->row;
}

/* Trace viewers nest slices by their times alone, so each event gets a time of its own. */
static uint64_t next_time(struct replay *replay)
{
	return replay->now_ns++;
}

static void end_slices(struct replay *replay, enum timeline_lane kind, uint32_t depth)
{
	const struct lane *lane = &replay->lanes[kind];

	while (lane->open->len) {
		const struct slice *last = &g_array_index(lane->open, struct slice,
							  lane->open->len - 1);

		if (last->depth < depth)
			break;
		trace_add(row_of(replay, kind), last->subject, last->start_ns, next_time(replay));
		g_array_set_size(lane->open, lane->open->len - 1);
	}
}

static void end_all_slices(struct replay *replay)
{
	for (size_t i = 0; i < G_N_ELEMENTS(replay->lanes); i++)
		end_slices(replay, i, 0);
}

static void change_slices(struct replay *replay, enum timeline_lane kind,
			  const struct calls_event *event)
{
	struct slice slice = { .depth = event->depth };

	end_slices(replay, kind, event->depth);
	if (!event->node)
		return;
	slice.subject = subject_of(replay, event->node);
	slice.start_ns = next_time(replay);
	g_array_append_val(replay->lanes[kind].open, slice);
}

static void add_instant(struct replay *replay, uint32_t subject)
{
	uint64_t ns = next_time(replay);

	trace_add(row_of(replay, TIMELINE_CALLS), subject, ns, ns);
}

static void replay_event(struct replay *replay, const struct calls_event *event)
{
	/* A signal handler's events can come before the one that it interrupted. */
	replay->now_ns = MAX(replay->now_ns, event->time_ns);
	switch (event->lane) {
	case CALLS_LANE_CALLS:
		change_slices(replay, TIMELINE_CALLS, event);
		break;
	case CALLS_LANE_BLOCKS:
		change_slices(replay, TIMELINE_TIMERS, event);
		break;
	case CALLS_LANE_MARKS:
		add_instant(replay, subject_of(replay, event->node));
		break;
	default:
		end_all_slices(replay);
		add_instant(replay, calls_named_subject(replay->profile, "[mark]",
							"[--max-events reached]"));
	}
}

static void replay_chunk(struct replay *replay, const struct calls_chunk *chunk)
{
	size_t room = (chunk->record.size - sizeof(*chunk)) / sizeof(*chunk->events);

	for (size_t i = 0; i < MIN(room, chunk->capacity); i++) {
		if (chunk->events[i].time_ns)
			replay_event(replay, &chunk->events[i]);
	}
}

static void replay_log(struct replay *replay, const GPtrArray *chunks)
{
	const struct calls_chunk *first = chunks->pdata[0];

	replay->thread = reader_at(replay->journal, first->thread, JOURNAL_THREAD,
				   sizeof(*replay->thread));
	if (!replay->thread)
		return;
	replay->now_ns = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(replay->lanes); i++)
		replay->lanes[i].row = NULL;
	for (unsigned int i = 0; i < chunks->len; i++)
		replay_chunk(replay, chunks->pdata[i]);
	replay->now_ns = MAX(replay->now_ns, reader_header(replay->journal)->end_ns);
	end_all_slices(replay);
}

/* The chunks of each log, with the logs in the order in which they began. */
static GPtrArray *gather_logs(struct journal_reader *journal)
{
	GPtrArray *logs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) by_first = g_hash_table_new(NULL, NULL);
	const struct calls_chunk *chunk;

	reader_for_each(journal, chunk, CALLS_CHUNK) {
		void *first = GUINT_TO_POINTER(chunk->first ?: reader_ref(journal, chunk));
		GPtrArray *log = g_hash_table_lookup(by_first, first);

		if (!log) {
			log = g_ptr_array_new();
			g_ptr_array_add(logs, log);
			g_hash_table_insert(by_first, first, log);
		}
		g_ptr_array_add(log, (void *)chunk);
	}
	return logs;
}

static void warn_of_cap(struct journal_reader *journal, struct profile *profile)
{
	g_autoptr(GString) count = g_string_new(NULL);
	const struct calls_track *track;
	uint64_t unlogged = 0;

	reader_for_each(journal, track, CALLS_TRACK)
		unlogged += track->unlogged;
	if (!unlogged)
		return;
	display_count(count, (int64_t)unlogged);
	profile_add_note(profile, NOTE_WARNING, NULL,
			 "The timeline lacks the last %s events of %s (pid %u); counts and times "
			 "have them. For more, raise --max-events.",
			 count->str, reader_header(journal)->process, reader_header(journal)->pid);
}

void calls_fill_timeline(struct journal_reader *journal, struct profile *profile)
{
	g_autoptr(GHashTable) subjects = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) calls = g_array_new(false, false, sizeof(struct slice));
	g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct slice));
	g_autoptr(GPtrArray) logs = gather_logs(journal);
	struct replay replay = {
		.journal = journal,
		.profile = profile,
		.subjects = subjects,
		.lanes = { [TIMELINE_CALLS].open = calls, [TIMELINE_TIMERS].open = blocks },
	};

	for (unsigned int i = 0; i < logs->len; i++)
		replay_log(&replay, logs->pdata[i]);
	warn_of_cap(journal, profile);
}
