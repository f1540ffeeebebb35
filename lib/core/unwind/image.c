// SPDX-License-Identifier: MIT
#include "unwind/image.h"

#include <glib.h>

Elf_Scn *image_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    !g_strcmp0(elf_strptr(elf, names, header->sh_name), name))
			return section;
	}
	return NULL;
}

bool image_find_segment(Elf *elf, uint32_t type, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(elf, i, header); i++) {
		if (header->p_type == type)
			return true;
	}
	return false;
}

Elf_Data *image_read(Elf *elf, uint64_t address, uint64_t size)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		uint64_t skip = address - header.p_vaddr;

		if (header.p_type == PT_LOAD && skip < header.p_filesz)
			return elf_getdata_rawchunk(elf, (int64_t)(header.p_offset + skip),
						    MIN(size, header.p_filesz - skip), ELF_T_BYTE);
	}
	return NULL;
}
