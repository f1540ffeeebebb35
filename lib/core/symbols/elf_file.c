// SPDX-License-Identifier: MIT
#include "symbols/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <elfutils/libdwelf.h>

#include "base/decompress.h"
#include "base/section.h"
#include "symbols/symbols.h"

/*
 * A mapped file that someone truncates raises SIGBUS, which would cost the user the profile. So
 * only files whose sections are too large to copy are mapped.
 */
#define MAX_COPIED_SIZE (512 << 20)
#define EMBEDDED_SECTION ".gnu_debugdata"

char *build_id_format(const void *bytes, size_t size)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < size; i++)
		g_string_append_printf(text, "%02x", ((const uint8_t *)bytes)[i]);
	return g_string_free(text, FALSE);
}

/* Takes over @fd and @image. */
static struct elf_file *elf_file_new(Elf *elf, int fd, void *image, const char *path)
{
	g_autoptr(ElfFile) file = g_new(struct elf_file, 1);
	const void *build_id;
	GElf_Ehdr header;
	ssize_t size;

	*file = (struct elf_file){ .elf = elf, .path = g_strdup(path), .fd = fd, .image = image };
	if (!gelf_getehdr(elf, &header))
		return NULL;
	size = dwelf_elf_gnu_build_id(elf, &build_id);
	if (size > 0)
		file->build_id = build_id_format(build_id, size);
	return g_steal_pointer(&file);
}

struct elf_file *elf_file_open_fd(int fd, const char *path, GError **error)
{
	struct elf_file *file;
	struct stat status;
	Elf_Cmd access;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode)) {
		error_fail(error, "%s is not a regular file", path);
		return NULL;
	}
	fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0) {
		error_fail(error, "cannot open %s: %s", path, g_strerror(errno));
		return NULL;
	}
	elf_version(EV_CURRENT);
	access = status.st_size > MAX_COPIED_SIZE ? ELF_C_READ_MMAP : ELF_C_READ;
	file = elf_file_new(elf_begin(fd, access, NULL), fd, NULL, path);
	if (!file)
		error_fail(error, "%s is not an ELF file", path);
	return file;
}

struct elf_file *elf_file_open(const char *path, GError **error)
{
	struct elf_file *file;
	struct stat status;
	int fd;

	/* Paths come from profiles and binaries, and merely opening a device can have effects. */
	if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		error_fail(error, "%s is not a regular file", path);
		return NULL;
	}
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0) {
		error_fail(error, "cannot open %s: %s", path, g_strerror(errno));
		return NULL;
	}
	file = elf_file_open_fd(fd, path, error);
	close(fd);
	return file;
}

struct elf_file *elf_file_open_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	size_t size;
	void *image;

	if (!header)
		return NULL;
	/* The section headers come last. */
	size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	image = g_memdup2(header, size);
	elf_version(EV_CURRENT);
	return elf_file_new(elf_memory(image, size), -1, image, "");
}

GBytes *elf_file_read(const struct elf_file *file, Elf_Scn *section, const char *name,
		      GError **error)
{
	GBytes *bytes = section_read(file->elf, section, error);

	if (!bytes)
		g_prefix_error(error, "%s in %s ", name, file->path);
	return bytes;
}

static struct elf_file *unpack_embedded(const struct elf_file *file, Elf_Scn *section,
					GError **error)
{
	g_autoptr(GBytes) packed = section_read(file->elf, section, error);
	g_autoptr(ElfFile) embedded = NULL;
	GBytes *bytes = NULL;
	size_t size;
	void *image;

	if (packed)
		bytes = decompress_xz(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
				      error);
	if (!bytes)
		return NULL;
	image = g_bytes_unref_to_data(bytes, &size);
	embedded = elf_file_new(elf_memory(image, size), -1, image, file->path);
	if (!embedded || !elf_file_has_symbols(embedded))
		error_fail(error, "holds no ELF file with symbols");
	else if (embedded->build_id && file->build_id && strcmp(embedded->build_id, file->build_id))
		error_fail(error, "is of another build");
	else
		return g_steal_pointer(&embedded);
	return NULL;
}

struct elf_file *elf_file_open_embedded(const struct elf_file *file, GError **error)
{
	Elf_Scn *section = section_find(file->elf, EMBEDDED_SECTION, NULL);
	struct elf_file *embedded = section ? unpack_embedded(file, section, error) : NULL;

	if (section && !embedded)
		g_prefix_error(error, EMBEDDED_SECTION " in %s ", file->path);
	return embedded;
}

void elf_file_end_reading(struct elf_file *file)
{
	elf_cntl(file->elf, ELF_C_FDDONE);
	close(file->fd);
	file->fd = -1;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	g_free(file->image);
	g_free(file->build_id);
	g_free(file->path);
	g_free(file);
}

Elf_Scn *elf_file_section_of_type(const struct elf_file *file, GElf_Word type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(file->elf, section))) {
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	}
	return section;
}

bool elf_file_has_code(const struct elf_file *file)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(file->elf, section))) {
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
			return header.sh_type != SHT_NOBITS;
	}
	/* Only a file that is meant to run can do without section headers. */
	return !elf_nextscn(file->elf, NULL);
}

bool elf_file_has_symbols(const struct elf_file *file)
{
	GElf_Shdr header;

	return elf_file_section_of_type(file, SHT_SYMTAB, &header);
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	return section_find(file->elf, ".debug_info", NULL);
}

char *build_id_read(int fd)
{
	g_autoptr(ElfFile) file = elf_file_open_fd(fd, "", NULL);

	return file ? g_steal_pointer(&file->build_id) : NULL;
}

bool elf_file_for_each_symbol(const struct elf_file *file, GElf_Word type, elf_symbol_fn visit,
			      void *data)
{
	GElf_Shdr header;
	Elf_Scn *section = file ? elf_file_section_of_type(file, type, &header) : NULL;
	Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (name && symbol.st_shndx != SHN_UNDEF)
			visit(name, &symbol, data);
	}
	return symbols;
}
