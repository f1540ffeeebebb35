// SPDX-License-Identifier: MIT
#include "capture/status.h"

#include "base/outfile.h"
#include "capture/monitor.h"
#include "cli.h"
#include "formats/display.h"
#include "output.h"
#include "session_choice.h"

static GArray *list_chosen_session(GError **error)
{
	g_autoptr(Session) session = session_choice_attach(error);
	struct profctl_status status;

	if (!session || !session_status(session, &status, error))
		return NULL;
	return g_array_append_val(g_array_new(FALSE, FALSE, sizeof(status)), status);
}

static bool list(GError **error)
{
	const char *path;
	const struct format *format = output_plain_get(&path, error);
	g_autoptr(Document) document = NULL;
	g_autoptr(GArray) sessions = NULL;
	g_autoptr(Outfile) out = NULL;
	struct output output;

	if (!format)
		return false;
	sessions = session_choice_given() ? list_chosen_session(error) : monitor_list(error);
	out = sessions ? outfile_open(path, error) : NULL;
	if (!out)
		return false;
	document = status_document(sessions);
	output = output_for_stream(outfile_stream(out), 0);
	format->write_document(document, &output);
	return outfile_commit(out, error);
}

static void append_module_name(GString *line, struct session *session, uint32_t id)
{
	static const char *const kinds[] = {
		[PROFCTL_MODULE_KERNEL] = "[kernel]", [PROFCTL_MODULE_KERNEL_JIT] = "[kernel-jit]",
		[PROFCTL_MODULE_VDSO] = "[vdso]",     [PROFCTL_MODULE_ANON] = "[anon] ",
		[PROFCTL_MODULE_RANGE] = "[range]",
	};
	g_autoptr(Dump) dump = session_modules(session, NULL);

	for (size_t i = 0; dump && i < dump->modules->len; i++) {
		const struct code_module *module = dump->modules->pdata[i];

		if (module->info.id != id)
			continue;
		g_string_append_c(line, ' ');
		if (module->info.kind < G_N_ELEMENTS(kinds) && kinds[module->info.kind])
			g_string_append(line, kinds[module->info.kind]);
		display_text(line, module->name);
	}
}

static bool print_notice(enum profctl_notice notice, uint32_t module, void *session)
{
	g_autoptr(GString) line = g_string_new(NULL);

	switch (notice) {
	case PROFCTL_NOTICE_NEW_MODULE:
		append_module_name(g_string_append(line, "new-module"), session, module);
		break;
	case PROFCTL_NOTICE_NEARLY_FULL:
		g_string_append(line, "nearly-full");
		break;
	case PROFCTL_NOTICE_TARGET_EXITED:
		g_string_append(line, "target-exited");
		break;
	default:
		return true;
	}
	return puts(line->str) >= 0 && !fflush(stdout);
}

static bool follow(GError **error)
{
	g_autoptr(Session) session = session_choice_attach(error);

	if (!session)
		return false;
	cli_message("following the session's events until it is freed, or Ctrl-C");
	if (!monitor_follow(session, print_notice, session, error))
		return false;
	return !ferror(stdout) || error_fail(error, "cannot write standard output");
}

int cmd_status(int argc, char **argv)
{
	gboolean follows = FALSE;
	const GOptionEntry options[] = {
		{ "follow", 0, 0, G_OPTION_ARG_NONE, &follows,
		  "Print one session's events as they happen, a line each", NULL },
		G_OPTION_ENTRY_NULL,
	};
	const struct cli_syntax syntax = {
		.summary = "List your sessions, or the one of --session, with live counts and the\n"
			   "files that they pin.",
		.options = { output_plain_options, options, session_choice_options },
	};
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&syntax, &argc, &argv, &error))
		return cli_fail(error);
	if (follows && output_plain_given())
		return cli_usage("--follow prints plain lines; leave out -o and --format");
	return (follows ? follow(&error) : list(&error)) ? EXIT_SUCCESS : cli_fail(error);
}
