/* SPDX-License-Identifier: MIT */
/*
 * A line of the screen is UTF-8 with the escape codes of "formats/text.h" and those below. Names
 * get into one only through display_text(), so every code in it is ours.
 */
#ifndef TOP_STYLED_H
#define TOP_STYLED_H

#include "formats/text.h"

#define STYLE_REVERSE "\033[7m"
#define STYLE_MATCH "\033[1;4;30;45m"

/* Returns the text after the code that @line starts with, or @line if it starts with none. */
const char *styled_skip_code(const char *line);

/* Without its codes, for g_free(). */
char *styled_strip(const char *line);

/* Appends plain @text in exactly @width columns, cut short or padded. */
void styled_append_fitted(GString *line, const char *style, const char *text, unsigned int width,
			  const struct output *output);

/* display_text() as a string, for g_free(). */
char *styled_escape(const char *text);

/* Collects what a writer of the text format prints. */
struct text_capture {
	struct output output;
	char *text;
	size_t size;
};

void text_capture_begin(struct text_capture *capture, const struct output *like);

/* The lines, for g_strfreev(). */
char **text_capture_end(struct text_capture *capture);

#endif
