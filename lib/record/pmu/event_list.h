/* SPDX-License-Identifier: MIT */
/* What --event takes. */
#ifndef PMU_EVENT_LIST_H
#define PMU_EVENT_LIST_H

#include "base/error.h"
#include "libprofctl/options.h"

/*
 * Events with commas between, each NAME, rHEX or PMU/TERM,.../ as perf writes them. The terms period
 * and name may follow any, as in cycles/period=1M/. @devices is PMU_DEVICES but in tests. An event
 * without a period of its own gets @period, unless that is 0. Returns how many there are, or 0.
 */
size_t event_list_parse(const char *text, const char *devices, uint64_t period,
			struct profctl_event_choice events[PROFCTL_MAX_EVENTS], GError **error);

#endif
