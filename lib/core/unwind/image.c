// SPDX-License-Identifier: MIT
#include "unwind/image.h"

#include <string.h>

#include <glib.h>

#include "arch/cpu.h"

/* Far more than share a bucket of a sound hash table. */
#define MAX_CHAIN 256

bool image_is_native(Elf *elf)
{
	GElf_Ehdr header;

	return gelf_getehdr(elf, &header) && header.e_machine == ARCH_ELF_MACHINE &&
	       header.e_ident[EI_CLASS] == ELFCLASS64 &&
	       (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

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

static bool find_load(Elf *elf, uint64_t address, GElf_Phdr *header)
{
	for (int i = 0; gelf_getphdr(elf, i, header); i++) {
		if (header->p_type == PT_LOAD && address - header->p_vaddr < header->p_filesz)
			return true;
	}
	return false;
}

Elf_Data *image_read(Elf *elf, uint64_t address, uint64_t size)
{
	GElf_Phdr header;
	uint64_t skip;

	if (!find_load(elf, address, &header))
		return NULL;
	skip = address - header.p_vaddr;
	return elf_getdata_rawchunk(elf, (int64_t)(header.p_offset + skip),
				    MIN(size, header.p_filesz - skip), ELF_T_BYTE);
}

bool image_offset_of(Elf *elf, uint64_t address, uint64_t *offset)
{
	GElf_Phdr header;

	if (!find_load(elf, address, &header))
		return false;
	*offset = address - header.p_vaddr + header.p_offset;
	return true;
}

static bool read_exactly(Elf *elf, uint64_t address, void *to, size_t size)
{
	Elf_Data *data = image_read(elf, address, size);

	if (!data || data->d_size != size)
		return false;
	memcpy(to, data->d_buf, size);
	return true;
}

static bool is_named(Elf *elf, uint64_t address, const char *name)
{
	Elf_Data *data = image_read(elf, address, strlen(name) + 1);

	return data && data->d_size == strlen(name) + 1 && !memcmp(data->d_buf, name, data->d_size);
}

bool image_find_export(Elf *elf, const char *name, GElf_Sym *symbol)
{
	struct {
		uint32_t nr_buckets, first_symbol, nr_filter_words, filter_shift;
	} head;
	uint32_t hash = elf_gnu_hash(name), index, link = 0;
	GElf_Shdr table, symbols, names;
	uint64_t buckets, chains;

	if (!image_find_section(elf, ".gnu.hash", &table) ||
	    !gelf_getshdr(elf_getscn(elf, table.sh_link), &symbols) ||
	    !gelf_getshdr(elf_getscn(elf, symbols.sh_link), &names) ||
	    !read_exactly(elf, table.sh_addr, &head, sizeof(head)) || !head.nr_buckets)
		return false;
	buckets = table.sh_addr + sizeof(head) + head.nr_filter_words * sizeof(uint64_t);
	chains = buckets + head.nr_buckets * sizeof(index);
	if (!read_exactly(elf, buckets + hash % head.nr_buckets * sizeof(index), &index,
			  sizeof(index)) ||
	    index < head.first_symbol)
		return false;
	/* A link is its symbol's hash, but for the lowest bit, which ends the chain. */
	for (int i = 0; i < MAX_CHAIN && !(link & 1); i++, index++) {
		if (!read_exactly(elf, chains + (index - head.first_symbol) * sizeof(link), &link,
				  sizeof(link)))
			return false;
		if ((link | 1) == (hash | 1) &&
		    read_exactly(elf, symbols.sh_addr + index * sizeof(*symbol), symbol,
				 sizeof(*symbol)) &&
		    is_named(elf, names.sh_addr + symbol->st_name, name))
			return symbol->st_shndx != SHN_UNDEF;
	}
	return false;
}
