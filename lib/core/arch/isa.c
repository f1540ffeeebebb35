// SPDX-License-Identifier: MIT
#include "arch/isa.h"

#include "arch/isa_arm64.h"
#include "arch/isa_x86.h"

static const struct isa *const isas[] = { &isa_x86_64, &isa_x86_32, &isa_arm64 };

const struct isa *isa_of(Elf *elf, GError **error)
{
	GElf_Ehdr header = {};

	gelf_getehdr(elf, &header);
	for (size_t i = 0; i < G_N_ELEMENTS(isas); i++) {
		if (isas[i]->machine == header.e_machine)
			return isas[i];
	}
	error_fail(error, "is code neither for x86 nor for arm64");
	return NULL;
}

bool isa_open_capstone(const struct isa *isa, csh *handle, GError **error)
{
	if (cs_open(isa->capstone_arch, isa->capstone_mode, handle) != CS_ERR_OK)
		return error_fail(error, "cannot load the disassembler; install libcapstone%d",
				  CS_API_MAJOR);
	cs_option(*handle, CS_OPT_DETAIL, CS_OPT_ON);
	return true;
}
