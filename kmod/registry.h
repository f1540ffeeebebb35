/* SPDX-License-Identifier: GPL-2.0-only */
/* The list of sessions: their names, numbers and limits. */
#ifndef PROFCTL_REGISTRY_H
#define PROFCTL_REGISTRY_H

#include <linux/types.h>

struct profctl_session;
struct profctl_viewer;

/* Runs with the list locked, so the session stays live. A result other than 0 ends the visit. */
typedef int profctl_visit_fn(struct profctl_session *session, void *data);

int profctl_registry_add(struct profctl_session *session);
void profctl_registry_set_live(struct profctl_session *session, bool live);
void profctl_registry_remove(struct profctl_session *session);
int profctl_registry_visit_one(const struct profctl_viewer *viewer, u32 id, const char *name,
			       profctl_visit_fn *visit, void *data);
int profctl_registry_visit_all(const struct profctl_viewer *viewer, u32 after_id,
			       profctl_visit_fn *visit, void *data);

#endif
