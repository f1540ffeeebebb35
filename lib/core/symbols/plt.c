// SPDX-License-Identifier: MIT
/*
 * PLT stubs have no symbols. Linkers order them in different ways, but each stub jumps through one
 * slot of the GOT, and that slot's relocation names the function.
 */
#include "symbols/plt.h"

#include "unwind/image.h"

#define SHORT_STUB 8
#define LONG_STUB 16
#define JUMP_SIZE 6

const char *const plt_sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt", NULL };

struct plt_reader {
	const struct elf_file *file;
	bool is_64;
	uint64_t got; /* what %ebx points to in 32-bit code */
	GArray *stubs;
	GHashTable *stub_of_slot; /* address -> 1 + index into @stubs */
};

/* Returns the size of the stub at @code, which has @room bytes, or 0 if there is none. */
static size_t decode_stub(const struct plt_reader *reader, const uint8_t *code, size_t room,
			  uint64_t address, uint64_t *slot)
{
	size_t at = 0;
	int32_t operand;

	if (!memcmp(code, "\xf3\x0f\x1e", 3)) /* endbr */
		at += 4;
	if (code[at] == 0xf2) /* bnd */
		at++;
	if (at + JUMP_SIZE > room || code[at] != 0xff)
		return 0;
	memcpy(&operand, code + at + 2, sizeof(operand));
	operand = GINT32_FROM_LE(operand);
	if (code[at + 1] == 0x25) /* jmp *operand(%rip), or jmp *operand */
		*slot = reader->is_64 ? address + at + JUMP_SIZE + operand : (uint32_t)operand;
	else if (code[at + 1] == 0xa3 && !reader->is_64) /* jmp *operand(%ebx) */
		*slot = reader->got + operand;
	else
		return 0;
	/* A short stub is the jump, filled up with a nop. */
	if (at + JUMP_SIZE < SHORT_STUB && code[SHORT_STUB - 1] == 0x90 && code[JUMP_SIZE] != 0x68)
		return SHORT_STUB;
	return MIN(room, LONG_STUB);
}

static void find_stubs(struct plt_reader *reader, const char *section_name)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(image_find_section(reader->file->elf, section_name, &header),
				     NULL);

	for (size_t at = 0; data && data->d_buf && at + SHORT_STUB <= data->d_size;) {
		struct plt_stub stub = { .address = header.sh_addr + at };
		uint64_t slot;

		stub.size = decode_stub(reader, (const uint8_t *)data->d_buf + at,
					data->d_size - at, stub.address, &slot);
		at += stub.size ?: LONG_STUB;
		if (!stub.size)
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

		if (!symbol && GELF_R_TYPE(relocation.r_info) != R_X86_64_IRELATIVE)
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
		.stubs = g_array_new(FALSE, FALSE, sizeof(struct plt_stub)),
		.stub_of_slot = stub_of_slot,
	};
	Elf_Scn *section = NULL;
	GElf_Ehdr elf_header;
	GElf_Shdr header;

	if (!gelf_getehdr(file->elf, &elf_header) ||
	    (elf_header.e_machine != EM_X86_64 && elf_header.e_machine != EM_386))
		return reader.stubs;
	reader.is_64 = elf_header.e_machine == EM_X86_64;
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
