// SPDX-License-Identifier: MIT
#include "views/report.h"

#include <string.h>
#include <unistd.h>

#include "base/outfile.h"
#include "base/progress.h"
#include "formats/display.h"
#include "formats/formats.h"
#include "timers/samples.h"
#include "views/filters.h"
#include "views/head.h"
#include "views/mpi.h"

/* On a terminal, more rows would only push the hottest out of sight. */
#define TERMINAL_ROWS 40

struct plan {
	const struct view *view;
	const struct format *format;
};

static bool format_shows_view(const struct plan *plan)
{
	if (plan->format->write_document || plan->view == view_find(NULL, NULL))
		return true;
	return plan->view->is_stacks && !plan->format->only_overview;
}

static bool make_plan(const struct report_options *options, struct plan *plan, GError **error)
{
	plan->view = view_find(options->view, error);
	if (!plan->view)
		return false;
	plan->format = format_find(options->format, options->path, error);
	if (!plan->format)
		return false;
	if (!options->view_is_implied && !format_shows_view(plan))
		return error_usage(error,
				   "the view %s cannot be written as %s; give text, csv, json or "
				   "html, or leave out the view%s",
				   plan->view->name, plan->format->name,
				   options->argument ? " and select with --function" : "");
	if (plan->format->write_timeline && options->charge.own)
		return error_usage(error, "the format %s keeps every call; leave out --own",
				   plan->format->name);
	if (plan->format->write_timeline && options->root)
		return error_usage(error,
				   "the format %s has a row for each thread; leave out --root",
				   plan->format->name);
	if (plan->view->argument && !plan->view->optional && !options->argument)
		return error_usage(error, "the view %s needs a %s", plan->view->name,
				   plan->view->argument);
	return span_check(&options->span, error);
}

static bool refuse_terminal(const struct format *format, GError **error)
{
	return error_usage(error, "the format %s is not for a terminal; name a file with -o",
			   format->name);
}

bool report_check(const struct report_options *options, GError **error)
{
	bool to_stdout = !options->path || !strcmp(options->path, "-");
	struct plan plan;

	if (!make_plan(options, &plan, error))
		return false;
	if (plan.format->binary && to_stdout && isatty(STDOUT_FILENO))
		return refuse_terminal(plan.format, error);
	return true;
}

void report_pass_on_warnings(const struct document *document, const struct report_options *options)
{
	for (unsigned int i = 0; options->warn && i < document->warnings->len; i++) {
		g_autoptr(GString) text = g_string_new(NULL);

		display_text(text, document->warnings->pdata[i]);
		options->warn(text->str);
	}
}

void report_pass_on_notes(struct selection *selection)
{
	g_autoptr(Document) notes = document_new("");

	head_add_notes(selection, notes);
	report_pass_on_warnings(notes, selection->options);
}

static bool print_selection(const struct plan *plan, struct selection *selection,
			    const struct output *output, GError **error)
{
	const struct view *view = plan->view;

	/* In a table such a view is empty, but these formats would show another value. */
	if (view->value && profile_find_value(selection->profile, view->value) < 0)
		return error_fail(error,
				  "the view %s cannot be written as %s, since the profile has no "
				  "value '%s'; 'profctl report --help' says how to record it",
				  view->name, plan->format->name, view->value);
	if (plan->format->mute)
		report_pass_on_notes(selection);
	return plan->format->write_selection(selection, output, error);
}

static bool print_document(const struct plan *plan, struct selection *selection,
			   const struct output *output, GError **error)
{
	const struct report_options *options = selection->options;
	bool is_text = plan->format->write_document == text_write;
	bool own_text = is_text && plan->view->write_text;
	g_autoptr(Document) document = NULL;

	if (!options->top && output->terminal && is_text)
		selection->most_rows = TERMINAL_ROWS;
	document = view_build(plan->view, selection, error);
	if (!document ||
	    !document_arrange(document, options->sort, options->top, selection->most_rows, error))
		return false;
	if (plan->format->mute || own_text)
		report_pass_on_warnings(document, options);
	progress_clear();
	if (own_text)
		plan->view->write_text(document, options, output);
	else
		plan->format->write_document(document, output);
	return true;
}

static bool print_timeline(const struct plan *plan, const struct profile *profile,
			   struct report_options options, const struct output *output,
			   GError **error)
{
	return filters_place_span(profile, 0, &options, error) &&
	       plan->format->write_timeline(profile, &options, output, error);
}

bool report_print(const struct profile *profile, const struct report_options *options, FILE *stream,
		  GError **error)
{
	struct output output = output_for_stream(stream, options->width);
	struct report_options for_machine_code = *options;
	g_autoptr(Profile) timers = NULL;
	g_autoptr(Selection) selection = NULL;
	struct plan plan;

	if (!make_plan(options, &plan, error))
		return false;
	if (plan.format->binary && output.terminal)
		return refuse_terminal(plan.format, error);
	if (plan.format->write_timeline)
		return print_timeline(&plan, profile, *options, &output, error);

	for_machine_code.of_machine_code = true;
	if (plan.view->of_machine_code || plan.format->of_machine_code)
		options = &for_machine_code;
	if ((plan.view->of_timers && !mpi_imbalance_applies(plan.view, profile, options)) ||
	    timers_are_all_it_has(profile)) {
		profile = timers = timers_as_samples(profile, options->value, error);
		if (!profile)
			return false;
	}

	progress_update("Adding up %u samples", profile->samples->len);
	selection = selection_new(profile, options, error);
	progress_clear();
	if (!selection)
		return false;
	if (plan.format->write_selection &&
	    (!plan.format->write_document || plan.view == view_find(NULL, NULL) ||
	     plan.view->has_page))
		return print_selection(&plan, selection, &output, error);
	if (timers && !options->view)
		plan.view = view_find("timers", NULL);
	return print_document(&plan, selection, &output, error);
}

bool report_write(const struct profile *profile, const struct report_options *options,
		  GError **error)
{
	g_autoptr(Outfile) out = outfile_open(options->path, error);

	return out && report_print(profile, options, outfile_stream(out), error) &&
	       outfile_commit(out, error);
}
