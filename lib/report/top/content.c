// SPDX-License-Identifier: MIT
#include "top/content.h"

#include <string.h>

#include "top/styled.h"
#include "views/code.h"
#include "views/tally.h"
#include "views/views.h"

/* Enough to zoom into, and few enough to search at each key. */
#define MAX_BOXES 20000

/* Whether any sample has a label with this @key and, unless that is NULL, this @text. */
static bool has_label(const struct profile *profile, const char *key, const char *text)
{
	for (unsigned int i = 0; i < profile->label_sets->len; i++) {
		const struct label *label = label_set_find(profile->label_sets->pdata[i], key);

		if (label && (!text || !g_strcmp0(label->text, text)))
			return true;
	}
	return false;
}

/* The views of report that come closest. */
static const char *const view_names[] = {
	[PAGE_FUNCTIONS] = "functions", [PAGE_PROGRAMS] = "programs", [PAGE_MODULES] = "modules",
	[PAGE_PROCESSES] = "processes", [PAGE_THREADS] = "threads",   [PAGE_FLAME] = "tree",
	[PAGE_CALLS] = "callers",	[PAGE_SOURCE] = "source",     [PAGE_DISASM] = "disasm",
	[PAGE_FACTS] = "ledger",	[PAGE_HELP] = "ledger",
};

static void narrow(char ***filter, char **room, char *pattern)
{
	if (!pattern)
		return;
	*room = pattern;
	*filter = room;
}

static void set_options(struct content *content, const struct page *page)
{
	struct report_options *options = &content->options;

	options->view = view_names[page->kind];
	options->of_machine_code = view_find(options->view, NULL)->of_machine_code;
	options->sort = page->by_total ? "total_percent" : NULL;
	options->top = 0;
	narrow(&options->processes, content->processes, page->process);
	narrow(&options->threads, content->threads, page->thread);
	narrow(&options->modules, content->modules, page->module);
	if (page->kind == PAGE_FLAME)
		narrow(&options->functions, content->functions, page->function.name);
	else
		options->argument = page->function.name;
}

/* A pattern that names no process would fall back on the names that contain it. */
static bool check_process(const struct profile *profile, const char *process, GError **error)
{
	return !process || !process[strspn(process, "0123456789")] ||
	       has_label(profile, LABEL_PROCESS, process) ||
	       error_fail(error, "%s has no ticks just now", process);
}

static bool is_shown_as(const char *text, const char *shown)
{
	g_autofree char *escaped = styled_escape(text);

	return !strcmp(escaped, shown);
}

/* A module goes by its path only while the profile has a namesake. */
static bool is_function_of(const struct frame *frame, const struct page *page)
{
	const char *module = page->function.module, *file = page->function.file;

	return frame->module && is_shown_as(frame->name, page->function.name) &&
	       (is_shown_as(frame->module->mapping->name, module) ||
		is_shown_as(frame->module->mapping->path, module)) &&
	       (!file || !frame->function || is_shown_as(frame->function->file, file));
}

/* Among static functions of one name, a page that knows no file is about the heaviest. */
static bool find_subject(struct content *content, const struct page *page, GError **error)
{
	struct selection *selection = content->selection;
	const struct tally *tallies = code_tally_frames(selection);
	int64_t heaviest = 0;

	for (unsigned int i = 0; i < selection->frames->len; i++) {
		if (tallies[i].total.weight > heaviest &&
		    is_function_of(selection->frames->pdata[i], page)) {
			selection->subject = selection->frames->pdata[i];
			heaviest = tallies[i].total.weight;
		}
	}
	if (!selection->subject)
		return error_fail(error, "%s has no ticks just now", page->function.name);
	content->options.argument = selection->subject->name;
	return page->kind == PAGE_CALLS || selection->subject->function ||
	       error_fail(error,
			  "%s stands for code that has no known function, so it has no listing",
			  page->function.name);
}

static bool build(struct content *content, const struct profile *profile, const struct page *page,
		  GError **error)
{
	static const struct view only_head = { .name = "flame" };
	const struct view *view = page->kind == PAGE_FLAME ? &only_head :
							     view_find(content->options.view, NULL);

	if (!check_process(profile, page->process, error))
		return false;
	content->selection = selection_new(profile, &content->options, error);
	if (!content->selection || (view->argument && !find_subject(content, page, error)))
		return false;
	content->document = view_build(view, content->selection, error);
	if (!content->document)
		return false;
	if (page->kind == PAGE_THREADS && has_label(profile, LABEL_PID, NULL) &&
	    !has_label(profile, LABEL_TID, NULL))
		document_warn(
			content->document,
			"the profile does not tell threads apart; record it with --by thread");
	if (page->kind == PAGE_FLAME) {
		content->flame = flame_new();
		flame_add_run(content->flame, AFTER, content->selection, NULL, NULL);
		flame_lay_out(content->flame, MAX_BOXES, 0);
	}
	return document_arrange(content->document, content->options.sort, REPORT_ALL_ROWS, 0, NULL);
}

struct content *content_new(const struct profile *profile, const struct page *page,
			    const struct report_options *options)
{
	struct content *content = g_new0(struct content, 1);

	content->options = *options;
	set_options(content, page);
	build(content, profile, page, &content->refusal);
	return content;
}

void content_free(struct content *content)
{
	if (!content)
		return;
	flame_free(content->flame);
	document_free(content->document);
	selection_free(content->selection);
	g_clear_error(&content->refusal);
	g_free(content);
}
