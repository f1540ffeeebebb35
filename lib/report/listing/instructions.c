// SPDX-License-Identifier: MIT
#include "listing/instructions.h"

#include <inttypes.h>

#include <capstone.h>

#include "symbols/demangle.h"

#define MAX_FUNCTION_MIB 16
#define MNEMONIC_WIDTH 7

struct machine {
	GElf_Half elf;
	cs_arch arch;
	cs_mode mode;
	unsigned int unit; /* every instruction is a multiple of this long */
};

static const struct machine machines[] = {
	{ EM_X86_64, CS_ARCH_X86, CS_MODE_64, 1 },
	{ EM_386, CS_ARCH_X86, CS_MODE_32, 1 },
	{ EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, 4 },
};

struct decoder {
	const struct machine *machine;
	struct binary *binary;
	csh handle;
	cs_insn *decoded;
	GPtrArray *functions; /* scratch */
};

/* The ModR/M byte at @code, with the SIB byte and the displacement that it calls for. */
static size_t x86_operand_length(const uint8_t *code)
{
	unsigned int mod = code[0] >> 6, base = code[0] & 7;
	bool has_sib = mod != 3 && base == 4;

	if (has_sib)
		base = code[1] & 7;
	if (mod == 2 || (mod == 0 && base == 5))
		return 1 + has_sib + 4;
	return 1 + has_sib + (mod == 1);
}

/*
 * Capstone lacks much of AVX-512, which the string functions of libc are written in, and takes a
 * byte too many for some of the rest. But the length of all that has a VEX or EVEX prefix follows
 * from a few bits. Returns 0 for any other instruction.
 */
static size_t x86_vector_length(const uint8_t *code, size_t size)
{
	static const uint8_t with_immediate[] = { 0x70, 0x71, 0x72, 0x73, 0xc2, 0xc4, 0xc5, 0xc6 };
	const uint8_t vzeroupper = 0x77;
	uint8_t padded[8] = {};
	size_t prefix, length;
	unsigned int map;

	memcpy(padded, code, MIN(size, sizeof(padded)));
	if (code[0] != 0xc5 && code[0] != 0xc4 && code[0] != 0x62)
		return 0;
	prefix = code[0] == 0xc5 ? 2 : code[0] == 0xc4 ? 3 : 4;
	map = code[0] == 0xc5 ? 1 : padded[1] & 7;
	length = prefix + 1;
	if (map != 1 || padded[prefix] != vzeroupper)
		length += x86_operand_length(&padded[length]);
	if (map == 3 ||
	    (map == 1 && memchr(with_immediate, padded[prefix], sizeof(with_immediate))))
		length++;
	return length <= size ? length : 0;
}

static bool find_target(const struct decoder *decoder, uint64_t *target)
{
	const cs_insn *decoded = decoder->decoded;
	const cs_arm64 *arm = &decoded->detail->arm64;
	const cs_x86 *x86 = &decoded->detail->x86;

	if (!cs_insn_group(decoder->handle, decoded, CS_GRP_BRANCH_RELATIVE))
		return false;
	if (decoder->machine->arch == CS_ARCH_X86) {
		*target = x86->operands[0].imm;
		return x86->op_count && x86->operands[0].type == X86_OP_IMM;
	}
	if (!arm->op_count)
		return false;
	*target = arm->operands[arm->op_count - 1].imm;
	return arm->operands[arm->op_count - 1].type == ARM64_OP_IMM;
}

/* "<+0x10>" in the same function, and "<name>" or "<name+0x10>" in another. */
static void name_target(const struct decoder *decoder, uint64_t target, GString *text)
{
	const struct range *function;
	g_autofree char *demangled = NULL;
	bool is_own;
	uint64_t offset;

	binary_functions(decoder->binary, target, target + 1, decoder->functions);
	if (decoder->functions->len != 1)
		return;
	function = decoder->functions->pdata[0];
	is_own = decoder->decoded->address - function->low < function->high - function->low &&
		 target != function->low;
	g_string_append(text, " <");
	if (!is_own && function->item) {
		demangled = demangle(function->item);
		g_string_append(text, demangled ?: function->item);
	} else if (!is_own && binary_offset_of(decoder->binary, function->low, &offset)) {
		g_string_append_printf(text, "fn@0x%" PRIx64, offset);
	}
	if (target != function->low)
		g_string_append_printf(text, "+0x%" PRIx64, target - function->low);
	g_string_append_c(text, '>');
}

static struct instruction decode_one(const struct decoder *decoder, const uint8_t *code,
				     size_t size, uint64_t address)
{
	const struct machine *machine = decoder->machine;
	size_t length = machine->elf == EM_X86_64 ? x86_vector_length(code, size) : 0;
	struct instruction instruction = { .address = address };
	const cs_insn *decoded = decoder->decoded;
	GString *text = g_string_new(NULL);
	const uint8_t *next = code;
	size_t left = size;
	uint64_t target;

	if (cs_disasm_iter(decoder->handle, &next, &left, &address, decoder->decoded) &&
	    (!length || length == decoded->size)) {
		instruction.size = decoded->size;
		g_string_printf(text, "%-*s %s", MNEMONIC_WIDTH, decoded->mnemonic,
				decoded->op_str);
		if (find_target(decoder, &target))
			name_target(decoder, target, text);
	} else {
		instruction.size = length ?: MIN(machine->unit, size);
		instruction.lost = !length && machine->unit == 1;
		g_string_printf(text, "%-*s", MNEMONIC_WIDTH, ".byte");
		for (uint32_t i = 0; i < instruction.size; i++)
			g_string_append_printf(text, "%c0x%02x", i ? ',' : ' ', code[i]);
	}
	instruction.text = g_strchomp(g_string_free(text, false));
	return instruction;
}

static const struct machine *find_machine(const struct elf_file *file, GError **error)
{
	GElf_Ehdr header = {};

	gelf_getehdr(file->elf, &header);
	for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
		if (machines[i].elf == header.e_machine)
			return &machines[i];
	}
	error_fail(error, "%s is code neither for x86 nor for arm64", file->path);
	return NULL;
}

static bool open_decoder(struct decoder *decoder, bool intel, GError **error)
{
	if (cs_open(decoder->machine->arch, decoder->machine->mode, &decoder->handle) != CS_ERR_OK)
		return error_fail(error, "cannot load the disassembler; install libcapstone%d",
				  CS_API_MAJOR);
	cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
	if (decoder->machine->arch == CS_ARCH_X86 && !intel)
		cs_option(decoder->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	decoder->decoded = cs_malloc(decoder->handle);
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
	struct decoder decoder = { .binary = binary, .functions = functions };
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
	decoder.machine = find_machine(binary_file(binary), error);
	if (!decoder.machine || !open_decoder(&decoder, intel, error))
		return NULL;

	instructions = g_array_new(false, false, sizeof(struct instruction));
	g_array_set_clear_func(instructions, instruction_clear);
	for (size_t done = 0; done < size;) {
		struct instruction next = decode_one(&decoder, code + done, size - done,
						     address + done);

		g_array_append_val(instructions, next);
		done += next.size;
	}
	cs_free(decoder.decoded, 1);
	cs_close(&decoder.handle);
	return instructions;
}
