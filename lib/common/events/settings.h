/* SPDX-License-Identifier: MIT */
/* What record and libprofctl-events.so agree on, such as the variables that pass options. */
#ifndef EVENTS_SETTINGS_H
#define EVENTS_SETTINGS_H

/* What the file names of all preloaded libraries start with. */
#define EVENTS_LIBRARY_PREFIX "libprofctl-"

#define EVENTS_DEPTH_VARIABLE "PROFCTL_EVENTS_DEPTH"
#define EVENTS_BY_THREAD_VARIABLE "PROFCTL_EVENTS_BY_THREAD"

#endif
