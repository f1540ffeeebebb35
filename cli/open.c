// SPDX-License-Identifier: MIT
#include "open.h"

#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "formats/formats.h"

bool open_prepare(struct report_options *options, GError **error)
{
	const char *name;

	if (!options->path && !options->format)
		options->format = "html";
	name = format_find(options->format, options->path, NULL)->name;
	if ((strcmp(name, "html") != 0 && strcmp(name, "svg") != 0) ||
	    !g_strcmp0(options->path, "-"))
		return error_usage(error, "--open shows an HTML or SVG file; name one with -o, or "
					  "leave out -o and --format");
	return true;
}

/* It stays, since the browser reads it at some time after its starter has returned. */
static char *make_temporary(const char *format, GError **error)
{
	g_autofree char *template = g_strconcat("profctl-XXXXXX.", format, NULL);
	char *path = NULL;
	int fd = g_file_open_tmp(template, &path, error);

	if (fd >= 0)
		close(fd);
	return path;
}

static bool start_browser(const char *path, GError **error)
{
	const char *chosen = g_getenv("BROWSER");
	/* By custom it lists commands, in which %s stands for the page. */
	g_auto(GStrv) commands = g_strsplit(chosen && *chosen ? chosen : "xdg-open", ":", 2);
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	g_autofree char *quoted = g_shell_quote(absolute);
	g_autoptr(GString) command = g_string_new(commands[0]);
	g_autoptr(GError) failure = NULL;
	g_auto(GStrv) argv = NULL;
	int status;

	if (!g_string_replace(command, "%s", quoted, 1))
		g_string_append_printf(command, " %s", quoted);
	if (g_shell_parse_argv(command->str, NULL, &argv, &failure) &&
	    g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN, NULL,
			 NULL, NULL, NULL, &status, &failure) &&
	    g_spawn_check_wait_status(status, &failure))
		return true;
	return error_fail(error, "%s did not open the page (%s); open %s yourself, or set BROWSER",
			  commands[0], failure->message, absolute);
}

bool open_report(const struct profile *profile, const struct report_options *options,
		 GError **error)
{
	struct report_options to_file = *options;
	g_autofree char *temporary = NULL;

	if (!options->path) {
		temporary = make_temporary(format_find(options->format, NULL, NULL)->name, error);
		if (!temporary)
			return false;
		to_file.path = temporary;
	}
	if (!report_write(profile, &to_file, error)) {
		if (temporary)
			unlink(temporary);
		return false;
	}
	cli_message("opening %s", to_file.path);
	return start_browser(to_file.path, error);
}
