/* SPDX-License-Identifier: MIT */
/* The native file: gzipped pprof. Documentation/file-format.md describes it. */
#ifndef PROFILE_PPROF_H
#define PROFILE_PPROF_H

#include <stdio.h>

#include "profile/profile.h"

/* Reads what is in a file once it is decompressed. Messages name no file. */
struct profile *pprof_parse(const void *data, size_t size, GError **error);

/* Errors of the stream are left for its owner to find, as outfile_commit() does. */
bool pprof_write(const struct profile *profile, FILE *stream, GError **error);

#endif
