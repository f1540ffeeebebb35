// SPDX-License-Identifier: GPL-2.0-only
/* Reads a file's segments and its GNU build ID. The kernel's own reader is not exported. */

#include <linux/elf.h>
#include <linux/highmem.h>
#include <linux/pagemap.h>

#include "code.h"

#define NT_GNU_BUILD_ID 3

/* Whatever the file claims to hold. A real one takes about twenty. */
#define MAX_READS 96

struct elf_file {
	struct address_space *mapping;
	int reads_left;
};

/*
 * From the page cache only, so that a slow or hostile file system cannot hold a scout up. The
 * notes are nearly always in the first page, which the loader has just read.
 */
static bool read_cached(struct elf_file *file, u64 offset, void *to, size_t size)
{
	if (file->reads_left-- <= 0)
		return false;
	while (size) {
		struct page *page = find_get_page(file->mapping, offset >> PAGE_SHIFT);
		size_t part = min_t(size_t, size, PAGE_SIZE - offset_in_page(offset));
		bool valid = page && PageUptodate(page);

		if (valid)
			memcpy_from_page(to, page, offset_in_page(offset), part);
		if (page)
			put_page(page);
		if (!valid)
			return false;
		offset += part;
		to += part;
		size -= part;
	}
	return true;
}

static u32 search_notes(struct elf_file *file, const Elf64_Phdr *segment, u8 *build_id)
{
	u64 alignment = segment->p_align == 8 ? 8 : 4, at = 0;
	struct {
		Elf64_Nhdr header;
		char name[sizeof("GNU")];
	} note;

	while (at + sizeof(note) <= segment->p_filesz) {
		u32 size;

		if (!read_cached(file, segment->p_offset + at, &note, sizeof(note)))
			break;
		size = note.header.n_descsz;
		at = ALIGN(at + sizeof(note.header) + note.header.n_namesz, alignment);
		if (note.header.n_type == NT_GNU_BUILD_ID &&
		    note.header.n_namesz == sizeof(note.name) &&
		    !memcmp(note.name, "GNU", sizeof(note.name)) && size <= PROFCTL_BUILD_ID_SIZE)
			return read_cached(file, segment->p_offset + at, build_id, size) ? size : 0;
		at = ALIGN(at + size, alignment);
	}
	return 0;
}

union elf_header {
	Elf32_Ehdr narrow;
	Elf64_Ehdr wide;
};

static bool read_segment(struct elf_file *file, const union elf_header *header, unsigned int index,
			 Elf64_Phdr *segment)
{
	Elf32_Phdr narrow;

	if (header->wide.e_ident[EI_CLASS] == ELFCLASS64)
		return index < header->wide.e_phnum &&
		       read_cached(file, header->wide.e_phoff + index * sizeof(*segment), segment,
				   sizeof(*segment));

	if (index >= header->narrow.e_phnum ||
	    !read_cached(file, header->narrow.e_phoff + index * sizeof(narrow), &narrow,
			 sizeof(narrow)))
		return false;
	*segment = (Elf64_Phdr){
		.p_type = narrow.p_type,
		.p_flags = narrow.p_flags,
		.p_offset = narrow.p_offset,
		.p_vaddr = narrow.p_vaddr,
		.p_filesz = narrow.p_filesz,
		.p_align = narrow.p_align,
	};
	return true;
}

static bool read_header(struct elf_file *file, union elf_header *header)
{
	return read_cached(file, 0, header, sizeof(*header)) &&
	       !memcmp(header->wide.e_ident, ELFMAG, SELFMAG);
}

/* Returns its size, or 0. */
u32 profctl_read_build_id(struct file *file, u8 build_id[PROFCTL_BUILD_ID_SIZE])
{
	struct elf_file elf = { file->f_mapping, MAX_READS };
	union elf_header header;
	Elf64_Phdr segment;
	u32 size = 0;

	if (!read_header(&elf, &header))
		return 0;
	for (int i = 0; !size && read_segment(&elf, &header, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			size = search_notes(&elf, &segment, build_id);
	}
	return size;
}

/* Gives the first loadable segments, and returns how many. */
unsigned int profctl_read_segments(struct file *file,
				   struct profctl_segment segments[PROFCTL_MAX_SEGMENTS])
{
	struct elf_file elf = { file->f_mapping, MAX_READS };
	union elf_header header;
	unsigned int count = 0;
	Elf64_Phdr segment;

	if (!read_header(&elf, &header))
		return 0;
	for (int i = 0; count < PROFCTL_MAX_SEGMENTS && read_segment(&elf, &header, i, &segment);
	     i++) {
		if (segment.p_type == PT_LOAD)
			segments[count++] = (struct profctl_segment){
				.address = segment.p_vaddr,
				.offset = segment.p_offset,
				.text_size = segment.p_flags & PF_X ? segment.p_filesz : 0,
			};
	}
	return count;
}
