/* SPDX-License-Identifier: MIT */
/* Writing what is shown to a file, which never replaces another. */
#ifndef TOP_SAVE_H
#define TOP_SAVE_H

#include "top/content.h"

/* The first of profctl-top-N.pprof that is not taken in this folder, for g_free(). */
char *save_free_name(void);

/* In the format of the ending of @path, as the user typed it. */
bool save_content(const struct content *content, const char *path, GError **error);

#endif
