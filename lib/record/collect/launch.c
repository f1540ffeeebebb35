// SPDX-License-Identifier: MIT
#include "collect/launch.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <string.h>

#include "collect/collect.h"
#include "collect/installed.h"
#include "events/settings.h"

/* Where libtool leaves libraries, beside a program that is not installed. */
#define BUILT_LIBRARIES ".libs"

/*
 * A way to the root folder that only glibc's dynamic linker finds, since it alone replaces ${LIB}
 * with the name of a folder. musl's passes over a library that it cannot find, whereas one that it
 * finds and cannot link, as it cannot ours, keeps the program from starting.
 */
#define ROOT_FOR_GLIBC "/${LIB}/../../.."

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

void launch_enable_visits(struct launch *launch, const char *option, const char *value,
			  const char *view, const struct visitor *visitor)
{
	launch->option = launch->option ?: option;
	launch->value = launch->value ?: value;
	launch->view = launch->view ?: view;
	if (visitor)
		launch->visitor = visitor;
	else
		launch->option_for_commands = launch->option_for_commands ?: option;
}

void launch_enable(struct launch *launch, const char *option, const char *value, const char *view)
{
	launch_enable_visits(launch, option, value, view, NULL);
}

void launch_expect(struct launch *launch, const struct value_type *types, size_t count)
{
	g_array_append_vals(launch->value_types, types, count);
}

char *launch_locate(const char *name, GError **error)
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

/* Some systems have no folder of the name that their glibc gives for ${LIB}. */
static bool glibc_finds_root(void)
{
	g_autofree char *path = NULL;
	Dl_info libc;
	void *found;

	if (!dladdr(gnu_get_libc_version(), &libc))
		return false;
	path = g_strconcat(ROOT_FOR_GLIBC, libc.dli_fname, NULL);
	found = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	return found && !dlclose(found);
}

static bool add_library(struct launch *launch, const char *path, GError **error)
{
	if (strpbrk(path, " :"))
		return error_fail(error,
				  "cannot preload %s; install profctl in a folder with no space or "
				  "colon in its path",
				  path);
	g_string_append_printf(launch->libraries, "%s%s%s", launch->libraries->len ? ":" : "",
			       glibc_finds_root() ? ROOT_FOR_GLIBC : "", path);
	return true;
}

char *launch_find_library(struct launch *launch, const char *name, GError **error)
{
	if (!launch->libraries->len) {
		g_autofree char *shared = launch_locate("events", error);

		if (!shared || !add_library(launch, shared, error))
			return NULL;
	}
	return launch_locate(name, error);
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

bool launch_listen(struct launch *launch, GError **error)
{
	launch->folder = journal_folder_new();
	if (!launch->folder)
		return error_fail(error,
				  "cannot keep events in %s: %s; set TMPDIR to another folder",
				  g_get_tmp_dir(), g_strerror(errno));
	launch_setenv(launch, JOURNAL_FOLDER_VARIABLE, journal_folder_path(launch->folder));
	return true;
}

void launch_free(struct launch *launch)
{
	if (!launch)
		return;
	journal_folder_free(launch->folder);
	g_string_free(launch->libraries, true);
	g_array_unref(launch->value_types);
	g_strfreev(launch->environment);
	g_free(launch);
}
