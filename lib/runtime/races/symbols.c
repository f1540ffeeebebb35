// SPDX-License-Identifier: MIT
/* This runs before libc may be called; see attach.c. */
#include "races/symbols.h"

#include <elf.h>

static const char *const names[NR_TSAN_FUNCTIONS] = {
	[TSAN_ON_REPORT] = TSAN_ON_REPORT_NAME,
	[TSAN_ON_VERDICT] = TSAN_ON_VERDICT_NAME,
	[TSAN_GET_DATA] = "__tsan_get_report_data",
	[TSAN_GET_STACK] = "__tsan_get_report_stack",
	[TSAN_GET_MOP] = "__tsan_get_report_mop",
	[TSAN_GET_LOC] = "__tsan_get_report_loc",
	[TSAN_GET_MUTEX] = "__tsan_get_report_mutex",
	[TSAN_GET_THREAD] = "__tsan_get_report_thread",
	[TSAN_GET_UNIQUE_TID] = "__tsan_get_report_unique_tid",
};

struct image {
	const char *bytes;
	size_t size;
};

struct symbol_table {
	const Elf64_Sym *first, *end;
	const char *names;
	uint64_t names_size;
};

/* NULL unless all of it is in the file. */
static const void *image_at(struct image image, uint64_t offset, uint64_t size, size_t alignment)
{
	if (offset > image.size || size > image.size - offset || offset % alignment)
		return NULL;
	return image.bytes + offset;
}

static bool find_table(struct image image, uint32_t type, struct symbol_table *table)
{
	const Elf64_Ehdr *header = image_at(image, 0, sizeof(*header), 1);
	const Elf64_Shdr *sections = NULL;

	if (header)
		sections = image_at(image, header->e_shoff, header->e_shnum * sizeof(*sections),
				    _Alignof(Elf64_Shdr));
	for (unsigned int i = 0; sections && i < header->e_shnum; i++) {
		const Elf64_Shdr *section = &sections[i];

		if (section->sh_type != type || section->sh_link >= header->e_shnum)
			continue;
		table->names_size = sections[section->sh_link].sh_size;
		table->names = image_at(image, sections[section->sh_link].sh_offset,
					table->names_size, 1);
		table->first = image_at(image, section->sh_offset, section->sh_size,
					_Alignof(Elf64_Sym));
		if (!table->names || !table->first)
			return false;
		table->end = table->first + section->sh_size / sizeof(Elf64_Sym);
		return true;
	}
	return false;
}

static bool is_function(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

static bool is_named(const struct symbol_table *table, const Elf64_Sym *symbol, const char *name)
{
	for (uint64_t at = symbol->st_name; at < table->names_size && table->names[at] == *name;
	     at++, name++) {
		if (!*name)
			return true;
	}
	return false;
}

static bool is_folded(const struct symbol_table *table, uint64_t address, const char *name)
{
	for (const Elf64_Sym *symbol = table->first; symbol < table->end; symbol++) {
		if (symbol->st_value == address && is_function(symbol) &&
		    !is_named(table, symbol, name))
			return true;
	}
	return false;
}

void tsan_symbols_find(const void *file, size_t size, struct tsan_symbol found[NR_TSAN_FUNCTIONS])
{
	const struct image image = { file, size };
	struct symbol_table table;

	if (!find_table(image, SHT_SYMTAB, &table) && !find_table(image, SHT_DYNSYM, &table))
		return;
	for (const Elf64_Sym *symbol = table.first; symbol < table.end; symbol++) {
		for (unsigned int i = 0; i < NR_TSAN_FUNCTIONS && is_function(symbol); i++) {
			if (is_named(&table, symbol, names[i]))
				found[i].address = symbol->st_value;
		}
	}
	for (unsigned int i = 0; i < TSAN_GET_DATA; i++)
		found[i].is_folded = is_folded(&table, found[i].address, names[i]);
}
