// SPDX-License-Identifier: MIT
#include "base/section.h"

#include <string.h>

#include "base/decompress.h"

/* It came with glibc 2.37, and libelf decompresses it only from 0.189 on, if built to. */
#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

#define GNU_PREFIX ".zdebug_"

/* What a .zdebug section starts with, until it is decompressed. */
struct gnu_header {
	char magic[4];
	uint64_t big_endian_size;
} __attribute__((packed));

static const char *name_of(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	return elf_getshdrstrndx(elf, &names) ? "" : elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Scn *section_find(Elf *elf, const char *name, Elf_Scn *after)
{
	GElf_Shdr header;

	while ((after = elf_nextscn(elf, after))) {
		const char *own;

		if (!gelf_getshdr(after, &header) || header.sh_type == SHT_NOBITS)
			continue;
		own = name_of(elf, &header);
		if (!strcmp(own, name) ||
		    (g_str_has_prefix(own, GNU_PREFIX) && !strcmp(own + strlen(".z"), name + 1)))
			break;
	}
	return after;
}

static GBytes *fail_in_libelf(GError **error)
{
	error_fail(error, "is damaged (%s)", elf_errmsg(-1));
	return NULL;
}

static GBytes *read_plain(Elf_Scn *section, GError **error)
{
	const Elf_Data *data = elf_getdata(section, NULL);

	return data ? g_bytes_new_static(data->d_buf, data->d_size) : fail_in_libelf(error);
}

/* zlib is left to libelf, which can free the compressed bytes afterwards. */
static GBytes *read_compressed(Elf *elf, Elf_Scn *section, const Elf_Data *data, GError **error)
{
	size_t skip = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT);
	GElf_Chdr header;

	if (!gelf_getchdr(section, &header))
		return fail_in_libelf(error);
	if (header.ch_type == ELFCOMPRESS_ZSTD)
		return decompress_zstd((const char *)data->d_buf + skip, data->d_size - skip,
				       header.ch_size, error);
	if (header.ch_type != ELFCOMPRESS_ZLIB) {
		error_fail(error, "is compressed by method %u, which is neither zlib nor zstd",
			   header.ch_type);
		return NULL;
	}
	if (!decompress_check_size(header.ch_size, data->d_size - skip, error))
		return NULL;
	return elf_compress(section, 0, 0) < 0 ? fail_in_libelf(error) : read_plain(section, error);
}

static GBytes *read_gnu_compressed(Elf_Scn *section, const Elf_Data *data, GError **error)
{
	const struct gnu_header *header = data->d_buf;

	if (data->d_size < sizeof(*header) || memcmp(header->magic, "ZLIB", sizeof(header->magic)))
		return read_plain(section, error);
	if (!decompress_check_size(GUINT64_FROM_BE(header->big_endian_size),
				   data->d_size - sizeof(*header), error))
		return NULL;
	return elf_compress_gnu(section, 0, 0) < 0 ? fail_in_libelf(error) :
						     read_plain(section, error);
}

GBytes *section_read(Elf *elf, Elf_Scn *section, GError **error)
{
	const Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header;

	if (!data || !gelf_getshdr(section, &header))
		return fail_in_libelf(error);
	if (header.sh_flags & SHF_COMPRESSED)
		return read_compressed(elf, section, data, error);
	if (g_str_has_prefix(name_of(elf, &header), GNU_PREFIX))
		return read_gnu_compressed(section, data, error);
	return read_plain(section, error);
}
