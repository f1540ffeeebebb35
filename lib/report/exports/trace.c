// SPDX-License-Identifier: MIT
/* The profile's timeline, in Chrome's trace event format. */
#include <inttypes.h>

#include <jansson.h>

#include "formats/formats.h"
#include "profile/timeline.h"
#include "views/filters.h"
#include "views/mpi_run.h"
#include "views/pattern.h"

/* Rows other than a thread's own get made-up thread IDs, above all that Linux hands out. */
#define LANE_STRIDE 10000000

/* The format counts in microseconds. */
#define TIME_FORMAT "%" PRIu64 ".%03" PRIu64

#define FLOW_MEMBERS "\"cat\":\"mpi\",\"name\":\"message\",\"id\":%u"

struct trace {
	const struct timeline *timeline;
	const struct selection *selection;
	uint64_t from_ns, to_ns;
	FILE *stream;
	const char *separator;
	/* By subject: its name, category and arguments as JSON, once it has been written. */
	GPtrArray *members;
	GHashTable *named_processes;
};

static void append_quoted(GString *json, const char *key, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	json_t *string = json_string(valid);
	char *quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

	g_string_append_printf(json, "%s%s", key, quoted);
	g_free(quoted);
	json_decref(string);
}

static const struct timeline_subject *subject_at(const struct trace *trace, uint32_t index)
{
	return &g_array_index(trace->timeline->subjects, struct timeline_subject, index);
}

static const struct frame *frame_of(const struct trace *trace, uint32_t subject)
{
	struct frames own = selection_location(trace->selection,
					       subject_at(trace, subject)->location);

	return own.frames[own.depth - 1];
}

static const char *members_of(struct trace *trace, uint32_t index)
{
	const struct timeline_subject *subject = subject_at(trace, index);
	GString *json;

	if (trace->members->pdata[index])
		return trace->members->pdata[index];
	json = g_string_new(NULL);
	append_quoted(json, "\"name\":", frame_of(trace, index)->name);
	append_quoted(json, ",\"cat\":", subject->location->mapping->name);
	if (*subject->detail) {
		append_quoted(json, ",\"args\":{\"detail\":", subject->detail);
		g_string_append_c(json, '}');
	}
	trace->members->pdata[index] = g_string_free(json, false);
	return trace->members->pdata[index];
}

static uint32_t shown_tid(const struct timeline_row *row)
{
	return row->tid + row->lane * LANE_STRIDE;
}

static void start_event(struct trace *trace, const char *phase, uint32_t pid, uint32_t tid,
			uint64_t ns)
{
	fprintf(trace->stream, "%s{\"ph\":\"%s\",\"pid\":%u,\"tid\":%u,\"ts\":" TIME_FORMAT,
		trace->separator, phase, pid, tid, ns / 1000, ns % 1000);
	trace->separator = ",\n";
}

static void write_name(struct trace *trace, uint32_t pid, uint32_t tid, const char *kind,
		       const char *name)
{
	g_autoptr(GString) arguments = g_string_new(NULL);

	append_quoted(arguments, "\"name\":", name);
	start_event(trace, "M", pid, tid, 0);
	fprintf(trace->stream, ",\"cat\":\"__metadata\",\"name\":\"%s\",\"args\":{%s}}", kind,
		arguments->str);
}

static void write_row_names(struct trace *trace, const struct timeline_row *row)
{
	g_autofree char *name = g_strconcat(row->thread,
					    row->lane == TIMELINE_TIMERS ? " (timers)" : "", NULL);

	if (g_hash_table_add(trace->named_processes, GUINT_TO_POINTER(row->pid)))
		write_name(trace, row->pid, row->pid, "process_name", row->process);
	write_name(trace, row->pid, shown_tid(row), "thread_name", name);
}

/* Cuts a slice down to the chosen span of time. Returns false if nothing of the event is in it. */
static bool write_event(struct trace *trace, uint32_t pid, uint32_t tid,
			const struct timeline_event *event, const char *members)
{
	uint64_t start = MAX(event->start_ns, trace->from_ns);
	uint64_t end = MIN(event->start_ns + event->duration_ns, trace->to_ns);

	if (start >= trace->to_ns || end < start + !!event->duration_ns)
		return false;
	start_event(trace, event->duration_ns ? "X" : "I", pid, tid, start);
	if (event->duration_ns)
		fprintf(trace->stream, ",\"dur\":" TIME_FORMAT, (end - start) / 1000,
			(end - start) % 1000);
	else
		fputs(",\"s\":\"t\"", trace->stream);
	fprintf(trace->stream, ",%s}", members);
	return true;
}

static void write_row(struct trace *trace, const struct timeline_row *row)
{
	/* The end of the outermost open slice that passes the filters on code. */
	uint64_t listed_until = 0;
	bool written = false;

	for (unsigned int i = 0; i < row->events->len; i++) {
		const struct timeline_event *event = &g_array_index(row->events,
								    struct timeline_event, i);

		if (frame_of(trace, event->subject)->listed)
			listed_until = MAX(listed_until, event->start_ns + event->duration_ns);
		else if (event->start_ns >= listed_until)
			continue;
		written |= write_event(trace, row->pid, shown_tid(row), event,
				       members_of(trace, event->subject));
	}
	if (written)
		write_row_names(trace, row);
}

