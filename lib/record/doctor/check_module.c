// SPDX-License-Identifier: MIT
/* Whether the right module is loaded or, if it is not, whether it could be. */
#include <string.h>
#include <unistd.h>

#include <linux/capability.h>

#include "doctor/doctor.h"
#include "doctor/installed_module.h"
#include "doctor/machine.h"
#include "doctor/remedy.h"
#include "kmod/version.h"

#define OLDEST_KERNEL "6.1"
#define DKMS_SIGNER "DKMS module signing key"
#define SIGN_FILE "/lib/modules/\"$(uname -r)\"/build/scripts/sign-file"

struct module_state {
	char *loaded_version; /* NULL if it is not loaded */
	GHashTable *installed; /* NULL if it is not installed */
};

static const char *installed(const struct module_state *module, const char *key)
{
	return (module->installed ? g_hash_table_lookup(module->installed, key) : NULL) ?: "";
}

/* Returns whether there is any point in going on. */
static bool check_kernel(GArray *findings, const struct module_state *module)
{
	const char *release = machine_release();

	if (!machine_supports_modules()) {
		finding_add(
			findings, "kernel", VERDICT_PROBLEM, NULL,
			"Linux %s was built without module support; boot a distribution's kernel",
			release);
		return false;
	}
	if (!module->loaded_version && strverscmp(release, OLDEST_KERNEL) < 0) {
		finding_add(findings, "kernel", VERDICT_PROBLEM, NULL,
			    "Linux %s is too old for the module; boot " OLDEST_KERNEL " or later",
			    release);
		return false;
	}
	if (!module->loaded_version && machine_has_disabled_modules())
		finding_add(findings, "kernel", VERDICT_PROBLEM, REMEDY_LOAD_AT_BOOT,
			    "kernel.modules_disabled is set; have the module loaded at boot, and "
			    "reboot");
	else
		finding_add(findings, "kernel", VERDICT_OK, NULL, "Linux %s", release);
	return true;
}

static bool is_built_for_this_kernel(const struct module_state *module)
{
	g_autofree char *wanted = g_strconcat(machine_release(), " ", NULL);
	const char *magic = installed(module, "vermagic");

	/* With symbol versions the kernel ignores the release, and compares each symbol's. */
	return g_str_has_prefix(magic, wanted) ||
	       strstr(installed(module, "filename"), "/weak-updates/");
}

static bool needs_building(const struct module_state *module)
{
	return !module->loaded_version && !is_built_for_this_kernel(module);
}

static void check_headers(GArray *findings, const struct module_state *module)
{
	g_autofree char *debian = g_strconcat("linux-headers-", machine_release(), NULL);
	g_autofree char *fedora = g_strconcat("kernel-devel-", machine_release(), NULL);
	g_autofree char *remedy = remedy_package(debian, fedora);

	if (machine_has_headers())
		finding_add(findings, "headers", VERDICT_OK, NULL, "in /lib/modules/%s/build",
			    machine_release());
	else
		finding_add(findings, "headers",
			    needs_building(module) ? VERDICT_PROBLEM : VERDICT_NOTE, remedy,
			    "this kernel's are not installed, and building the module needs them");
}

static void check_presence(GArray *findings, const struct module_state *module)
{
	const char *path = installed(module, "filename");
	const char *magic = installed(module, "vermagic");

	if (module->loaded_version && module->installed)
		finding_add(findings, "module", VERDICT_OK, NULL, "loaded, and installed as %s",
			    path);
	else if (module->loaded_version)
		finding_add(findings, "module", VERDICT_NOTE, remedy_install(),
			    "loaded, but not installed here, so it is gone after a reboot");
	else if (!module->installed)
		finding_add(findings, "module", VERDICT_PROBLEM, remedy_install(),
			    "not installed for this kernel%s",
			    machine_has_dkms_sources() ?
				    "" :
				    "; install profctl-dkms, or build it in profctl's sources");
	else if (needs_building(module))
		finding_add(findings, "module", VERDICT_PROBLEM, remedy_install(),
			    "%s was built for another kernel, %.*s", path, (int)strcspn(magic, " "),
			    magic);
	else if (machine_grants(CAP_SYS_MODULE))
		finding_add(findings, "module", VERDICT_OK, NULL,
			    "installed as %s; init and record load it", path);
	else
		finding_add(findings, "module", VERDICT_PROBLEM, REMEDY_LOAD,
			    "installed but not loaded, and %s",
			    geteuid() ? "only root may load it" :
					"loading needs CAP_SYS_MODULE; load it on the host");
}

