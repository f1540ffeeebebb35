// SPDX-License-Identifier: MIT
#include "listing/instructions.h"

#include <inttypes.h>

#include "arch/isa.h"
#include "base/demangle.h"

#define MAX_FUNCTION_MIB 16
#define MNEMONIC_WIDTH 7

struct disassembler {
	const struct isa *isa;
	struct binary *binary;
	csh handle;
	cs_insn *decoded;
	GPtrArray *functions; /* scratch */
};

/* "<+0x10>" in the same function, and "<name>" or "<name+0x10>" in another. */
static void name_target(const struct disassembler *disassembler, uint64_t target, GString *text)
{
	const struct range *function;
	g_autofree char *demangled = NULL;
	bool is_own;
	uint64_t offset;

	binary_functions(disassembler->binary, target, target + 1, disassembler->functions);
	if (disassembler->functions->len != 1)
		return;
	function = disassembler->functions->pdata[0];
	is_own = disassembler->decoded->address - function->low < function->high - function->low &&
		 target != function->low;
	g_string_append(text, " <");
	if (!is_own && function->item) {
		demangled = demangle(function->item);
		g_string_append(text, demangled ?: function->item);
	} else if (!is_own && binary_offset_of(disassembler->binary, function->low, &offset)) {
		g_string_append_printf(text, "fn@0x%" PRIx64, offset);
	}
	if (target != function->low)
		g_string_append_printf(text, "+0x%" PRIx64, target - function->low);
	g_string_append_c(text, '>');
}

static struct instruction decode_one(const struct disassembler *disassembler, const uint8_t *code,
				     size_t size, uint64_t address)
{
	const struct isa *isa = disassembler->isa;
	size_t length = isa->known_length ? isa->known_length(code, size) : 0;
	struct instruction instruction = { .address = address };
	const cs_insn *decoded = disassembler->decoded;
	GString *text = g_string_new(NULL);
	const uint8_t *next = code;
	size_t left = size;
	uint64_t target;

	if (cs_disasm_iter(disassembler->handle, &next, &left, &address, disassembler->decoded) &&
	    (!length || length == decoded->size)) {
		instruction.size = decoded->size;
		g_string_printf(text, "%-*s %s", MNEMONIC_WIDTH, decoded->mnemonic,
				decoded->op_str);
		if (cs_insn_group(disassembler->handle, decoded, CS_GRP_BRANCH_RELATIVE) &&
		    isa->branch_target(decoded, &target)) {
			name_target(disassembler, target, text);
			instruction.target = target;
		}
		instruction.flow = isa->flow(decoded);
	} else {
		instruction.size = length ?: MIN(isa->unit, size);
		instruction.lost = !length && isa->unit == 1;
		if (isa->flow_of_bytes)
			instruction.flow = isa->flow_of_bytes(code, size);
		g_string_printf(text, "%-*s", MNEMONIC_WIDTH, ".byte");
		for (uint32_t i = 0; i < instruction.size; i++)
			g_string_append_printf(text, "%c0x%02x", i ? ',' : ' ', code[i]);
	}
	instruction.text = g_strchomp(g_string_free(text, false));
	return instruction;
}

static bool open_disassembler(struct disassembler *disassembler, bool intel, GError **error)
{
	if (!isa_open_capstone(disassembler->isa, &disassembler->handle, error))
		return false;
	if (disassembler->isa->has_att_syntax && !intel)
		cs_option(disassembler->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	disassembler->decoded = cs_malloc(disassembler->handle);
	return true;
}

static void instruction_clear(void *instruction)
{
	g_free(((struct instruction *)instruction)->text);
}

GArray *instructions_decode(struct binary *binary, uint64_t address, size_t size, bool intel,
			    GError **error)
{
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	struct disassembler disassembler = { .binary = binary, .functions = functions };
	GArray *instructions;
	const uint8_t *code;

	if (size > (size_t)MAX_FUNCTION_MIB << 20) {
		error_fail(error, "it is over the limit of %d MiB of code", MAX_FUNCTION_MIB);
		return NULL;
	}
	code = binary_bytes(binary, address, size);
	if (!code) {
		error_fail(error, "its code is not in %s", binary_file(binary)->path);
		return NULL;
	}
	disassembler.isa = isa_of(binary_file(binary)->elf, error);
	if (!disassembler.isa) {
		g_prefix_error(error, "%s ", binary_file(binary)->path);
		return NULL;
	}
	if (!open_disassembler(&disassembler, intel, error))
		return NULL;

	instructions = g_array_new(false, false, sizeof(struct instruction));
	g_array_set_clear_func(instructions, instruction_clear);
	for (size_t done = 0; done < size;) {
		struct instruction next = decode_one(&disassembler, code + done, size - done,
						     address + done);

		g_array_append_val(instructions, next);
		done += next.size;
	}
	cs_free(disassembler.decoded, 1);
	cs_close(&disassembler.handle);
	return instructions;
}
