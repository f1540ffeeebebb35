// SPDX-License-Identifier: MIT
#include "perf/members.h"

#include "kmod/policy.h"

void members_init(struct members *members, const struct perf_config *config)
{
	*members = (struct members){ config->options,
				     config->sifts ? g_hash_table_new(NULL, NULL) : NULL };
}

void members_destroy(struct members *members)
{
	g_clear_pointer(&members->pids, g_hash_table_unref);
}

void members_add(struct members *members, uint32_t pid)
{
	/* 0 stands for all that are outside this PID namespace. */
	if (members->pids && pid)
		g_hash_table_add(members->pids, GUINT_TO_POINTER(pid));
}

bool members_include(const struct members *members, uint32_t pid)
{
	return !members->pids || g_hash_table_contains(members->pids, GUINT_TO_POINTER(pid));
}

void members_apply(struct members *members, const struct record *record)
{
	const struct profctl_options *options = members->options;

	if (!members->pids || record->pid != record->tid)
		return;
	if (record->type == RECORD_FORK && !members_include(members, record->parent.pid))
		g_hash_table_remove(members->pids, GUINT_TO_POINTER(record->pid));
	else if (record->type == RECORD_FORK ||
		 ((record->type == RECORD_EXEC || record->type == RECORD_RENAME) &&
		  profctl_policy_follows(options->names, options->init.names_size, record->comm)))
		members_add(members, record->pid);
}
