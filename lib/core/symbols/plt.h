/* SPDX-License-Identifier: MIT */
#ifndef SYMBOLS_PLT_H
#define SYMBOLS_PLT_H

#include "symbols/elf_file.h"

/* Where a stub jumps: to the symbol @name or, if that is NULL, where the ifunc at @resolver says. */
struct plt_stub {
	uint64_t address;
	uint64_t size;
	const char *name; /* the file's */
	uint64_t resolver;
};

/* An array of struct plt_stub, which is empty if stubs of this instruction set are not known. */
GArray *plt_read(const struct elf_file *file);

/* The sections that hold stubs, ended by NULL. */
extern const char *const plt_sections[];

#endif
