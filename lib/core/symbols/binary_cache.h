/* SPDX-License-Identifier: MIT */
/*
 * For a process that names the same code again and again: reading a file's symbols and lines costs
 * far more than looking some up. The cache is off until it is started, and is for one thread.
 */
#ifndef SYMBOLS_BINARY_CACHE_H
#define SYMBOLS_BINARY_CACHE_H

#include "symbols/binary.h"

void binary_cache_start(void);

/* As binary_new(), but if this very file was read before, @file is closed and that result given. */
struct binary *binary_cache_get(struct elf_file *file, struct debug_search *search);

/*
 * A binary keeps its file open, and so its mount busy and a deleted file's space in use. This lets
 * go of those that nobody asked for during the last @rounds calls of it; with 0, of all.
 */
void binary_cache_sweep(unsigned int rounds);

void binary_cache_stop(void);

#endif
