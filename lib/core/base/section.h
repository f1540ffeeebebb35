/* SPDX-License-Identifier: MIT */
/* The sections of an ELF file that may be compressed: with zlib, in either style, or with zstd. */
#ifndef BASE_SECTION_H
#define BASE_SECTION_H

#include <gelf.h>

#include "base/error.h"

/*
 * The next section with contents after @after, which may be NULL, that is called @name. For
 * ".debug_x" it may also be called ".zdebug_x".
 */
Elf_Scn *section_find(Elf *elf, const char *name, Elf_Scn *after);

/* Decompressed. Its bytes may be those of @elf, and then end with it. Errors are decompress.h's. */
GBytes *section_read(Elf *elf, Elf_Scn *section, GError **error);

#endif
