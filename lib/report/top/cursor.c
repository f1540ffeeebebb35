// SPDX-License-Identifier: MIT
#include "top/cursor.h"

#include <stdlib.h>
#include <string.h>

/* So many lines are kept in sight beyond the cursor. */
#define LOOK_AHEAD 3

unsigned int cursor_pinned(const struct browser *browser)
{
	unsigned int pinned = browser->sheet ? browser->sheet->pinned : 0;

	/* The title of a template can fill a screen. */
	return 2 * pinned <= browser_height(browser) ? pinned : 0;
}

const struct sheet_line *cursor_row(const struct browser *browser)
{
	const struct sheet *sheet = browser->sheet;

	return sheet && sheet->nr_rows ? sheet_line(sheet, browser_page(browser)->cursor) : NULL;
}

static void scroll_to(struct browser *browser, int64_t first)
{
	int64_t pinned = cursor_pinned(browser), room = browser_height(browser) - pinned;

	if (browser->sheet)
		first = MIN(first, browser->sheet->lines->len - room);
	browser_page(browser)->scroll = MAX(first, pinned);
}

static void bring_into_sight(struct browser *browser, int64_t line)
{
	int64_t room = browser_height(browser) - cursor_pinned(browser);
	int64_t ahead = MIN(LOOK_AHEAD, (room - 1) / 2), first = browser_page(browser)->scroll;

	scroll_to(browser, CLAMP(first, line + ahead - room + 1, line - ahead));
}

/* At the top of a ranking it stays at the top, whatever comes to be there. */
static void put_on_row(struct browser *browser, unsigned int index)
{
	struct page *page = browser_page(browser);
	bool is_at_top = page_is_ranking(page) && index == browser->sheet->pinned;

	page->cursor = index;
	page_set_text(&page->followed,
		      is_at_top ? NULL : sheet_identify(sheet_line(browser->sheet, index)));
	bring_into_sight(browser, index);
}

static void put_on_box(struct browser *browser, const struct flame_box *box)
{
	struct page *page = browser_page(browser);
	struct icicle *icicle = &browser->icicle;

	if (!icicle_shows(icicle, box)) {
		icicle->zoom = flame_box(icicle->flame, 0);
		if (!icicle_shows(icicle, box))
			icicle->zoom = box;
		page_set_text(&page->zoom, icicle->zoom->parent ? icicle_path(icicle->zoom) : NULL);
	}
	icicle->cursor = box;
	page_set_text(&page->followed, icicle_path(box));
	bring_into_sight(browser, box->depth);
}

static void restore_box(struct browser *browser)
{
	const struct page *page = browser_page(browser);
	struct icicle *icicle = &browser->icicle;

	icicle->search = page->search;
	icicle->zoom = icicle_follow(icicle->flame, page->zoom);
	icicle->cursor = icicle_follow(icicle->flame, page->followed);
	while (icicle->cursor->parent && !icicle_shows(icicle, icicle->cursor))
		icicle->cursor = icicle->cursor->parent;
	bring_into_sight(browser, icicle->cursor->depth);
}

/* The cursor starts on the function itself, or on the hottest of the lines that were asked for. */
static double rate_as_start(const struct page *page, const struct sheet_line *line)
{
	const struct cell *percent = sheet_cell(line, "function_percent");
	const struct cell *number = sheet_cell(line, "line");
	bool is_asked_for = number && number->number == page->function.line;

	if (page->kind == PAGE_CALLS)
		return !g_strcmp0(sheet_cell_text(line, "relation"), "total");
	return (percent ? percent->real : 0) + (is_asked_for ? 100 : 0);
}

/* The row that was followed or, if that is gone, the one nearest to its place. */
static double rate_as_followed(const struct page *page, const struct sheet_line *line,
			       unsigned int index)
{
	g_autofree char *identity = sheet_identify(line);

	return (strcmp(identity, page->followed) ? 0 : UINT_MAX) -
	       (double)llabs((int64_t)index - page->cursor);
}

static unsigned int find_best_row(const struct sheet *sheet, const struct page *page)
{
	double highest = -G_MAXDOUBLE;
	unsigned int best = 0;

	if (page_is_ranking(page) && !page->followed)
		return sheet->pinned;
	for (unsigned int i = 0; i < sheet->lines->len; i++) {
		const struct sheet_line *line = sheet_line(sheet, i);
		double rating;

		if (!line->row)
			continue;
		rating = page->followed ? rate_as_followed(page, line, i) :
					  rate_as_start(page, line);
		if (rating > highest) {
			highest = rating;
			best = i;
		}
	}
	return best;
}

void cursor_restore(struct browser *browser)
{
	struct page *page = browser_page(browser);

	if (!browser->sheet) {
		restore_box(browser);
	} else if (!browser->sheet->nr_rows) {
		scroll_to(browser, page->scroll);
	} else {
		unsigned int best = find_best_row(browser->sheet, page);

		if (!page->followed)
			scroll_to(browser, (int64_t)best - browser_height(browser) / 2);
		put_on_row(browser, best);
	}
}

static void move_over_boxes(struct browser *browser, int lines)
{
	struct icicle *icicle = &browser->icicle;

	for (const struct flame_box *next; lines; lines += lines < 0 ? 1 : -1) {
		next = lines < 0 ? icicle->cursor->parent : icicle_below(icicle);
		if (!next || next == icicle->cursor)
			break;
		icicle->cursor = next;
	}
	put_on_box(browser, icicle->cursor);
}

static void move_over_rows(struct browser *browser, int lines)
{
	const struct sheet *sheet = browser->sheet;
	unsigned int reached = browser_page(browser)->cursor;
	int step = lines < 0 ? -1 : 1;

	for (unsigned int i = reached + step; lines && i < sheet->lines->len; i += step) {
		if (sheet_line(sheet, i)->row) {
			reached = i;
			lines -= step;
		}
	}
	put_on_row(browser, reached);
}

void cursor_move(struct browser *browser, int lines)
{
	if (!browser->sheet)
		move_over_boxes(browser, lines);
	else if (browser->sheet->nr_rows)
		move_over_rows(browser, lines);
	else
		scroll_to(browser, (int64_t)browser_page(browser)->scroll + lines);
}

void cursor_move_aside(struct browser *browser, int direction)
{
	put_on_box(browser, icicle_beside(&browser->icicle, direction));
}

static bool find_box(struct browser *browser, int direction)
{
	const struct icicle *icicle = &browser->icicle;
	const struct flame_box *from = direction ? icicle->cursor : flame_box(icicle->flame, 0);
	const struct flame_box *found = icicle_next_match(icicle, from, direction ?: 1);

	if (found)
		put_on_box(browser, found);
	return found;
}

bool cursor_find(struct browser *browser, int direction)
{
	const struct page *page = browser_page(browser);
	const struct sheet *sheet = browser->sheet;
	unsigned int count, index = page->cursor;

	if (!sheet)
		return find_box(browser, direction);
	count = sheet->lines->len;
	for (unsigned int step = 0; sheet->nr_rows && step < count; step++) {
		index = (index + count + direction) % count;
		if (sheet_matches(sheet_line(sheet, index), page->search)) {
			put_on_row(browser, index);
			return true;
		}
		direction = direction ?: 1;
	}
	return false;
}
