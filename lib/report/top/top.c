// SPDX-License-Identifier: MIT
/* The two loops: one that follows keys, signals and the feed, and one that waits for one screen. */
#include "top/top.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "timers/samples.h"
#include "top/feed.h"
#include "top/keys.h"
#include "top/once.h"
#include "top/screen.h"
#include "top/signals.h"
#include "top/terminal.h"

/* With no screen to say so on, waiting for an interval that can be told must have an end. */
#define MAX_PASSED_OVER 10

enum {
	WATCH_SIGNALS,
	WATCH_KEYS,
	NR_WATCHES
};

struct top {
	const struct top_options *options;
	enum page_kind tab;
	struct feed feed;
	/* The saved profile, or else @recent. NULL until there is one. */
	const struct profile *shown;
	struct profile *recent;
	struct pollfd watches[NR_WATCHES];
};

bool top_check(const struct top_options *options, GError **error)
{
	enum page_kind tab;

	return page_find_tab(options->report.view, &tab, error);
}

static bool wait_for_event(struct top *top, nfds_t count, GError **error)
{
	return TEMP_FAILURE_RETRY(poll(top->watches, count, feed_timeout_ms(&top->feed))) >= 0 ||
	       error_fail(error, "cannot wait: %s", g_strerror(errno));
}

static bool pass_on_failure(struct feed *feed, GError **error)
{
	if (!feed->failure)
		return true;
	g_propagate_error(error, g_steal_pointer(&feed->failure));
	return false;
}

/* A signal ends the wait early, and costs none of the ticks so far. */
static bool fill_window(struct top *top, GError **error)
{
	struct feed *feed = &top->feed;
	unsigned int asked = 0;

	while (feed->source && !feed_is_full(feed) && !(asked & SIGNALS_END) &&
	       !(feed->state == TOP_OFF && feed->has_news)) {
		if (!wait_for_event(top, WATCH_KEYS, error))
			return false;
		asked = signals_read(top->watches[WATCH_SIGNALS].fd);
		if (asked & SIGNALS_SUSPEND) {
			signals_suspend();
			feed_skip(feed);
		} else if (asked & SIGNALS_END || !feed_timeout_ms(feed)) {
			feed_take(feed);
		}
		if (feed->passed_over == MAX_PASSED_OVER)
			return error_fail(
				error,
				"the session's counts go backwards in every interval; try a shorter --every, or 'profctl dump'");
	}
	return pass_on_failure(feed, error) &&
	       (feed->has_news || error_fail(error, "no whole interval was counted; try again"));
}

static bool print_once(struct top *top, struct top_source *source, GError **error)
{
	const struct top_options *options = top->options;

	if (source) {
		feed_init(&top->feed, source, options->every_ns, options->once_ns);
		if (!fill_window(top, error))
			return false;
		if (top->feed.state == TOP_OFF)
			options->tell(
				"the session is off; 'profctl dump' shows what it has counted");
		top->shown = top->recent = window_profile(&top->feed.window, error);
	}
	return top->shown && once_print(top->shown, top->tab, &options->report, error);
}

static void take_when_due(struct top *top, struct browser *browser)
{
	struct feed *feed = &top->feed;
	bool was_passed_over = feed->passed_over;

	if (feed_timeout_ms(feed))
		return;
	feed_take(feed);
	if (feed->failure)
		browser_say(browser, "Ended: %s", feed->failure->message);
	else if (feed->state == TOP_ENDED)
		browser_say(browser, "The target has exited. These are its last ticks.");
	else if (feed->passed_over)
		browser_say(browser, "The session's counts went backwards, as when it is cleared, "
				     "so an interval was passed over.");
	else if (was_passed_over)
		g_clear_pointer(&browser->message, g_free);
}

static bool show_news(struct top *top, struct browser *browser, GError **error)
{
	struct profile *recent;

	browser->state = top->feed.state;
	if (!top->feed.has_news || browser_holds(browser))
		return true;
	top->feed.has_news = false;
	recent = window_profile(&top->feed.window, error);
	if (!recent)
		return false;
	browser_show(browser, recent);
	profile_free(top->recent);
	top->shown = top->recent = recent;
	return true;
}

