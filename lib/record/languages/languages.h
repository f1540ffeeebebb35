/* SPDX-License-Identifier: MIT */
/* Recognises runtimes, and gives their recipes. Any thread may call these. */
#ifndef LANGUAGES_LANGUAGES_H
#define LANGUAGES_LANGUAGES_H

#include "languages/language.h"

/* The language whose runtime is in a file, or NULL. If its version is not known, that sets @error. */
const struct language *languages_recognize(int fd, GError **error);

/* These give NULL if none is called for, or none can be had. */
GBytes *languages_recipe_of_file(int fd);
/* For its anonymous code. */
GBytes *languages_recipe_of_process(pid_t pid);

/* Descriptors, for the caller to close, of the files with a runtime that a process has loaded. */
GArray *languages_open_runtimes(pid_t pid);

/* By an enum language_number, or NULL. */
const struct language *languages_find(uint64_t number);

#endif
