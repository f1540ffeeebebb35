/* SPDX-License-Identifier: MIT */
/* The names and fields that the CPU's PMUs publish. A CPU with cores of several kinds has several. */
#ifndef PMU_SYSFS_H
#define PMU_SYSFS_H

#include <linux/profctl.h>

#include "base/error.h"

#define PMU_DEVICES "/sys/bus/event_source/devices"

/* The folders of those among @devices that are the CPU's own, sorted. For g_strfreev(). */
char **sysfs_pmus(const char *devices);

/* The names of the events in such a folder, sorted. For g_strfreev(). */
char **sysfs_events(const char *pmu);

/* One of those, in any case and with '-' for '_'; or NULL. For g_free(). */
char *sysfs_find_event(const char *pmu, const char *name);

/* Sets the type, and applies @term: the name of an event, FIELD=NUMBER, or a FIELD that becomes 1. */
bool sysfs_apply(const char *pmu, const char *term, struct profctl_pmu_event *event,
		 GError **error);

#endif
