// SPDX-License-Identifier: MIT
#include "capture/loader.h"
#include "cli.h"
#include "session_choice.h"
#include "settings.h"

static bool create(const struct profctl_options *settings, GError **error)
{
	g_autoptr(Session) session = session_connect(error);

	if (!session || !session_init(session, settings, error))
		return false;
	if (!(settings->init.flags & PROFCTL_STACKS) || loader_detach(session, error))
		return true;
	session_destroy(session, NULL);
	return false;
}

int cmd_init(int argc, char **argv)
{
	const struct cli_syntax syntax = {
		.summary = "Create a session, zeroed and off. It lasts until 'profctl free'.\n"
			   "Without --session its name is $PROFCTL_SESSION, or \"default\".",
		.epilogue = "Example:\n"
			    "  profctl init --system --kernel-verbose\n"
			    "  profctl on; xz -kf big.file; profctl off\n"
			    "  profctl dump -o ticks.txt\n"
			    "  profctl free\n",
		.options = { settings_options, session_choice_new_options },
	};
	g_autoptr(Settings) settings = NULL;
	g_autoptr(GError) error = NULL;
	const char *name;

	if (!cli_parse(&syntax, &argc, &argv, &error))
		return cli_fail(error);
	name = session_choice_name(&error);
	settings = name ? settings_get(STACKS_IF_ASKED, &error) : NULL;
	if (!settings)
		return cli_fail(error);
	if (!settings_have_target(settings))
		return cli_usage("say what to profile, with --pid PID, --cgroup PATH or --system");

	profctl_options_set_name(settings, name);
	return create(settings, &error) ? EXIT_SUCCESS : cli_fail(error);
}
