// SPDX-License-Identifier: MIT
#include "top/screen.h"

#include <string.h>

#include "formats/display.h"
#include "top/cursor.h"
#include "top/styled.h"

/* Less than this of a name would tell nothing. */
#define LEAST_NAME_WIDTH 12

static void add_line(GPtrArray *lines, GString *line)
{
	g_ptr_array_add(lines, g_string_free(line, false));
}

static unsigned int room_beside(const struct browser *browser, unsigned int used)
{
	return browser->columns - MIN(browser->columns, used);
}

static const char *state_word(const struct browser *browser)
{
	static const char *const words[] = {
		[TOP_SAVED] = "Saved",
		[TOP_LIVE] = "Live",
		[TOP_OFF] = "Off",
		[TOP_ENDED] = "Ended",
	};

	return browser->is_paused ? "Paused" : words[browser->state];
}

/* As "5.00 s, 9,990 ticks: 40% user, 10% kernel, 50% idle". */
static void describe_ticks(GString *text, const struct profile *profile)
{
	static const char *const of_cpus[] = { "user", "kernel", "idle", "miss", "dropped", NULL };
	static const char *const of_threads[] = { "running", "runnable", "blocked", NULL };
	bool is_wall = !strcmp(profile->event, PROFILE_EVENT_WALL_TIME);
	uint64_t taken = profile_counter(profile, "taken");
	const char *before = ": ";

	if (profile->duration_ns)
		display_duration(text, (int64_t)profile->duration_ns);
	if (!profile->ledger->len)
		return;
	g_string_append(text, text->len ? ", " : "");
	display_count(text, (int64_t)taken);
	g_string_append(text, " ticks");
	if (*profile->event && !is_wall && strcmp(profile->event, PROFILE_EVENT_CPU_TIME) != 0) {
		g_string_append(text, " of ");
		display_text(text, profile->event);
	}
	for (const char *const *name = is_wall ? of_threads : of_cpus; taken && *name; name++) {
		double percent = 100 * (double)profile_counter(profile, *name) / (double)taken;

		if (percent > 0.5) {
			g_string_append_printf(text, "%s%.0f%% %s", before, percent, *name);
			before = ", ";
		}
	}
}

/* Among several targets, the command is only that of the first. */
static const char *name_target(const struct profile *profile)
{
	bool is_one_process = g_regex_match_simple("^(process \\d+)?$", profile->scope, 0, 0);

	return is_one_process && *profile->command ? profile->command : profile->scope;
}

static void add_status(GPtrArray *lines, const struct browser *browser)
{
	const struct profile *profile = browser->profile;
	g_autofree char *state = g_strdup_printf(" %s ", state_word(browser));
	g_autoptr(GString) subject = g_string_new(" "), figures = g_string_new(NULL);
	GString *line = g_string_new(NULL);
	unsigned int width;

	if (profile) {
		display_text(subject, name_target(profile));
		describe_ticks(figures, profile);
	}
	width = MAX(room_beside(browser, strlen(state) + 2 + text_width(figures->str)),
		    MIN(LEAST_NAME_WIDTH, text_width(subject->str)));
	text_append_styled(line, STYLE_REVERSE, state, &browser->output);
	styled_append_fitted(line, STYLE_BOLD, subject->str, width, &browser->output);
	g_string_append_printf(line, "  %s", figures->str);
	add_line(lines, line);
}

static const char *const tab_titles[NR_TABS] = { "Functions", "Programs", "Modules",
						 "Processes", "Threads",  "Flame" };

static void add_tabs(GPtrArray *lines, const struct browser *browser)
{
	GString *line = g_string_new(NULL);

	for (enum page_kind tab = 0; tab < NR_TABS; tab++) {
		bool is_open = tab == browser_page(browser)->kind;
		g_autofree char *title = g_strdup_printf(is_open ? "[%u %s]" : " %u %s ", tab + 1,
							 tab_titles[tab]);

		text_append_styled(line, is_open ? STYLE_BOLD : STYLE_PLAIN, title,
				   &browser->output);
		g_string_append_c(line, ' ');
	}
	add_line(lines, line);
}

/* The way to this page. Its first steps give way to its last. */
static void add_trail(GPtrArray *lines, const struct browser *browser)
{
	g_autoptr(GString) trail = g_string_new(browser_page(browser)->title);
	GString *line = g_string_new(" ");

	for (unsigned int i = browser->pages->len - 1; i--;) {
		const struct page *page = browser->pages->pdata[i];
		const char *title = i ? page->title : tab_titles[page->kind];
		bool fits = text_width(title) + text_width(trail->str) + strlen(" ... >  > ") <=
			    browser->columns;

		g_string_prepend(g_string_prepend(trail, " > "), fits ? title : "...");
		if (!fits)
			break;
	}
	styled_append_fitted(line, STYLE_BOLD, trail->str, room_beside(browser, 1),
			     &browser->output);
	add_line(lines, line);
}

/* Each row starts with spaces, of which the first takes the cursor's mark. */
static char *style_row(const struct browser *browser, const struct sheet_line *row)
{
	const struct page *page = browser_page(browser);
	g_autofree char *plain = styled_strip(row->text);
	GString *line = g_string_new(NULL);

	if (row == cursor_row(browser)) {
		g_autofree char *marked = g_strconcat(browser->output.unicode ? "»" : "*",
						      plain + !!*plain, NULL);

		styled_append_fitted(line, STYLE_REVERSE, marked, browser->output.width,
				     &browser->output);
	} else if (page->search && !page_is_ranking(page) && sheet_matches(row, page->search)) {
		text_append_styled(line, STYLE_MATCH, plain, &browser->output);
	} else {
		g_string_append(line, row->text);
	}
	return g_string_free(line, false);
}

