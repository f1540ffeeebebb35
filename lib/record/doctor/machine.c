// SPDX-License-Identifier: MIT
#include "doctor/machine.h"

#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <linux/capability.h>

#include "kmod/version.h"

const char *machine_release(void)
{
	static struct utsname machine;

	uname(&machine);
	return machine.release;
}

char *machine_read(const char *path)
{
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strchomp(text) : NULL;
}

bool machine_grants(unsigned int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & (1U << capability % 32);
}

bool machine_supports_modules(void)
{
	return g_file_test("/proc/modules", G_FILE_TEST_EXISTS);
}

bool machine_has_disabled_modules(void)
{
	g_autofree char *setting = machine_read("/proc/sys/kernel/modules_disabled");

	return !g_strcmp0(setting, "1");
}

bool machine_is_locked_down(void)
{
	g_autofree char *levels = machine_read("/sys/kernel/security/lockdown");

	return levels && !strstr(levels, "[none]");
}

bool machine_has_headers(void)
{
	g_autofree char *path = g_strdup_printf("/lib/modules/%s/build/Makefile",
						machine_release());

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool machine_has_dkms_sources(void)
{
	return g_file_test("/usr/src/profctl-" PROFCTL_VERSION "/dkms.conf", G_FILE_TEST_EXISTS);
}

bool machine_run_kmod(const char *program, char **out, char **err)
{
	/* Debian leaves /sbin out of an ordinary user's PATH. */
	g_autofree char *path = g_find_program_in_path(program) ?:
					g_strconcat("/sbin/", program, NULL);
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
	int status;

	if (g_spawn_sync(NULL, (char *[]){ path, "profctl", NULL }, environment,
			 out ? G_SPAWN_DEFAULT : G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, out, err,
			 &status, NULL))
		return !status;
	if (out)
		*out = g_strdup("");
	*err = g_strdup_printf("%s is missing; install the kmod package", program);
	return false;
}

GHashTable *machine_installed_module(void)
{
	g_autofree char *out = NULL;
	g_autofree char *err = NULL;
	g_auto(GStrv) lines = NULL;
	GHashTable *fields;

	if (!machine_run_kmod("modinfo", &out, &err))
		return NULL;
	fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	lines = g_strsplit(out, "\n", -1);
	for (char **line = lines; *line; line++) {
		char *colon = strchr(*line, ':');

		if (colon)
			g_hash_table_insert(fields, g_strndup(*line, colon - *line),
					    g_strdup(g_strstrip(colon + 1)));
	}
	return fields;
}
