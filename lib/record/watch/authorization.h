/* SPDX-License-Identifier: MIT */
/* The file of --auth-file. */
#ifndef WATCH_AUTHORIZATION_H
#define WATCH_AUTHORIZATION_H

#include "base/error.h"

/*
 * The header, for g_free(). The file holds USER:PASSWORD, a token, "Bearer ...", "Basic ..." or the
 * whole header. No message quotes it.
 */
char *authorization_header(const char *path, GError **error);

#endif
