// SPDX-License-Identifier: MIT
#include "watch/pusher.h"

#define FIRST_PAUSE_US (G_USEC_PER_SEC / 2)
#define LONGEST_PAUSE_US (60 * G_USEC_PER_SEC)
#define LAST_TRY_US (5 * G_USEC_PER_SEC)

struct pusher {
	struct archive *archive;
	struct pyroscope *server;
	watch_teller tell;
	GThread *thread;

	/* The thread's own. */
	struct push_counts counts;
	gint64 pause_us; /* before the next try; 0 while all is well */

	GMutex mutex; /* guards @deadline, and comes before the archive's */
	GCond changed;
	gint64 deadline; /* of g_get_monotonic_time(); 0 until pusher_finish() */
};

static bool is_out_of_time(void *data)
{
	struct pusher *pusher = data;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pusher->mutex);

	return pusher->deadline && g_get_monotonic_time() >= pusher->deadline;
}

/* A server that stays down is mentioned at first, and then once in each longest pause. */
static void back_off(struct pusher *pusher, const GError *error)
{
	if (!pusher->pause_us || pusher->pause_us == LONGEST_PAUSE_US)
		pusher->tell("cannot push: %s. Profiles wait in the folder.", error->message);
	pusher->pause_us = CLAMP(2 * pusher->pause_us, FIRST_PAUSE_US, LONGEST_PAUSE_US);
}

static void push(struct pusher *pusher, const char *path)
{
	g_autoptr(GError) error = NULL;
	enum push_result result = pyroscope_push(pusher->server, path, is_out_of_time, pusher,
						 &error);

	if (result == PUSH_LATER) {
		back_off(pusher, error);
		return;
	}
	if (pusher->pause_us)
		pusher->tell("pushing again");
	pusher->pause_us = 0;
	/* One that was pruned on its way has been counted as discarded. */
	if (!archive_dequeue(pusher->archive, path))
		return;
	if (result == PUSH_DONE) {
		pusher->counts.sent++;
		return;
	}
	pusher->counts.refused++;
	pusher->tell("%s will not be pushed: %s", path, error->message);
}

/* Returns whether the end has been asked for. */
static bool wait_for_work(struct pusher *pusher)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pusher->mutex);
	/* At random, so that a fleet does not come back all at once. */
	gint64 resume = g_get_monotonic_time() +
			(gint64)((double)pusher->pause_us * g_random_double_range(0.5, 1));

	while (!pusher->deadline && g_get_monotonic_time() < resume)
		g_cond_wait_until(&pusher->changed, &pusher->mutex, resume);
	while (!pusher->deadline && !archive_count_unsent(pusher->archive))
		g_cond_wait(&pusher->changed, &pusher->mutex);
	return pusher->deadline;
}

static void *run(void *data)
{
	struct pusher *pusher = data;

	while (!is_out_of_time(pusher)) {
		bool finishing = wait_for_work(pusher);
		g_autofree char *path = archive_oldest_unsent(pusher->archive);

		if (path)
			push(pusher, path);
		if (finishing && (!path || pusher->pause_us))
			break;
	}
	return NULL;
}

struct pusher *pusher_start(struct archive *archive, struct pyroscope *server, watch_teller tell)
{
	struct pusher *pusher = g_new(struct pusher, 1);

	*pusher = (struct pusher){ .archive = archive, .server = server, .tell = tell };
	g_mutex_init(&pusher->mutex);
	g_cond_init(&pusher->changed);
	pusher->thread = g_thread_new("profctl-push", run, pusher);
	return pusher;
}

void pusher_wake(struct pusher *pusher)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pusher->mutex);

	g_cond_signal(&pusher->changed);
}

struct push_counts pusher_finish(struct pusher *pusher)
{
	struct push_counts counts;

	g_mutex_lock(&pusher->mutex);
	pusher->deadline = g_get_monotonic_time() + LAST_TRY_US;
	g_cond_signal(&pusher->changed);
	g_mutex_unlock(&pusher->mutex);
	g_thread_join(pusher->thread);

	counts = pusher->counts;
	g_cond_clear(&pusher->changed);
	g_mutex_clear(&pusher->mutex);
	g_free(pusher);
	return counts;
}
