// SPDX-License-Identifier: MIT
#include "capture/modprobe.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define BUILD "'make modules && sudo make modules_install'"
#define SIGN "sign it with a key enrolled through mokutil, or turn Secure Boot off"

/* modprobe has one exit status for all failures, so they are told apart by its words. */
static const struct {
	const char *words;
	const char *cause;
} failures[] = {
	{ "not found in directory", "it is not installed for this kernel; run " BUILD },
	{ "Key was rejected", "this kernel takes only signed modules; " SIGN },
	{ "Required key not available", "this kernel does not know the key that signed it; " SIGN },
	{ "Exec format error", "it was built for another kernel; run " BUILD },
	{ "Invalid argument", "it was built for another kernel; run " BUILD },
	{ "Unknown symbol", "it was built for another kernel; run " BUILD },
};

static bool file_holds(const char *path, const char *words)
{
	g_autofree char *text = NULL;

	return g_file_get_contents(path, &text, NULL, NULL) && strstr(text, words);
}

static const char *explain_denial(void)
{
	if (geteuid())
		return "only root may; run 'sudo modprobe profctl'";
	if (file_holds("/proc/sys/kernel/modules_disabled", "1"))
		return "kernel.modules_disabled is set; have it loaded at boot, through "
		       "/etc/modules-load.d";
	if (file_holds("/sys/kernel/security/lockdown", "[integrity]") ||
	    file_holds("/sys/kernel/security/lockdown", "[confidentiality]"))
		return "kernel lockdown allows only signed modules; " SIGN;
	return "that needs CAP_SYS_MODULE and, under lockdown, a signature; in a container, run "
	       "'sudo modprobe profctl' on the host";
}

static const char *explain(char *complaint)
{
	if (!g_file_test("/proc/modules", G_FILE_TEST_EXISTS))
		return "this kernel was built without module support; use a distribution's kernel";
	if (strstr(complaint, "Operation not permitted"))
		return explain_denial();
	for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
		if (strstr(complaint, failures[i].words))
			return failures[i].cause;
	}
	return g_strstrip(complaint);
}

bool modprobe_load(GError **error)
{
	/* Debian leaves /sbin out of an ordinary user's PATH. */
	g_autofree char *found = g_find_program_in_path("modprobe");
	char *argv[] = { found ?: "/sbin/modprobe", "profctl", NULL };
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
	g_autofree char *complaint = NULL;
	struct utsname machine = {};
	int status;

	if (!g_spawn_sync(NULL, argv, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
			  &complaint, &status, NULL))
		complaint = g_strdup("modprobe is missing; install the kmod package");
	else if (!status)
		return true;
	uname(&machine);
	return error_fail(error, "cannot load the kernel module into Linux %s: %s", machine.release,
			  explain(complaint));
}
