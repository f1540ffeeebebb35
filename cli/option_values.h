/* SPDX-License-Identifier: MIT */
/*
 * Every option's value passes through here on its way to its variable or callback. Left to itself,
 * GLib would let the last of a repeated option replace the others. "base/option.h" has the rules.
 */
#ifndef CLI_OPTION_VALUES_H
#define CLI_OPTION_VALUES_H

#include <glib.h>

/*
 * A group with the entries of @count arrays, of which any may be NULL. They must outlive it, and
 * take nothing, a FILENAME, a FILENAME_ARRAY or a CALLBACK. Their variables must start as NULL.
 */
GOptionGroup *option_values_group(const GOptionEntry *const *arrays, size_t count);

#endif
