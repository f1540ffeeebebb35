/* SPDX-License-Identifier: MIT */
/* Where the user is, and how they got there. It knows no terminal: keys go in and lines come out. */
#ifndef TOP_BROWSER_H
#define TOP_BROWSER_H

#include "top/content.h"
#include "top/icicle.h"
#include "top/sheet.h"
#include "top/top.h"

/* Above and below the page. */
#define HEAD_LINES 2
#define FOOT_LINES 2

enum prompt {
	PROMPT_NONE,
	PROMPT_SEARCH,
	PROMPT_SAVE,
};

struct browser {
	const struct top_options *options;
	GPtrArray *pages; /* a tab, and those that were opened from it in turn */
	unsigned int columns, rows;
	struct output output;

	/* NULL until there is one, and so are then the next two. */
	const struct profile *profile;
	/* Of the last page. It has either a sheet or an icicle with a flame. */
	struct content *content;
	struct sheet *sheet;
	struct icicle icicle;

	enum top_state state;
	bool is_paused;
	bool is_done;
	enum prompt prompt;
	GString *typed;
	char *message; /* until the next key; not yet escaped */
	GPtrArray *saved; /* the names of files */
};

struct browser *browser_new(const struct top_options *options, enum page_kind tab);
void browser_free(struct browser *browser);

typedef struct browser Browser;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Browser, browser_free)

/* @profile must last until the next call, or the browser's end. */
void browser_show(struct browser *browser, const struct profile *profile);
void browser_resize(struct browser *browser, unsigned int columns, unsigned int rows);

/* Whether the user has asked that the profile stay as it is. */
static inline bool browser_holds(const struct browser *browser)
{
	return browser->profile && (browser->is_paused || browser->prompt == PROMPT_SAVE);
}

static inline struct page *browser_page(const struct browser *browser)
{
	return browser->pages->pdata[browser->pages->len - 1];
}

/* How many lines the page has. */
static inline unsigned int browser_height(const struct browser *browser)
{
	return MAX(browser->rows, HEAD_LINES + FOOT_LINES + 1) - HEAD_LINES - FOOT_LINES;
}

/* Takes over @page. */
void browser_open(struct browser *browser, struct page *page);
void browser_open_tab(struct browser *browser, enum page_kind tab);
void browser_close_page(struct browser *browser);

/* After a change to what the page is about, and after one to how it is shown. */
void browser_rebuild(struct browser *browser);
void browser_lay_out(struct browser *browser);

void browser_say(struct browser *browser, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
