/* SPDX-License-Identifier: MIT */
/* The files of code that the process has loaded. */
#ifndef EVENTS_OBJECTS_H
#define EVENTS_OBJECTS_H

#include "events/events.h"

#pragma redefine_extname objects_note_opening profctl_events_note_opening

/* Before dlopen() or dlmopen(), with their arguments. */
void objects_note_opening(Lmid_t space, const char *name);

/* As it was when the process started, so that it holds after a chroot. */
const char *objects_program_path(void);

/* The JOURNAL_TEXT of @path as seen from the root, if that can be told; or 0. */
uint32_t objects_path_text(const char *path);

#endif
