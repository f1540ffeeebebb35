// SPDX-License-Identifier: MIT
#include "top/page.h"

struct page *page_new(enum page_kind kind, const struct page *parent, const char *title)
{
	struct page *page = g_new0(struct page, 1);

	page->kind = kind;
	page->title = g_strdup(title);
	if (parent) {
		page->process = g_strdup(parent->process);
		page->thread = g_strdup(parent->thread);
	}
	return page;
}

void page_free(struct page *page)
{
	g_free(page->title);
	g_free(page->process);
	g_free(page->thread);
	g_free(page->module);
	g_free(page->function.module);
	g_free(page->function.name);
	g_free(page->function.file);
	g_free(page->search);
	g_free(page->followed);
	g_free(page->zoom);
	g_free(page);
}

bool page_find_tab(const char *view, enum page_kind *kind, GError **error)
{
	static const char *const views[NR_TABS] = { "functions", "programs", "modules",
						    "processes", "threads",  "flame" };

	for (*kind = 0; *kind < NR_TABS; (*kind)++) {
		if (!view || !g_ascii_strcasecmp(view, views[*kind]))
			return true;
	}
	return error_usage(error,
			   "--view: unknown view '%s'; give functions, programs, modules, "
			   "processes, threads or flame",
			   view);
}
