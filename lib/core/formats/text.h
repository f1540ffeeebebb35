/* SPDX-License-Identifier: MIT */
/* What the parts of the text format share: text.c for the page, the others for tables. */
#ifndef FORMATS_TEXT_H
#define FORMATS_TEXT_H

#include "formats/formats.h"

#define STYLE_PLAIN ""
#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_WARNING "\033[1;33m"
#define STYLE_BAR "\033[36m"

/* Columns on a terminal. @text has been through display_text(), here and below. */
unsigned int text_width(const char *text);

/* Where the longest start of @text ends that takes no more than @width columns. */
const char *text_fit(const char *text, unsigned int width);

void text_append_styled(GString *line, const char *style, const char *text,
			const struct output *output);

/* Writes raw @text after @label, wrapped to the output's width and indented by @indent. */
void text_write_paragraph(const char *label, const char *label_style, unsigned int indent,
			  const char *text, const struct output *output);

/* Tables with the same columns, lined up with each other and parted by empty lines. */
void text_write_tables(struct table *const *tables, unsigned int count,
		       const struct output *output);

/* A table from document_add_sides(). */
void text_write_sides(const struct table *table, const struct output *output);

#endif
