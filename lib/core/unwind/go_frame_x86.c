// SPDX-License-Identifier: MIT
/* Each frame starts with the saved frame pointer. */
#include "arch/stack.h"
#include "unwind/go_frame.h"

const struct go_known go_known_on_this_cpu[] = {
	{ "nanotime1", UNDESCRIBED },
	{ "walltime", UNDESCRIBED },
	{ NULL },
};

bool go_frame_is_usual(Elf *elf, const struct go_table *table, const struct go_function *function)
{
	return true;
}

void go_frame_write_rows(struct go_rows *rows, uint32_t height, uint64_t length)
{
	uint8_t row[16], *next = go_row_start(rows, row, length);

	next = go_row_saved(next, ARCH_FP, height ? sizeof(struct arch_frame_record) : 0);
	*next++ = DW_CFA_def_cfa_offset;
	next = go_row_number(next, height + ARCH_HEIGHT_AT_CALL);
	g_byte_array_append(rows->program, row, next - row);
}
