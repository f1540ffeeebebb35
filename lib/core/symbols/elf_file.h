/* SPDX-License-Identifier: MIT */
/* An open executable, shared library or debug file, and what libelf leaves to its callers. */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "base/error.h"

#define DWP_INDEX_SECTION ".debug_cu_index"

struct elf_file {
	Elf *elf;
	char *path; /* "" if it has none */
	char *build_id; /* lower-case hexadecimal, or NULL */
	int fd; /* -1 for an image in memory, and after elf_file_end_reading() */
	void *image;
};

struct elf_file *elf_file_open(const char *path, GError **error);

/* @fd stays the caller's. @path is only remembered. */
struct elf_file *elf_file_open_fd(int fd, const char *path, GError **error);

/* This process's vDSO, or NULL if it has none. */
struct elf_file *elf_file_open_vdso(void);

/*
 * The file in the .gnu_debugdata of @file: the symbols of functions that are not exported, which
 * Fedora and RHEL keep in what they strip. NULL without an error if there is none.
 */
struct elf_file *elf_file_open_embedded(const struct elf_file *file, GError **error);

/* Closes the descriptor. What has been read stays. */
void elf_file_end_reading(struct elf_file *file);

/* NULL is fine. */
void elf_file_close(struct elf_file *file);

typedef struct elf_file ElfFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_close)

/* NULL if there is no such section, or its contents were stripped. */
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, GElf_Word type, GElf_Shdr *header);

typedef void (*elf_symbol_fn)(const char *name, const GElf_Sym *symbol, void *data);

/* Visits what the table of this type defines. False if there is no such table, or @file is NULL. */
bool elf_file_for_each_symbol(const struct elf_file *file, GElf_Word type, elf_symbol_fn visit,
			      void *data);

/* As section_read(), but an error names the file and the section. */
GBytes *elf_file_read(const struct elf_file *file, Elf_Scn *section, const char *name,
		      GError **error);

/* False for a debug file, which only describes the code. */
bool elf_file_has_code(const struct elf_file *file);
bool elf_file_has_symbols(const struct elf_file *file);
bool elf_file_has_dwarf(const struct elf_file *file);

/* For g_free(). */
char *build_id_format(const void *bytes, size_t size);

#endif
