/* SPDX-License-Identifier: MIT */
/* Which session a command acts on. */
#ifndef CLI_SESSION_CHOICE_H
#define CLI_SESSION_CHOICE_H

#include "capture/session.h"

/* --session, and the hidden --fd with which libprofctl hands its session to a command. */
extern const GOptionEntry session_choice_options[];
/* --session, of a command that creates one. */
extern const GOptionEntry session_choice_new_options[];

bool session_choice_given(void);

/* The value of --session, or the default. NULL if it is no valid name. */
const char *session_choice_name(GError **error);

struct session *session_choice_attach(GError **error);

/* All that a command without other options does first. */
struct session *session_choice_parse(const char *summary, int argc, char **argv, GError **error);

#endif
