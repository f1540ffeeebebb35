/* SPDX-License-Identifier: MIT */
/* What the path of a cgroup says of the processes in it. Each result is for g_free(), or NULL. */
#ifndef TARGET_CGROUP_NAMES_H
#define TARGET_CGROUP_NAMES_H

/* The start of its ID as "docker ps" shows it, or the name of a machine or of an LXC container. */
char *cgroup_container(const char *path);

/* The innermost service or scope of systemd, unless that only holds a container. */
char *cgroup_unit(const char *path);

#endif
