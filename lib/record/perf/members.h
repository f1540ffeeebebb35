/* SPDX-License-Identifier: MIT */
/*
 * The processes of a process scope. Events on a target's threads see no others. But a name can be
 * taken by any process, so for that the events are on whole CPUs, and their records are sifted.
 */
#ifndef PERF_MEMBERS_H
#define PERF_MEMBERS_H

#include "perf/config.h"
#include "perf/record.h"

struct members {
	const struct profctl_options *options;
	/* NULL unless records are sifted. A number stays until another process is born with it. */
	GHashTable *pids;
};

void members_init(struct members *members, const struct perf_config *config);
void members_destroy(struct members *members);

/* Takes any record. */
void members_apply(struct members *members, const struct record *record);

void members_add(struct members *members, uint32_t pid);
bool members_include(const struct members *members, uint32_t pid);

#endif
