/* SPDX-License-Identifier: MIT */
#ifndef EVENTS_LIFETIME_H
#define EVENTS_LIFETIME_H

#include "events/events.h"

/* Does nothing in the child of a vfork, whose journal is its parent's. */
void lifetime_set_state(enum journal_state state);

/* Brings the names of the threads that are still running up to date. */
void threads_refresh_names(void);

#endif
