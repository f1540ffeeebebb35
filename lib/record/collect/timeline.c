// SPDX-License-Identifier: MIT
#include "collect/timeline.h"

#include <inttypes.h>

#include "base/option.h"
#include "base/outfile.h"
#include "base/value.h"
#include "calls/format.h"
#include "collect/journal.h"

#define DEFAULT_PATH "profctl.trace.json"
#define DEFAULT_MAX_EVENTS 2000000
#define MOST_EVENTS 200000000

static char *path;
static char *max_events;

static struct {
	/* The start of the oldest journal, whether or not that has events. */
	uint64_t origin_ns;
	/* Names by pid and tid; a tid of 0 stands for the process. */
	GHashTable *names;
} trace;

static const GOptionEntry options[] = {
	{ "trace", 0, OPTION_OUTPUT, G_OPTION_ARG_FILENAME, &path,
	  "Write a timeline of calls, timers, collections and marks, as Chrome trace JSON",
	  "FILE" },
	{ "max-events", 0, 0, G_OPTION_ARG_FILENAME, &max_events,
	  "Keep this many events of each process for the timeline (default: 2M)", "N" },
	G_OPTION_ENTRY_NULL,
};

const char *trace_path(void)
{
	return path;
}

void trace_request(void)
{
	path = path ?: g_strdup(DEFAULT_PATH);
}

static bool set_cap(struct launch *launch, GError **error)
{
	uint64_t cap = DEFAULT_MAX_EVENTS;
	g_autofree char *text = NULL;

	if (!value_parse_option("--max-events", max_events, value_parse_count, 1, MOST_EVENTS,
				"1 to 200M", &cap, error))
		return false;
	text = g_strdup_printf("%" PRIu64, cap);
	launch_setenv(launch, CALLS_MAX_EVENTS_VARIABLE, text);
	return true;
}

static bool prepare(struct launch *launch, GError **error)
{
	g_autoptr(Outfile) probe = NULL;

	if (!path)
		return !max_events ||
		       error_usage(error, "--max-events limits a timeline; add --trace FILE");
	if (!set_cap(launch, error))
		return false;
	launch_enable(launch, "--trace", NULL, NULL);
	/* Opened for real once the command has ended, so that the command never sees the file. */
	if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	    !g_file_test(path, G_FILE_TEST_IS_DIR))
		return true;
	probe = outfile_open(path, error);
	return probe;
}

static void *name_key(uint32_t pid, uint32_t tid)
{
	return GSIZE_TO_POINTER((uint64_t)pid << 32 | tid);
}

void trace_name_thread(struct journal_reader *journal, uint32_t tid, const char *name)
{
	void *key = name_key(reader_header(journal)->pid, tid);

	/*
	 * The first name stays: at exit, a JVM attaches its main thread again as "DestroyJavaVM".
	 */
	if (tid && !g_hash_table_contains(trace.names, key))
		g_hash_table_insert(trace.names, key, g_strdup(name));
}

struct timeline_row *trace_row(struct journal_reader *journal, enum timeline_lane lane,
			       uint32_t tid, const char *thread_name)
{
	const struct journal_header *header = reader_header(journal);
	const char *better = tid ? g_hash_table_lookup(trace.names, name_key(header->pid, tid)) :
				   NULL;
	const struct timeline_row like = { header->pid, tid, lane, header->process,
					   .thread = better ?: thread_name };

	g_hash_table_insert(trace.names, name_key(header->pid, 0), g_strdup(header->process));
	return timeline_row(journal->profile, &like);
}

void trace_add(struct timeline_row *row, uint32_t subject, uint64_t start_ns, uint64_t end_ns)
{
	/* A journal can hold any numbers, and a file with times past INT64_MAX is refused. */
	uint64_t start = MIN(start_ns - MIN(start_ns, trace.origin_ns), INT64_MAX);

	timeline_add(row, subject, start, MIN(end_ns - start_ns, INT64_MAX - start));
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	if (!path || profile->timeline)
		return;
	timeline_create(profile);
	trace.origin_ns = reader_header(journal)->start_ns;
	trace.names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static bool finish(struct profile *profile, GError **error)
{
	const GPtrArray *rows;

	if (!path)
		return true;
	timeline_create(profile);
	rows = profile->timeline->rows;
	/* After an exec, the rows of the earlier program go by the later one's name too. */
	for (unsigned int i = 0; i < rows->len; i++) {
		struct timeline_row *row = rows->pdata[i];

		row->process = profile_string(profile, g_hash_table_lookup(trace.names,
									   name_key(row->pid, 0)));
	}
	g_clear_pointer(&trace.names, g_hash_table_unref);
	timeline_finish(profile);
	if (!rows->len && !profile->ranks->len)
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "The timeline is empty. It shows code built with "
				 "-finstrument-functions, timers, marks, and --jvm=exec,gc.");
	return true;
}

const struct collector timeline_collector = { .options = options,
					      .prepare = prepare,
					      .read = read_journal,
					      .finish = finish };
