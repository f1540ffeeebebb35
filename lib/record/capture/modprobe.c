// SPDX-License-Identifier: MIT
#include "capture/modprobe.h"

#include <errno.h>
#include <unistd.h>

#include "doctor/installed_module.h"
#include "doctor/machine.h"
#include "doctor/remedy.h"

#define SIGN "; 'profctl doctor' says how to sign it"
#define ANOTHER_KERNEL "it was built for another kernel"

static const struct {
	int number;
	bool needs_building;
	const char *cause;
} failures[] = {
	{ ENOPKG, true, "it is not installed for this kernel" },
	{ ENOEXEC, true, ANOTHER_KERNEL },
	{ EINVAL, true, ANOTHER_KERNEL },
	/* It needs a symbol that this kernel lacks. */
	{ ENOENT, true, ANOTHER_KERNEL },
	{ EKEYREJECTED, false, "this kernel takes only signed modules, by a key it knows" SIGN },
	{ ENOKEY, false, "this kernel does not know the key that signed it" SIGN },
	{ ELIBACC, false, "libkmod is missing; install the kmod package" },
	{ ECANCELED, false, "an install command for it failed; see /etc/modprobe.d" },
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

static bool explain(int cause, GError **error)
{
	if (cause == EPERM)
		return error_fail(error, "%s", explain_denial());
	for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
		if (cause != failures[i].number)
			continue;
		if (failures[i].needs_building)
			return error_fail(error, "%s; run '%s'", failures[i].cause,
					  remedy_install());
		return error_fail(error, "%s", failures[i].cause);
	}
	return error_fail(error, "%s; 'sudo dmesg' may say more", g_strerror(cause));
}

static bool load(GError **error)
{
	int cause;

	if (!machine_supports_modules())
		return error_fail(error, "this kernel was built without module support; use a "
					 "distribution's kernel");
	cause = -installed_module_load();
	return !cause || explain(cause, error);
}

bool modprobe_load(GError **error)
{
	if (load(error))
		return true;
	g_prefix_error(error, "cannot load the kernel module into Linux %s: ", machine_release());
	return false;
}
