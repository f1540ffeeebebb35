// SPDX-License-Identifier: MIT
#include "capture/status.h"

#include <unistd.h>

#include "capture/descriptions.h"
#include "capture/session.h"
#include "formats/display.h"

/* People see these two only when a session is another user's, and so has to be reached by number. */
#define NUMBER_COLUMN 1
#define OWNER_COLUMN 3
/* And this one only when a session has history. */
#define HELD_COLUMN (G_N_ELEMENTS(session_columns) - 2)

static const struct column session_columns[] = {
	{ "session", "Session", .type = COLUMN_TEXT },
	{ NULL, "Number", .type = COLUMN_TEXT },
	{ "id", .type = COLUMN_ID },
	{ "uid", "Owner", .type = COLUMN_ID },
	{ "state", "State", .type = COLUMN_TEXT },
	{ "scope", "Scope", .type = COLUMN_TEXT },
	{ "pid", "PID", .type = COLUMN_ID },
	{ "event", "Event", .type = COLUMN_TEXT, .dispensable = 3 },
	{ "rate", "Hz", .type = COLUMN_ID, .dispensable = 4 },
	{ "period", .type = COLUMN_COUNT },
	{ "bucket", .type = COLUMN_BYTES },
	{ "depth", .type = COLUMN_COUNT },
	{ "on_ns", "On for", .type = COLUMN_NANOSECONDS },
	{ "taken", "Ticks", .type = COLUMN_COUNT },
	{ "user", "User", .type = COLUMN_COUNT, .dispensable = 5 },
	{ "kernel", "Kernel", .type = COLUMN_COUNT, .dispensable = 5 },
	{ "idle", "Idle", .type = COLUMN_COUNT, .dispensable = 6 },
	{ "miss", "Miss", .type = COLUMN_COUNT, .dispensable = 7 },
	{ "dropped", "Dropped", .type = COLUMN_COUNT, .dispensable = 7 },
	{ "memory", .type = COLUMN_BYTES },
	{ "memory_used", "Memory", .type = COLUMN_BYTES, .dispensable = 1 },
	{ "unwind_memory", .type = COLUMN_BYTES },
	{ "nodes", .type = COLUMN_COUNT },
	{ "max_nodes", .type = COLUMN_COUNT },
	{ "modules", .type = COLUMN_COUNT },
	{ "pins", .type = COLUMN_COUNT },
	{ "flags", "Flags", .type = COLUMN_TEXT, .dispensable = 2 },
	{ "history_ns", .type = COLUMN_NANOSECONDS },
	{ "held_ns", .type = COLUMN_NANOSECONDS },
	{ "whole_ns", .type = COLUMN_NANOSECONDS },
};

static const char *describe_flags(struct document *document, uint32_t flags)
{
	static const struct {
		uint32_t flag;
		const char *word;
	} words[] = {
		{ PROFCTL_STACKS, "stacks" },	    { PROFCTL_VERBOSE, "kernel-verbose" },
		{ PROFCTL_BY_THREAD, "by-thread" }, { PROFCTL_BY_CPU, "by-cpu" },
		{ PROFCTL_BY_TIME, "by-time" },	    { PROFCTL_USEDD, "hooks" },
		{ PROFCTL_NO_PIN, "no-pin" },	    { PROFCTL_BOUND, "bound" },
	};
	g_autoptr(GString) text = g_string_new(flags & PROFCTL_USEKP ? "" : "no-tables");

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		if (flags & words[i].flag)
			g_string_append_printf(text, "%s%s", text->len ? " " : "", words[i].word);
	}
	if (descriptions_lack_commands(flags))
		g_string_append_printf(text, "%sno-command-lines", text->len ? " " : "");
	return document_printf(document, "%s", text->str);
}

static const char *describe_scope(uint32_t flags)
{
	if (flags & PROFCTL_USER)
		return "process";
	return flags & PROFCTL_CGROUP ? "cgroup" : "system";
}

static void put_unless_zero(struct table *table, uint32_t number)
{
	table_put(table, (struct cell){ .present = number, .number = number });
}

static void add_session(struct table *table, const char *name, const struct profctl_status *status)
{
	const struct profctl_ledger *ledger = &status->ledger;
	const uint64_t numbers[] = {
		status->period,	       status->bucket,	status->depth,	   status->on_ns,
		ledger->taken,	       ledger->user,	ledger->kernel,	   ledger->idle,
		ledger->miss,	       ledger->dropped, status->memory,	   status->memory_used,
		status->unwind_memory, status->nodes,	status->max_nodes, status->modules,
		status->pins,
	};

	table_add_row(table);
	table_put_text(table, name);
	table_put_text(table, document_printf(table->document, "#%u", status->id));
	table_put_number(table, status->id);
	table_put_number(table, status->uid);
	table_put_text(table, status->state & PROFCTL_STATE_ON ? "on" : "off");
	table_put_text(table, describe_scope(status->flags));
	put_unless_zero(table, status->pid);
	table_put_text(table, profctl_event_name(status->event, &status->pmu_event));
	put_unless_zero(table, status->rate);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		table_put_number(table, (int64_t)numbers[i]);
	table_put_text(table, describe_flags(table->document, status->flags));
	if (!status->history_ns)
		return;
	table_put_number(table, (int64_t)status->history_ns);
	table_put_number(table, (int64_t)status->held_ns);
	table_put_number(table, (int64_t)status->whole_ns);
	g_array_index(table->columns, struct column, HELD_COLUMN).title = "History";
}

