// SPDX-License-Identifier: MIT
#include "unwind/go.h"

#include <string.h>

#include <dwarf.h>

#include "arch/stack.h"
#include "unwind/eh_frame.h"
#include "unwind/go_module.h"
#include "unwind/go_table.h"
#include "unwind/image.h"

#define PACKAGE "runtime."
/* Functions may share their heights, so a small table could ask for any amount. */
#define MAX_INSTRUCTIONS (256 << 20)

enum role {
	ORDINARY,
	STARTS_STACK,
	LOSES_CALLER,
	/* Only its instructions can tell, as for code that switches stacks but keeps a frame pointer. */
	UNDESCRIBED,
};

static const uint8_t no_caller[] = { DW_CFA_undefined, ARCH_RETURN_COLUMN };
#if ARCH_HAS_LINK_REGISTER
static const uint8_t at_call[] = { DW_CFA_def_cfa, ARCH_SP, ARCH_HEIGHT_AT_CALL };
#else
static const uint8_t at_call[] = { DW_CFA_def_cfa, ARCH_SP, ARCH_HEIGHT_AT_CALL,
				   DW_CFA_offset | ARCH_RETURN_COLUMN, -ARCH_RETURN_OFFSET };
#endif

#define CIE(start, size)                                                          \
	{                                                                         \
		.instructions = { start, (start) + (size) }, .code_alignment = 1, \
		.data_alignment = -1, .return_register = ARCH_RETURN_COLUMN       \
	}

static const struct eh_frame_cie cies[] = {
	[ORDINARY] = CIE(at_call, sizeof(at_call)),
	[STARTS_STACK] = CIE(no_caller, sizeof(no_caller)),
	/* With no instructions it says nothing of the caller, so the stack is marked as broken. */
	[LOSES_CALLER] = CIE(no_caller, 0),
};

/* What the runtime's functions do, where that differs from their flags or there are none. */
static const struct {
	const char *name;
	enum role role;
} known[] = {
	{ "goexit", STARTS_STACK },
	{ "mstart", STARTS_STACK },
	{ "rt0_go", STARTS_STACK },
	/* The scheduler, which works for no goroutine and never returns. */
	{ "mcall", STARTS_STACK },
	/* Its frame pointer leads past the frames of C that called it. */
	{ "cgocallback", LOSES_CALLER },
	{ "morestack", LOSES_CALLER },
	{ "asmcgocall", UNDESCRIBED },
	{ "nanotime1", UNDESCRIBED },
	{ "systemstack", UNDESCRIBED },
	{ "walltime", UNDESCRIBED },
	/* Go's own tracebacks end at a signal, but these lead on to the interrupted code. */
	{ "sigtramp", ORDINARY },
	{ "sigreturn", UNDESCRIBED },
	{ "sigreturn__sigaction", UNDESCRIBED },
};

static enum role find_role(const char *name, enum role otherwise)
{
	if (!name || !g_str_has_prefix(name, PACKAGE))
		return otherwise;
	name += strlen(PACKAGE);
	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		size_t length = strlen(known[i].name);

		if (!strncmp(name, known[i].name, length) &&
		    (!name[length] || !strcmp(name + length, ".abi0")))
			return known[i].role;
	}
	return otherwise;
}

static void add_fde(GArray *fdes, uint64_t start, uint64_t end, enum role role)
{
	struct eh_frame_fde fde = { start, end, &cies[role], { no_caller, no_caller } };

	g_array_append_val(fdes, fde);
}

/* Without the table, .debug_frame is at least kept from leading across a switch of stacks. */
static void add_fdes_of_symbols(Elf *elf, GArray *fdes)
{
	GElf_Shdr header;
	Elf_Data *symbols = elf_getdata(image_find_section(elf, ".symtab", &header), NULL);
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		enum role role = find_role(elf_strptr(elf, header.sh_link, symbol.st_name),
					   ORDINARY);

		if (role != ORDINARY && symbol.st_value < symbol.st_value + symbol.st_size)
			add_fde(fdes, symbol.st_value, symbol.st_value + symbol.st_size,
				role == UNDESCRIBED ? LOSES_CALLER : role);
	}
}

static uint8_t *put_number(uint8_t *next, uint32_t number)
{
	for (; number > INT8_MAX; number >>= 7)
		*next++ = number | 0x80;
	*next++ = number;
	return next;
}

