// SPDX-License-Identifier: MIT
/* The three forms of line table are in CPython's Objects/lnotab_notes.txt and locations.md. */
#include <string.h>

#include "languages/python/python.h"

#define INSTRUCTION_SIZE 2
#define NO_LINE_3_10 (-128)

/* Kinds of entry from 3.11 on. Those below the first stay on the line, and have one more byte. */
enum {
	SAME_LINE = 10,
	NO_COLUMNS = 13,
	LONG_FORM = 14,
	NO_LOCATION = 15,
};

static int64_t line_in_3_9(struct scanner table, int64_t line, int64_t offset)
{
	for (int64_t start = 0; scanner_left(&table) >= 2; line += (int8_t)scanner_byte(&table)) {
		start += scanner_byte(&table);
		if (start > offset)
			break;
	}
	return line;
}

static int64_t line_in_3_10(struct scanner table, int64_t line, int64_t offset)
{
	for (int64_t end = 0; scanner_left(&table) >= 2;) {
		int8_t change;

		end += scanner_byte(&table);
		change = (int8_t)scanner_byte(&table);
		line += change == NO_LINE_3_10 ? 0 : change;
		if (offset < end)
			return change == NO_LINE_3_10 ? 0 : line;
	}
	return 0;
}

static int64_t read_signed(struct scanner *table)
{
	uint64_t value = 0;
	uint8_t byte = 0x40;

	for (int shift = 0; byte & 0x40 && shift < 32; shift += 6) {
		byte = scanner_byte(table);
		value |= (uint64_t)(byte & 0x3f) << shift;
	}
	return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Only the first byte of an entry has its top bit set. */
static int64_t line_in_3_11(struct scanner table, int64_t line, int64_t offset)
{
	for (int64_t end = 0; scanner_left(&table);) {
		uint8_t first = scanner_byte(&table), kind = first >> 3 & 15;

		if (!(first & 0x80))
			continue;
		if (kind == NO_COLUMNS || kind == LONG_FORM)
			line += read_signed(&table);
		else if (kind >= SAME_LINE && kind < NO_COLUMNS)
			line += kind - SAME_LINE;
		end += (int64_t)((first & 7) + 1) * INSTRUCTION_SIZE;
		if (offset < end)
			return kind == NO_LOCATION ? 0 : line;
	}
	return 0;
}

static int64_t find_line(struct scanner table, const struct python_function *function,
			 uint64_t value)
{
	int64_t first = (int32_t)function->first_line;
	int64_t place = (int32_t)(value - function->bytecode);

	/* It has not begun. */
	if (place < 0)
		return first;
	switch (function->format / LANGUAGE_FORMAT) {
	case 9:
		return line_in_3_9(table, first, place);
	case 10:
		return line_in_3_10(table, first, place * INSTRUCTION_SIZE);
	default:
		return line_in_3_11(table, first, place);
	}
}

static const char *encoding_of(uint64_t width)
{
	return width == 1 ? "ISO-8859-1" : width == 2 ? "UCS-2LE" : "UCS-4LE";
}

bool python_name_frame(struct language_namer *namer, uint64_t excerpt, uint64_t value)
{
	g_autofree char *name = NULL, *file = NULL;
	struct python_function function;

	if (!namer_words(namer, excerpt, &function, sizeof(function)))
		return false;
	name = namer_text(namer, function.name, encoding_of(function.name_width));
	file = namer_text(namer, function.file, encoding_of(function.file_width));
	if (!name)
		return false;
	/* The frame that checks what __init__() returns is the interpreter's own, and has no line. */
	if (!strcmp(name, "__init__") && !g_strcmp0(file, name))
		return true;
	namer_add(namer,
		  &(struct function){ .name = name,
				      .file = file,
				      .start_line = (uint32_t)function.first_line },
		  find_line(namer_bytes(namer, function.line_table), &function, value));
	return true;
}
