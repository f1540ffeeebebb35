/* SPDX-License-Identifier: MIT */
/* The processes that a recording's settings choose. */
#ifndef TARGET_TARGETS_H
#define TARGET_TARGETS_H

#include "libprofctl/options.h"
#include "profile/profile.h"

/* These two return false if there is no room. */
bool targets_add_pid(struct profctl_options *options, pid_t pid, uint32_t flags);
bool targets_add_name(struct profctl_options *options, const char *pattern);

/*
 * The names of running processes that @pattern stands for, as in reports: those that it matches or,
 * without such, those that contain it in either case. For g_strfreev().
 */
char **targets_find_names(const char *pattern);

/* All that are in scope now, as int. It is never this process, unless that is named by number. */
GArray *targets_processes(const struct profctl_options *options);

/* Such as "process 12" or "tree of 12, name nginx". For g_free(). */
char *targets_describe(const struct profctl_options *options);

/* For a profile of process @pid without its descendants, if it is those that do the work. */
void targets_hint_at_tree(struct profile *profile, pid_t pid);

/* The root of the cgroup2 file system. */
const char *targets_cgroup_root(void);

/* The folder of a systemd unit's cgroup, for g_free(). */
char *targets_find_unit(const char *name, GError **error);

#endif