/* At @distance below the CFA or, for 0, still in its register. */
static uint8_t *put_saved(uint8_t *next, uint8_t column, uint32_t distance)
{
	*next++ = (distance ? DW_CFA_offset : DW_CFA_restore) | column;
	return distance ? put_number(next, distance) : next;
}

static void write_row(GByteArray *program, uint32_t advance, uint32_t size, uint32_t fp_distance)
{
	uint8_t row[32] = { DW_CFA_advance_loc4 }, *next = mempcpy(row + 1, &advance, 4);

	next = put_saved(next, ARCH_FP, fp_distance);
	if (ARCH_HAS_LINK_REGISTER)
		next = put_saved(next, ARCH_RETURN_COLUMN, size);
	*next++ = DW_CFA_def_cfa_offset;
	next = put_number(next, size + ARCH_HEIGHT_AT_CALL);
	g_byte_array_append(program, row, next - row);
}

/*
 * Where a call pushes the return address, a frame starts with the saved frame pointer. Where it does
 * not, a frame ends with the saved link register, and the frame pointer is saved just beyond that.
 */
static uint32_t distance_of_fp(uint32_t size)
{
	if (!size)
		return 0;
	return ARCH_HAS_LINK_REGISTER ? size + sizeof(uint64_t) : sizeof(struct arch_frame_record);
}

static void write_program(GByteArray *program, const struct go_table *table, struct scanner heights)
{
	bool saves_fp_later = ARCH_HAS_LINK_REGISTER;
	struct go_run height = { 0 };

	for (uint64_t advance = 0;
	     program->len < MAX_INSTRUCTIONS && go_table_next_run(table, &heights, &height) &&
	     height.value >= 0 && height.value < INT32_MAX / 2;) {
		uint32_t before_save = saves_fp_later && height.value ? table->quantum : 0;

		if (before_save) {
			write_row(program, advance, height.value, 0);
			advance = before_save;
			saves_fp_later = false;
		}
		if (height.length > before_save) {
			write_row(program, advance, height.value, distance_of_fp(height.value));
			advance = height.length - before_save;
		}
	}
}

static GByteArray *add_fdes_of_table(const struct go_table *table, GArray *fdes)
{
	g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(guint));
	GByteArray *programs = g_byte_array_sized_new(1);
	guint first = fdes->len, start = 0;
	struct go_function function;

	for (uint32_t i = 0; i < table->count; i++) {
		enum role role = ORDINARY;

		if (!go_table_read(table, i, &function))
			continue;
		if (function.sets_sp || scanner_failed(&function.heights))
			role = UNDESCRIBED;
		role = find_role(function.name, function.starts_stack ? STARTS_STACK : role);
		if (role == UNDESCRIBED)
			continue;
		if (role == ORDINARY)
			write_program(programs, table, function.heights);
		add_fde(fdes, function.start, function.end,
			programs->len < MAX_INSTRUCTIONS ? role : LOSES_CALLER);
		g_array_append_val(ends, programs->len);
	}
	/* Only now do the programs stay where they are. */
	for (guint i = 0; i < ends->len; start = g_array_index(ends, guint, i++))
		g_array_index(fdes, struct eh_frame_fde, first + i).instructions = (struct scanner){
			programs->data + start, programs->data + g_array_index(ends, guint, i)
		};
	return programs;
}

static void remove_fdes(GArray *fdes, const struct go_table *table)
{
	struct eh_frame_fde *all = (struct eh_frame_fde *)fdes->data;
	struct go_function last;
	guint kept = 0;

	if (!table->count || !go_table_read(table, table->count - 1, &last))
		return;
	for (guint i = 0; i < fdes->len; i++) {
		if (all[i].start < table->text || all[i].start >= last.end)
			all[kept++] = all[i];
	}
	g_array_set_size(fdes, kept);
}

GByteArray *go_replace_fdes(Elf *elf, GArray *fdes)
{
	struct go_table table;

	if (go_table_open(&table, elf)) {
		remove_fdes(fdes, &table);
		return add_fdes_of_table(&table, fdes);
	}
	if (go_is_program(elf))
		add_fdes_of_symbols(elf, fdes);
	return NULL;
}
