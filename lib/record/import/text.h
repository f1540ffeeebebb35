/* SPDX-License-Identifier: MIT */
/* Files of text: told from others, read as a whole, and taken apart into lines. */
#ifndef IMPORT_TEXT_H
#define IMPORT_TEXT_H

#include "input/stream.h"

#define TEXT_BLANKS " \t"

/* The start of a file as a string for g_free(), without a byte order mark. NULL if it is binary. */
char *text_of_head(const uint8_t *head, size_t size);

/* The same for all of a stream, of up to @limit bytes. */
char *text_read(struct stream *stream, size_t limit, GError **error);

/* Whether a regular expression matches somewhere in @text, which need not be UTF-8. */
bool text_matches(const char *text, const char *pattern);

struct text_lines {
	char *rest;
	unsigned int number; /* of the line that was taken last */
	bool lacks_end; /* that line has no line break */
};

/* The next line that is not blank, without the blanks around it, or NULL. It changes the text. */
char *text_take_line(struct text_lines *lines);

/* Says what is wrong with a line, and quotes its end. Returns false. */
bool text_bad_line(GError **error, unsigned int number, const char *line, const char *fault);

#endif
