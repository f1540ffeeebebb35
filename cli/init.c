// SPDX-License-Identifier: MIT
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
		.options = { target_choice_options, settings_options, session_choice_new_options },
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
	if (!target_choice_given())
		return cli_usage("say what to profile, with " TARGET_CHOICE_WORDS);

	profctl_options_set_name(settings, name);
	return create(settings, &error) ? EXIT_SUCCESS : cli_fail(error);
}
