// SPDX-License-Identifier: MIT
#include "base/error.h"

GQuark profctl_error_quark(void)
{
	return g_quark_from_static_string("profctl-error");
}

bool error_fail(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error,
			  g_error_new_valist(PROFCTL_ERROR, PROFCTL_ERROR_FAILED, format, args));
	va_end(args);
	return false;
}

bool error_usage(GError **error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error,
			  g_error_new_valist(PROFCTL_ERROR, PROFCTL_ERROR_USAGE, format, args));
	va_end(args);
	return false;
}
