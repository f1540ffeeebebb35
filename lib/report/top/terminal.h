/* SPDX-License-Identifier: MIT */
/* The whole screen and the keys, on standard input and output. Only this file knows ncurses. */
#ifndef TOP_TERMINAL_H
#define TOP_TERMINAL_H

#include "formats/formats.h"

/* Any other key is its Unicode character. */
enum key {
	NO_KEY = 0,
	PRESS_TAB = '\t',
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = '\033',
	PRESS_BACKSPACE = 0x7f,
	PRESS_UP = 0x110000,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BACK_TAB,
	PRESS_HELP,
	PRESS_OTHER,
};

#define PRESS_CONTROL(letter) ((letter) - 'A' + 1)

/* Fails, and leaves the terminal alone, if its type cannot show a whole screen. */
bool terminal_open(GError **error);
void terminal_close(void);

/* Gives the terminal back as it was found, until terminal_restart(). */
void terminal_leave(void);

/* Learns the size anew, and has the next terminal_draw() paint everything. */
void terminal_restart(void);

unsigned int terminal_columns(void);
unsigned int terminal_rows(void);

/* The lines of "top/styled.h", from the top. What does not fit is cut off. */
void terminal_draw(const GPtrArray *lines);

/* Does not wait. */
unsigned int terminal_key(void);

#endif
