// SPDX-License-Identifier: MIT
#include "cli.h"
#include "output.h"
#include "session_choice.h"

static bool dump(struct session *session, const struct report_options *output, bool clear,
		 GError **error)
{
	g_autoptr(Profile) profile = session_snapshot(session, error);
	g_autoptr(GError) failure = NULL;

	if (!profile)
		return false;
	/* A slow reader, such as a pager, then holds up no other dump. */
	if (!clear)
		session_release(session, false, NULL);
	if (report_write(profile, output, &failure))
		return !clear || session_release(session, true, error);
	if (clear)
		session_release(session, false, NULL);
	return error_fail(error, "%s. The ticks are still in the session.", failure->message);
}

int cmd_dump(int argc, char **argv)
{
	gboolean clear = FALSE;
	const GOptionEntry options[] = {
		{ "clear", 0, 0, G_OPTION_ARG_NONE, &clear,
		  "Discard these ticks once they are safely written", NULL },
		G_OPTION_ENTRY_NULL,
	};
	const struct cli_syntax syntax = {
		.summary =
			"Write a session's tick tables, or with -o FILE.pprof its whole profile.\n"
			"The session may be on, and stays as it is.",
		.options = { output_file_options, output_table_options, options,
			     session_choice_options },
	};
	struct report_options output = { .view = "ticks", .view_is_implied = true };
	g_autoptr(Session) session = NULL;
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&syntax, &argc, &argv, &error) || !output_options_get(&output, &error))
		return cli_fail(error);
	session = session_choice_attach(&error);
	return session && dump(session, &output, clear, &error) ? EXIT_SUCCESS : cli_fail(error);
}
