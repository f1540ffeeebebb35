/* SPDX-License-Identifier: MIT */
/* A place that the user has gone to. It outlasts the profiles that are shown on it. */
#ifndef TOP_PAGE_H
#define TOP_PAGE_H

#include "base/error.h"

enum page_kind {
	/* The tabs, in their order. */
	PAGE_FUNCTIONS,
	PAGE_PROGRAMS,
	PAGE_MODULES,
	PAGE_PROCESSES,
	PAGE_THREADS,
	PAGE_FLAME,
	/* Of one function. */
	PAGE_CALLS,
	PAGE_SOURCE,
	PAGE_DISASM,
	/* Plain text. */
	PAGE_FACTS,
	PAGE_HELP,
};

#define NR_TABS (PAGE_FLAME + 1)

/* It owns its strings, and any of them may be NULL. */
struct page {
	enum page_kind kind;
	char *title; /* ready for display */

	/* Patterns that narrow the profile. The pages below inherit the first two. */
	char *process;
	char *thread;
	char *module;

	/* The function that the page is about. The names are as display_text() gives them. */
	struct {
		char *module;
		char *name;
		char *file;
		unsigned int line; /* where the cursor is to start, or 0 */
	} function;

	char *search;
	bool by_total;
	unsigned int scroll; /* the first line that is shown */
	unsigned int cursor; /* a line */
	/* The row or box that the cursor follows from one profile to the next. */
	char *followed;
	char *zoom; /* the box that fills the width */
};

/* @parent may be NULL. */
struct page *page_new(enum page_kind kind, const struct page *parent, const char *title);
void page_free(struct page *page);

typedef struct page Page;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* The tab that --view names. NULL is the first. */
bool page_find_tab(const char *view, enum page_kind *kind, GError **error);

/* Whether its rows are ranked, so that a search can leave out the others. */
static inline bool page_is_ranking(const struct page *page)
{
	return page->kind < PAGE_FLAME;
}

static inline bool page_is_text(const struct page *page)
{
	return page->kind >= PAGE_FACTS;
}

/* Takes over @text. */
static inline void page_set_text(char **field, char *text)
{
	g_free(*field);
	*field = text;
}

#endif
