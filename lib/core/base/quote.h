/* SPDX-License-Identifier: MIT */
#ifndef BASE_QUOTE_H
#define BASE_QUOTE_H

#include <stddef.h>

/* A command line as it would be typed, for g_free(). */
char *quote_command(char *const *argv);

/* The same from words that NULs end or part, as /proc/PID/cmdline has them. */
char *quote_arguments(const char *words, size_t size);

#endif
