// SPDX-License-Identifier: MIT
#include "cli.h"
#include "session_choice.h"

int cmd_on(int argc, char **argv)
{
	const char *summary = "Start counting ticks. They add to those counted before.";
	g_autoptr(GError) error = NULL;
	g_autoptr(Session) session = session_choice_parse(summary, argc, argv, &error);
	bool was_on;

	if (!session || !session_switch(session, true, &was_on, &error))
		return cli_fail(error);
	if (was_on)
		cli_message("the session was already on");
	return EXIT_SUCCESS;
}
