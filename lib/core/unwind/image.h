/* SPDX-License-Identifier: MIT */
/* The parts of an ELF file, found by name, type or virtual address. */
#ifndef UNWIND_IMAGE_H
#define UNWIND_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

#include <gelf.h>

/* Whether it is a 64-bit program or library for this CPU. NULL is none. */
bool image_is_native(Elf *elf);

/* Finds only a section that has bytes in the file. */
Elf_Scn *image_find_section(Elf *elf, const char *name, GElf_Shdr *header);
bool image_find_segment(Elf *elf, uint32_t type, GElf_Phdr *header);

/* Up to @size bytes from @address, as far as its segment goes, or NULL. They belong to @elf. */
Elf_Data *image_read(Elf *elf, uint64_t address, uint64_t size);

/* False if @address has no bytes in the file. */
bool image_offset_of(Elf *elf, uint64_t address, uint64_t *offset);

/* A symbol that a 64-bit file defines for others. It reads only a few words, by the GNU hash table. */
bool image_find_export(Elf *elf, const char *name, GElf_Sym *symbol);

#endif
