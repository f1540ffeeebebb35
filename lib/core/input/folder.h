/* SPDX-License-Identifier: MIT */
/* A folder as watch writes it: a profile for each interval, named by its start. */
#ifndef INPUT_FOLDER_H
#define INPUT_FOLDER_H

#include <stdint.h>

#include "base/error.h"

/* Times are milliseconds since the Unix epoch. The caller frees the path. */
char *folder_path_of(const char *folder, int64_t start_ms, const char *suffix);

/* Negative for a name that is not such a profile's. */
int64_t folder_start_of(const char *name);

/* The starts of its profiles as int64_t, ascending; or NULL. @other, if given, gets each other name. */
GArray *folder_list(const char *folder, void (*other)(const char *name, void *data), void *data,
		    GError **error);

#endif
