// SPDX-License-Identifier: MIT
#include "top/descend.h"

#include <inttypes.h>

#include "top/cursor.h"
#include "top/styled.h"
#include "views/head.h"
#include "views/labels.h"

/* Sets @page->function. False if the cursor is on none, or on a mark such as "[stack broken]". */
static bool take_function(const struct browser *browser, struct page *page)
{
	const struct sheet_line *row = cursor_row(browser);
	const struct flame_box *box = browser->icicle.cursor;
	const struct page *from = browser_page(browser);
	const char *relation = row ? sheet_cell_text(row, "relation") : NULL;
	bool is_neighbour = relation && g_str_has_prefix(relation, "calle");

	if (box) {
		page->function.module = g_strdup(box->label->name.module);
		page->function.name = g_strdup(box->label->name.function);
	} else if (from->function.name && !is_neighbour) {
		const struct cell *line = row ? sheet_cell(row, "line") : NULL;

		page->function.module = g_strdup(from->function.module);
		page->function.name = g_strdup(from->function.name);
		page->function.file = g_strdup(from->function.file);
		page->function.line = line ? line->number : 0;
	} else if (row && sheet_cell(row, "function")) {
		const char *file = sheet_cell_text(row, "file");

		page->function.module = styled_escape(sheet_cell_text(row, "module") ?: "");
		page->function.name = styled_escape(sheet_cell_text(row, "function"));
		page->function.file = file ? styled_escape(file) : NULL;
	}
	return page->function.module && *page->function.module;
}

static bool is_same_function(const struct page *a, const struct page *b)
{
	return !g_strcmp0(a->function.name, b->function.name) &&
	       !g_strcmp0(a->function.module, b->function.module);
}

/* Such as where a missing source file was looked for. The line for notes would cut off the remedy. */
static void tell_warning_of_view(struct browser *browser)
{
	const struct content *content = browser->content;
	g_autoptr(Document) head = document_new("");
	const GPtrArray *warnings;

	if (!content || !content->document)
		return;
	head_add_notes(content->selection, head);
	warnings = content->document->warnings;
	if (warnings->len > head->warnings->len)
		browser_say(browser, "Warning: %s", (char *)warnings->pdata[head->warnings->len]);
}

static bool open_function(struct browser *browser, enum page_kind kind)
{
	const struct page *from = browser_page(browser);
	g_autoptr(Page) page = page_new(kind, from, NULL);
	const char *part = kind == PAGE_CALLS  ? "calls" :
			   kind == PAGE_SOURCE ? "source" :
						 "assembly";

	if (!take_function(browser, page)) {
		browser_say(browser, "Put the cursor on a function first.");
		return false;
	}
	if (is_same_function(page, from) && from->kind == kind)
		return false;
	if (is_same_function(page, from))
		page->title = g_strdup(part);
	else if (kind == PAGE_CALLS)
		page->title = g_strdup(page->function.name);
	else
		page->title = g_strdup_printf("%s of %s", part, page->function.name);
	browser_open(browser, g_steal_pointer(&page));
	tell_warning_of_view(browser);
	return true;
}

void descend_to(struct browser *browser, enum page_kind kind)
{
	open_function(browser, kind);
}

/* Most packaged programs have no lines, and their users no reason to stop at an empty page. */
static void open_listing(struct browser *browser)
{
	if (!open_function(browser, PAGE_SOURCE) || !browser->content->refusal)
		return;
	browser_close_page(browser);
	open_function(browser, PAGE_DISASM);
	if (!browser->content->refusal)
		browser_say(browser, "There is no source to show; s says why.");
}

static void open_module(struct browser *browser, const struct sheet_line *row)
{
	const char *name = sheet_cell_text(row, "module");
	g_autofree char *title = styled_escape(name);
	struct page *page = page_new(PAGE_FUNCTIONS, browser_page(browser), title);

	page->module = g_strdup(sheet_cell_text(row, "path") ?: name);
	browser_open(browser, page);
}

static void open_task(struct browser *browser, const struct sheet_line *row)
{
	const struct cell *tid = sheet_cell(row, LABEL_TID),
			  *id = tid ?: sheet_cell(row, LABEL_PID);
	const char *name = sheet_cell_text(row, tid ? LABEL_THREAD : LABEL_PROCESS);
	g_autofree char *shown = styled_escape(name ?: "");
	struct page *page;

	if (!id && (!name || g_str_equal(name, UNLABELLED) ||
		    browser_page(browser)->kind != PAGE_PROGRAMS)) {
		browser_say(browser, "These ticks are not known to be of any process.");
		return;
	}
	page = page_new(PAGE_FUNCTIONS, NULL, NULL);
	if (id) {
		page->title = g_strdup_printf("%s %" PRId64, shown, id->number);
		*(tid ? &page->thread : &page->process) = g_strdup_printf("%" PRId64, id->number);
	} else {
		page->title = g_steal_pointer(&shown);
		page->process = g_strdup(name);
	}
	browser_open(browser, page);
}

static void enter_box(struct browser *browser)
{
	struct icicle *icicle = &browser->icicle;

	if (icicle->cursor == icicle->zoom) {
		open_function(browser, PAGE_CALLS);
		return;
	}
	icicle->zoom = icicle->cursor;
	page_set_text(&browser_page(browser)->zoom,
		      icicle->zoom->parent ? icicle_path(icicle->zoom) : NULL);
}

static void enter_call(struct browser *browser, const struct sheet_line *row)
{
	if (g_strcmp0(sheet_cell_text(row, "function"), sheet_cell_text(row, "of_function")) ||
	    g_strcmp0(sheet_cell_text(row, "module"), sheet_cell_text(row, "of_module")))
		open_function(browser, PAGE_CALLS);
	else
		open_listing(browser);
}

void descend(struct browser *browser)
{
	const struct sheet_line *row = cursor_row(browser);

	if (browser->icicle.flame)
		enter_box(browser);
	if (!row)
		return;
	switch (browser_page(browser)->kind) {
	case PAGE_FUNCTIONS:
		open_function(browser, PAGE_CALLS);
		break;
	case PAGE_PROGRAMS:
	case PAGE_PROCESSES:
	case PAGE_THREADS:
		open_task(browser, row);
		break;
	case PAGE_MODULES:
		open_module(browser, row);
		break;
	case PAGE_CALLS:
		enter_call(browser, row);
		break;
	case PAGE_SOURCE:
		open_function(browser, PAGE_DISASM);
		break;
	default:
		break;
	}
}

void descend_to_flame(struct browser *browser)
{
	const struct page *from = browser_page(browser);
	struct page *page;

	if (from->kind == PAGE_FLAME)
		return;
	page = page_new(PAGE_FLAME, from, "flame graph");
	page->module = g_strdup(from->module);
	page->function.name = g_strdup(from->function.name);
	browser_open(browser, page);
}
