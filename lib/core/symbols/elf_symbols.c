// SPDX-License-Identifier: MIT
#include "symbols/elf_symbols.h"

#define VERSION_HIDDEN 0x8000

/* What speaks against an alias, the gravest first. The lowest sum is shown. */
enum {
	RANK_NO_SIZE = 1 << 8,
	RANK_NO_TYPE = 1 << 7,
	RANK_IFUNC = 1 << 6,
	RANK_OLD_VERSION = 1 << 5, /* cfree for free */
	RANK_LOCAL = 1 << 4, /* __GI___libc_write for write */
	RANK_UNDERSCORE = 1 << 1, /* each, up to MAX_UNDERSCORES: __libc_malloc for malloc */
	RANK_WEAK = 1 << 0, /* index for strchr */
};

#define MAX_UNDERSCORES 7

static uint32_t rank_of(const GElf_Sym *symbol, const char *name, GElf_Versym version)
{
	const char *at = strchr(name, '@');
	uint32_t rank = RANK_UNDERSCORE * MIN(strspn(name, "_"), MAX_UNDERSCORES);

	if (!symbol->st_size)
		rank += RANK_NO_SIZE;
	if (GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE)
		rank += RANK_NO_TYPE;
	if (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		rank += RANK_IFUNC;
	if ((version & VERSION_HIDDEN) || (at && at[1] != '@'))
		rank += RANK_OLD_VERSION;
	if (GELF_ST_BIND(symbol->st_info) == STB_LOCAL)
		rank += RANK_LOCAL;
	if (GELF_ST_BIND(symbol->st_info) == STB_WEAK)
		rank += RANK_WEAK;
	return rank;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct elf_symbol *a = left, *b = right;
	size_t a_length, b_length;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	a_length = strcspn(a->name, "@");
	b_length = strcspn(b->name, "@");
	if (a_length != b_length)
		return a_length < b_length ? -1 : 1;
	return strcmp(a->name, b->name);
}

/* Returns the end of the symbol's section, or 0 if the symbol is not of code. */
static uint64_t code_section_end(Elf *elf, const GElf_Sym *symbol, Elf32_Word long_index)
{
	unsigned int type = GELF_ST_TYPE(symbol->st_info);
	size_t index = symbol->st_shndx;
	GElf_Shdr header;

	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return 0;
	if (index == SHN_XINDEX)
		index = long_index;
	else if (index >= SHN_LORESERVE)
		return 0;
	if (!gelf_getshdr(elf_getscn(elf, index), &header) || !(header.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - header.sh_addr >= header.sh_size)
		return 0;
	return header.sh_addr + header.sh_size;
}

/* Assemblers leave local labels, and on some processors marks between code and data. */
static bool is_function_name(const char *name, const GElf_Sym *symbol)
{
	if (!name || !name[0] || name[0] == '@')
		return false;
	return GELF_ST_TYPE(symbol->st_info) != STT_NOTYPE || (name[0] != '.' && name[0] != '$');
}

static Elf_Data *data_of_type(const struct elf_file *file, GElf_Word type)
{
	GElf_Shdr header;

	return elf_getdata(elf_file_section_of_type(file, type, &header), NULL);
}

void elf_symbols_add(GArray *symbols, const struct elf_file *file, GElf_Word type)
{
	Elf_Data *versions = type == SHT_DYNSYM ? data_of_type(file, SHT_GNU_versym) : NULL;
	Elf_Data *indexes = type == SHT_SYMTAB ? data_of_type(file, SHT_SYMTAB_SHNDX) : NULL;
	GElf_Shdr header;
	Elf_Data *table = elf_getdata(elf_file_section_of_type(file, type, &header), NULL);
	Elf32_Word long_index;
	GElf_Sym raw;

	for (int i = 0; table && gelf_getsymshndx(table, indexes, i, &raw, &long_index); i++) {
		struct elf_symbol symbol = {
			.address = raw.st_value,
			.size = raw.st_size,
			.section_end = code_section_end(file->elf, &raw, long_index),
			.name = elf_strptr(file->elf, header.sh_link, raw.st_name),
			.ifunc = GELF_ST_TYPE(raw.st_info) == STT_GNU_IFUNC,
		};
		GElf_Versym version = 0;

		if (!symbol.section_end || !is_function_name(symbol.name, &raw))
			continue;
		if (versions)
			gelf_getversym(versions, i, &version);
		symbol.rank = rank_of(&raw, symbol.name, version);
		g_array_append_val(symbols, symbol);
	}
	g_array_sort(symbols, compare_symbols);
}

GArray *elf_symbols_read(const struct elf_file *file, GElf_Word type)
{
	GArray *symbols = g_array_new(FALSE, FALSE, sizeof(struct elf_symbol));

	elf_symbols_add(symbols, file, type);
	return symbols;
}

static int compare_address(const void *symbol, const void *address)
{
	uint64_t a = ((const struct elf_symbol *)symbol)->address, b = *(const uint64_t *)address;

	return (a > b) - (a < b);
}

const char *elf_symbols_ifunc(const GArray *symbols, uint64_t resolver)
{
	const struct elf_symbol *all = (const void *)symbols->data;
	const char *name = NULL;
	unsigned int i;

	if (!g_array_binary_search((GArray *)symbols, &resolver, compare_address, &i))
		return NULL;
	while (i + 1 < symbols->len && all[i + 1].address == resolver)
		i++;
	for (; i < symbols->len && all[i].address == resolver; i--) {
		if (all[i].ifunc)
			name = all[i].name;
	}
	return name;
}
