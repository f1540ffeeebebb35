/* SPDX-License-Identifier: MIT */
#ifndef BASE_QUOTE_H
#define BASE_QUOTE_H

/* A command line as it would be typed, for g_free(). */
char *quote_command(char *const *argv);

#endif
