// SPDX-License-Identifier: MIT
#include "engine_choice.h"

#include <string.h>

#include "cli.h"

#define ENGINE_VARIABLE "PROFCTL_ENGINE"

static char *given;

const GOptionEntry engine_choice_options[] = {
	{ "engine", 0, 0, G_OPTION_ARG_FILENAME, &given,
	  "Take ticks from: module, perf, or auto (default: $" ENGINE_VARIABLE ", or auto)",
	  "NAME" },
	G_OPTION_ENTRY_NULL,
};

static struct engine *open_either(GError **error)
{
	g_autoptr(GError) refusal = NULL;
	struct engine *engine = engine_open_module(&refusal);

	if (engine)
		return engine;
	engine = engine_open_perf(error);
	/* Print only the cause, which ends at the semicolon. "profctl doctor" gives the remedy. */
	if (engine)
		cli_message("using perf events: %.*s (see 'profctl doctor')",
			    (int)strcspn(refusal->message, ";\n"), refusal->message);
	else
		g_prefix_error(error, "%s. Nor can perf events stand in: ", refusal->message);
	return engine;
}

static const char *chosen_name(void)
{
	const char *inherited = g_getenv(ENGINE_VARIABLE);

	return given ?: inherited && *inherited ? inherited : "auto";
}

bool engine_choice_is_auto(void)
{
	return !g_ascii_strcasecmp(chosen_name(), "auto");
}

struct engine *engine_choice_open(GError **error)
{
	const char *name = chosen_name();

	if (engine_choice_is_auto())
		return open_either(error);
	if (!g_ascii_strcasecmp(name, "module"))
		return engine_open_module(error);
	if (!g_ascii_strcasecmp(name, "perf"))
		return engine_open_perf(error);
	error_usage(error, "%s: unknown engine '%s'; give module, perf or auto",
		    given ? "--engine" : ENGINE_VARIABLE, name);
	return NULL;
}
