// SPDX-License-Identifier: MIT
#include "remarks/units.h"

#include <string.h>

#define MAX_NAMED_UNITS 5

static void unit_free(void *data)
{
	struct known_unit *unit = data;

	origin_free(unit->origin);
	g_free(unit);
}

GPtrArray *units_new(void)
{
	return g_ptr_array_new_with_free_func(unit_free);
}

struct known_unit *units_find(GPtrArray *units, struct record_search *search, struct binary *binary,
			      uint64_t address)
{
	struct known_unit *unit;
	struct source_unit found;

	if (!binary_unit(binary, address, &found) || !found.file)
		return NULL;
	for (unsigned int i = 0; i < units->len; i++) {
		const struct origin *origin;

		unit = units->pdata[i];
		origin = unit->origin;
		if (origin->binary == binary_file(binary) && origin->unit.file == found.file &&
		    origin->unit.folder == found.folder && origin->unit.producer == found.producer)
			return unit;
	}
	unit = g_new0(struct known_unit, 1);
	unit->origin = origin_new(search, binary_file(binary), &found);
	unit->name = strrchr(found.file, '/') ? strrchr(found.file, '/') + 1 : found.file;
	/* What GCC calls the units of link-time optimisation. */
	if (!strcmp(unit->name, "<artificial>"))
		unit->name = "the link";
	g_ptr_array_add(units, unit);
	return unit;
}

const char *unit_explain_lack(const struct known_unit *unit, struct document *document)
{
	if (unit->origin->compiler == COMPILER_OTHER)
		return document_printf(document,
				       "%s was compiled by neither GCC nor Clang, whose "
				       "optimisation records are the ones that are read",
				       unit->name);
	if (origin_lacks_record(unit->origin))
		return document_printf(document,
				       "%s has no optimisation record; build with -g "
				       "-fsave-optimization-record",
				       unit->name);
	return document_printf(
		document,
		"no optimisation record of this build of %s was found; build with -g "
		"-fsave-optimization-record (with -flto, link so too), or give --remarks PATH",
		unit->name);
}

void units_add_table(const GPtrArray *units, struct document *document)
{
	struct table *table = document_add_table(document, "units", NULL);

	table->programs_only = true;
	table->fixed = true;
	table_add_column(table, "file", NULL, COLUMN_TEXT);
	table_add_column(table, "folder", NULL, COLUMN_TEXT);
	table_add_column(table, "compiler", NULL, COLUMN_TEXT);
	table_add_column(table, "target", NULL, COLUMN_TEXT);
	table_add_column(table, "record", NULL, COLUMN_TEXT);
	for (unsigned int i = 0; i < units->len; i++) {
		const struct known_unit *unit = units->pdata[i];

		table_add_row(table);
		table_put_text(table, unit->origin->unit.file);
		table_put_text(table, unit->origin->unit.folder);
		table_put_text(table, unit->origin->unit.producer);
		table_put_text(table, unit->record ? unit->record->target : NULL);
		table_put_text(table, unit->record ? unit->record->path : NULL);
	}
}

static bool is_described(const struct known_unit *unit, bool only_recorded)
{
	return unit->origin->unit.producer && (!only_recorded || unit->record);
}

/* For unit @first and all later ones that were compiled like it, which join @done. */
static char *describe_alike(const GPtrArray *units, unsigned int first, bool only_recorded,
			    bool *done)
{
	const struct known_unit *model = units->pdata[first];
	const char *producer = model->origin->unit.producer;
	GString *text = g_string_new(model->name);
	unsigned int count = 0;

	for (unsigned int i = first + 1; i < units->len; i++) {
		const struct known_unit *unit = units->pdata[i];

		if (!is_described(unit, only_recorded) ||
		    strcmp(unit->origin->unit.producer, producer) != 0)
			continue;
		done[i] = true;
		if (strcmp(unit->name, model->name) != 0 && ++count < MAX_NAMED_UNITS)
			g_string_append_printf(text, ", %s", unit->name);
	}
	if (count >= MAX_NAMED_UNITS)
		g_string_append_printf(text, " and %u more", count + 1 - MAX_NAMED_UNITS);
	g_string_append_printf(text, ": %s", producer);
	if (model->record && model->record->target)
		g_string_append_printf(text, " (for %s)", model->record->target);
	if (model->origin->compiler == COMPILER_CLANG && !origin_has_options(model->origin))
		g_string_append(text, " (build with -grecord-command-line to see its options)");
	return g_string_free(text, false);
}

static int compare_units(const void *left, const void *right)
{
	const struct known_unit *a = *(struct known_unit *const *)left;
	const struct known_unit *b = *(struct known_unit *const *)right;

	return (a->weight < b->weight) - (a->weight > b->weight);
}

void units_add_facts(GPtrArray *units, struct document *document, bool only_recorded,
		     unsigned int most)
{
	g_autofree bool *done = g_new0(bool, units->len);

	g_ptr_array_sort(units, compare_units);
	for (unsigned int i = 0; i < units->len && most; i++) {
		if (!done[i] && is_described(units->pdata[i], only_recorded)) {
			g_autofree char *text = describe_alike(units, i, only_recorded, done);

			document_add_text(document, NULL, "Compiled", text);
			most--;
		}
	}
}
