/* SPDX-License-Identifier: MIT */
#ifndef KSELFTEST_USERS_H
#define KSELFTEST_USERS_H

#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "device.h"

#define ALICE 4242
#define BOB 4343
#define GROUP 4444

#define CAPABILITY(name) (1ULL << CAP_##name)

/* Becomes a member of the group that may open the device, with just these capabilities. */
static inline void become(uid_t uid, uint64_t capabilities)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[] = {
		{ capabilities, capabilities },
		{ capabilities >> 32, capabilities >> 32 },
	};

	must(chown("/dev/" PROFCTL_DEVICE_NAME, 0, GROUP));
	must(chmod("/dev/" PROFCTL_DEVICE_NAME, 0660));
	must(prctl(PR_SET_KEEPCAPS, 1));
	must(setgroups(1, &(gid_t){ GROUP }));
	must(setresgid(uid, uid, uid));
	must(setresuid(uid, uid, uid));
	must(syscall(SYS_capset, &header, sets));
	must(prctl(PR_SET_DUMPABLE, 1));
}

/* The errno that @expression, a negative errno or 0, gives in a process of that user's. */
#define as_user(uid, capabilities, expression) \
	(-reap(in_child(become(uid, capabilities); _exit(-(expression)))))

#endif
