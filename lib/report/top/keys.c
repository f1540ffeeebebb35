// SPDX-License-Identifier: MIT
#include "top/keys.h"

#include "top/cursor.h"
#include "top/descend.h"
#include "top/save.h"
#include "top/styled.h"
#include "top/terminal.h"

#define HELP_INDENT 18

static void move(struct browser *browser, int lines)
{
	cursor_move(browser, lines);
}

static void turn_page(struct browser *browser, int direction)
{
	cursor_move(browser, direction * (int)MAX(browser_height(browser) - 1, 1));
}

static void enter(struct browser *browser, int unused)
{
	descend(browser);
}

static void go_back(struct browser *browser, int unused)
{
	struct page *page = browser_page(browser);

	if (!page->search && !page->zoom) {
		browser_close_page(browser);
		return;
	}
	page_set_text(page->search ? &page->search : &page->zoom, NULL);
	browser_lay_out(browser);
}

static void move_aside(struct browser *browser, int direction)
{
	if (browser->icicle.flame)
		cursor_move_aside(browser, direction);
	else if (direction > 0)
		descend(browser);
	else
		go_back(browser, 0);
}

static void choose_tab(struct browser *browser, int tab)
{
	browser_open_tab(browser, tab);
}

static void next_tab(struct browser *browser, int direction)
{
	const struct page *tab = browser->pages->pdata[0];

	browser_open_tab(browser, (tab->kind + NR_TABS + direction) % NR_TABS);
}

static void open_function(struct browser *browser, int kind)
{
	descend_to(browser, kind);
}

static void open_flame(struct browser *browser, int unused)
{
	descend_to_flame(browser);
}

static void toggle_text(struct browser *browser, int kind)
{
	bool was_open = (int)browser_page(browser)->kind == kind;

	if (page_is_text(browser_page(browser)))
		browser_close_page(browser);
	if (!was_open)
		browser_open(browser, page_new(kind, browser_page(browser),
					       kind == PAGE_HELP ? "keys" : "about this profile"));
}

static void toggle_order(struct browser *browser, int unused)
{
	struct page *page = browser_page(browser);

	if (page->kind != PAGE_FUNCTIONS && page->kind != PAGE_MODULES) {
		browser_say(browser, "Only functions and modules have a second order.");
		return;
	}
	page->by_total = !page->by_total;
	page_set_text(&page->followed, NULL);
	browser_rebuild(browser);
	browser_say(browser, "Sorted by %s.", page->by_total ? "Total" : "Self");
}

static void toggle_pause(struct browser *browser, int unused)
{
	if (browser->state == TOP_SAVED)
		browser_say(browser, "A saved profile stands still as it is.");
	else
		browser->is_paused = !browser->is_paused;
}

static void find_next(struct browser *browser, int direction)
{
	const char *search = browser_page(browser)->search;

	if (!search)
		browser_say(browser, "Press / to search.");
	else if (!cursor_find(browser, direction))
		browser_say(browser, "Nothing here matches '%s'.", search);
}

static void search_for(struct browser *browser, const char *text)
{
	struct page *page = browser_page(browser);

	page_set_text(&page->search, *text ? g_strdup(text) : NULL);
	if (page_is_ranking(page) && *text)
		page_set_text(&page->followed, NULL);
	browser_lay_out(browser);
	if (*text)
		find_next(browser, 0);
}

static void save_as(struct browser *browser, const char *path)
{
	g_autoptr(GError) error = NULL;

	if (!browser->content) {
		browser_say(browser, "There is nothing to save yet.");
	} else if (save_content(browser->content, path, &error)) {
		browser_say(browser, "Wrote %s", path);
		g_ptr_array_add(browser->saved, g_strdup(path));
	} else {
		browser_say(browser, "Not saved: %s.", error->message);
	}
}

static void save(struct browser *browser, int unused)
{
	g_autofree char *path = save_free_name();

	save_as(browser, path);
}

static void ask(struct browser *browser, int prompt)
{
	if (prompt == PROMPT_SEARCH && page_is_text(browser_page(browser)))
		return;
	browser->prompt = prompt;
	g_string_truncate(browser->typed, 0);
}

/* In a pager, q closes the help. */
static void quit(struct browser *browser, int unused)
{
	if (page_is_text(browser_page(browser)))
		browser_close_page(browser);
	else
		browser->is_done = true;
}

