// SPDX-License-Identifier: MIT
#include "cli.h"
#include "session_choice.h"

int cmd_free(int argc, char **argv)
{
	const char *summary = "End a session, and discard its ticks.";
	g_autoptr(GError) error = NULL;
	g_autoptr(Session) session = session_choice_parse(summary, argc, argv, &error);

	if (!session || !session_destroy(session, &error))
		return cli_fail(error);
	return EXIT_SUCCESS;
}
