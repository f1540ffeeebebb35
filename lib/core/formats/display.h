/* SPDX-License-Identifier: MIT */
/* Values as people read them. Each call appends to @out. */
#ifndef FORMATS_DISPLAY_H
#define FORMATS_DISPLAY_H

#include "formats/document.h"

/*
 * Any bytes as one line of valid UTF-8 that cannot drive a terminal: what is not UTF-8 becomes
 * U+FFFD, and control characters are spelled out, as in "\n" and "\x1b".
 */
void display_text(GString *out, const char *text);

void display_count(GString *out, int64_t count); /* 1,234,567 */
void display_duration(GString *out, int64_t ns); /* 7.12 s */
void display_percent(GString *out, double percent); /* 42.6%, and never a false 0 or 100 */

/* Any cell but a bar; a share without its interval. */
void display_cell(GString *out, enum column_type type, const struct cell *cell);

/* How far a share's interval reaches from it, in percentage points. */
void display_margin(GString *out, enum column_type type, const struct cell *cell);

/* One number as text that lasts as long as the document, for use in a sentence. */
const char *display_number(struct document *document, enum column_type type, int64_t number);

#endif
