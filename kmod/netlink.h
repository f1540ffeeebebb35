/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROFCTL_NETLINK_H
#define PROFCTL_NETLINK_H

#include <linux/profctl.h>

struct profctl_session;

int profctl_netlink_init(void);
void profctl_netlink_exit(void);

/* May sleep. @module is 0 for a notice that is about none. */
void profctl_netlink_notify(const struct profctl_session *session, enum profctl_notice notice,
			    u32 module);

/* Ends the subscriptions to a session that is no longer live. */
void profctl_netlink_forget(const struct profctl_session *session);

#endif
