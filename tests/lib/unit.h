/* SPDX-License-Identifier: MIT */
/* cmocka with the headers it needs first, and assertions for GError. */
#ifndef TESTS_LIB_UNIT_H
#define TESTS_LIB_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <glib.h>

static inline void assert_contains(const char *text, const char *part)
{
	if (!text || !strstr(text, part))
		fail_msg("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}

static inline void assert_no_error(const GError *error)
{
	if (error)
		fail_msg("unexpected error: %s", error->message);
}

/* Clears the error, so that the next call can use it. */
static inline void assert_error_contains(GError **error, const char *part)
{
	assert_contains(*error ? (*error)->message : NULL, part);
	g_clear_error(error);
}

#endif
