// SPDX-License-Identifier: MIT
#include "unwind/go.h"

#include <string.h>

#include <dwarf.h>

#include "arch/stack.h"
#include "unwind/eh_frame.h"
#include "unwind/go_frame.h"
#include "unwind/go_module.h"
#include "unwind/go_table.h"
#include "unwind/image.h"

#define PACKAGE "runtime."
/* Functions may share their heights, so a small table could ask for any amount. */
#define MAX_INSTRUCTIONS (256 << 20)

static const uint8_t no_caller[] = { DW_CFA_undefined, ARCH_RETURN_COLUMN };
static const uint8_t at_call[] = { DW_CFA_def_cfa, ARCH_SP, ARCH_HEIGHT_AT_CALL,
#if !ARCH_CALLS_BY_LINK_REGISTER
				   DW_CFA_offset | ARCH_RETURN_COLUMN, -ARCH_RETURN_OFFSET
#endif
};

#define CIE(start, size)                                                          \
	{                                                                         \
		.instructions = { start, (start) + (size) }, .code_alignment = 1, \
		.data_alignment = -1, .return_register = ARCH_RETURN_COLUMN       \
	}

static const struct eh_frame_cie cies[] = {
	[ORDINARY] = CIE(at_call, sizeof(at_call)),
	[KEEPS_FRAME_POINTER] = CIE(at_call, sizeof(at_call)),
	[STARTS_STACK] = CIE(no_caller, sizeof(no_caller)),
	/* With no instructions it says nothing of the caller, so the stack is marked as broken. */
	[LOSES_CALLER] = CIE(no_caller, 0),
};

/* What the runtime's functions do, where that differs from their flags or there are none. */
static const struct go_known known[] = {
	{ "goexit", STARTS_STACK },
	{ "mstart", STARTS_STACK },
	{ "rt0_go", STARTS_STACK },
	/* The scheduler, which works for no goroutine and never returns. */
	{ "mcall", STARTS_STACK },
	/* Its frame pointer leads past the frames of C that called it. */
	{ "cgocallback", LOSES_CALLER },
	{ "morestack", LOSES_CALLER },
	{ "asmcgocall", UNDESCRIBED },
	{ "systemstack", UNDESCRIBED },
	/* Go's own tracebacks end at a signal, but these lead on to the interrupted code. */
	{ "sigtramp", ORDINARY },
	{ "sigreturn", UNDESCRIBED },
	{ "sigreturn__sigaction", UNDESCRIBED },
	{ NULL },
};

static enum go_role look_up(const struct go_known *list, const char *name, enum go_role otherwise)
{
	for (; list->name; list++) {
		size_t length = strlen(list->name);

		if (!strncmp(name, list->name, length) &&
		    (!name[length] || !strcmp(name + length, ".abi0")))
			return list->role;
	}
	return otherwise;
}

static enum go_role find_role(const char *name, enum go_role otherwise)
{
	if (!name || !g_str_has_prefix(name, PACKAGE))
		return otherwise;
	name += strlen(PACKAGE);
	return look_up(known, name, look_up(go_known_on_this_cpu, name, otherwise));
}

static void add_fde(GArray *fdes, uint64_t start, uint64_t end, enum go_role role)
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
		enum go_role role = find_role(elf_strptr(elf, header.sh_link, symbol.st_name),
					      ORDINARY);

		if (role != ORDINARY && symbol.st_value < symbol.st_value + symbol.st_size)
			add_fde(fdes, symbol.st_value, symbol.st_value + symbol.st_size,
				role == STARTS_STACK ? role : LOSES_CALLER);
	}
}

static void write_program(GByteArray *program, const struct go_table *table, struct scanner heights,
			  enum go_role role)
{
	struct go_rows rows = { .program = program, .role = role };
	struct go_run height = { 0 };

	while (program->len < MAX_INSTRUCTIONS && go_table_next_run(table, &heights, &height) &&
	       height.value >= 0 && height.value < INT32_MAX / 2)
		go_frame_write_rows(&rows, height.value, height.length);
}

static GByteArray *add_fdes_of_table(Elf *elf, const struct go_table *table, GArray *fdes)
{
	g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(guint));
	GByteArray *programs = g_byte_array_sized_new(1);
	guint first = fdes->len, start = 0;
	struct go_function function;

	for (uint32_t i = 0; i < table->count; i++) {
		enum go_role role = ORDINARY;

		if (!go_table_read(table, i, &function))
			continue;
		if (function.sets_sp || scanner_failed(&function.heights) ||
		    !go_frame_is_usual(elf, table, &function))
			role = UNDESCRIBED;
		role = find_role(function.name, function.starts_stack ? STARTS_STACK : role);
		if (role == UNDESCRIBED)
			continue;
		if (role == ORDINARY || role == KEEPS_FRAME_POINTER)
			write_program(programs, table, function.heights, role);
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
		return add_fdes_of_table(elf, &table, fdes);
	}
	if (go_is_program(elf))
		add_fdes_of_symbols(elf, fdes);
	return NULL;
}
