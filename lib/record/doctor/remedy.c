// SPDX-License-Identifier: MIT
#include "doctor/remedy.h"

#include <grp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor/machine.h"
#include "kmod/version.h"
#include "libprofctl/device.h"

#define GROUP "profctl"
#define JOIN "sudo usermod -aG " GROUP " \"$USER\""
#define SHARE "sudo chgrp " GROUP " " PROFCTL_DEVICE_PATH " && sudo chmod 660 " PROFCTL_DEVICE_PATH
#define DKMS(verb) "sudo dkms " verb " --force profctl/" PROFCTL_VERSION

const char *remedy_install(void)
{
	if (machine_has_dkms_sources())
		return DKMS("build") " && " DKMS("install");
	return "make modules && sudo make modules_install";
}

struct diagnosis remedy_for_permission(void)
{
	const struct group *group = getgrnam(GROUP);
	struct stat device;

	if (!geteuid())
		return (struct diagnosis){ "a container or a security policy withholds it even "
					   "from root; pass the device in",
					   NULL };
	if (!group)
		return (struct diagnosis){ "there is no group " GROUP
					   ", and joining one takes a new login",
					   "sudo groupadd --system " GROUP " && " JOIN
					   " && " SHARE };
	if (!stat(PROFCTL_DEVICE_PATH, &device) &&
	    (device.st_gid != group->gr_gid || (device.st_mode & 0060) != 0060))
		return (struct diagnosis){
			"the udev rule 60-profctl.rules has not given it to group " GROUP, SHARE
		};
	if (getegid() == group->gr_gid || group_member(group->gr_gid))
		return (struct diagnosis){ "a container or a security policy withholds it from "
					   "group " GROUP "; pass the device in",
					   NULL };
	if (g_strv_contains((const char *const *)group->gr_mem, g_get_user_name()))
		return (struct diagnosis){ "this login began before you joined group " GROUP,
					   "newgrp " GROUP };
	return (struct diagnosis){ "you are not in group " GROUP
				   ", and joining it takes a new login",
				   JOIN };
}

static bool distribution_is(const char *family)
{
	g_autofree char *id = g_get_os_info("ID");
	g_autofree char *like = g_get_os_info("ID_LIKE");

	return !g_strcmp0(id, family) || (like && strstr(like, family));
}

char *remedy_package(const char *debian_name, const char *fedora_name)
{
	if (distribution_is("debian"))
		return g_strconcat("sudo apt-get install ", debian_name, NULL);
	if (distribution_is("fedora"))
		return g_strconcat("sudo dnf install ", fedora_name, NULL);
	return NULL;
}
