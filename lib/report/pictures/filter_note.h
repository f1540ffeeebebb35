/* SPDX-License-Identifier: MIT */
/* A picture is passed around without the command that made it, so it names its own filters. */
#ifndef PICTURES_FILTER_NOTE_H
#define PICTURES_FILTER_NOTE_H

#include "views/selection.h"

/* Adds a fact with the options that leave samples or frames out, if there are any. */
void filter_note_add(const struct report_options *options, struct document *document);

#endif
