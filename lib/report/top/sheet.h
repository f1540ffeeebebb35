/* SPDX-License-Identifier: MIT */
/* The tables of a document, or plain text, as lines that a cursor moves over. */
#ifndef TOP_SHEET_H
#define TOP_SHEET_H

#include "formats/formats.h"

enum sheet_line_kind {
	SHEET_TEXT, /* it is there from the start; the others wait for sheet_format() */
	SHEET_GAP,
	SHEET_HEADINGS,
	SHEET_ROW,
};

struct sheet_line {
	enum sheet_line_kind kind;
	const struct table *table;
	const struct row *row;
	char *text;
};

struct sheet {
	GArray *lines;
	unsigned int pinned; /* so many lines at the top do not scroll */
	unsigned int formatted;
	unsigned int nr_rows;
	struct output output;
};

/*
 * The document must outlive the result, and all its visible tables must have the same columns.
 * @only, unless NULL, leaves out the rows that do not match it.
 */
struct sheet *sheet_of_document(const struct document *document, const char *only, bool with_titles,
				const struct output *output);

/* Takes over @lines. */
struct sheet *sheet_of_text(char **lines);

/* NULL is fine. */
void sheet_free(struct sheet *sheet);

/* Gives the lines before @end their text. That may change the widths of all columns. */
void sheet_format(struct sheet *sheet, unsigned int end);

static inline struct sheet_line *sheet_line(const struct sheet *sheet, unsigned int index)
{
	return &g_array_index(sheet->lines, struct sheet_line, index);
}

/* The cell in the column with this key. NULL if there is none, or it is empty. */
const struct cell *sheet_cell(const struct sheet_line *line, const char *key);
const char *sheet_cell_text(const struct sheet_line *line, const char *key);

/* Whether a name or number of the row contains @text, in either case. */
bool sheet_matches(const struct sheet_line *line, const char *text);

/* What the row is about, without its figures, for g_free(). */
char *sheet_identify(const struct sheet_line *line);

#endif
