// SPDX-License-Identifier: MIT
/* Holds the decoder to objdump, on libraries that have every generation of vector instructions. */
#include <stdbool.h>
#include <stdio.h>

#include "lib/unit.h"
#include "operands/step.h"
#include "unwind/decode_x86.h"

#define LIBRARIES "/usr/lib/x86_64-linux-gnu/"
#define MAX_LENGTH 15

/* In DWARF's order, and each in all of its widths. */
static const char *const names[][5] = {
	{ "rax", "eax", "ax", "al", "ah" }, { "rdx", "edx", "dx", "dl", "dh" },
	{ "rcx", "ecx", "cx", "cl", "ch" }, { "rbx", "ebx", "bx", "bl", "bh" },
	{ "rsi", "esi", "si", "sil" },	    { "rdi", "edi", "di", "dil" },
	{ "rbp", "ebp", "bp", "bpl" },	    { "rsp", "esp", "sp", "spl" },
	{ "r8", "r8d", "r8w", "r8b" },	    { "r9", "r9d", "r9w", "r9b" },
	{ "r10", "r10d", "r10w", "r10b" },  { "r11", "r11d", "r11w", "r11b" },
	{ "r12", "r12d", "r12w", "r12b" },  { "r13", "r13d", "r13w", "r13b" },
	{ "r14", "r14d", "r14w", "r14b" },  { "r15", "r15d", "r15w", "r15b" },
};

/* Those whose last operand is only read. */
static const char *const readers[] = { "cmp", "test", "bt",  "push", "mul", "imul",
				       "div", "idiv", "nop", "call", "jmp", "notrack" };

/* The general register that is the last operand in objdump's syntax, or -1. */
static int last_register(const char *text)
{
	const char *name = strrchr(text, '%');

	for (size_t i = 0; name && name[-1] != '*' && i < G_N_ELEMENTS(names); i++) {
		for (size_t width = 0; width < G_N_ELEMENTS(*names); width++) {
			if (!g_strcmp0(name + 1, names[i][width]))
				return (int)i;
		}
	}
	return -1;
}

static bool only_reads(const char *text)
{
	size_t length = strcspn(text, " ");

	/* With more than one operand, imul writes the last. */
	if (g_str_has_prefix(text, "imul") && strchr(text, ','))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
		if (strlen(readers[i]) == length && !strncmp(text, readers[i], length))
			return true;
	}
	return false;
}

static unsigned int changed_registers(const struct x86_instruction *instruction)
{
	bool sets_reg = instruction->effect == EFFECT_MOVE || instruction->effect == EFFECT_LOAD ||
			instruction->effect == EFFECT_POP;

	return instruction->written |
	       (sets_reg && instruction->reg != NO_REGISTER ? 1U << instruction->reg : 0);
}

static const char *register_name(uint8_t number)
{
	return number == PROFCTL_OPERAND_START ? "rip" : names[number][0];
}

/* As objdump writes it, but for a displacement of 0, which it may leave out. */
static char *spell_address(const struct step_address *address)
{
	GString *text = g_string_new(NULL);

	if (address->displacement)
		g_string_printf(text, "%s%#lx", address->displacement < 0 ? "-" : "",
				labs(address->displacement));
	g_string_append_c(text, '(');
	if (address->base != PROFCTL_OPERAND_NONE)
		g_string_append_printf(text, "%%%s", register_name(address->base));
	if (address->index != PROFCTL_OPERAND_NONE)
		g_string_append_printf(text, ",%%%s,%d", register_name(address->index),
				       1 << address->shift);
	return g_string_free(g_string_append_c(text, ')'), FALSE);
}

/* Memory is written if it is the last operand, unless the instruction only reads that. */
static void check_access(const uint8_t *bytes, size_t length, const char *text)
{
	static const char reads_last[] =
		"^(notrack |bnd |rex.W |data16 )*(cmp[bwlq]?|test.?|bt[wlq]?|push|i?(mul|div)[bwlq]?|"
		"call|jmp|f(i?ld|i?add|i?sub|i?mul|i?div|i?com)\\w*) ";
	static GRegex *reader;
	g_autofree char *address = NULL;
	const char *found, *after;
	struct step step;
	bool is_last;

	step_decode(&step, bytes, length, 0, -(uint64_t)length);
	if (step.access == STEP_NO_ACCESS && strchr(text, '(') && !strstr(text, "nop") &&
	    !strstr(text, "lea ") && !strstr(text, "prefetch") && !strstr(text, "%st("))
		fail_msg("'%s' accesses memory", text);
	if ((step.access != STEP_READS && step.access != STEP_WRITES) ||
	    strstr(text, "%es:(%rdi)") || !strchr(text, '('))
		return;
	address = spell_address(&step.address);
	found = strstr(text, address);
	if (!found || (!strchr(" ,*", found[-1]) && strncmp(found - 3, "0x0", 3)))
		fail_msg("'%s' is not at %s", text, address);
	after = found + strlen(address);
	is_last = !strchr(after, ',');
	reader = reader ?: g_regex_new(reads_last, G_REGEX_OPTIMIZE, 0, NULL);
	if ((step.access == STEP_WRITES) != (is_last && !g_regex_match(reader, text, 0, NULL)))
		fail_msg("'%s' is taken for a %s", text,
			 step.access == STEP_WRITES ? "write" : "read");
}

static void check_instruction(const char *hex, char *text)
{
	struct x86_instruction instruction;
	uint8_t bytes[MAX_LENGTH];
	size_t length = 0;
	int last;

	for (; g_ascii_isxdigit(*hex); hex += 3)
		bytes[length++] = g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]);
	/* objdump joins fwait to what follows. */
	if (!bytes[0] || bytes[0] == 0x9b)
		return;
	instruction = x86_decode(bytes, length);
	if (instruction.length != length || instruction.effect == EFFECT_INVALID)
		fail_msg("'%s' has %zu bytes, not %u", text, length, instruction.length);
	last = last_register(g_strchomp(g_strdelimit(text, "#", '\0')));
	check_access(bytes, length, text);
	if (last >= 0 && instruction.effect != EFFECT_PADDING && !only_reads(text) &&
	    !(changed_registers(&instruction) & 1U << last))
		fail_msg("'%s' writes its last operand", text);
	/* Besides that, only these write a register that calls preserve. */
	if (changed_registers(&instruction) & ~(last < 0 ? 0 : 1U << last) & 0xf0c8 &&
	    !strstr(text, "xchg") && !strstr(text, "xadd") && !strstr(text, "mulx") &&
	    !strstr(text, "cpuid"))
		fail_msg("'%s' writes nothing else", text);
}

static void test_file(void **state)
{
	g_autofree char *command = g_strconcat("objdump -d --insn-width=15 -j .text ", *state,
					       NULL);
	FILE *listing = popen(command, "re");
	g_autofree char *line = NULL;
	unsigned int count = 0;
	size_t size = 0;

	while (getline(&line, &size, listing) > 0) {
		char *hex = strchr(line, '\t'), *text = hex ? strchr(hex + 1, '\t') : NULL;

		if (text) {
			check_instruction(hex + 1, text + 1);
			count++;
		}
	}
	assert_int_equal(pclose(listing), 0);
	assert_true(count > 50000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(test_file, LIBRARIES "libc.so.6"),
		cmocka_unit_test_prestate(test_file, LIBRARIES "libgmp.so.10"),
		cmocka_unit_test_prestate(test_file, LIBRARIES "libx264.so"),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
