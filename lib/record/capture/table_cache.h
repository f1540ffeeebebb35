/* SPDX-License-Identifier: MIT */
/* Compiled unwind tables, kept from one recording to the next in the user's cache folder. */
#ifndef CAPTURE_TABLE_CACHE_H
#define CAPTURE_TABLE_CACHE_H

#include <glib.h>

/*
 * As unwind_compile_file(), and NULL where that fails. A cache that cannot be read or written
 * costs only time. Any thread may call it, and nothing stays open afterwards.
 */
GBytes *table_cache_get(int fd);

#endif
