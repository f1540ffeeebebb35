/* SPDX-License-Identifier: MIT */
#ifndef SYMBOLS_ELF_SYMBOLS_H
#define SYMBOLS_ELF_SYMBOLS_H

#include "symbols/elf_file.h"

struct elf_symbol {
	uint64_t address;
	uint64_t size; /* 0 if the assembler was not told */
	uint64_t section_end;
	const char *name; /* the file's; it may end in a version, as "memcpy@GLIBC_2.2.5" does */
	uint32_t rank; /* private */
	bool ifunc; /* the code at @address only chooses the function of this name */
};

/*
 * The symbols of code in the table of this type, SHT_SYMTAB or SHT_DYNSYM, as an array of struct
 * elf_symbol. They are sorted by address, and among aliases the one to show comes first.
 */
GArray *elf_symbols_read(const struct elf_file *file, GElf_Word type);

/* Adds those of another table, and keeps that order. */
void elf_symbols_add(GArray *symbols, const struct elf_file *file, GElf_Word type);

/* The name that callers use for the ifunc with this resolver, or NULL. */
const char *elf_symbols_ifunc(const GArray *symbols, uint64_t resolver);

#endif
