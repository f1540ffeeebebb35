/* SPDX-License-Identifier: MIT */
#ifndef LIBPROFCTL_TIMER_SNAPSHOT_H
#define LIBPROFCTL_TIMER_SNAPSHOT_H

#include <stdio.h>

/* A file in memory with the timers as they are now, for the caller to close. NULL with errno. */
FILE *profctl_timer_snapshot(void);

#endif
