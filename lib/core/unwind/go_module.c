// SPDX-License-Identifier: MIT
#include "unwind/go_module.h"

#include <string.h>

#include <glib.h>

#include "unwind/image.h"

/* The parts of the table follow each other, with at most this much of header or padding between. */
#define MAX_GAP 128

struct slice {
	uint64_t start, length, capacity;
};

/* The start of moduledata, in Go's runtime package. */
struct module_data {
	uint64_t header;
	struct slice names, units, files, changes, records, index;
	uint64_t buckets, first_pc, last_pc, text;
	uint64_t bounds[15];
	uint64_t data_1_18, unused, data_1_20;
};

bool go_is_program(Elf *elf)
{
	GElf_Shdr header;

	return image_find_section(elf, ".go.buildinfo", &header) ||
	       image_find_section(elf, ".note.go.buildid", &header);
}

static bool follows(const struct slice *slice, uint64_t end)
{
	return slice->start - end <= MAX_GAP && slice->length && slice->length == slice->capacity;
}

static bool is_module(const struct module_data *data)
{
	return follows(&data->names, data->header) &&
	       follows(&data->units, data->names.start + data->names.length) &&
	       data->index.start == data->records.start && data->header < data->records.start &&
	       data->text && data->text <= data->first_pc && data->first_pc < data->last_pc;
}

/* In a position-independent file, a linker need not store pointers anywhere but in relocations. */
static void relocate(Elf *elf, const GElf_Phdr *segment, uint64_t *words, size_t count)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Rela entry;

	while ((section = elf_nextscn(elf, section))) {
		Elf_Data *entries;

		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
		    !(header.sh_flags & SHF_ALLOC))
			continue;
		entries = elf_getdata(section, NULL);
		for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
			uint64_t at = (entry.r_offset - segment->p_vaddr) / sizeof(*words);

			if (!GELF_R_SYM(entry.r_info) && at < count)
				words[at] = entry.r_addend;
		}
	}
}

static bool search_segment(Elf *elf, GElf_Phdr *segment, struct go_module *module)
{
	uint64_t skip = -segment->p_vaddr % sizeof(uint64_t);
	g_autofree uint64_t *words = NULL;
	Elf_Data *bytes;
	size_t count;

	segment->p_vaddr += skip;
	bytes = image_read(elf, segment->p_vaddr, segment->p_filesz);
	if (!bytes || bytes->d_size < sizeof(struct module_data))
		return false;
	words = g_memdup2(bytes->d_buf, bytes->d_size);
	count = bytes->d_size / sizeof(*words);
	relocate(elf, segment, words, count);
	for (size_t i = 0; i + sizeof(struct module_data) / sizeof(*words) <= count; i++) {
		const struct module_data *data = (const void *)(words + i);

		if (!is_module(data))
			continue;
		*module = (struct go_module){ data->header,
					      data->records.start + data->records.length,
					      data->text, data->data_1_18, data->data_1_20 };
		return true;
	}
	return false;
}

bool go_find_module(Elf *elf, struct go_module *module)
{
	GElf_Phdr segment;

	if (gelf_getclass(elf) != ELFCLASS64 || !go_is_program(elf))
		return false;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_W &&
		    search_segment(elf, &segment, module))
			return true;
	}
	return false;
}
