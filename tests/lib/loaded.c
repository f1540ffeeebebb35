// SPDX-License-Identifier: MIT
#include "lib/loaded.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "events/rules.h"
#include "journal/journal.h"

/* All that the collectors' rules need of the journal. */
void *journal_map_private(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void journal_unmap_private(void *memory, size_t size)
{
	munmap(memory, size);
}

static void load_segments(struct loaded_file *file, const char *contents)
{
	const Elf64_Phdr *segment;
	uint64_t end = 0;

	for (segment = file->first_segment; segment != file->end_of_segments; segment++)
		end = MAX(end, segment->p_vaddr + segment->p_filesz);
	file->bias = (uintptr_t)journal_map_private(end);
	for (segment = file->first_segment; segment != file->end_of_segments; segment++) {
		uint8_t *place = (uint8_t *)(file->bias + segment->p_vaddr);

		if (segment->p_type == PT_LOAD)
			memcpy(place, contents + segment->p_offset, segment->p_filesz);
		if (segment->p_type == PT_GNU_EH_FRAME)
			file->index = place;
	}
}

static struct loaded_file *load(const char *path)
{
	struct loaded_file *file = g_new0(struct loaded_file, 1);
	char *contents = (char *)getauxval(AT_SYSINFO_EHDR);
	const Elf64_Ehdr *header;
	struct stat status = { 0 };

	if (*path == '/' &&
	    (stat(path, &status) || !g_file_get_contents(path, &contents, NULL, NULL)))
		g_error("%s cannot be read", path);
	header = (const Elf64_Ehdr *)contents;
	file->first_segment = (const Elf64_Phdr *)(contents + header->e_phoff);
	file->end_of_segments = file->first_segment + header->e_phnum;
	load_segments(file, contents);
	file->entry = file->bias + header->e_entry;
	file->path = path;
	file->inode = status.st_ino;
	file->cache = g_new0(struct rule_cache, 1);
	return file;
}

static const struct loaded_file *find_file(const char *path)
{
	static GHashTable *files;

	if (!files)
		files = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_contains(files, path))
		g_hash_table_insert(files, (void *)path, load(path));
	return g_hash_table_lookup(files, path);
}

enum profctl_unwind_result loaded_step(struct profctl_unwind_cursor *cursor, const char *path,
				       uint64_t offset, struct profctl_unwind_memory *memory)
{
	struct profctl_unwind_rule rule = { .kind = PROFCTL_UNWIND_FRAME_POINTER };
	const struct loaded_file *file = *path ? find_file(path) : NULL;

	offset -= !cursor->interrupted;
	for (const Elf64_Phdr *segment = file ? file->first_segment : NULL;
	     file && segment != file->end_of_segments; segment++) {
		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
			rule = rule_find(file,
					 file->bias + segment->p_vaddr + offset - segment->p_offset,
					 cursor->interrupted);
	}
	return rule_step(cursor, &rule, memory);
}
