/* SPDX-License-Identifier: MIT */
/* How Go lays out a frame on this CPU, as call frame instructions. */
#ifndef UNWIND_GO_FRAME_H
#define UNWIND_GO_FRAME_H

#include <dwarf.h>
#include <string.h>

#include <glib.h>

#include "unwind/go_table.h"

enum go_role {
	ORDINARY,
	/* It goes on in another stack, while its frame pointer stays with its frame. */
	KEEPS_FRAME_POINTER,
	STARTS_STACK,
	LOSES_CALLER,
	/* Only its instructions can tell, as for code that switches stacks but keeps a frame pointer. */
	UNDESCRIBED,
};

/* A function of the package runtime. A list of them ends with one that has no name. */
struct go_known {
	const char *name;
	enum go_role role;
};

extern const struct go_known go_known_on_this_cpu[];

/* The rows of one function. Start with zeros in all but the first two. */
struct go_rows {
	GByteArray *program;
	enum go_role role;
	/* The length of the last row. */
	uint32_t advance;
	/* The first height that was not 0. */
	uint32_t frame_size;
};

/* Whether the heights of @function tell where its return address is. */
bool go_frame_is_usual(Elf *elf, const struct go_table *table, const struct go_function *function);

/* For the next @length bytes of code. */
void go_frame_write_rows(struct go_rows *rows, uint32_t height, uint64_t length);

/* These put a part of a row at @next, and return its end. */
static inline uint8_t *go_row_start(struct go_rows *rows, uint8_t *next, uint32_t length)
{
	*next++ = DW_CFA_advance_loc4;
	next = mempcpy(next, &rows->advance, sizeof(rows->advance));
	rows->advance = length;
	return next;
}

static inline uint8_t *go_row_number(uint8_t *next, uint32_t number)
{
	for (; number > INT8_MAX; number >>= 7)
		*next++ = number | 0x80;
	*next++ = number;
	return next;
}

/* The caller's register is at @distance below the CFA or, for 0, still in place. */
static inline uint8_t *go_row_saved(uint8_t *next, uint8_t column, uint32_t distance)
{
	*next++ = (distance ? DW_CFA_offset : DW_CFA_restore) | column;
	return distance ? go_row_number(next, distance) : next;
}

#endif
