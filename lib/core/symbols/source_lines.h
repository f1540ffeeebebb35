/* SPDX-License-Identifier: MIT */
/* Lines and inline frames from DWARF. A unit is read when an address first falls in it. */
#ifndef SYMBOLS_SOURCE_LINES_H
#define SYMBOLS_SOURCE_LINES_H

#include "symbols/debug_search.h"

/* Any string may be NULL, and any number 0. Strings live as long as the source_lines. */
struct source_frame {
	const char *function; /* mangled, if its language mangles */
	const char *function_file;
	const char *file;
	uint32_t function_line;
	uint32_t line;
	uint32_t column;
};

/* What one run of a compiler made. Any string may be NULL; they live as long as the source_lines. */
struct source_unit {
	const char *file;
	const char *folder; /* in which the compiler ran */
	const char *producer;
};

struct source_lines;

/* As debug_info_open(), for a file that has DWARF. */
struct source_lines *source_lines_open(const struct elf_file *file, const char *code_path,
				       struct debug_search *search, GError **error);

/* NULL is fine. Call it before closing the file. */
void source_lines_close(struct source_lines *lines);

/* Replaces what is in @frames with the struct source_frame of @address, innermost first. */
void source_lines_find(struct source_lines *lines, uint64_t address, GArray *frames);

/* False if no unit has @address. */
bool source_lines_unit(struct source_lines *lines, uint64_t address, struct source_unit *found);

/* Reads one split unit, if there are any. */
void source_lines_try_split_unit(struct source_lines *lines);

/* Why some of what was asked for so far could not be read, or NULL. */
const GError *source_lines_trouble(const struct source_lines *lines);

#endif
