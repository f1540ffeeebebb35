/* SPDX-License-Identifier: MIT */
/* From the names of files to a profile. A file's first bytes choose its reader. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "profile/profile.h"

/*
 * Reads a file of ours or of another tool, gzipped or not, or a program's snapshot of its timers. A
 * @path of "-" is standard input.
 */
struct profile *input_read(const char *path, GError **error);

/* Reads files and merges them. There is at least one path, and NULL follows the last. */
struct profile *input_read_all(char *const *paths, GError **error);

#endif
