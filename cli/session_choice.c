// SPDX-License-Identifier: MIT
#include "session_choice.h"

#include "base/value.h"
#include "cli.h"

static char *given_name, *given_fd;

const GOptionEntry session_choice_options[] = {
	{ "session", 's', 0, G_OPTION_ARG_FILENAME, &given_name,
	  "The session's name or #number (default: $PROFCTL_SESSION, or \"default\")", "NAME" },
	{ "fd", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &given_fd, NULL, NULL },
	G_OPTION_ENTRY_NULL,
};

const GOptionEntry session_choice_new_options[] = {
	{ "session", 's', 0, G_OPTION_ARG_FILENAME, &given_name,
	  "The name by which other commands reach the session", "NAME" },
	G_OPTION_ENTRY_NULL,
};

bool session_choice_given(void)
{
	return given_name;
}

const char *session_choice_name(GError **error)
{
	const char *name = given_name ?: session_default_name();

	if (profctl_name_is_valid(name))
		return name;
	error_usage(error,
		    "%s: '%s' is no session name; use 1 to %d letters, digits, '.', '_' and '-'",
		    given_name ? "--session" : "PROFCTL_SESSION", name, PROFCTL_NAME_SIZE - 1);
	return NULL;
}

static struct session *adopt_session(GError **error)
{
	uint64_t fd;

	if (!value_parse_option("--fd", given_fd, value_parse_count, 0, INT_MAX, NULL, &fd, error))
		return NULL;
	return session_adopt((int)fd, error);
}

struct session *session_choice_attach(GError **error)
{
	const char *name;
	guint64 id;

	if (given_fd)
		return adopt_session(error);
	if (given_name && *given_name == '#' &&
	    g_ascii_string_to_unsigned(given_name + 1, 10, 1, UINT32_MAX, &id, NULL))
		return session_attach_id(id, error);
	name = session_choice_name(error);
	return name ? session_attach(name, error) : NULL;
}

struct session *session_choice_parse(const char *summary, int argc, char **argv, GError **error)
{
	const struct cli_syntax syntax = {
		.summary = summary,
		.options = { session_choice_options },
	};

	return cli_parse(&syntax, &argc, &argv, error) ? session_choice_attach(error) : NULL;
}
