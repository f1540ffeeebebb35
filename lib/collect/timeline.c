// SPDX-License-Identifier: MIT
#include "collect/timeline.h"

#include <inttypes.h>

#include <jansson.h>

#include "base/outfile.h"
#include "base/value.h"
#include "calls/format.h"

#define DEFAULT_PATH "profctl.trace.json"
#define DEFAULT_MAX_EVENTS 2000000
#define MOST_EVENTS 200000000

/* Rows other than a thread's own get made-up thread IDs, above all that Linux hands out. */
#define LANE_STRIDE 10000000

static char *path;
static char *max_events;

static struct {
	struct outfile *file;
	FILE *stream;
	GError *error;
	uint64_t origin_ns;
	GStringChunk *strings;
	/* Names by pid and tid. Those of rows are written last, since an exec changes them. */
	GHashTable *row_names;
	GHashTable *thread_names;
	const char *separator;
} timeline;

static const GOptionEntry options[] = {
	{ "trace", 0, 0, G_OPTION_ARG_FILENAME, &path,
	  "Write a timeline of calls, timers, collections and marks, as Chrome trace JSON",
	  "FILE" },
	{ "max-events", 0, 0, G_OPTION_ARG_FILENAME, &max_events,
	  "Keep this many events of each process for the timeline (default: 2M)", "N" },
	G_OPTION_ENTRY_NULL,
};

bool timeline_requested(void)
{
	return path;
}

void timeline_request(void)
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

static void start(uint64_t origin_ns)
{
	if (!path || timeline.file || timeline.error)
		return;
	timeline.file = outfile_open(path, &timeline.error);
	if (!timeline.file)
		return;
	timeline.stream = outfile_stream(timeline.file);
	timeline.origin_ns = origin_ns;
	timeline.strings = g_string_chunk_new(4096);
	timeline.row_names = g_hash_table_new(NULL, NULL);
	timeline.thread_names = g_hash_table_new(NULL, NULL);
	timeline.separator = "\n";
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", timeline.stream);
}

bool timeline_open(struct journal_reader *journal)
{
	start(reader_header(journal)->start_ns);
	return timeline.file;
}

static const char *quote(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	json_t *string = json_string(valid);
	char *json = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
	const char *kept = g_string_chunk_insert_const(timeline.strings, json);

	free(json);
	json_decref(string);
	return kept;
}

static FILE *next_event(void)
{
	fputs(timeline.separator, timeline.stream);
	timeline.separator = ",\n";
	return timeline.stream;
}

/* A tid of 0 stands for the process. */
static void write_row_name(void *key, void *name, void *unused)
{
	uint32_t pid = GPOINTER_TO_SIZE(key) >> 32, tid = GPOINTER_TO_SIZE(key);

	fprintf(next_event(),
		"{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"ts\":0,\"cat\":\"__metadata\","
		"\"name\":\"%s\",\"args\":{\"name\":%s}}",
		pid, tid ?: pid, tid ? "thread_name" : "process_name", quote(name));
}

static void *row_key(uint32_t pid, uint32_t tid)
{
	return GSIZE_TO_POINTER((uint64_t)pid << 32 | tid);
}

void timeline_name_thread(struct journal_reader *journal, uint32_t tid, const char *name)
{
	void *key = row_key(reader_header(journal)->pid, tid);

	/* A JVM takes its main thread in again as "DestroyJavaVM". */
	if (!g_hash_table_contains(timeline.thread_names, key))
		g_hash_table_insert(timeline.thread_names, key,
				    g_string_chunk_insert_const(timeline.strings, name));
}

struct timeline_row timeline_row(struct journal_reader *journal, enum timeline_lane lane,
				 uint32_t tid, const char *thread_name)
{
	const struct journal_header *header = reader_header(journal);
	struct timeline_row row = { header->pid, tid + lane * LANE_STRIDE };
	const char *better = g_hash_table_lookup(timeline.thread_names, row_key(row.pid, tid));
	g_autofree char *name = g_strconcat(lane != TIMELINE_GC && better ? better : thread_name,
					    lane == TIMELINE_TIMERS ? " (timers)" : "", NULL);

	g_hash_table_insert(timeline.row_names, row_key(row.pid, 0),
			    g_string_chunk_insert_const(timeline.strings, header->process));
	g_hash_table_insert(timeline.row_names, row_key(row.pid, row.tid),
			    g_string_chunk_insert_const(timeline.strings, name));
	return row;
}

const char *timeline_label(const char *name, const char *category, const char *detail)
{
	g_autoptr(GString) members = g_string_new("\"name\":");

	g_string_append_printf(members, "%s,\"cat\":%s", quote(name), quote(category));
	if (detail && *detail)
		g_string_append_printf(members, ",\"args\":{\"detail\":%s}", quote(detail));
	return g_string_chunk_insert_const(timeline.strings, members->str);
}

/* The format counts in microseconds. */
#define TIME_FORMAT "%" PRIu64 ".%03" PRIu64

void timeline_slice(struct timeline_row row, const char *label, uint64_t start_ns, uint64_t end_ns)
{
	uint64_t time = start_ns - MIN(start_ns, timeline.origin_ns), length = end_ns - start_ns;

	fprintf(next_event(),
		"{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"ts\":" TIME_FORMAT ",\"dur\":" TIME_FORMAT
		",%s}",
		row.pid, row.tid, time / 1000, time % 1000, length / 1000, length % 1000, label);
}

void timeline_instant(struct timeline_row row, const char *label, uint64_t ns)
{
	uint64_t time = ns - MIN(ns, timeline.origin_ns);

	fprintf(next_event(),
		"{\"ph\":\"I\",\"s\":\"t\",\"pid\":%u,\"tid\":%u,\"ts\":" TIME_FORMAT ",%s}",
		row.pid, row.tid, time / 1000, time % 1000, label);
}

static bool finish(struct profile *profile, GError **error)
{
	bool written;

	start(0);
	if (timeline.error) {
		g_propagate_error(error, g_steal_pointer(&timeline.error));
		return false;
	}
	if (!timeline.file)
		return true;
	g_hash_table_foreach(timeline.row_names, write_row_name, NULL);
	fputs("\n]}\n", timeline.stream);
	written = outfile_commit(timeline.file, error);
	if (!g_hash_table_size(timeline.row_names))
		profile_add_note(profile, NOTE_WARNING, NULL,
				 "The timeline is empty. It shows code built with "
				 "-finstrument-functions, timers, marks, and --jvm=exec,gc.");
	else if (written)
		profile_add_note(profile, NOTE_HINT, NULL,
				 "The timeline is in %s, for Perfetto or speedscope.", path);
	g_clear_pointer(&timeline.file, outfile_free);
	g_string_chunk_free(timeline.strings);
	g_hash_table_unref(timeline.row_names);
	g_hash_table_unref(timeline.thread_names);
	return written;
}

static void read_journal(struct journal_reader *journal, struct profile *profile)
{
	/* Time counts from the start of the oldest, whether or not that has events. */
	timeline_open(journal);
}

const struct collector timeline_collector = { options, prepare, read_journal, finish };
