/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROFCTL_DUMP_H
#define PROFCTL_DUMP_H

struct profctl_dump;
struct profctl_session;

/* Writes the records that fit, and sets dump->length to the size of all. See transfer.h. */
int profctl_dump_write(struct profctl_session *session, struct profctl_dump *dump);

#endif
