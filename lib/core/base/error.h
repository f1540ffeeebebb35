/* SPDX-License-Identifier: MIT */
/* The one error domain. A message is for the user: it names the cause and, if any, the remedy. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#include <glib.h>

#define PROFCTL_ERROR profctl_error_quark()

enum profctl_error_code {
	PROFCTL_ERROR_FAILED,
	/* The command line is wrong, whatever the state of the machine. */
	PROFCTL_ERROR_USAGE,
};

GQuark profctl_error_quark(void);

/* Both set @error and return false, for "return error_fail(error, ...);". */
bool error_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
