// SPDX-License-Identifier: MIT
#include "base/progress.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define FIRST_DELAY_US 500000
#define REDRAW_DELAY_US 100000

#define ERASE_LINE "\r\033[K"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

/* Guards the variables below and the line itself. */
static GMutex lock;
/* 0 while no work is under way. */
static gint64 next_draw_us;
static bool drawn;
static bool is_muted;

static bool is_due(void)
{
	gint64 now = g_get_monotonic_time();

	if (!next_draw_us)
		next_draw_us = now + FIRST_DELAY_US;
	if (now < next_draw_us)
		return false;
	next_draw_us = now + REDRAW_DELAY_US;
	return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb");
}

static void draw(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GString) line = g_string_new(NULL);

	/* The text holds file names, which may hold escape codes. */
	for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
		gunichar character = g_utf8_get_char(next);

		g_string_append_unichar(line, g_unichar_iscntrl(character) ? '?' : character);
	}
	fprintf(stderr, ERASE_LINE WRAP_OFF "%s" WRAP_ON, line->str);
	drawn = true;
}

void progress_update(const char *format, ...)
{
	g_mutex_lock(&lock);
	if (!is_muted && is_due()) {
		g_autofree char *text = NULL;
		va_list args;

		va_start(args, format);
		text = g_strdup_vprintf(format, args);
		va_end(args);
		draw(text);
	}
	g_mutex_unlock(&lock);
}

void progress_abandon(void)
{
	if (drawn)
		fputs(ERASE_LINE, stderr);
}

void progress_clear(void)
{
	g_mutex_lock(&lock);
	progress_abandon();
	drawn = false;
	next_draw_us = 0;
	g_mutex_unlock(&lock);
}

void progress_mute(bool muted)
{
	progress_clear();
	g_mutex_lock(&lock);
	is_muted = muted;
	g_mutex_unlock(&lock);
}

bool progress_is_cancelled(void)
{
	sigset_t pending;

	return !sigpending(&pending) &&
	       (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM));
}