/* Ranks on different machines may have the same pid, so each is a process with a made-up one. */
static uint32_t pid_of_rank(const struct mpi_run *run, const struct mpi_member *member)
{
	return LANE_STRIDE + (member - run->members);
}

static void write_rank(struct trace *trace, const struct mpi_run *run,
		       const struct mpi_member *member)
{
	g_autofree char *name = g_strdup_printf("rank %u", member->rank->number);
	g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const GArray *calls = member->rank->calls;
	uint32_t pid = pid_of_rank(run, member);

	for (unsigned int i = 0; i < calls->len; i++) {
		const struct rank_call *call = &g_array_index(calls, struct rank_call, i);
		const struct timeline_event event = { mpi_common_time(member, call->start_ns),
						      MAX(call->duration_ns, 1), 0 };

		if (!g_hash_table_contains(known, call->name)) {
			GString *json = g_string_new(NULL);

			append_quoted(json, "\"cat\":\"mpi\",\"name\":", call->name);
			g_hash_table_insert(known, (void *)call->name, g_string_free(json, false));
		}
		write_event(trace, pid, call->tid, &event, g_hash_table_lookup(known, call->name));
	}
	if (calls->len)
		write_name(trace, pid, pid, "process_name", name);
}

/* A flow binds to the slices that hold its ends, and a receive is complete just as its slice ends. */
static void write_flow(struct trace *trace, const struct mpi_run *run, unsigned int id)
{
	const struct mpi_link *link = &g_array_index(run->links, struct mpi_link, id);
	uint64_t sent_ns = mpi_common_time(link->sender, link->send->time_ns);
	uint64_t received_ns = mpi_common_time(link->receiver, MAX(link->receive->time_ns, 1) - 1);

	if (sent_ns < trace->from_ns || received_ns >= trace->to_ns || received_ns < sent_ns)
		return;
	start_event(trace, "s", pid_of_rank(run, link->sender), link->send->tid, sent_ns);
	fprintf(trace->stream, "," FLOW_MEMBERS ",\"args\":{\"bytes\":%" PRIu64 "}}", id,
		link->send->bytes);
	start_event(trace, "f", pid_of_rank(run, link->receiver), link->receive->tid, received_ns);
	fprintf(trace->stream, "," FLOW_MEMBERS ",\"bp\":\"e\"}", id);
}

static void write_ranks(struct trace *trace)
{
	g_autoptr(MpiRun) run = mpi_run_new(trace->selection->profile);

	for (unsigned int i = 0; i < run->nr_members; i++)
		write_rank(trace, run, &run->members[i]);
	for (unsigned int i = 0; i < run->links->len; i++)
		write_flow(trace, run, i);
}

/* Whether each row passes --process, or else --thread. The caller frees the result. */
static bool *pick_rows(struct selection *selection, bool by_process, char *const *patterns)
{
	const GPtrArray *rows = selection->profile->timeline->rows;
	g_autofree struct candidate *candidates = g_new0(struct candidate, rows->len);
	const struct choice choice = { by_process ? LABEL_PROCESS : LABEL_THREAD, STEM_NONE,
				       candidates, rows->len };

	for (unsigned int i = 0; i < rows->len; i++) {
		const struct timeline_row *row = rows->pdata[i];

		candidates[i].name = by_process ? row->process : row->thread;
		candidates[i].has_id = true;
		candidates[i].id = by_process ? row->pid : row->tid;
	}
	return filters_pick(selection, &choice, patterns, true);
}

static void write_trace(struct selection *selection, const struct report_options *options,
			FILE *stream)
{
	g_autofree bool *in_process = pick_rows(selection, true, options->processes);
	g_autofree bool *in_thread = pick_rows(selection, false, options->threads);
	g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) named_processes = g_hash_table_new(NULL, NULL);
	struct trace trace = {
		.timeline = selection->profile->timeline,
		.selection = selection,
		.from_ns = options->from_ns,
		.to_ns = options->to_ns ?: UINT64_MAX,
		.stream = stream,
		.separator = "\n",
		.members = members,
		.named_processes = named_processes,
	};

	g_ptr_array_set_size(members, (int)trace.timeline->subjects->len);
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", stream);
	for (unsigned int i = 0; i < trace.timeline->rows->len; i++) {
		if (in_process[i] && in_thread[i])
			write_row(&trace, trace.timeline->rows->pdata[i]);
	}
	/* Those filters name what ranks do not have. */
	if (!options->processes && !options->threads && !options->modules && !options->functions)
		write_ranks(&trace);
	fputs("\n]}\n", stream);
}

bool trace_write(const struct profile *profile, const struct report_options *options,
		 const struct output *output, GError **error)
{
	/* Rows and events have their own threads and times, which the samples may lack. */
	const struct report_options of_code = { .modules = options->modules,
						.functions = options->functions,
						.whole_names = options->whole_names,
						.warn = options->warn };
	g_autoptr(Selection) selection = NULL;

	if (options->regions || options->labels || options->hide || options->api || options->value)
		return error_usage(error, "the format trace takes no --region, --label, --hide, "
					  "--api or --value; select by --process, --thread, "
					  "--module, --function, --from and --to");
	if (!profile->timeline)
		return error_fail(error, "the profile has no timeline for the format trace; "
					 "record it with --trace FILE");
	selection = selection_new(profile, &of_code, error);
	if (!selection)
		return false;
	write_trace(selection, options, output->stream);
	report_pass_on_notes(selection);
	return true;
}
