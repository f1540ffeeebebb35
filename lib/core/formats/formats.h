/* SPDX-License-Identifier: MIT */
/* The formats. To add one, declare its writer here and give it a line in formats.c. */
#ifndef FORMATS_FORMATS_H
#define FORMATS_FORMATS_H

#include <stdio.h>

#include "formats/document.h"

struct flame;
struct profile;
struct report_options;
struct selection;

/* Writers do not check the stream for errors: its owner does. */
struct output {
	FILE *stream;
	unsigned int width; /* 0 for no limit */
	bool terminal;
	bool color;
	bool unicode; /* text may be drawn with more than ASCII */
};

/*
 * A format writes the document of any view, or the selected samples as a whole. One that can do
 * both writes the samples unless a view other than the overview was asked for. One that writes only
 * samples is refused for a view that is not made of stacks.
 */
struct format {
	const char *name;
	const char *endings[3];
	void (*write_document)(const struct document *document, const struct output *output);
	bool (*write_selection)(struct selection *selection, const struct output *output,
				GError **error);
	/* In place of both, for a format that shows the timeline rather than the samples. */
	bool (*write_timeline)(const struct profile *profile, const struct report_options *options,
			       const struct output *output, GError **error);
	/* For diff: a picture of the runs in @flame, with the document of their verdicts. */
	void (*write_comparison)(struct flame *flame, const struct document *document,
				 const struct output *output);
	bool only_overview; /* it has a subject of its own, and so shows no other view */
	bool of_machine_code; /* so no machinery is folded into scripts */
	bool binary; /* never written to a terminal */
	bool mute; /* has no place for warnings, which go to standard error instead */
};

/* By @name, or if that is NULL by the ending of @path; anything else is text. */
const struct format *format_find(const char *name, const char *path, GError **error);

/* "text, csv, ...", for help and messages. The caller frees it. */
char *format_names(void);

/* Finds out what @stream can show. A @width of 0 means the terminal's. */
struct output output_for_stream(FILE *stream, unsigned int width);

void text_write(const struct document *document, const struct output *output);
void csv_write(const struct document *document, const struct output *output);
void json_write(const struct document *document, const struct output *output);
void html_write(const struct document *document, const struct output *output);
bool page_write(struct selection *selection, const struct output *output, GError **error);
void page_write_flame(struct flame *flame, const struct document *document,
		      const struct output *output);
bool svg_write(struct selection *selection, const struct output *output, GError **error);
void svg_write_flame(struct flame *flame, const struct document *document,
		     const struct output *output);
bool folded_write(struct selection *selection, const struct output *output, GError **error);
bool callgrind_write(struct selection *selection, const struct output *output, GError **error);
bool gmon_write(struct selection *selection, const struct output *output, GError **error);
bool native_write(struct selection *selection, const struct output *output, GError **error);
bool trace_write(const struct profile *profile, const struct report_options *options,
		 const struct output *output, GError **error);

#endif
