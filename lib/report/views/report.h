/* SPDX-License-Identifier: MIT */
/* From a profile to bytes: one view of it in one format, as dump, record and report write it. */
#ifndef VIEWS_REPORT_H
#define VIEWS_REPORT_H

#include <stdio.h>

#include "base/span.h"
#include "profile/profile.h"

struct document;
struct selection;

/* For report_options.top. */
#define REPORT_ALL_ROWS UINT64_MAX

/* For the views source and disasm, and for whatever else reads source files or binaries. */
struct listing_options {
	bool has_hot;
	double hot_percent; /* a line with this much of its function's ticks is marked */
	bool has_context;
	uint32_t context; /* lines or instructions to show around those with ticks */
	bool with_source; /* between the instructions */
	bool no_source; /* on the HTML page */
	bool intel; /* syntax */
	char **source_maps; /* OLD=NEW */
	char **debug_paths;
	char **record_paths; /* where else the compiler's optimisation records are */
};

/* To which function a tick is charged, if not to the innermost. A saved profile has none of this. */
struct charge_options {
	bool no_inline; /* to the one that holds what was inlined */
	bool own; /* to the innermost of the user's own */
	/* Lists of patterns, each ended by NULL, that override the rule of "profile/own_code.h". */
	char **own_code;
	char **library_code;
};

/* Zero or NULL is the default everywhere. The strings stay the caller's. */
struct report_options {
	/* "overview" by default; "ticks" is what dump prints, "summary" what record ends with. */
	const char *view;
	bool view_is_implied; /* the user did not name it, so it yields to a format without tables */
	const char *argument; /* of a view that takes one, such as the function of "callers" */
	const char *path; /* NULL or "-" is standard output */
	const char *format; /* by default it follows from the ending of @path */

	uint64_t top; /* rows in each table */
	const char *sort; /* a column's name */
	unsigned int width; /* of text; by default the terminal's, or no limit */
	bool histogram;
	bool bottom_up;
	bool unfold; /* a runtime's machinery is shown between the frames of its scripts */
	bool of_machine_code; /* follows from the view and the format */
	bool brief; /* a short head and the main table, as record ends with */
	bool for_gold; /* the view order names sections rather than symbols */
	const char *value; /* the value type to report */
	const char *root; /* the label whose values are the first level of trees and graphs */
	struct charge_options charge;
	struct listing_options listing;

	/* Lists of patterns, each ended by NULL. A sample must match one of every list given. */
	char **modules;
	char **functions;
	char **processes;
	char **threads;
	char **regions;
	char **labels; /* KEY=PATTERN */
	bool whole_names; /* a pattern that names nothing does not fall back on parts of names */
	struct span span;
	/* Where that lies after the profile's start, as filters_place_span() finds. */
	uint64_t from_ns;
	uint64_t to_ns;
	bool needs_times; /* though those two leave nothing out */

	/* Code modules to show with every function, as one row, or by the functions entered. */
	char **show;
	char **hide;
	char **api;

	/* Gets the warnings that the format has no place for, as CSV has none. */
	void (*warn)(const char *text);
};

/* Finds an unknown view or format, as a usage error, before there is a profile to lose. */
bool report_check(const struct report_options *options, GError **error);

/* Writes to @options->path through an outfile: true means that all of it is on the disk. */
bool report_write(const struct profile *profile, const struct report_options *options,
		  GError **error);

/*
 * Writes to a stream of the caller's, such as stderr or an outfile opened ahead of time;
 * @options->path then only chooses the format. The caller checks the stream for errors.
 */
bool report_print(const struct profile *profile, const struct report_options *options, FILE *stream,
		  GError **error);

/* To @options->warn, for a format that has no place for them. */
void report_pass_on_warnings(const struct document *document, const struct report_options *options);

/* The same for what the head of a report on @selection would warn of. */
void report_pass_on_notes(struct selection *selection);

#endif