/* A binding without words for the help is covered by those of the one before. */
static const struct binding {
	unsigned int keys[2];
	void (*act)(struct browser *browser, int argument);
	int argument;
	const char *names;
	const char *help;
} bindings[] = {
	{ { PRESS_UP, 'k' }, move, -1, "Up Down j k", "Move; PgUp, PgDn, Home and End go further" },
	{ { PRESS_DOWN, 'j' }, move, .argument = 1 },
	{ { PRESS_PAGE_UP, PRESS_CONTROL('B') }, turn_page, .argument = -1 },
	{ { PRESS_PAGE_DOWN, PRESS_CONTROL('F') }, turn_page, .argument = 1 },
	{ { PRESS_HOME, 'g' }, move, .argument = -INT_MAX },
	{ { PRESS_END, 'G' }, move, .argument = INT_MAX },
	{ { PRESS_ENTER },
	  enter,
	  0,
	  "Enter",
	  "Go down: to functions, callers and callees, source, assembly" },
	{ { PRESS_ESCAPE, PRESS_BACKSPACE },
	  go_back,
	  0,
	  "Esc Backspace",
	  "End a search or a zoom, or go back" },
	{ { PRESS_LEFT, 'h' },
	  move_aside,
	  -1,
	  "Left Right h l",
	  "Go back or down; in a flame graph, to the next box" },
	{ { PRESS_RIGHT, 'l' }, move_aside, .argument = 1 },
	{ { PRESS_TAB },
	  next_tab,
	  1,
	  "Tab 1 to 6",
	  "Show another of the views in the second line" },
	{ { PRESS_BACK_TAB }, next_tab, .argument = -1 },
	{ { '1' }, choose_tab, .argument = PAGE_FUNCTIONS },
	{ { '2' }, choose_tab, .argument = PAGE_PROGRAMS },
	{ { '3' }, choose_tab, .argument = PAGE_MODULES },
	{ { '4' }, choose_tab, .argument = PAGE_PROCESSES },
	{ { '5' }, choose_tab, .argument = PAGE_THREADS },
	{ { '6' }, choose_tab, .argument = PAGE_FLAME },
	{ { 'c' },
	  open_function,
	  PAGE_CALLS,
	  "c s a",
	  "Show this function's calls, source or assembly" },
	{ { 's' }, open_function, .argument = PAGE_SOURCE },
	{ { 'a' }, open_function, .argument = PAGE_DISASM },
	{ { 'f' }, open_flame, 0, "f", "Show this page as a flame graph, where Enter zooms in" },
	{ { 'o' }, toggle_order, 0, "o", "Order by Self or by Total" },
	{ { '/' }, ask, PROMPT_SEARCH, "/ n N", "Search; go to the next match, or the one before" },
	{ { 'n' }, find_next, .argument = 1 },
	{ { 'N' }, find_next, .argument = -1 },
	{ { ' ', 'p' }, toggle_pause, 0, "Space p", "Pause the screen, or go on" },
	{ { 'w' }, save, 0, "w", "Write what is shown to a new profctl-top-N.pprof" },
	{ { 'W' }, ask, PROMPT_SAVE, "W", "The same under a name, such as x.svg, x.html or x.csv" },
	{ { 'i' }, toggle_text, PAGE_FACTS, "i", "Show the ledger, and all warnings and hints" },
	{ { '?', PRESS_HELP }, toggle_text, PAGE_HELP, "? F1", "Show or close this help" },
	{ { 'q', 'Q' }, quit, 0, "q Ctrl-C", "Quit" },
};

void keys_write_help(const struct output *output)
{
	for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++) {
		g_autofree char *label = g_strconcat("  ", bindings[i].names, NULL);

		if (bindings[i].help)
			text_write_paragraph(label, STYLE_BOLD, HELP_INDENT, bindings[i].help,
					     output);
	}
	fputc('\n', output->stream);
	text_write_paragraph("", STYLE_PLAIN, 2,
			     "Self counts the ticks in a function's own code, and Total adds those "
			     "in all that it calls. Shares are of the ticks that were not idle, "
			     "with 95% intervals.",
			     output);
}

static void answer_prompt(struct browser *browser, unsigned int key)
{
	enum prompt prompt = browser->prompt;
	GString *typed = browser->typed;

	if (key == PRESS_ENTER || key == PRESS_ESCAPE)
		browser->prompt = PROMPT_NONE;
	if (key == PRESS_ESCAPE || key == PRESS_CONTROL('U'))
		g_string_truncate(typed, 0);
	else if (key == PRESS_BACKSPACE && typed->len)
		g_string_truncate(typed, g_utf8_prev_char(typed->str + typed->len) - typed->str);
	else if (g_unichar_validate(key) && g_unichar_isprint(key))
		g_string_append_unichar(typed, key);

	if (prompt == PROMPT_SAVE && key == PRESS_ENTER && typed->len)
		save_as(browser, typed->str);
	else if (prompt == PROMPT_SEARCH && (key == PRESS_UP || key == PRESS_DOWN))
		cursor_move(browser, key == PRESS_UP ? -1 : 1);
	else if (prompt == PROMPT_SEARCH && (key != PRESS_ENTER || !typed->len))
		search_for(browser, typed->str);
}

void keys_press(struct browser *browser, unsigned int key)
{
	g_clear_pointer(&browser->message, g_free);
	if (browser->prompt) {
		answer_prompt(browser, key);
		return;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(bindings); i++) {
		if (bindings[i].keys[0] == key || bindings[i].keys[1] == key)
			bindings[i].act(browser, bindings[i].argument);
	}
}
