// SPDX-License-Identifier: MIT
/* Holds the operations of arm64 to objdump, on any host. An argument is a file to try in place of libc. */
#include <stdio.h>

#include "arch/isa_operation_arm64.h"
#include "lib/unit.h"

#define LIBRARIES "/usr/aarch64-linux-gnu/lib/"
#define SEPARATORS " \t,[]{}!\n"

struct line {
	const char *text; /* from the mnemonic on */
	const char *bracket; /* where an address starts, or NULL */
	char **words;
	struct operation op;
};

static bool starts_with_any(const char *text, const char *list)
{
	for (const char *end; (end = strchr(list, ' ')); list = end + 1) {
		if (!strncmp(text, list, end - list))
			return true;
	}
	return false;
}

/* Of a general register other than zero, or ISA_NO_REGISTER. */
static uint8_t number_of(const char *word)
{
	if (!g_strcmp0(word, "sp") || !g_strcmp0(word, "wsp"))
		return ARM64_DWARF_SP;
	return word && strchr("xw", *word) && g_ascii_isdigit(word[1]) ? atoi(word + 1) :
									 ISA_NO_REGISTER;
}

static uint32_t bit_of(const char *word)
{
	return number_of(word) == ISA_NO_REGISTER ? 0 : 1U << number_of(word);
}

static int64_t number_after(const char *text, const char *mark)
{
	return strstr(text, mark) ? (int64_t)strtoull(strstr(text, mark) + strlen(mark), NULL, 0) :
				    0;
}

static void expect(const struct line *line, const char *what, int64_t got, int64_t wanted)
{
	if (got != wanted)
		fail_msg("'%s' has %s %#lx, not %#lx", line->text, what, wanted, got);
}

static bool is_update(const char *text)
{
	return starts_with_any(text,
			       "cas swp ldadd ldclr ldeor ldset ldsmax ldsmin ldumax ldumin ");
}

static bool has_two_registers(const char *text)
{
	return starts_with_any(text, "ldp ldnp ldxp ldaxp stp stnp stxp stlxp casp ");
}

static bool advances(const struct line *line)
{
	return line->bracket && strchr(line->bracket, ']')[1] != '\n';
}

static uint32_t expected_changes(const struct line *line)
{
	const char *text = line->text;
	uint32_t base = advances(line) ? 1U << line->op.memory.base : 0;

	if (is_update(text) && *text != 'c')
		return bit_of(line->words[2]);
	if (starts_with_any(text, "stx stlx "))
		return bit_of(line->words[1]);
	if (starts_with_any(text, "st cmp cmn tst ccm prf msr dc ic sys "))
		return base;
	return base | bit_of(line->words[1]) |
	       (has_two_registers(text) ? bit_of(line->words[2]) : 0);
}

/* 0 where the names do not tell it. */
static unsigned int expected_size(const struct line *line)
{
	const char *name = line->words[0], *widths = "bhsdq";
	char kind = *line->words[starts_with_any(name, "stx stlx ") ? 2 : 1];
	unsigned int size = kind == 'x' ? 8 : 4;

	if (kind == 'v' || *name == 'p')
		return 0;
	if (strchr(widths, kind))
		size = 1 << (strchr(widths, kind) - widths);
	else if (strchr("bhw", name[strlen(name) - 1]))
		size = 1 << strcspn("bhw", name + strlen(name) - 1);
	return size << has_two_registers(name);
}

static void check_address(const struct line *line)
{
	g_autofree char *inside = g_strndup(line->bracket + 1, strcspn(line->bracket + 1, "]"));
	g_auto(GStrv) parts = g_strsplit(inside, ", ", 0);
	const struct operation *op = &line->op;
	uint8_t index = number_of(parts[1]);
	int64_t number = number_after(inside, "#");

	expect(line, "the base", op->memory.base, number_of(parts[0]));
	expect(line, "the index", op->memory.index, index);
	if (index == ISA_NO_REGISTER)
		expect(line, "the offset", op->memory.constant, parts[1] && parts[2] ? 0 : number);
	else
		expect(line, "the scale", op->memory.scale, 1 << number);
	expect(line, "the advance", op->base_change + op->stack_change,
	       strchr(line->bracket, '!') ? number : number_after(line->bracket, "], #"));
}

static void check_access(const struct line *line)
{
	const struct operation *op = &line->op;
	bool accesses = starts_with_any(line->text, "ld st prf cas swp dc\tzva ");

	expect(line, "an access", !!op->memory_size, accesses);
	if (!accesses || *line->text == 'd')
		return;
	expect(line, "a write", op->memory_is_written, *line->text == 's' || is_update(line->text));
	if (expected_size(line))
		expect(line, "the size", op->memory_size, expected_size(line));
	if (line->bracket)
		check_address(line);
	else
		expect(line, "the literal", op->memory.constant,
		       (int64_t)strtoull(line->words[2], NULL, 16));
}

