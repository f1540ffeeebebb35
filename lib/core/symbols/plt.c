// SPDX-License-Identifier: MIT
/*
 * PLT stubs have no symbols. Linkers order them in different ways, but each stub jumps through one
 * slot of the GOT, and that slot's relocation names the function.
 */
#include "symbols/plt.h"

#include "arch/isa.h"
#include "unwind/image.h"

const char *const plt_sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt", NULL };

struct plt_reader {
	const struct elf_file *file;
	const struct isa *isa;
	uint64_t got;
	GArray *stubs;
	GHashTable *stub_of_slot; /* address -> 1 + index into @stubs */
};

static void find_stubs(struct plt_reader *reader, const char *section_name)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(image_find_section(reader->file->elf, section_name, &header),
				     NULL);

	for (size_t at = 0; data && data->d_buf && at < data->d_size;) {
		const struct isa_plt rest = { (const uint8_t *)data->d_buf + at, data->d_size - at,
					      header.sh_addr + at, reader->got };
		struct plt_stub stub = { .address = rest.address };
		uint64_t slot;

		stub.size = reader->isa->read_stub(&rest, &slot);
		at += stub.size;
		if (!slot)
			continue;
		g_array_append_val(reader->stubs, stub);
		g_hash_table_insert(reader->stub_of_slot, GSIZE_TO_POINTER(slot),
				    GUINT_TO_POINTER(reader->stubs->len));
	}
}

static const char *symbol_name(Elf *elf, size_t table_index, size_t index)
{
	Elf_Scn *table = elf_getscn(elf, table_index);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(table, &header) ||
	    !gelf_getsym(elf_getdata(table, NULL), (int)index, &symbol))
		return NULL;
	return elf_strptr(elf, header.sh_link, symbol.st_name);
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, relocation);
	if (!gelf_getrel(data, index, &plain))
		return false;
	*relocation = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

static void name_stubs(struct plt_reader *reader, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Rela relocation;

	for (int i = 0; data && read_relocation(data, i, &relocation); i++) {
		size_t symbol = GELF_R_SYM(relocation.r_info);
		struct plt_stub *stub;
		void *number;

		if (!symbol && GELF_R_TYPE(relocation.r_info) != reader->isa->ifunc_relocation)
			continue;
		number = g_hash_table_lookup(reader->stub_of_slot,
					     GSIZE_TO_POINTER(relocation.r_offset));
		if (!number)
			continue;
		stub = &g_array_index(reader->stubs, struct plt_stub, GPOINTER_TO_UINT(number) - 1);
		if (symbol)
			stub->name = symbol_name(reader->file->elf, header->sh_link, symbol);
		else
			stub->resolver = relocation.r_addend;
	}
}

GArray *plt_read(const struct elf_file *file)
{
	g_autoptr(GHashTable) stub_of_slot = g_hash_table_new(NULL, NULL);
	struct plt_reader reader = {
		.file = file,
		.isa = isa_of(file->elf, NULL),
		.stubs = g_array_new(FALSE, FALSE, sizeof(struct plt_stub)),
		.stub_of_slot = stub_of_slot,
	};
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	if (!reader.isa || !reader.isa->read_stub)
		return reader.stubs;
	if (image_find_section(file->elf, ".got.plt", &header) ||
	    image_find_section(file->elf, ".got", &header))
		reader.got = header.sh_addr;
	for (const char *const *name = plt_sections; *name; name++)
		find_stubs(&reader, *name);
	while (reader.stubs->len && (section = elf_nextscn(file->elf, section))) {
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_ALLOC) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
			name_stubs(&reader, section, &header);
	}
	return reader.stubs;
}
