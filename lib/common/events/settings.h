/* SPDX-License-Identifier: MIT */
/* The variables in which record passes its options to libprofctl-events.so. */
#ifndef EVENTS_SETTINGS_H
#define EVENTS_SETTINGS_H

#define EVENTS_DEPTH_VARIABLE "PROFCTL_EVENTS_DEPTH"
#define EVENTS_BY_THREAD_VARIABLE "PROFCTL_EVENTS_BY_THREAD"

#endif
