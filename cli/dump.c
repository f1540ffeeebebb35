// SPDX-License-Identifier: MIT
#include "cli.h"
#include "formats/formats.h"
#include "output.h"
#include "session_choice.h"

/* Tables have no use for the times, and are ready sooner without them. */
static bool keeps_times(const struct report_options *output)
{
	return format_find(output->format, output->path, NULL)->write_selection;
}

/* The history selects by itself. Else the span is left to the report, which needs time labels. */
static struct profile *snapshot(struct session *session, struct report_options *output,
				GError **error)
{
	struct span span = output->span;
	struct profctl_status status;

	if (!session_status(session, &status, error))
		return NULL;
	if (status.history_ns && (span_is_given(&span) || keeps_times(output))) {
		output->span = (struct span){};
		return session_snapshot_history(session, &span, error);
	}
	if (!span_is_given(&span) || status.flags & PROFCTL_BY_TIME)
		return session_snapshot(session, error);
	error_fail(error, "the session keeps only totals, so --last, --from and --to have nothing "
			  "to select by; create it with --history, as in 'profctl init --system "
			  "--history 10m'");
	return NULL;
}

static bool dump(struct session *session, struct report_options *output, bool clear, GError **error)
{
	g_autoptr(Profile) profile = snapshot(session, output, error);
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
		.options = { output_file_options, output_table_options, output_span_options,
			     output_stack_options, options, session_choice_options },
		.common = "output last clear session",
	};
	struct report_options output = { .view = "ticks", .view_is_implied = true };
	g_autoptr(Session) session = NULL;
	g_autoptr(GError) error = NULL;

	if (!cli_parse(&syntax, &argc, &argv, &error) || !output_options_get(&output, &error))
		return cli_fail(error);
	if (clear && span_is_given(&output.span))
		return cli_usage("--clear would also discard the ticks outside --last, --from or "
				 "--to; leave it out, or dump them all");
	session = session_choice_attach(&error);
	return session && dump(session, &output, clear, &error) ? EXIT_SUCCESS : cli_fail(error);
}
