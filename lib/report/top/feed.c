// SPDX-License-Identifier: MIT
#include "top/feed.h"

#include "base/clock.h"

void feed_init(struct feed *feed, struct top_source *source, uint64_t every_ns, uint64_t length_ns)
{
	*feed = (struct feed){
		.source = source,
		.state = source ? source->state : TOP_SAVED,
		/* Intervals are never exact, so the number of them that comes nearest will do. */
		.window.length_ns = length_ns - MIN(every_ns, length_ns) / 2,
		.every_ns = every_ns,
		.due_ns = clock_ns(CLOCK_MONOTONIC) + every_ns,
	};
}

void feed_clear(struct feed *feed)
{
	window_clear(&feed->window);
	g_clear_error(&feed->failure);
}

int feed_timeout_ms(const struct feed *feed)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (!feed->source)
		return -1;
	return now < feed->due_ns ? MIN((feed->due_ns - now - 1) / NS_PER_MS + 1, INT_MAX) : 0;
}

/* Where a dump takes longer than an interval, keys and other processes still get half the time. */
static struct profile *take_interval(struct feed *feed)
{
	uint64_t start = clock_ns(CLOCK_MONOTONIC), cost;
	struct profile *interval = feed->source->take(feed->source, &feed->failure);

	cost = clock_ns(CLOCK_MONOTONIC) - start;
	feed->due_ns = start + MAX(feed->every_ns, 2 * cost);
	feed->state = feed->failure ? TOP_ENDED : feed->source->state;
	if (feed->state == TOP_ENDED)
		feed->source = NULL;
	return interval;
}

void feed_take(struct feed *feed)
{
	struct profile *interval = take_interval(feed);

	feed->passed_over = interval || feed->failure ? 0 : feed->passed_over + 1;
	if (!interval)
		return;
	window_add(&feed->window, interval);
	feed->has_news = true;
}

void feed_skip(struct feed *feed)
{
	if (feed->source)
		profile_free(take_interval(feed));
}