/* Releases with the same interface work together, which the check of the device tries out. */
static void check_version(GArray *findings, const struct module_state *module)
{
	g_autofree char *loaded_sum = machine_read("/sys/module/profctl/srcversion");
	const char *on_disk = installed(module, "version");
	const char *version = module->loaded_version ?: on_disk;

	if (module->installed && strcmp(on_disk, PROFCTL_VERSION))
		finding_add(findings, "version", VERDICT_NOTE, remedy_install(),
			    "the installed module is %s, and this program " PROFCTL_VERSION,
			    on_disk);
	else if (strcmp(version, PROFCTL_VERSION))
		finding_add(findings, "version", VERDICT_NOTE,
			    module->installed ? REMEDY_RELOAD : remedy_install(),
			    "the loaded module is %s, and this program " PROFCTL_VERSION, version);
	else if (module->installed && loaded_sum &&
		 strcmp(loaded_sum, installed(module, "srcversion")))
		finding_add(findings, "version", VERDICT_NOTE, REMEDY_RELOAD,
			    "the loaded module is another build than the installed one");
	else
		finding_add(findings, "version", VERDICT_OK, NULL,
			    "the module and this program are both " PROFCTL_VERSION);
}

static bool signatures_are_enforced(void)
{
	g_autofree char *setting = machine_read("/sys/module/module/parameters/sig_enforce");

	return !g_strcmp0(setting, "Y") || machine_is_locked_down();
}

/* A self-signed certificate's key is described by the name that modinfo gives as the signer. */
static void check_signer(GArray *findings, const char *signer)
{
	g_autofree char *keys = machine_read("/proc/keys");
	g_autofree char *description = g_strconcat(" ", signer, ": ", NULL);

	if (!keys || !strstr(keys, ".builtin_trusted_keys"))
		finding_add(findings, "signature", VERDICT_NOTE,
			    geteuid() ? "sudo profctl doctor" : NULL,
			    "signed by '%s'; the kernel's keys cannot be seen from here", signer);
	else if (strstr(keys, description))
		finding_add(findings, "signature", VERDICT_OK, NULL,
			    "signed by '%s', and the kernel has a key of that name", signer);
	else
		finding_add(findings, "signature", VERDICT_PROBLEM,
			    strcmp(signer, DKMS_SIGNER) ?
				    "sudo mokutil --import MOK.der" :
				    "sudo mokutil --import /var/lib/dkms/mok.pub",
			    "signed by '%s', a key that this kernel does not know; enrol it, then "
			    "reboot and confirm",
			    signer);
}

static void check_signature(GArray *findings, const struct module_state *module)
{
	const char *signer = installed(module, "signer");

	if (!signatures_are_enforced())
		finding_add(findings, "signature", VERDICT_OK, NULL, "this kernel needs none");
	else if (*signer)
		check_signer(findings, signer);
	else
		finding_add(findings, "signature", VERDICT_PROBLEM,
			    "sudo " SIGN_FILE
			    " sha256 MOK.key MOK.der \"$(/sbin/modinfo -n profctl)\"",
			    "the module is unsigned, and this kernel takes only signed modules; "
			    "sign it with a key that mokutil has enrolled");
}

void doctor_check_module(GArray *findings)
{
	g_autofree char *loaded_version = machine_read("/sys/module/profctl/version");
	g_autoptr(GHashTable) fields = installed_module_fields();
	const struct module_state module = { loaded_version, fields };

	if (!check_kernel(findings, &module))
		return;
	check_headers(findings, &module);
	check_presence(findings, &module);
	if (loaded_version || fields)
		check_version(findings, &module);
	if (loaded_version)
		finding_add(findings, "signature", VERDICT_OK, NULL,
			    "the kernel has accepted the module");
	else if (fields)
		check_signature(findings, &module);
}