static void restart_screen(struct browser *browser)
{
	terminal_restart();
	browser_resize(browser, terminal_columns(), terminal_rows());
}

static void obey_signals(struct top *top, struct browser *browser)
{
	int fd = top->watches[WATCH_SIGNALS].fd;
	unsigned int asked = signals_read(fd);

	if (asked & SIGNALS_END) {
		browser->is_done = true;
		return;
	}
	if (asked & SIGNALS_SUSPEND) {
		terminal_leave();
		signals_suspend();
		browser->is_done = !signals_await_foreground(fd);
		if (browser->is_done)
			return;
		feed_skip(&top->feed);
	}
	if (asked)
		restart_screen(browser);
}

static void obey_keys(struct top *top, struct browser *browser)
{
	short events = top->watches[WATCH_KEYS].revents;
	unsigned int key;

	/* Where SIGHUP is ignored, nothing else tells that the terminal is gone. */
	browser->is_done |= events & (POLLHUP | POLLERR | POLLNVAL);
	while (events && !browser->is_done && (key = terminal_key()) != NO_KEY) {
		if (key == PRESS_CONTROL('L'))
			restart_screen(browser);
		else
			keys_press(browser, key);
	}
}

static bool browse(struct top *top, struct browser *browser, GError **error)
{
	restart_screen(browser);
	while (!browser->is_done) {
		g_autoptr(GPtrArray) lines = NULL;

		take_when_due(top, browser);
		if (!show_news(top, browser, error))
			return false;
		lines = screen_compose(browser);
		terminal_draw(lines);
		if (!wait_for_event(top, NR_WATCHES, error))
			return false;
		obey_keys(top, browser);
		obey_signals(top, browser);
	}
	return pass_on_failure(&top->feed, error);
}

static bool run_screen(struct top *top, struct top_source *source, GError **error)
{
	const struct top_options *options = top->options;
	g_autoptr(Browser) browser = browser_new(options, top->tab);
	g_autoptr(GError) refusal = NULL;
	bool ended_well;

	browser_show(browser, top->shown);
	/* A filter that does not fit a file is a mistake on the command line. */
	if (browser->content && browser->content->refusal)
		return print_once(top, source, error);
	if (!signals_await_foreground(top->watches[WATCH_SIGNALS].fd))
		return true;
	if (!terminal_open(&refusal)) {
		options->tell("%s, so this is one screen of text; set TERM", refusal->message);
		return print_once(top, source, error);
	}
	feed_init(&top->feed, source, options->every_ns, options->last_ns);
	ended_well = browse(top, browser, error);
	terminal_close();
	for (unsigned int i = 0; i < browser->saved->len; i++)
		options->tell("wrote %s", (char *)browser->saved->pdata[i]);
	return ended_well;
}

/* One of @profile and @source is NULL. */
static bool run(const struct profile *profile, struct top_source *source,
		const struct top_options *options, GError **error)
{
	bool is_once = options->once || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	struct top top = {
		.options = options,
		.shown = profile,
		.watches = { [WATCH_SIGNALS] = { .events = POLLIN },
			     [WATCH_KEYS] = { .fd = STDIN_FILENO, .events = POLLIN } },
	};
	bool ended_well;

	if (!page_find_tab(options->report.view, &top.tab, error))
		return false;
	if (is_once && !source)
		return print_once(&top, NULL, error);
	top.watches[WATCH_SIGNALS].fd = signals_open(error);
	if (top.watches[WATCH_SIGNALS].fd < 0)
		return false;
	ended_well = (is_once ? print_once : run_screen)(&top, source, error);
	profile_free(top.recent);
	feed_clear(&top.feed);
	close(top.watches[WATCH_SIGNALS].fd);
	return ended_well;
}

bool top_show_profile(const struct profile *profile, const struct top_options *options,
		      GError **error)
{
	g_autoptr(Profile) timers = NULL;

	if (timers_are_all_it_has(profile))
		profile = timers = timers_as_samples(profile, options->report.value, error);
	return profile && run(profile, NULL, options, error);
}

bool top_show_source(struct top_source *source, const struct top_options *options, GError **error)
{
	return run(NULL, source, options, error);
}
