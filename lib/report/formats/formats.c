// SPDX-License-Identifier: MIT
#include "formats/formats.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DEFAULT_TERMINAL_WIDTH 80

/* The first is the default. A file's ending is tried against them in this order. */
static const struct format formats[] = {
	{ "text", { ".txt" }, .write_document = text_write },
	{ "csv", { ".csv" }, .write_document = csv_write, .mute = true },
	{ "trace", { ".trace.json" }, .write_timeline = trace_write, .only_overview = true },
	{ "json", { ".json" }, .write_document = json_write },
	{ "html", { ".html" }, html_write, page_write, .write_comparison = page_write_flame },
	{ "svg", { ".svg" }, .write_selection = svg_write, .write_comparison = svg_write_flame },
	{ "folded", { ".folded" }, .write_selection = folded_write, .mute = true },
	{ "callgrind",
	  { ".callgrind", "callgrind.out" },
	  .write_selection = callgrind_write,
	  .mute = true },
	{ "gmon",
	  { ".gmon", "gmon.out" },
	  .write_selection = gmon_write,
	  .only_overview = true,
	  .of_machine_code = true,
	  .binary = true,
	  .mute = true },
	{ "pprof",
	  { ".pprof", ".prof", ".pb.gz" },
	  .write_selection = native_write,
	  .of_machine_code = true,
	  .binary = true },
};

static bool has_ending(const struct format *format, const char *path)
{
	g_autofree char *lower = g_ascii_strdown(path, -1);

	for (size_t i = 0; i < G_N_ELEMENTS(format->endings) && format->endings[i]; i++) {
		if (g_str_has_suffix(lower, format->endings[i]))
			return true;
	}
	return false;
}

char *format_names(void)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
	return g_string_free(names, false);
}

const struct format *format_find(const char *name, const char *path, GError **error)
{
	g_autofree char *names = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		if (name ? !g_ascii_strcasecmp(name, formats[i].name) :
			   has_ending(&formats[i], path ?: ""))
			return &formats[i];
	}
	if (!name)
		return &formats[0];
	names = format_names();
	error_usage(error, "unknown format '%s'; choose one of %s", name, names);
	return NULL;
}

static unsigned int terminal_width(int fd)
{
	struct winsize size;

	return !ioctl(fd, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : DEFAULT_TERMINAL_WIDTH;
}

struct output output_for_stream(FILE *stream, unsigned int width)
{
	struct output output = { .stream = stream, .width = width, .unicode = g_get_charset(NULL) };
	const char *no_color = g_getenv("NO_COLOR");

	output.terminal = isatty(fileno(stream));
	if (output.terminal) {
		output.width = width ?: terminal_width(fileno(stream));
		output.color = (!no_color || !*no_color) && g_strcmp0(g_getenv("TERM"), "dumb");
	}
	return output;
}
