/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line and the cgroup of each process that has ticks, kept beyond its exit. */
#ifndef PROFCTL_DESCRIPTION_H
#define PROFCTL_DESCRIPTION_H

#include <linux/profctl.h>

struct profctl_described;
struct profctl_sample;
struct profctl_session;

int profctl_descriptions_init(struct profctl_session *session);
void profctl_descriptions_destroy(struct profctl_session *session);

/* In the tick. Returns false if that could not be done just now. */
bool profctl_describe_process(struct profctl_session *session, const struct profctl_sample *sample);

/* Takes over what ticks have drafted. */
void profctl_descriptions_file(struct profctl_session *session);

/* The rest need both of the session's locks. */
bool profctl_descriptions_make_room(struct profctl_session *session);
void profctl_descriptions_collect(struct profctl_session *session, u64 oldest_epoch_kept);

/*
 * Copies the description after *@cursor, which is NULL at first, and returns its size with the texts, or 0. The
 * cursor holds while table_lock is held and the session is live.
 */
size_t profctl_descriptions_next(struct profctl_session *session,
				 const struct profctl_described **cursor,
				 struct profctl_description *info, char *texts);

#endif
