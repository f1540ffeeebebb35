// SPDX-License-Identifier: MIT
/* From a diff to bytes. */
#include "base/outfile.h"
#include "diff/parts.h"
#include "diff/races.h"
#include "formats/formats.h"
#include "pictures/filter_note.h"

#define PAGE_ROWS 500

static const struct format *find_format(const struct report_options *options, GError **error)
{
	const struct format *format = format_find(options->format, options->path, error);

	if (!format || format->write_document || format->write_comparison)
		return format;
	error_usage(error, "a diff cannot be written as %s; choose text, csv, json, html or svg",
		    format->name);
	return NULL;
}

bool diff_check_options(const struct diff_options *options, GError **error)
{
	g_autoptr(Document) document = document_new("");
	g_autoptr(Diff) empty = diff_new(options);

	empty->value = (struct value_type){ "", "" };
	diff_add_tables(empty, document, false);
	return find_format(&options->report, error) &&
	       document_arrange(document, options->report.sort, 0, REPORT_ALL_ROWS, error);
}

bool diff_is_drawn(const struct diff *diff)
{
	const struct format *format = find_format(&diff->options.report, NULL);

	return format && format->write_comparison;
}

static bool print(const struct diff *diff, const struct format *format, FILE *stream,
		  GError **error)
{
	const struct report_options *options = &diff->options.report;
	struct output output = output_for_stream(stream, options->width);
	g_autoptr(Document) document = document_new("diff");

	diff_add_notes(diff, document);
	diff_add_races(diff, document);
	diff_add_facts(diff, document);
	if (format->write_comparison)
		filter_note_add(options, document);
	diff_add_tables(diff, document, format->write_document == text_write);
	if (!document_arrange(document, options->sort, options->top,
			      format->write_comparison ? PAGE_ROWS : REPORT_ALL_ROWS, error))
		return false;
	if (format->mute)
		report_pass_on_warnings(document, options);
	if (format->write_comparison)
		format->write_comparison(diff->flame, document, &output);
	else
		format->write_document(document, &output);
	return true;
}

bool diff_write(const struct diff *diff, GError **error)
{
	const struct format *format = find_format(&diff->options.report, error);
	g_autoptr(Outfile) out = format ? outfile_open(diff->options.report.path, error) : NULL;

	return out && print(diff, format, outfile_stream(out), error) && outfile_commit(out, error);
}
