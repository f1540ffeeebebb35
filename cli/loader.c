// SPDX-License-Identifier: MIT
#include "capture/loader.h"
#include "cli.h"
#include "session_choice.h"

int cmd_loader(int argc, char **argv)
{
	const char *summary =
		"Start a new loader of unwind tables, for a session whose loader was killed.";
	g_autoptr(GError) error = NULL;
	g_autoptr(Session) session = session_choice_parse(summary, argc, argv, &error);

	if (!session || !loader_detach(session, &error))
		return cli_fail(error);
	return EXIT_SUCCESS;
}
