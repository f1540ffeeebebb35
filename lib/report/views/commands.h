/* SPDX-License-Identifier: MIT */
/*
 * What tells a command line from the others of its program. A compiler's has hundreds of
 * characters, of which only the source file is worth the room on a screen.
 */
#ifndef VIEWS_COMMANDS_H
#define VIEWS_COMMANDS_H

#include "views/selection.h"

/* @command is the text of one of the profile's LABEL_COMMAND, or NULL. */
struct focus commands_focus(struct selection *selection, const char *command);

#endif
