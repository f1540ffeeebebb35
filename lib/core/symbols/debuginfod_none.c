// SPDX-License-Identifier: MIT
/* For a build without libdebuginfod. */
#include "symbols/debuginfod.h"

char *debuginfod_fetch(const char *build_id, enum debug_want want, GError **error)
{
	const char *urls = g_getenv("DEBUGINFOD_URLS");

	if (urls && urls[strspn(urls, " ")])
		error_fail(error, "this profctl was built without debuginfod");
	return NULL;
}
