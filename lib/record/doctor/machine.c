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
