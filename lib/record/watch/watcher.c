// SPDX-License-Identifier: MIT
#include "watch/watcher.h"

#include <inttypes.h>

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void prune(struct watcher *watcher)
{
	unsigned int unsent = archive_prune(watcher->archive);

	if (!unsent)
		return;
	watcher->discarded += unsent;
	watcher->tell(
		"discarded %u unsent profile%s to stay within --keep and --keep-size (%" PRIu64
		" so far)",
		unsent, plural(unsent), watcher->discarded);
}

void watcher_start(struct watcher *watcher)
{
	if (watcher->server)
		watcher->pusher = pusher_start(watcher->archive, watcher->server, watcher->tell);
}

bool watcher_save(struct watcher *watcher, const struct profile *profile, GError **error)
{
	bool saved = archive_add(watcher->archive, profile, watcher->server, error);

	/* After a failure too: on a full disk, what has expired makes room for the next try. */
	prune(watcher);
	if (!saved)
		return false;
	watcher->written++;
	watcher->ticks += profile_counter(profile, "taken");
	if (watcher->pusher)
		pusher_wake(watcher->pusher);
	return true;
}

void watcher_finish(struct watcher *watcher)
{
	struct push_counts counts = {};

	if (watcher->pusher)
		counts = pusher_finish(g_steal_pointer(&watcher->pusher));
	if (!watcher->written)
		return;
	watcher->tell("wrote %" PRIu64 " profile%s with %" PRIu64 " ticks", watcher->written,
		      plural(watcher->written), watcher->ticks);
	if (watcher->server)
		watcher->tell("pushed %" PRIu64 ", refused %" PRIu64 ", discarded %" PRIu64
			      ", waiting %u",
			      counts.sent, counts.refused, watcher->discarded,
			      archive_count_unsent(watcher->archive));
}
