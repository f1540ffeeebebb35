// SPDX-License-Identifier: MIT
#include "top/terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>

#include "base/memory.h"
#include "base/progress.h"
#include "top/styled.h"

/* How long Esc waits to become another key's code. */
#define ESCAPE_DELAY_MS 50
#define DEFAULT_COLOR (-1)
#define CUBE_START 16
#define CUBE_SIDE 6

/* The numbers in an escape code. */
enum {
	SGR_RESET = 0,
	SGR_BOLD = 1,
	SGR_DIM = 2,
	SGR_UNDERLINE = 4,
	SGR_REVERSE = 7,
	SGR_FOREGROUND = 30,
	SGR_BACKGROUND = 40,
	SGR_BACKGROUND_OF_256 = 48,
};

static struct {
	SCREEN *screen;
	bool has_color;
	bool has_unicode;
	/* For rescue(). */
	struct termios modes;
	char farewell[256];
} terminal;

/* endwin() for a process that is dying, perhaps inside ncurses or malloc(). */
static void rescue(void)
{
	if (write(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell)) >= 0)
		tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
}

static void rescue_and_die(int number)
{
	rescue();
	raise(number);
}

static void prepare_rescue(void)
{
	static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	/* The other crashes go through "base/memory.h". */
	static const int crashes[] = { SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGXCPU, SIGXFSZ };
	const struct sigaction action = { .sa_handler = rescue_and_die, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++) {
		const char *code = tigetstr(capabilities[i]) ?: "";
		g_autofree char *undelayed = g_strndup(code, strcspn(code, "$"));

		g_strlcat(terminal.farewell, undelayed, sizeof(terminal.farewell));
	}
	for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
		sigaction(crashes[i], &action, NULL);
	memory_before_dying(rescue);
}

/*
 * ncurses leaves SIGTSTP alone for good if it finds it ignored. Otherwise it would ignore it during
 * each refresh, which discards one that is pending.
 */
static SCREEN *open_screen(void)
{
	sighandler_t on_suspend = signal(SIGTSTP, SIG_IGN);
	SCREEN *screen = newterm(NULL, stdout, stdin);

	signal(SIGTSTP, on_suspend);
	return screen;
}

bool terminal_open(GError **error)
{
	struct output output = output_for_stream(stdout, 0);

	tcgetattr(STDIN_FILENO, &terminal.modes);
	/* The size that the kernel knows wins over LINES and COLUMNS, which do not follow it. */
	use_tioctl(true);
	terminal.screen = open_screen();
	if (terminal.screen && !tigetstr("cup"))
		terminal_close();
	if (!terminal.screen)
		return error_fail(error, "a terminal of the type '%s' cannot be drawn on",
				  g_getenv("TERM") ?: "");
	prepare_rescue();
	progress_mute(true);
	terminal.has_unicode = output.unicode;
	terminal.has_color = output.color && has_colors() && start_color() == OK &&
			     use_default_colors() == OK;
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	return true;
}

void terminal_leave(void)
{
	if (!isendwin())
		endwin();
}

void terminal_close(void)
{
	terminal_leave();
	memory_before_dying(NULL);
	*terminal.farewell = '\0';
	delscreen(g_steal_pointer(&terminal.screen));
	progress_mute(false);
}

void terminal_restart(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	/* After SIGSTOP, the shell has set modes of its own without ncurses knowing. */
	if (!isendwin())
		reset_prog_mode();
	clearok(curscr, true);
}

unsigned int terminal_columns(void)
{
	return COLS;
}

unsigned int terminal_rows(void)
{
	return LINES;
}

/* For a colour of the cube, the nearest that this terminal has. */
static int available_color(int color)
{
	int cube = color - CUBE_START, half = CUBE_SIDE / 2;

	if (COLORS >= 256)
		return color;
	return (cube / (CUBE_SIDE * CUBE_SIDE) >= half ? COLOR_RED : 0) |
	       (cube / CUBE_SIDE % CUBE_SIDE >= half ? COLOR_GREEN : 0) |
	       (cube % CUBE_SIDE >= half ? COLOR_BLUE : 0);
}

/* Each code replaces the style before it. */
static void apply_code(const char *code)
{
	static const attr_t attribute_of[] = { [SGR_RESET] = A_NORMAL,
					       [SGR_BOLD] = A_BOLD,
					       [SGR_DIM] = A_DIM,
					       [SGR_UNDERLINE] = A_UNDERLINE,
					       [SGR_REVERSE] = A_REVERSE };
	int foreground = DEFAULT_COLOR, background = DEFAULT_COLOR, pair = 0;
	char *next = (char *)code + 1;
	attr_t attributes = A_NORMAL;

	while (*next != 'm') {
		int number = (int)strtol(next + 1, &next, 10);

		if (number == SGR_BACKGROUND_OF_256)
			background = available_color((int)strtol(next + strlen(";5;"), &next, 10));
		else if (number >= SGR_BACKGROUND)
			background = number - SGR_BACKGROUND;
		else if (number >= SGR_FOREGROUND)
			foreground = number - SGR_FOREGROUND;
		else if (number <= SGR_REVERSE)
			attributes |= attribute_of[number];
	}
	if (terminal.has_color && (foreground != DEFAULT_COLOR || background != DEFAULT_COLOR))
		pair = alloc_pair(foreground, background);
	attr_set(attributes, (short)MAX(pair, 0), NULL);
}

/* ncurses would spell out each byte, and so shift the columns after it. */
static char *to_ascii(const char *text)
{
	GString *ascii = g_string_new(NULL);

	for (; *text; text = g_utf8_next_char(text)) {
		g_autofree char *character = g_strndup(text, g_utf8_next_char(text) - text);

		g_string_append_len(ascii, *text & 0x80 ? "??" : text, text_width(character));
	}
	return g_string_free(ascii, false);
}

static void draw_line(int row, const char *line)
{
	unsigned int column = 0;

	while (*line && column < terminal_columns()) {
		size_t length = strcspn(line, "\033");
		g_autofree char *text = g_strndup(line, length);
		g_autofree char *ascii = terminal.has_unicode ? NULL : to_ascii(text);
		const char *shown = ascii ?: text;

		mvaddnstr(row, column, shown, text_fit(shown, terminal_columns() - column) - shown);
		column += text_width(shown);
		line += length;
		if (*line)
			apply_code(line);
		line = styled_skip_code(line);
	}
	attr_set(A_NORMAL, 0, NULL);
}

void terminal_draw(const GPtrArray *lines)
{
	erase();
	for (unsigned int row = 0; row < MIN(lines->len, terminal_rows()); row++)
		draw_line(row, lines->pdata[row]);
	refresh();
}

unsigned int terminal_key(void)
{
	static const struct {
		wint_t code;
		enum key key;
	} keys[] = {
		{ KEY_UP, PRESS_UP },	      { KEY_DOWN, PRESS_DOWN },
		{ KEY_LEFT, PRESS_LEFT },     { KEY_RIGHT, PRESS_RIGHT },
		{ KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },     { KEY_END, PRESS_END },
		{ KEY_ENTER, PRESS_ENTER },   { KEY_BACKSPACE, PRESS_BACKSPACE },
		{ KEY_BTAB, PRESS_BACK_TAB }, { KEY_F(1), PRESS_HELP },
	};
	wint_t code;
	int kind = get_wch(&code);

	if (kind == ERR)
		return NO_KEY;
	if (kind == OK)
		return code == '\b' ? PRESS_BACKSPACE : code ?: PRESS_OTHER;
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		if (keys[i].code == code)
			return keys[i].key;
	}
	return PRESS_OTHER;
}
