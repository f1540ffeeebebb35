/* SPDX-License-Identifier: MIT */
/* The parts of a document as HTML, for html_write() and for pages that are built around them. */
#ifndef FORMATS_HTML_H
#define FORMATS_HTML_H

#include "formats/formats.h"

/* Any bytes as text that is safe in an element or a quoted attribute, of XML too. */
void html_write_text(const char *text, FILE *stream);

/* <dl class="facts">, then a <p class="warning"> or <p class="hint"> for each note. */
void html_write_facts(const struct document *document, FILE *stream);

/*
 * A <section class="NAME"> with the title in <h2> and the <table>. Cells of numbers have the class
 * "number" and their raw value in data-value.
 */
void html_write_table(const struct table *table, FILE *stream);

#endif
