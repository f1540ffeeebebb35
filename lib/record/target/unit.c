// SPDX-License-Identifier: MIT
/* systemd names each unit's cgroup after the unit, so it need not be asked, or even be within reach. */
#include <string.h>

#include "target/proc.h"
#include "target/targets.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

const char *targets_cgroup_root(void)
{
	bool is_hybrid = g_file_test(CGROUP_ROOT "/unified/cgroup.controllers", G_FILE_TEST_EXISTS);

	return is_hybrid ? CGROUP_ROOT "/unified" : CGROUP_ROOT;
}

static char *full_name(const char *name)
{
	static const char *const kinds[] = { ".service", ".scope", ".slice",
					     ".socket",	 ".mount", ".swap" };

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		if (g_str_has_suffix(name, kinds[i]))
			return g_strdup(name);
	}
	return g_strconcat(name, kinds[0], NULL);
}

/* A name that could be that of a cgroup's own file gets an underscore. */
static bool is_folder_of(const char *folder, const char *unit)
{
	const char *name = strrchr(folder, '/') + 1;

	return !strcmp(name + (*name == '_'), unit);
}

static size_t depth_of(const char *folder)
{
	size_t depth = 0;

	while ((folder = strchr(folder + 1, '/')))
		depth++;
	return depth;
}

/* Users and containers have units of their own, further down. */
char *targets_find_unit(const char *name, GError **error)
{
	g_autoptr(GPtrArray) folders = proc_cgroups(targets_cgroup_root());
	g_autofree char *unit = full_name(name);
	const char *found = NULL;

	for (guint i = 0; i < folders->len; i++) {
		const char *folder = folders->pdata[i];

		if (!is_folder_of(folder, unit) || (found && depth_of(folder) > depth_of(found)))
			continue;
		if (found) {
			error_fail(error, "--unit: both %s and %s are %s; choose one with --cgroup",
				   found, folder, unit);
			return NULL;
		}
		found = folder;
	}
	if (!found)
		error_fail(
			error,
			"--unit: %s is not running, or does not exist: no cgroup in %s has that name; "
			"'systemctl list-units --state=running' lists those that run",
			unit, targets_cgroup_root());
	return g_strdup(found);
}