static void check_control(const struct line *line)
{
	const char *text = line->text, *label = strstr(text, " <");
	enum operation_control control = CONTROL_NEXT;

	if (starts_with_any(text, "b. cbz cbnz tbz tbnz "))
		control = CONTROL_BRANCH;
	else if (starts_with_any(text, "ret brk udf hlt "))
		control = CONTROL_LEAVE;
	else if (starts_with_any(text, "b\t bl br "))
		control = text[1] == 'l' ? CONTROL_CALL :
			  text[1] == 'r' ? CONTROL_JUMP_INDIRECT :
					   CONTROL_JUMP;
	expect(line, "the control", line->op.control, control);
	if (!label || line->op.memory_size)
		return;
	while (g_ascii_isxdigit(label[-1]))
		label--;
	expect(line, "the label",
	       control == CONTROL_NEXT ? line->op.source.constant : (int64_t)line->op.target,
	       (int64_t)strtoull(label, NULL, 16));
}

static void check_constant(const struct line *line)
{
	const struct operation *op = &line->op;
	int64_t number = number_after(line->text, "#");

	if (op->reg == ISA_NO_REGISTER || !strchr(line->text, '#') || !bit_of(line->words[1]))
		return;
	if (op->reg_size == sizeof(uint32_t))
		number = (int32_t)number;
	if (starts_with_any(line->text, "lsl\t ubfiz sbfiz ") && op->result == RESULT_COPY)
		expect(line, "the factor", op->source.scale, INT64_C(1) << number);
	else if (starts_with_any(line->text, "ubfx sbfx lsr asr ") && op->result == RESULT_MASK)
		expect(line, "the shift", op->source_shift, number);
	else if (starts_with_any(line->text, "mov\t ") ||
		 (starts_with_any(line->text, "and ") && *line->words[3] == '#'))
		expect(line, "the constant", op->source.constant, number);
	else if (starts_with_any(line->text, "add\t sub\t ") && *line->words[3] == '#')
		expect(line, "the addend", op->source.constant,
		       (*line->text == 's' ? -number : number) * (line->words[4] ? 4096 : 1));
}

static char **split_words(const char *text)
{
	char **words = g_strsplit_set(text, SEPARATORS, 0);
	unsigned int kept = 0;

	for (char **word = words; *word; word++) {
		if (**word)
			words[kept++] = *word;
		else
			g_free(*word);
	}
	words[kept] = NULL;
	return words;
}

/* Returns whether the decoder claims to know it. */
static bool check_instruction(uint64_t address, uint32_t word, char *text)
{
	g_auto(GStrv) words = NULL;
	struct line line = { .text = text };

	word = htole32(word);
	line.op = arm64_describe_operation((const uint8_t *)&word, sizeof(word), address, NULL);
	/* The others are data that looks like code. */
	if (line.op.class == CLASS_UNKNOWN || *text == '.')
		return false;
	if (strstr(text, "//"))
		memcpy(strstr(text, "//"), "\n", sizeof("\n"));
	line.words = words = split_words(text);
	line.bracket = strstr(text, " [");
	line.bracket += !!line.bracket;
	check_control(&line);
	check_access(&line);
	check_constant(&line);
	if (line.op.control == CONTROL_NEXT && words[1] && *words[1] != '#')
		expect(&line, "the changes", line.op.written, expected_changes(&line));
	return true;
}

static void test_file(void **state)
{
	g_autofree char *command = g_strconcat("aarch64-linux-gnu-objdump -d -j .text ", *state,
					       NULL);
	FILE *listing = popen(command, "re");
	unsigned int count = 0, known = 0;
	g_autofree char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, listing) > 0) {
		char *hex = strchr(line, '\t'), *text = hex ? strchr(hex + 1, '\t') : NULL;

		if (!text)
			continue;
		known += check_instruction(strtoull(line, NULL, 16), strtoul(hex, NULL, 16),
					   text + 1);
		count++;
	}
	assert_int_equal(pclose(listing), 0);
	print_message("# %u of %u instructions of %s are known\n", known, count, (char *)*state);
	assert_true(count > 1000 && known > count - count / 20);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(test_file, argc > 1 ? argv[1] : LIBRARIES "libc.so.6"),
		cmocka_unit_test_prestate(test_file, LIBRARIES "libatomic.so.1"),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
