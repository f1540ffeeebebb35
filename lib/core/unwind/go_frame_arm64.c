// SPDX-License-Identifier: MIT
/*
 * The instruction that opens a frame leaves x30 at its lowest address. The next saves x29 below that,
 * outside the frame, and the one after points x29 there. See preprocess() in Go's cmd/internal/obj/arm64.
 */
#include "unwind/frame_arm64.h"
#include "unwind/go_frame.h"
#include "unwind/image.h"

#define WORD 8
/* From this size on, it may take two instructions to close a frame, and the heights know of one. */
#define LARGE_FRAME 4096

/* str x30, [sp, #-N]!, or for a large frame mov sp, xN. */
#define OPENS_FRAME(code) (((code)&0xffe00fff) == 0xf8000ffe || ((code)&0xfffffc1f) == 0x9100001f)

const struct go_known go_known_on_this_cpu[] = {
	{ "nanotime1", KEEPS_FRAME_POINTER },
	{ "vgetrandom1", KEEPS_FRAME_POINTER },
	{ "walltime", KEEPS_FRAME_POINTER },
	/* A signal's handler has made it look like a call, with 16 bytes that belong to neither. */
	{ "asyncPreempt", LOSES_CALLER },
	{ "debugCallV2", LOSES_CALLER },
	{ "sigpanic", LOSES_CALLER },
	{ NULL },
};

enum stage {
	NO_FRAME,
	JUST_OPENED,
	OPEN,
	BY_FRAME_POINTER,
	HALF_CLOSED,
};

/* Assembly may move the stack pointer itself, and keep x30 where it likes. */
bool go_frame_is_usual(Elf *elf, const struct go_table *table, const struct go_function *function)
{
	struct scanner heights = function->heights;
	uint64_t address = function->start;
	struct go_run height = { 0 };
	Elf_Data *data;
	uint32_t code;

	if (!function->is_assembly)
		return true;
	for (;; address += height.length) {
		if (!go_table_next_run(table, &heights, &height))
			return true;
		if (height.value)
			break;
	}
	data = image_read(elf, address - sizeof(code), sizeof(code));
	if (!data || data->d_size != sizeof(code))
		return false;
	memcpy(&code, data->d_buf, sizeof(code));
	return OPENS_FRAME(code);
}

static void write_row(struct go_rows *rows, enum stage stage, uint32_t height, uint64_t length)
{
	uint8_t row[32], *next;

	if (!length)
		return;
	next = go_row_start(rows, row, length);
	next = go_row_saved(next, ARCH_FP, stage > JUST_OPENED ? rows->frame_size + WORD : 0);
	next = go_row_saved(next, ARCH_RETURN_COLUMN, stage > NO_FRAME ? rows->frame_size : 0);
	/* No rule can express this one, so the stack is broken there. */
	if (stage == HALF_CLOSED)
		next = mempcpy(next, (uint8_t[]){ DW_CFA_val_offset, ARCH_RETURN_COLUMN, 1 }, 3);
	*next++ = DW_CFA_def_cfa;
	*next++ = stage == BY_FRAME_POINTER ? ARCH_FP : ARCH_SP;
	next = go_row_number(next, stage == BY_FRAME_POINTER ? rows->frame_size + WORD : height);
	g_byte_array_append(rows->program, row, next - row);
}

/* Gives one instruction of *@length a row of its own. */
static void write_single(struct go_rows *rows, enum stage stage, uint32_t height, uint64_t *length)
{
	uint64_t own = MIN(*length, ARM64_LENGTH);

	write_row(rows, stage, height, own);
	*length -= own;
}

void go_frame_write_rows(struct go_rows *rows, uint32_t height, uint64_t length)
{
	bool keeps_fp = rows->role == KEEPS_FRAME_POINTER;
	uint64_t last;

	if (!height) {
		write_row(rows, NO_FRAME, height, length);
		return;
	}
	if (!rows->frame_size) {
		rows->frame_size = height;
		write_single(rows, JUST_OPENED, height, &length);
		if (keeps_fp)
			write_single(rows, OPEN, height, &length);
	}
	/* At the instruction that closes the frame, x29 is the caller's again. */
	last = keeps_fp || height >= LARGE_FRAME ? MIN(length, ARM64_LENGTH) : 0;
	write_row(rows, keeps_fp ? BY_FRAME_POINTER : OPEN, height, length - last);
	write_row(rows, height >= LARGE_FRAME ? HALF_CLOSED : OPEN, height, last);
}
