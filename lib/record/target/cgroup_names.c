// SPDX-License-Identifier: MIT
#include "target/cgroup_names.h"

#include <string.h>

#include <glib.h>

#define ID_LENGTH 64
#define SHORT_ID_LENGTH 12

/* NULL unless @name has both. */
static char *between(const char *name, const char *prefix, const char *suffix)
{
	size_t frame = strlen(prefix) + strlen(suffix);

	if (strlen(name) <= frame || !g_str_has_prefix(name, prefix) ||
	    !g_str_has_suffix(name, suffix))
		return NULL;
	return g_strndup(name + strlen(prefix), strlen(name) - frame);
}

/*
 * Docker, Podman, containerd and CRI-O name a cgroup ID, RUNTIME-ID or RUNTIME-ID.scope. Podman's
 * and CRI-O's monitor has the ID too, but runs outside the container.
 */
static char *id_in(const char *name)
{
	const char *dash = strrchr(name, '-'), *id = dash ? dash + 1 : name;

	if (strspn(id, "0123456789abcdef") != ID_LENGTH || strstr(name, "-conmon-") ||
	    (id[ID_LENGTH] && strcmp(id + ID_LENGTH, ".scope") != 0))
		return NULL;
	return g_strndup(id, SHORT_ID_LENGTH);
}

static char *container_in(const char *name)
{
	g_autofree char *machine = between(name, "machine-", ".scope") ?:
					   between(name, "systemd-nspawn@", ".service");
	GString *plain;

	if (!machine)
		return id_in(name) ?: between(name, "lxc.payload.", "");
	/* That is the one character of a machine's name that systemd escapes. */
	plain = g_string_new(machine);
	g_string_replace(plain, "\\x2d", "-", 0);
	return g_string_free(plain, FALSE);
}

char *cgroup_container(const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	char *container = NULL;

	for (unsigned int i = g_strv_length(names); i && !container; i--)
		container = container_in(names[i - 1]);
	return container;
}

char *cgroup_unit(const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);

	for (unsigned int i = g_strv_length(names); i; i--) {
		const char *name = names[i - 1];
		g_autofree char *container = container_in(name);

		if (container)
			break;
		if (g_str_has_suffix(name, ".service") || g_str_has_suffix(name, ".scope"))
			return g_strdup(name);
	}
	return NULL;
}