char *status_shortage(const struct profctl_status *status)
{
	if (!(status->state & PROFCTL_STATE_SHORT_OF_MEMORY))
		return NULL;
	return g_strdup_printf(
		"the machine or the cgroup could not spare all of --memory, so the session has at "
		"most %.1f MiB and may lose detail; free some memory, or start it in another cgroup",
		(double)status->memory / (1 << 20));
}

static void add_history_notes(struct document *document, const char *name,
			      const struct profctl_status *status)
{
	const char *held = display_number(document, COLUMN_NANOSECONDS, (int64_t)status->held_ns);

	if (status->state & PROFCTL_STATE_SHORT_HISTORY)
		document_warn(
			document,
			"session %s has room for only the last %s of its %s of history; start "
			"again with more --memory, or a wider --slice",
			name, held,
			display_number(document, COLUMN_NANOSECONDS, (int64_t)status->history_ns));
	if (status->whole_ns < status->held_ns)
		document_warn(
			document,
			"session %s has room for all detail of only the last %s of %s; before "
			"that its coldest ticks have less, so start again with more --memory",
			name,
			display_number(document, COLUMN_NANOSECONDS, (int64_t)status->whole_ns),
			held);
}

static void add_notes(struct document *document, const char *name,
		      const struct profctl_status *status)
{
	g_autofree char *shortage = status_shortage(status);

	if (shortage)
		document_warn(document, "session %s: %s", name, shortage);
	if (status->history_ns)
		add_history_notes(document, name, status);
	else if (status->state & PROFCTL_STATE_NEARLY_FULL)
		document_warn(document,
			      "session %s is nearly full, so its coldest ticks lose detail; run "
			      "'profctl dump --clear', or start again with more --memory",
			      name);
	if (status->state & PROFCTL_STATE_TARGET_EXITED)
		document_hint(document, "the target of session %s has exited; its ticks are kept",
			      name);
}

/* A session that was freed since it was listed has none. */
static void add_pins(struct table *table, const char *name, const struct profctl_status *status)
{
	g_autoptr(Session) session = status->pins ? session_attach_id(status->id, NULL) : NULL;
	g_autoptr(Dump) dump = session ? session_modules(session, NULL) : NULL;
	g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; dump && i < dump->modules->len; i++) {
		const struct code_module *module = dump->modules->pdata[i];
		const char *path = module->name;

		if (!(module->info.flags & PROFCTL_MODULE_PINNED))
			continue;
		if (module->info.kind == PROFCTL_MODULE_ANON)
			path = document_printf(table->document, "/tmp of process %u",
					       module->info.pid);
		else if (module->info.flags & PROFCTL_MODULE_COPIED)
			path = document_printf(table->document, "%s (a copy)", path);
		if (!g_hash_table_add(listed, (char *)path))
			continue;
		table_add_row(table);
		table_put_text(table, name);
		table_put_text(table, path);
	}
}

static bool are_all_own(const GArray *sessions)
{
	for (size_t i = 0; i < sessions->len; i++) {
		if (g_array_index(sessions, struct profctl_status, i).uid != geteuid())
			return false;
	}
	return true;
}

struct document *status_document(const GArray *sessions)
{
	struct document *document = document_new("status");
	struct table *table = document_add_table(document, "sessions", NULL);
	struct table *pins = document_add_table(document, "pins", "Pinned files");

	g_array_append_vals(table->columns, session_columns, G_N_ELEMENTS(session_columns));
	if (are_all_own(sessions)) {
		g_array_index(table->columns, struct column, NUMBER_COLUMN).title = NULL;
		g_array_index(table->columns, struct column, OWNER_COLUMN).title = NULL;
	}
	table->in_csv = true;
	table_add_column(pins, "session", "Session", COLUMN_TEXT);
	table_add_column(pins, "path", "File", COLUMN_TEXT);

	for (size_t i = 0; i < sessions->len; i++) {
		const struct profctl_status *status = &g_array_index(sessions,
								     struct profctl_status, i);
		const char *name = *status->name ? status->name :
						   document_printf(document, "#%u", status->id);

		add_session(table, name, status);
		add_notes(document, name, status);
		add_pins(pins, name, status);
	}
	table->programs_only = !table->rows->len;
	pins->programs_only = !pins->rows->len;
	if (!sessions->len)
		document_hint(document, "there is no session; 'profctl init' creates one");
	return document;
}
