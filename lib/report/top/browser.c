// SPDX-License-Identifier: MIT
#include "top/browser.h"

#include "top/cursor.h"
#include "top/keys.h"
#include "top/styled.h"

/* Text is laid out for no less, and then cut off by the terminal. */
#define MIN_COLUMNS 20
#define MARGIN 2

struct browser *browser_new(const struct top_options *options, enum page_kind tab)
{
	struct browser *browser = g_new0(struct browser, 1);

	browser->options = options;
	browser->pages = g_ptr_array_new_with_free_func((GDestroyNotify)page_free);
	g_ptr_array_add(browser->pages, page_new(tab, NULL, NULL));
	/* Styles mark the cursor too, so it is the terminal that leaves out their colours. */
	browser->output = (struct output){ .width = MIN_COLUMNS,
					   .color = true,
					   .unicode = g_get_charset(NULL) };
	browser->typed = g_string_new(NULL);
	browser->saved = g_ptr_array_new_with_free_func(g_free);
	return browser;
}

static void drop_layout(struct browser *browser)
{
	g_clear_pointer(&browser->sheet, sheet_free);
	browser->icicle = (struct icicle){ .output = &browser->output };
}

/* It refers to the last page, so it goes before that does. */
static void drop_content(struct browser *browser)
{
	drop_layout(browser);
	g_clear_pointer(&browser->content, content_free);
}

void browser_free(struct browser *browser)
{
	drop_content(browser);
	g_ptr_array_unref(browser->pages);
	g_string_free(browser->typed, true);
	g_free(browser->message);
	g_ptr_array_unref(browser->saved);
	g_free(browser);
}

static struct sheet *write_text(const struct browser *browser)
{
	const struct content *content = browser->content;
	struct text_capture capture;

	text_capture_begin(&capture, &browser->output);
	if (browser_page(browser)->kind == PAGE_HELP) {
		keys_write_help(&capture.output);
	} else if (content && content->document) {
		text_write(content->document, &capture.output);
	} else {
		fputc('\n', capture.output.stream);
		text_write_paragraph("", STYLE_PLAIN, MARGIN,
				     content ? content->refusal->message :
					       "Waiting for the first ticks.",
				     &capture.output);
	}
	return sheet_of_text(text_capture_end(&capture));
}

void browser_lay_out(struct browser *browser)
{
	const struct content *content = browser->content;
	const struct page *page = browser_page(browser);
	bool is_ranking = page_is_ranking(page);

	drop_layout(browser);
	if (!content || !content->document || page_is_text(page))
		browser->sheet = write_text(browser);
	else if (content->flame)
		browser->icicle.flame = content->flame;
	else
		browser->sheet = sheet_of_document(content->document,
						   is_ranking ? page->search : NULL, !is_ranking,
						   &browser->output);
	cursor_restore(browser);
}

void browser_rebuild(struct browser *browser)
{
	drop_content(browser);
	if (browser->profile)
		browser->content = content_new(browser->profile, browser_page(browser),
					       &browser->options->report);
	browser_lay_out(browser);
}

void browser_show(struct browser *browser, const struct profile *profile)
{
	browser->profile = profile;
	browser_rebuild(browser);
}

void browser_resize(struct browser *browser, unsigned int columns, unsigned int rows)
{
	browser->columns = columns;
	browser->rows = rows;
	browser->output.width = MAX(columns, MIN_COLUMNS);
	browser_lay_out(browser);
}

void browser_open(struct browser *browser, struct page *page)
{
	g_ptr_array_add(browser->pages, page);
	browser_rebuild(browser);
}

void browser_open_tab(struct browser *browser, enum page_kind tab)
{
	drop_content(browser);
	g_ptr_array_set_size(browser->pages, 0);
	browser_open(browser, page_new(tab, NULL, NULL));
}

void browser_close_page(struct browser *browser)
{
	if (browser->pages->len == 1)
		return;
	drop_content(browser);
	g_ptr_array_remove_index(browser->pages, browser->pages->len - 1);
	browser_rebuild(browser);
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list args;

	g_free(browser->message);
	va_start(args, format);
	browser->message = g_strdup_vprintf(format, args);
	va_end(args);
}
