/* SPDX-License-Identifier: MIT */
/* Files from the servers in $DEBUGINFOD_URLS. Without that variable nothing is loaded or sent. */
#ifndef SYMBOLS_DEBUGINFOD_H
#define SYMBOLS_DEBUGINFOD_H

#include "base/error.h"

enum debug_want {
	WANT_DEBUG_INFO,
	WANT_CODE,
};

/*
 * The path of the file in the user's cache, for g_free(). NULL with no error if no server is
 * configured or none has the file.
 */
char *debuginfod_fetch(const char *build_id, enum debug_want want, GError **error);

#endif
