// SPDX-License-Identifier: MIT
#include "capture/globals.h"

#include <inttypes.h>

#include "base/demangle.h"
#include "symbols/elf_file.h"
#include "symbols/range_table.h"

struct globals {
	struct elf_file *file;
	GArray *segments; /* GElf_Phdr, those that are loaded */
	GArray *symbols; /* a range table of names, which are the file's */
	bool are_permanent;
};

static void add_variable(const char *name, const GElf_Sym *symbol, void *symbols)
{
	if (GELF_ST_TYPE(symbol->st_info) == STT_OBJECT)
		range_table_add(symbols, symbol->st_value, symbol->st_value + symbol->st_size,
				(void *)name);
}

struct globals *globals_read(int fd)
{
	struct elf_file *file = elf_file_open_fd(fd, "", NULL);
	struct globals *globals;
	GElf_Ehdr header;
	GElf_Phdr segment;

	if (!file)
		return NULL;
	globals = g_new(struct globals, 1);
	*globals = (struct globals){ file, g_array_new(FALSE, FALSE, sizeof(segment)),
				     range_table_new(),
				     gelf_getehdr(file->elf, &header) && header.e_type == ET_EXEC };
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		globals->are_permanent |= segment.p_type == PT_INTERP;
		if (segment.p_type == PT_LOAD)
			g_array_append_val(globals->segments, segment);
	}
	if (!elf_file_for_each_symbol(file, SHT_SYMTAB, add_variable, globals->symbols))
		elf_file_for_each_symbol(file, SHT_DYNSYM, add_variable, globals->symbols);
	range_table_sort(globals->symbols);
	elf_file_end_reading(file);
	return globals;
}

void globals_free(struct globals *globals)
{
	if (!globals)
		return;
	g_array_unref(globals->symbols);
	g_array_unref(globals->segments);
	elf_file_close(globals->file);
	g_free(globals);
}

bool globals_are_permanent(const struct globals *globals)
{
	return globals->are_permanent;
}

bool globals_find_shift(const struct globals *globals, uint64_t offset, uint64_t *shift)
{
	for (guint i = 0; i < globals->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(globals->segments, GElf_Phdr, i);

		*shift = segment->p_vaddr - segment->p_offset;
		if (segment->p_flags & PF_X && offset - segment->p_offset < segment->p_filesz)
			return true;
	}
	return false;
}

bool globals_hold(const struct globals *globals, uint64_t address)
{
	for (guint i = 0; i < globals->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(globals->segments, GElf_Phdr, i);

		if (address - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

char *globals_name(const struct globals *globals, uint64_t address)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	g_autofree char *symbol = NULL;
	g_autofree char *spelt = NULL;
	const struct range *range;

	range_table_find(globals->symbols, address, address + 1, found);
	if (!found->len)
		return NULL;
	range = found->pdata[0];
	symbol = g_strndup(range->item, strcspn(range->item, "@"));
	spelt = demangle(symbol);
	if (address == range->low)
		return g_strdup(spelt ?: symbol);
	return g_strdup_printf("%s+%" PRIu64, spelt ?: symbol, address - range->low);
}
