// SPDX-License-Identifier: MIT
#include "top/save.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/formats.h"

char *save_free_name(void)
{
	for (unsigned int number = 1;; number++) {
		g_autofree char *name = g_strdup_printf("profctl-top-%u.pprof", number);
		struct stat status;

		if (lstat(name, &status))
			return g_steal_pointer(&name);
	}
}

/* No shell has seen the name. As a whole path, "-" does not mean standard output either. */
static char *whole_path(const char *typed)
{
	g_autofree char *folder = g_get_current_dir();

	if (g_str_has_prefix(typed, "~/"))
		return g_build_filename(g_get_home_dir(), typed + 1, NULL);
	return g_path_is_absolute(typed) ? g_strdup(typed) : g_build_filename(folder, typed, NULL);
}

/* report_write() replaces whatever has the name, so that must be an empty file of our own. */
static bool claim(const char *path, const char *typed, GError **error)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0) {
		close(fd);
		return true;
	}
	if (errno == EEXIST)
		return error_fail(error, "%s exists already; press W and give another name", typed);
	return error_fail(error, "cannot write %s: %s; press W and give another place", typed,
			  g_strerror(errno));
}

bool save_content(const struct content *content, const char *path, GError **error)
{
	g_autofree char *whole = whole_path(path);
	const struct format *format = format_find(NULL, whole, NULL);
	struct report_options options = content->options;

	if (!content->selection)
		return error_fail(error, "there is nothing to save: %s", content->refusal->message);
	options.path = whole;
	options.view_is_implied = true;
	options.width = 0;
	options.warn = NULL;
	/* The page of the overview is the interactive one. */
	if (format->write_selection)
		options.view = NULL;
	/* Shares are of all code, so a profile has the same only if it keeps all. */
	if (format->write_selection == native_write) {
		options.modules = options.functions = options.hide = options.api = NULL;
		options.charge = (struct charge_options){};
		options.root = NULL;
	}
	if (!claim(whole, path, error))
		return false;
	if (report_write(content->selection->profile, &options, error))
		return true;
	unlink(whole);
	return false;
}
