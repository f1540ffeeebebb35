/* SPDX-License-Identifier: MIT */
/*
 * One line on standard error that says what a slow step is doing. It shows only on a terminal,
 * and only once the work has lasted half a second. Any thread may call these.
 */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdbool.h>

#include <glib.h>

/* Cheap enough for a loop over files or functions: the line is redrawn ten times a second. */
void progress_update(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Erases the line. Call it when the work ends, and before printing anything else. */
void progress_clear(void);

/* The same for a process about to end, perhaps from within progress_update(): it takes no lock. */
void progress_abandon(void);

/* For as long as something else draws on the whole terminal. */
void progress_mute(bool muted);

/*
 * A recorder blocks SIGINT and SIGTERM, so that they cannot cost the profile. A wait that may never
 * end asks here whether one is pending, and then gives up.
 */
bool progress_is_cancelled(void);

#endif
