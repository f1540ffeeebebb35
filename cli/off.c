// SPDX-License-Identifier: MIT
#include "cli.h"
#include "session_choice.h"

int cmd_off(int argc, char **argv)
{
	const char *summary = "Stop counting ticks. Those counted so far are kept.";
	g_autoptr(GError) error = NULL;
	g_autoptr(Session) session = session_choice_parse(summary, argc, argv, &error);
	bool was_on;

	if (!session || !session_switch(session, false, &was_on, &error))
		return cli_fail(error);
	if (!was_on)
		cli_message("the session was already off");
	return EXIT_SUCCESS;
}
