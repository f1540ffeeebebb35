/* SPDX-License-Identifier: MIT */
/* The module's generic netlink family: the list of sessions, and their events. */
#ifndef CAPTURE_MONITOR_H
#define CAPTURE_MONITOR_H

#include "capture/session.h"

/* The caller's sessions as struct profctl_status, oldest first. */
GArray *monitor_list(GError **error);

/* @module is 0 unless the notice is of a new code module. False stops following. */
typedef bool (*monitor_notice_fn)(enum profctl_notice notice, uint32_t module, void *data);

/* Calls @handle for each event until the session is gone. */
bool monitor_follow(struct session *session, monitor_notice_fn handle, void *data, GError **error);

#endif
