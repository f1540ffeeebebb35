/* SPDX-License-Identifier: MIT */
/* The data that a program or library brings with it, by ELF address. */
#ifndef CAPTURE_GLOBALS_H
#define CAPTURE_GLOBALS_H

#include <stdbool.h>
#include <stdint.h>

struct globals;

/* NULL if @fd, which stays the caller's, is no ELF file. */
struct globals *globals_read(int fd);

/* NULL is fine. */
void globals_free(struct globals *globals);

/* Whether it is of those files that are never unloaded: a program, or the C library. */
bool globals_are_permanent(const struct globals *globals);

/* The ELF address of the code at @offset, less that offset. False if no code is there. */
bool globals_find_shift(const struct globals *globals, uint64_t offset, uint64_t *shift);

bool globals_hold(const struct globals *globals, uint64_t address);

/* As LABEL_DATA_VARIABLE, for g_free(). NULL if no symbol is there. */
char *globals_name(const struct globals *globals, uint64_t address);

#endif
