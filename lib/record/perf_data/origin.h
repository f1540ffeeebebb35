/* SPDX-License-Identifier: MIT */
/* Where and when a recording was made, as seen from this machine. Dates count from the Unix epoch. */
#ifndef PERF_DATA_ORIGIN_H
#define PERF_DATA_ORIGIN_H

#include "perf_data/recording.h"

/* Whether nothing speaks against it. A recording that names no host needs further proof. */
bool origin_may_be_this_host(const struct recording *recording);
bool origin_may_be_this_boot(const struct recording *recording);

/* The date of a record's @time, or 0 if the recording does not tell. */
uint64_t origin_date(const struct recording *recording, uint64_t time);

/* For one of this host: no earlier than that date. A @time of 0 is the recording's start. */
uint64_t origin_latest_date(const struct recording *recording, uint64_t time);

/* For one of this boot: no later than that date. */
uint64_t origin_earliest_date(const struct recording *recording, uint64_t time);

#endif
