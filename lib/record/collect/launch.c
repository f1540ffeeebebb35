// SPDX-License-Identifier: MIT
#include "collect/launch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "collect/collect.h"
#include "collect/installed.h"
#include "events/settings.h"

/* Where libtool leaves libraries, beside a program that is not installed. */
#define BUILT_LIBRARIES ".libs"

const GOptionEntry *launch_options(void)
{
	static GArray *all;

	if (!all) {
		all = g_array_new(true, true, sizeof(GOptionEntry));
		for (const struct collector *const *each = collectors; *each; each++) {
			for (const GOptionEntry *option = (*each)->options;
			     option && option->long_name; option++)
				g_array_append_vals(all, option, 1);
		}
	}
	return (const GOptionEntry *)all->data;
}

const char *launch_getenv(const struct launch *launch, const char *variable)
{
	return g_environ_getenv(launch->environment, variable);
}

void launch_setenv(struct launch *launch, const char *variable, const char *value)
{
	launch->environment = g_environ_setenv(launch->environment, variable, value, true);
}

static void prepend(struct launch *launch, const char *variable, const char *first)
{
	g_autofree char *list = g_strjoin(":", first, launch_getenv(launch, variable), NULL);

	launch_setenv(launch, variable, list);
}

void launch_enable(struct launch *launch, const char *option, const char *value, const char *view)
{
	launch->option = launch->option ?: option;
	launch->value = launch->value ?: value;
	launch->view = launch->view ?: view;
}

void launch_expect(struct launch *launch, const struct value_type *types, size_t count)
{
	g_array_append_vals(launch->value_types, types, count);
}

static char *locate(const char *name, GError **error)
{
	static const char *const places[] = { BUILT_LIBRARIES, INSTALLED_LIBRARIES };
	g_autofree char *program = g_file_read_link("/proc/self/exe", error);
	g_autofree char *folder = program ? g_path_get_dirname(program) : NULL;
	g_autofree char *path = NULL;

	if (!folder)
		return NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		g_autofree char *relative = g_strdup_printf("%s/libprofctl-%s.so", places[i], name);

		g_free(path);
		path = g_canonicalize_filename(relative, folder);
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return g_steal_pointer(&path);
	}
	error_fail(error, "%s is missing; install it, or build profctl with all that it needs",
		   path);
	return NULL;
}

static bool add_library(struct launch *launch, const char *path, GError **error)
{
	if (strpbrk(path, " :"))
		return error_fail(error,
				  "cannot preload %s; install profctl in a folder with no space or "
				  "colon in its path",
				  path);
	g_string_append_printf(launch->libraries, "%s%s", launch->libraries->len ? ":" : "", path);
	return true;
}

char *launch_find_library(struct launch *launch, const char *name, GError **error)
{
	if (!launch->libraries->len) {
		g_autofree char *shared = locate("events", error);

		if (!shared || !add_library(launch, shared, error))
			return NULL;
	}
	return locate(name, error);
}

bool launch_preload(struct launch *launch, const char *name, GError **error)
{
	g_autofree char *path = launch_find_library(launch, name, error);

	return path && add_library(launch, path, error);
}

struct launch *launch_new(uint32_t depth, bool by_thread, GError **error)
{
	g_autoptr(Launch) launch = g_new0(struct launch, 1);
	g_autofree char *frames = g_strdup_printf("%u", depth);

	launch->environment = g_get_environ();
	launch->value_types = g_array_new(false, false, sizeof(struct value_type));
	launch->libraries = g_string_new(NULL);
	for (const struct collector *const *each = collectors; *each; each++) {
		if ((*each)->prepare && !(*each)->prepare(launch, error))
			return NULL;
	}
	if (launch->libraries->len) {
		launch_setenv(launch, EVENTS_DEPTH_VARIABLE, frames);
		launch_setenv(launch, EVENTS_BY_THREAD_VARIABLE, by_thread ? "1" : "0");
		prepend(launch, "LD_PRELOAD", launch->libraries->str);
		/* Otherwise a program built with AddressSanitizer refuses to start. */
		prepend(launch, "ASAN_OPTIONS", "verify_asan_link_order=0");
	}
	return g_steal_pointer(&launch);
}

/*
 * The command may change its user, so anyone may write in the folder. Only those who can read the
 * command's environment can learn its name.
 */
bool launch_listen(struct launch *launch, GError **error)
{
	g_autofree char *outer = g_canonicalize_filename("profctl-XXXXXX", g_get_tmp_dir());
	g_autofree char *secret = g_uuid_string_random();

	if (g_mkdtemp(outer)) {
		launch->folder = g_build_filename(outer, secret, NULL);
		if (!mkdir(launch->folder, 0700) && !chmod(launch->folder, 01733) &&
		    !chmod(outer, 0711)) {
			launch_setenv(launch, JOURNAL_FOLDER_VARIABLE, launch->folder);
			launch->is_listening = true;
			return true;
		}
	}
	return error_fail(error, "cannot keep events in %s: %s; set TMPDIR to another folder",
			  g_get_tmp_dir(), g_strerror(errno));
}

void launch_free(struct launch *launch)
{
	if (!launch)
		return;
	if (launch->folder) {
		g_autofree char *outer = g_path_get_dirname(launch->folder);
		g_autoptr(GDir) folder = g_dir_open(launch->folder, 0, NULL);

		for (const char *name; folder && (name = g_dir_read_name(folder));) {
			g_autofree char *path = g_build_filename(launch->folder, name, NULL);

			remove(path);
		}
		remove(launch->folder);
		remove(outer);
	}
	g_string_free(launch->libraries, true);
	g_array_unref(launch->value_types);
	g_strfreev(launch->environment);
	g_free(launch->folder);
	g_free(launch);
}
