// SPDX-License-Identifier: MIT
#include "collect/object.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "arch/cpu.h"
#include "unwind/image.h"

/* As in the kernel. */
#define MAX_INTERPRETERS 5
#define FIRST_LINE_SIZE 256

#define CHUNK_SIZE (1U << 20)

static char *find_interpreter(const char *path)
{
	FILE *script = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
	char line[FIRST_LINE_SIZE], *name;
	bool is_script;

	if (!script)
		return NULL;
	is_script = fgets(line, sizeof(line), script) && g_str_has_prefix(line, "#!");
	fclose(script);
	if (!is_script)
		return NULL;
	name = g_strchug(line + strlen("#!"));
	return g_strndup(name, strcspn(name, " \t\n"));
}

struct elf_file *object_open_program(const char *name)
{
	g_autofree char *path = g_find_program_in_path(name);

	for (int i = 0; path && i < MAX_INTERPRETERS; i++) {
		char *interpreter = find_interpreter(path);

		if (!interpreter)
			return elf_file_open(path, NULL);
		g_free(path);
		path = interpreter;
	}
	return NULL;
}

char *object_linker(const struct elf_file *file)
{
	const Elf_Data *path;
	GElf_Phdr segment;

	if (!image_find_segment(file->elf, PT_INTERP, &segment))
		return NULL;
	path = image_read(file->elf, segment.p_vaddr, segment.p_filesz);
	return path ? g_strndup(path->d_buf, path->d_size) : g_strdup("");
}

bool object_is_native(const struct elf_file *file)
{
	GElf_Ehdr header;

	return gelf_getehdr(file->elf, &header) && header.e_machine == ARCH_ELF_MACHINE &&
	       gelf_getclass(file->elf) == ELFCLASS64;
}

bool object_is_go(const struct elf_file *file)
{
	GElf_Shdr header;

	return image_find_section(file->elf, ".go.buildinfo", &header) ||
	       image_find_section(file->elf, ".note.go.buildid", &header);
}

bool object_is_privileged(const struct elf_file *file)
{
	struct stat status;

	return (!fstat(file->fd, &status) && status.st_mode & (S_ISUID | S_ISGID)) ||
	       fgetxattr(file->fd, "security.capability", NULL, 0) > 0;
}

static unsigned int search_table(const struct elf_file *file, GElf_Word type,
				 const char *const *names)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file_section_of_type(file, type, &header);
	Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
	unsigned int found = 0;
	GElf_Sym symbol;

	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (!name || !g_strv_contains(names, name))
			continue;
		if (symbol.st_shndx == SHN_UNDEF)
			found |= SYMBOL_IMPORTED;
		else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
			found |= SYMBOL_DEFINED | (type == SHT_DYNSYM ? SYMBOL_EXPORTED : 0);
	}
	return found;
}

unsigned int object_find_functions(const struct elf_file *file, const char *const *names)
{
	return search_table(file, SHT_DYNSYM, names) | search_table(file, SHT_SYMTAB, names);
}

/* In pieces that overlap, since a browser has hundreds of megabytes of code. */
static bool search_segment(int fd, const GElf_Phdr *segment, uint32_t number)
{
	g_autofree uint8_t *code = g_malloc(CHUNK_SIZE + OBJECT_CALL_DISTANCE);

	for (uint64_t done = 0; done < segment->p_filesz; done += CHUNK_SIZE) {
		ssize_t size =
			pread(fd, code,
			      MIN(segment->p_filesz - done, CHUNK_SIZE + OBJECT_CALL_DISTANCE),
			      (off_t)(segment->p_offset + done));

		if (size <= 0)
			return false;
		if (object_code_makes_system_call(code, size, number))
			return true;
	}
	return false;
}

bool object_makes_system_call(const struct elf_file *file, uint32_t number)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    search_segment(file->fd, &segment, number))
			return true;
	}
	return false;
}
