// SPDX-License-Identifier: MIT
/* One object. Rows are encoded one at a time, a line each, so a long table takes no memory. */
#include <math.h>
#include <string.h>

#include <jansson.h>

#include "formats/display.h"
#include "formats/formats.h"

/* ASCII only, since jansson would otherwise let the C1 controls through to a terminal. */
#define DUMP_FLAGS (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12))

static json_t *encode_text(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	return json_string(valid);
}

static json_t *encode_real(enum column_type type, double real)
{
	double steps = type == COLUMN_RATIO && real > 0 ? exp10(4 - floor(log10(real))) : 1e4;

	return isfinite(real) ? json_real(round(real * steps) / steps) : json_null();
}

static json_t *encode_value(enum column_type type, const struct cell *cell)
{
	if (!cell->present)
		return json_null();
	switch (type) {
	case COLUMN_TEXT:
		return encode_text(cell->text);
	case COLUMN_OFFSET:
		return json_sprintf("0x%llx", (unsigned long long)cell->number);
	case COLUMN_COUNT:
	case COLUMN_NANOSECONDS:
	case COLUMN_BYTES:
	case COLUMN_ID:
		return json_integer(cell->number);
	default:
		return encode_real(type, cell->real);
	}
}

static void set_bound(json_t *object, const struct column *column, const char *suffix, double bound)
{
	g_autofree char *name = g_strconcat(column->key, suffix, NULL);

	json_object_set_new(object, name, encode_real(column->type, bound));
}

static void set_cell(json_t *object, const struct column *column, const struct cell *cell)
{
	if (!column->key)
		return;
	json_object_set_new(object, column->key, encode_value(column->type, cell));
	if (column_has_interval(column->type)) {
		set_bound(object, column, "_low", cell->has_interval ? cell->low : NAN);
		set_bound(object, column, "_high", cell->has_interval ? cell->high : NAN);
	}
}

static void write_and_free(const char *before, json_t *value, FILE *stream)
{
	fputs(before, stream);
	json_dumpf(value, stream, DUMP_FLAGS);
	json_decref(value);
}

static json_t *encode_facts(const GArray *facts)
{
	json_t *object = json_object();

	for (unsigned int i = 0; i < facts->len; i++) {
		const struct fact *fact = &g_array_index(facts, struct fact, i);

		set_cell(object, &fact->column, &fact->cell);
	}
	return object;
}

static json_t *encode_notes(const GPtrArray *notes)
{
	json_t *array = json_array();

	for (unsigned int i = 0; i < notes->len; i++)
		json_array_append_new(array, encode_text(notes->pdata[i]));
	return array;
}

static json_t *encode_row(const struct table *table, const struct row *row)
{
	json_t *object = json_object();

	for (unsigned int i = 0; i < table->columns->len; i++)
		set_cell(object, table_column(table, i), &row->cells[i]);
	return object;
}

/* Writes the tables from @first on that share its name as one array, and returns the next. */
static unsigned int write_list(const GPtrArray *tables, unsigned int first, FILE *stream)
{
	const char *name = ((const struct table *)tables->pdata[first])->name;
	bool empty = true;
	unsigned int next;

	write_and_free(",\n  ", encode_text(name), stream);
	fputs(": [", stream);
	for (next = first; next < tables->len; next++) {
		const struct table *table = tables->pdata[next];

		if (strcmp(table->name, name) != 0)
			break;
		for (unsigned int i = 0; i < table->rows->len; i++, empty = false)
			write_and_free(empty ? "\n    " : ",\n    ",
				       encode_row(table, table_row(table, i)), stream);
	}
	fputs(empty ? "]" : "\n  ]", stream);
	return next;
}

void json_write(const struct document *document, const struct output *output)
{
	FILE *stream = output->stream;

	write_and_free("{\n  \"view\": ", encode_text(document->name), stream);
	write_and_free(",\n  \"profile\": ", encode_facts(document->facts), stream);
	write_and_free(",\n  \"warnings\": ", encode_notes(document->warnings), stream);
	write_and_free(",\n  \"hints\": ", encode_notes(document->hints), stream);
	for (unsigned int i = 0; i < document->tables->len;) {
		const struct table *table = document->tables->pdata[i];

		i = table->has_sides ? i + 1 : write_list(document->tables, i, stream);
	}
	fputs("\n}\n", stream);
}
