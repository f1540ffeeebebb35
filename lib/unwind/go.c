// SPDX-License-Identifier: MIT
#include "unwind/go.h"

#include <string.h>

#include <dwarf.h>

#include "unwind/eh_frame.h"
#include "unwind/image.h"

#define PACKAGE "runtime."

static const uint8_t no_caller[] = { DW_CFA_undefined, EH_FRAME_RETURN_COLUMN };

static const struct eh_frame_cie stack_start = {
	.instructions = { no_caller, no_caller + sizeof(no_caller) },
	.return_register = EH_FRAME_RETURN_COLUMN,
};

/* With no instructions it says nothing of the caller, so the stack is marked as broken. */
static const struct eh_frame_cie stack_switch = {
	.instructions = { no_caller, no_caller },
	.return_register = EH_FRAME_RETURN_COLUMN,
};

static const struct {
	const char *name;
	const struct eh_frame_cie *cie;
} functions[] = {
	{ "goexit", &stack_start },	  { "mstart", &stack_start },
	{ "rt0_go", &stack_start },	  { "asmcgocall", &stack_switch },
	{ "cgocallback", &stack_switch }, { "mcall", &stack_switch },
	{ "morestack", &stack_switch },	  { "nanotime1", &stack_switch },
	{ "systemstack", &stack_switch }, { "walltime", &stack_switch },
};

static const struct eh_frame_cie *find_cie(const char *name)
{
	if (!name || !g_str_has_prefix(name, PACKAGE))
		return NULL;
	name += strlen(PACKAGE);
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		size_t length = strlen(functions[i].name);

		if (!strncmp(name, functions[i].name, length) &&
		    (!name[length] || !strcmp(name + length, ".abi0")))
			return functions[i].cie;
	}
	return NULL;
}

void go_add_fdes(Elf *elf, GArray *fdes)
{
	GElf_Shdr header;
	Elf_Data *symbols;
	GElf_Sym symbol;

	if (!image_find_section(elf, ".note.go.buildid", &header))
		return;
	symbols = elf_getdata(image_find_section(elf, ".symtab", &header), NULL);
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		struct eh_frame_fde fde = {
			.start = symbol.st_value,
			.end = symbol.st_value + symbol.st_size,
			.cie = find_cie(elf_strptr(elf, header.sh_link, symbol.st_name)),
			.instructions = stack_switch.instructions,
		};

		if (fde.cie && fde.start < fde.end)
			g_array_append_val(fdes, fde);
	}
}
