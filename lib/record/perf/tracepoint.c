// SPDX-License-Identifier: MIT
#include "perf/tracepoint.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <glib.h>
#include <linux/mount.h>

#include "target/proc.h"

/* A mount that is attached nowhere, and ends with its descriptor. */
static int mount_privately(void)
{
	int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC), root = -1;

	if (context < 0)
		return -1;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context);
	return root;
}

static char *read_format(const char *root, const char *name)
{
	g_autofree char *path = g_strdup_printf("%s/events/%s/format", root, name);
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

bool tracepoint_find(const char *name, const char *field, uint64_t *id, uint32_t *offset)
{
	g_autofree char *format = read_format("/sys/kernel/tracing", name);
	g_autofree char *key = g_strdup_printf(" %s;\toffset:", field);
	int root = format ? -1 : mount_privately();

	if (root >= 0) {
		g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", root);

		format = read_format(path, name);
		close(root);
	}
	*id = proc_number(format, "\nID: ");
	*offset = proc_number(format, key);
	return *id && *offset;
}
