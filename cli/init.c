// SPDX-License-Identifier: MIT
#include "base/clock.h"
#include "base/value.h"
#include "capture/loader.h"
#include "capture/status.h"
#include "cli.h"
#include "session_choice.h"
#include "settings.h"
#include "target_choice.h"

static void tell_of_shortage(struct session *session)
{
	struct profctl_status status;
	g_autofree char *shortage = session_status(session, &status, NULL) ?
					    status_shortage(&status) :
					    NULL;

	if (shortage)
		cli_message("%s", shortage);
}

static bool create(const struct profctl_options *settings, GError **error)
{
	g_autoptr(Session) session = session_connect(error);

	/* The kernel's frames tell what a wait is for. */
	if (!session || !(settings->init.event == PROFCTL_EVENT_WALL_TIME ?
				  session_init_with_kernel_detail :
				  session_init)(session, settings, error))
		return false;
	tell_of_shortage(session);
	if (!(settings->init.flags & PROFCTL_STACKS) || loader_detach(session, error))
		return true;
	session_destroy(session, NULL);
	return false;
}

/* The history's slices take the place of time labels. */
static bool set_history(struct profctl_init *init, const char *text, GError **error)
{
	uint64_t ns = 0;

	if (!text)
		return true;
	if (!value_parse_option("--history", text, value_parse_duration, NS_PER_SECOND,
				PROFCTL_MAX_HISTORY_NS, "1s to 168h", &ns, error))
		return false;
	if (!(init->flags & PROFCTL_USEKP))
		return error_usage(error,
				   "--no-tables cannot go with --history, which needs tables");
	if (init->slice_ns &&
	    (init->slice_ns < PROFCTL_MIN_HISTORY_SLICE_NS || init->slice_ns > ns))
		return error_usage(error, "--slice: with --history, give from 100ms to %s", text);
	init->history_ns = ns;
	init->flags &= ~PROFCTL_BY_TIME;
	return true;
}

int cmd_init(int argc, char **argv)
{
	g_autofree char *history = NULL;
	const GOptionEntry options[] = {
		{ "history", 0, 0, G_OPTION_ARG_FILENAME, &history,
		  "Keep this much of the latest time in slices, for 'profctl dump --last'",
		  "TIME" },
		G_OPTION_ENTRY_NULL,
	};
	const struct cli_syntax syntax = {
		.summary = "Create a session, zeroed and off. It lasts until 'profctl free'.\n"
			   "Without --session its name is $PROFCTL_SESSION, or \"default\".",
		.epilogue = "Example:\n"
			    "  profctl init --system --kernel-verbose\n"
			    "  profctl on; xz -kf big.file; profctl off\n"
			    "  profctl dump -o ticks.txt\n"
			    "  profctl free\n",
		.options = { target_choice_options, options, settings_options,
			     session_choice_new_options },
		.common = "system pid stacks kernel-verbose history",
	};
	g_autoptr(Settings) settings = NULL;
	g_autoptr(GError) error = NULL;
	const char *name;

	if (!cli_parse(&syntax, &argc, &argv, &error))
		return cli_fail(error);
	name = session_choice_name(&error);
	settings = name ? settings_get(STACKS_IF_ASKED, &error) : NULL;
	if (!settings || !set_history(&settings->init, history, &error))
		return cli_fail(error);
	if (!target_choice_given())
		return cli_usage("say what to profile, with " TARGET_CHOICE_WORDS);

	profctl_options_set_name(settings, name);
	return create(settings, &error) ? EXIT_SUCCESS : cli_fail(error);
}
