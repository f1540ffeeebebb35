/* SPDX-License-Identifier: MIT */
/* The cursor on a page's rows or boxes, and the scrolling that keeps it in sight. */
#ifndef TOP_CURSOR_H
#define TOP_CURSOR_H

#include "top/browser.h"

/* After a new layout: back to what the cursor was on, or else to where the page starts. */
void cursor_restore(struct browser *browser);

/* Down by so many lines, as far as there are any. Plain text scrolls instead. */
void cursor_move(struct browser *browser, int lines);

/* To the next box at this depth of a flame graph. */
void cursor_move_aside(struct browser *browser, int direction);

/* To the next match of the page's search, going round. With a @direction of 0 it may stay. */
bool cursor_find(struct browser *browser, int direction);

/* The row under the cursor, or NULL. */
const struct sheet_line *cursor_row(const struct browser *browser);

/* How many lines at the top of the sheet stay in place. */
unsigned int cursor_pinned(const struct browser *browser);

#endif
