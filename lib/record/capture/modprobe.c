// SPDX-License-Identifier: MIT
#include "capture/modprobe.h"

#include <string.h>
#include <unistd.h>

#include "doctor/machine.h"
#include "doctor/remedy.h"

#define SIGN "; 'profctl doctor' says how to sign it"
#define ANOTHER_KERNEL "it was built for another kernel"

/* modprobe has one exit status for all failures, so they are told apart by its words. */
static const struct {
	const char *words;
	const char *cause;
	bool needs_building;
} failures[] = {
	{ "not found in directory", "it is not installed for this kernel", true },
	{ "Key was rejected", "this kernel takes only signed modules, by a key it knows" SIGN,
	  false },
	{ "Required key not available", "this kernel does not know the key that signed it" SIGN,
	  false },
	{ "Exec format error", ANOTHER_KERNEL, true },
	{ "Invalid argument", ANOTHER_KERNEL, true },
	{ "Unknown symbol", ANOTHER_KERNEL, true },
};

static const char *explain_denial(void)
{
	if (geteuid())
		return "only root may; run '" REMEDY_LOAD "'";
	if (machine_has_disabled_modules())
		return "kernel.modules_disabled is set; have it loaded at boot, through "
		       "/etc/modules-load.d";
	if (machine_is_locked_down())
		return "kernel lockdown allows only signed modules" SIGN;
	return "that needs CAP_SYS_MODULE and, under lockdown, a signature; in a container, run "
	       "'" REMEDY_LOAD "' on the host";
}

static bool explain(char *complaint, GError **error)
{
	if (!machine_supports_modules())
		return error_fail(error, "this kernel was built without module support; use a "
					 "distribution's kernel");
	if (strstr(complaint, "Operation not permitted"))
		return error_fail(error, "%s", explain_denial());
	for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
		if (!strstr(complaint, failures[i].words))
			continue;
		if (failures[i].needs_building)
			return error_fail(error, "%s; run '%s'", failures[i].cause,
					  remedy_install());
		return error_fail(error, "%s", failures[i].cause);
	}
	return error_fail(error, "%s", g_strstrip(complaint));
}

bool modprobe_load(GError **error)
{
	g_autofree char *complaint = NULL;

	if (machine_run_kmod("modprobe", NULL, &complaint))
		return true;
	explain(complaint, error);
	g_prefix_error(error, "cannot load the kernel module into Linux %s: ", machine_release());
	return false;
}
