/* SPDX-License-Identifier: MIT */
/* Where an ELF file has code. */
#ifndef UNWIND_TEXT_RUNS_H
#define UNWIND_TEXT_RUNS_H

#include <stdint.h>

#include <gelf.h>
#include <glib.h>

struct text_run {
	uint64_t address;
	uint64_t offset;
	uint64_t size;
	const uint8_t *bytes; /* NULL until the caller has read them */
};

/* An array of struct text_run, in the order of both addresses and offsets. */
GArray *text_runs_find(Elf *elf, uint64_t file_size);

#endif
