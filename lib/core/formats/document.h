/* SPDX-License-Identifier: MIT */
/*
 * A document is what a view makes and a format writes: facts, notes and tables. It holds raw
 * values and users' bytes; rounding and escaping are the format's business. All text is copied.
 *
 * Columns and facts have a key for programs (CSV, JSON) and a title for people (text, HTML).
 * One that lacks either is left out for those readers.
 */
#ifndef FORMATS_DOCUMENT_H
#define FORMATS_DOCUMENT_H

#include <stdint.h>

#include "base/error.h"

enum column_type {
	COLUMN_TEXT,
	/* From table_put_number(). */
	COLUMN_COUNT,
	COLUMN_NANOSECONDS,
	COLUMN_BYTES,
	COLUMN_ID, /* a number that names something, such as a pid or a line */
	COLUMN_OFFSET, /* hexadecimal in every format */
	/* From table_put_real(). */
	COLUMN_REAL,
	COLUMN_PERCENT,
	COLUMN_BAR, /* 0 to 1; for people only */
	/* A percentage and its interval. Programs get KEY, KEY_low and KEY_high. */
	COLUMN_SHARE,
	/* The same for a number of any size, of which three digits are shown. */
	COLUMN_RATIO,
};

static inline bool column_has_interval(enum column_type type)
{
	return type == COLUMN_SHARE || type == COLUMN_RATIO;
}

struct column {
	const char *key;
	const char *title;
	enum column_type type;
	/* If not 0, narrow text may drop the column; the highest goes first, and 1 late. */
	unsigned int dispensable;
	bool is_aside; /* though it comes last, narrow text keeps the room for the name before it */
	bool indented; /* by the row's depth */
};

/* The bytes of a text that tell it from others, and so stay when it is shortened. None if all 0. */
struct focus {
	uint16_t start, end;
};

struct cell {
	bool present;
	bool has_interval;
	bool shows_sign; /* people see a "+" before a positive number */
	struct focus focus;
	union {
		const char *text;
		int64_t number;
		double real;
	};
	float low, high;
};

struct row {
	unsigned int depth;
	bool strong; /* stands out, as a sum or a hot line does */
	const char *notes; /* for people, under the row: a paragraph on each line; may be NULL */
	struct cell cells[];
};

struct table {
	/* For programs. Neighbours of one name have the same columns and are parts of one list. */
	const char *name;
	const char *title; /* for people; may be NULL */
	GArray *columns; /* struct column */
	GPtrArray *rows; /* struct row */

	bool in_csv; /* CSV has one header, so all such tables must have the same columns */
	bool opens; /* people see it first, before the facts */
	bool programs_only;
	bool has_sides; /* see document_add_sides() */
	bool fixed; /* neither sorted nor shortened */
	const char *order; /* key of the column to sort by, unless the user names another */
	uint64_t top; /* rows to keep unless the user says; 0 leaves it to the destination */
	bool top_is_final; /* the reader may have no --top to ask for more with */
	uint64_t omitted; /* rows that were cut off */

	struct document *document;
	unsigned int next_cell;
};

struct fact {
	struct column column;
	struct cell cell;
};

struct document {
	const char *name; /* of the view */
	const char *title;
	GArray *facts; /* struct fact */
	GPtrArray *warnings; /* text */
	GPtrArray *hints; /* text */
	GPtrArray *tables;
	GStringChunk *strings;
};

struct document *document_new(const char *name);
void document_free(struct document *document);

typedef struct document Document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

/* Text that lasts as long as the document. */
const char *document_printf(struct document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Empty text is null for programs and left out for people. */
void document_add_text(struct document *document, const char *key, const char *title,
		       const char *text);
void document_add_fact(struct document *document, const char *key, enum column_type type,
		       struct cell cell);
void document_warn(struct document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void document_hint(struct document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

struct table *document_add_table(struct document *document, const char *name, const char *title);

/*
 * A table of two listings that are read next to each other, for people only. Its rows have two
 * texts, in which spaces count. Lines may be cut to fit, except those of a strong row.
 */
struct table *document_add_sides(struct document *document, const char *title, const char *left,
				 const char *right);

/*
 * Sorts each table by the column @sort (NULL: by its own order) and keeps @top rows of it (0: its
 * own number, or else @default_top). Fails if no table can be sorted that way.
 */
bool document_arrange(struct document *document, const char *sort, uint64_t top,
		      uint64_t default_top, GError **error);

/* All columns come before the first row. The result is valid until the next is added. */
struct column *table_add_column(struct table *table, const char *key, const char *title,
				enum column_type type);

/* Starts a row of empty cells, which the table_put calls fill from left to right. */
struct row *table_add_row(struct table *table);
void table_put(struct table *table, struct cell cell);
void table_put_text(struct table *table, const char *text); /* NULL and "" leave it empty */
void table_put_focused(struct table *table, const char *text, struct focus focus);

static inline struct cell cell_number(int64_t number)
{
	return (struct cell){ .present = true, .number = number };
}

static inline struct cell cell_real(double real)
{
	return (struct cell){ .present = true, .real = real };
}

static inline void table_put_number(struct table *table, int64_t number)
{
	table_put(table, cell_number(number));
}

static inline void table_put_real(struct table *table, double real)
{
	table_put(table, cell_real(real));
}

static inline void table_put_nothing(struct table *table)
{
	table_put(table, (struct cell){});
}

static inline const struct column *table_column(const struct table *table, unsigned int index)
{
	return &g_array_index(table->columns, struct column, index);
}

static inline const struct row *table_row(const struct table *table, unsigned int index)
{
	return g_ptr_array_index(table->rows, index);
}

#endif
