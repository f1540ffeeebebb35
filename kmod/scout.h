/* SPDX-License-Identifier: GPL-2.0-only */
/* Gets a deferred tick's layout noted while its process is still there. */
#ifndef PROFCTL_SCOUT_H
#define PROFCTL_SCOUT_H

struct profctl_deferred;

int profctl_scouts_init(void);
void profctl_scouts_exit(void);
void profctl_scouts_flush(void);

/* In any context, with interrupts off. */
void profctl_scout_send(struct profctl_deferred *tick);
void profctl_scout_wake(void);

#endif
