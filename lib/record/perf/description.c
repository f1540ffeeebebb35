// SPDX-License-Identifier: MIT
#include "perf/description.h"

#include <string.h>

#include "target/proc.h"

#define UNIFIED_HIERARCHY "0::"

static char *read_cgroup(pid_t pid)
{
	g_autofree char *text = proc_read(pid, PROC_WHOLE, "cgroup");
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

	for (char **line = lines; *line; line++) {
		if (g_str_has_prefix(*line, UNIFIED_HIERARCHY))
			return g_strdup(*line + strlen(UNIFIED_HIERARCHY));
	}
	return g_strdup("");
}

static void set_known(struct description *description, GBytes *bytes)
{
	g_bytes_unref(description->known);
	description->known = bytes;
}

void description_read(struct description *description, uint32_t pid, const char *comm,
		      uint32_t flags)
{
	struct profctl_description info = { .size = sizeof(info), .pid = pid };
	g_autoptr(GBytes) words = NULL;
	g_autofree char *cgroup = NULL;
	struct proc_stat stat;
	GByteArray *bytes;

	if (description->is_own || !(flags & PROFCTL_DESCRIBE))
		return;
	/* Exec has yet to place them, or it has exited. */
	words = proc_read_arguments((pid_t)pid);
	if (!g_bytes_get_size(words))
		return;
	cgroup = read_cgroup((pid_t)pid);
	/* Last, since it may have gone on to another program at any time. */
	if (!proc_read_stat((pid_t)pid, PROC_WHOLE, &stat) || strcmp(stat.comm, comm) != 0)
		return;

	memcpy(info.comm, comm, sizeof(info.comm));
	info.start_ns = stat.start_ns;
	info.cgroup_size = strlen(cgroup);
	if (flags & PROFCTL_ARGUMENTS)
		info.arguments_size = MIN(g_bytes_get_size(words), PROFCTL_MAX_ARGUMENTS_SIZE);
	if (info.arguments_size && info.arguments_size < g_bytes_get_size(words))
		info.flags = PROFCTL_DESCRIPTION_CUT;
	bytes = g_byte_array_append(g_byte_array_new(), (const uint8_t *)&info, sizeof(info));
	g_byte_array_append(bytes, (const uint8_t *)cgroup, info.cgroup_size);
	g_byte_array_append(bytes, g_bytes_get_data(words, NULL), info.arguments_size);
	set_known(description, g_byte_array_free_to_bytes(bytes));
	description->is_own = true;
}

GBytes *description_settle(struct description *description, uint32_t pid, const char *comm,
			   uint32_t flags)
{
	struct profctl_description *info;
	size_t size;

	if (description->is_settled)
		return description->known;
	description->is_settled = true;
	description_read(description, pid, comm, flags);
	if (!description->known)
		return NULL;

	/* It may have been read from the parent, or under an earlier name. */
	size = g_bytes_get_size(description->known);
	info = g_memdup2(g_bytes_get_data(description->known, NULL), size);
	info->pid = pid;
	memcpy(info->comm, comm, sizeof(info->comm));
	set_known(description, g_bytes_new_take(info, size));
	return description->known;
}

void description_inherit(struct description *child, const struct description *parent)
{
	child->known = parent->known ? g_bytes_ref(parent->known) : NULL;
}

void description_clear(struct description *description)
{
	set_known(description, NULL);
}
