// SPDX-License-Identifier: MIT
#include "cli.h"
#include "session_choice.h"

int cmd_clear(int argc, char **argv)
{
	const char *summary = "Discard the ticks so far. A session that is on stays on.";
	g_autoptr(GError) error = NULL;
	g_autoptr(Session) session = session_choice_parse(summary, argc, argv, &error);

	if (!session || !session_clear(session, &error))
		return cli_fail(error);
	return EXIT_SUCCESS;
}