static void add_page(GPtrArray *lines, const struct browser *browser)
{
	unsigned int height = browser_height(browser), pinned = cursor_pinned(browser);
	unsigned int scroll = browser_page(browser)->scroll;
	struct sheet *sheet = browser->sheet;

	if (sheet)
		sheet_format(sheet, scroll + height);
	for (unsigned int row = 0; row < height; row++) {
		unsigned int index = row < pinned ? row : scroll + row - pinned;

		if (!sheet)
			g_ptr_array_add(lines, icicle_line(&browser->icicle, index));
		else if (index < sheet->lines->len)
			g_ptr_array_add(lines, style_row(browser, sheet_line(sheet, index)));
		else
			g_ptr_array_add(lines, g_strdup(""));
	}
}

/* A message may hold a remedy at its end, so it covers as much of the page as it needs. */
static void add_message(GPtrArray *lines, const struct browser *browser)
{
	struct text_capture capture;
	g_auto(GStrv) wrapped = NULL;
	unsigned int count;

	text_capture_begin(&capture, &browser->output);
	text_write_paragraph("", STYLE_WARNING, 0, browser->message, &capture.output);
	wrapped = text_capture_end(&capture);
	count = MIN(g_strv_length(wrapped), browser_height(browser));
	g_ptr_array_set_size(lines, lines->len + 1 - count);
	for (unsigned int i = 0; i < count; i++)
		g_ptr_array_add(lines, g_strdup(wrapped[i]));
}

static void add_note(GPtrArray *lines, const struct browser *browser)
{
	const struct document *document = browser->content ? browser->content->document : NULL;
	g_autoptr(GString) note = g_string_new(NULL);
	GString *line = g_string_new(NULL);
	const char *style = STYLE_DIM;

	if (browser->icicle.flame) {
		g_autofree char *box = icicle_describe(&browser->icicle, browser->icicle.cursor);

		g_string_append(note, box);
		style = STYLE_BOLD;
	} else if (document && !page_is_text(browser_page(browser))) {
		const GPtrArray *notes = document->warnings->len ? document->warnings :
								   document->hints;

		if (notes == document->warnings)
			style = STYLE_WARNING;
		if (notes->len) {
			g_string_append(note, notes == document->hints ? "Hint: " : "Warning: ");
			display_text(note, notes->pdata[0]);
		}
	}
	styled_append_fitted(line, style, note->str, browser->columns, &browser->output);
	add_line(lines, line);
}

static const char *enter_words(const struct page *page)
{
	static const char *const words[PAGE_HELP + 1] = {
		[PAGE_FUNCTIONS] = "calls",   [PAGE_PROGRAMS] = "functions",
		[PAGE_MODULES] = "functions", [PAGE_PROCESSES] = "functions",
		[PAGE_THREADS] = "functions", [PAGE_FLAME] = "zoom",
		[PAGE_CALLS] = "go down",     [PAGE_SOURCE] = "assembly",
	};

	return words[page->kind];
}

static void append_key(GString *line, const struct browser *browser, const char *key,
		       const char *words)
{
	text_append_styled(line, STYLE_BOLD, key, &browser->output);
	g_string_append_printf(line, " %s  ", words);
}

static void add_keys(GPtrArray *lines, const struct browser *browser)
{
	const struct page *page = browser_page(browser);
	GString *line = g_string_new(NULL);

	append_key(line, browser, "?", "help");
	append_key(line, browser, "q", page_is_text(page) ? "close" : "quit");
	if (enter_words(page))
		append_key(line, browser, "Enter", enter_words(page));
	if (page->search) {
		g_autofree char *search = styled_escape(page->search);
		g_autofree char *words = g_strdup_printf("end the search for '%s'", search);

		append_key(line, browser, "n", "next");
		append_key(line, browser, "Esc", words);
	} else if (!page_is_text(page)) {
		if (browser->pages->len > 1 || page->zoom)
			append_key(line, browser, "Esc", "back");
		append_key(line, browser, "/", "search");
		if (browser->state != TOP_SAVED)
			append_key(line, browser, "p", browser->is_paused ? "go on" : "pause");
		append_key(line, browser, "w", "save");
		append_key(line, browser, "i", "info");
	}
	add_line(lines, line);
}

static void add_prompt(GPtrArray *lines, const struct browser *browser)
{
	const char *question = browser->prompt == PROMPT_SEARCH ?
				       "Search: " :
				       "Save as (.pprof .svg .html .csv .txt): ";
	g_autofree char *typed = styled_escape(browser->typed->str);
	GString *line = g_string_new(NULL);
	const char *end = typed;

	while (text_width(end) > room_beside(browser, strlen(question) + 1))
		end = g_utf8_next_char(end);
	text_append_styled(line, STYLE_BOLD, question, &browser->output);
	g_string_append(line, end);
	text_append_styled(line, STYLE_REVERSE, " ", &browser->output);
	add_line(lines, line);
}

GPtrArray *screen_compose(struct browser *browser)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

	add_status(lines, browser);
	(browser->pages->len > 1 ? add_trail : add_tabs)(lines, browser);
	add_page(lines, browser);
	(browser->message ? add_message : add_note)(lines, browser);
	(browser->prompt ? add_prompt : add_keys)(lines, browser);
	return lines;
}
