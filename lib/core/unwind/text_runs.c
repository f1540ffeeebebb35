// SPDX-License-Identifier: MIT
#include "unwind/text_runs.h"

/* Code is in the same order in the file as in memory; a run that breaks this is left out. */
static void add_run(GArray *runs, const struct text_run *run, uint64_t file_size)
{
	if (!run->size || run->offset > file_size || run->size > file_size - run->offset ||
	    run->address > INT64_MAX)
		return;
	if (runs->len) {
		const struct text_run *last = &g_array_index(runs, struct text_run, runs->len - 1);

		if (run->offset < last->offset + last->size ||
		    run->address < last->address + last->size)
			return;
	}
	g_array_append_val(runs, *run);
}

/* Sections are preferred, because an executable segment may hold read-only data too. */
GArray *text_runs_find(Elf *elf, uint64_t file_size)
{
	GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct text_run));
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		struct text_run run = { header.sh_addr, header.sh_offset, header.sh_size, NULL };

		if (header.sh_type == SHT_PROGBITS && header.sh_flags & SHF_EXECINSTR)
			add_run(runs, &run, file_size);
	}
	if (runs->len)
		return runs;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		struct text_run run = { segment.p_vaddr, segment.p_offset, segment.p_filesz, NULL };

		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			add_run(runs, &run, file_size);
	}
	return runs;
}
