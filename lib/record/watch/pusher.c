// SPDX-License-Identifier: MIT
#include "watch/pusher.h"

#include <string.h>

#include "watch/upload.h"

/* By default the server's rate limit makes room for a part in one or two of these. */
#define FIRST_PAUSE_US (G_USEC_PER_SEC / 4)
/* Any large profile meets that limit, so it is worth a word only if it lasts. */
#define LONG_PAUSE_US (4 * G_USEC_PER_SEC)
#define LONG_QUEUE 10
#define LONGEST_PAUSE_US (60 * G_USEC_PER_SEC)
#define LAST_TRY_US (5 * G_USEC_PER_SEC)
/* No request starts later before the deadline, since one that is given up must be repeated. */
#define ANSWER_US G_USEC_PER_SEC

struct pusher {
	struct archive *archive;
	struct pyroscope *server;
	watch_teller tell;
	GThread *thread;

	/* The thread's own. */
	struct push_counts counts;
	struct upload *upload; /* of the oldest unsent profile, or NULL */
	gint64 pause_us; /* before the next try; 0 while all is well */
	bool stalled; /* the user has been told that nothing gets through */
	unsigned int waiting; /* after the last profile that arrived; 0 after a stall */
	gint64 quiet_until; /* of g_get_monotonic_time() */
	bool finishing; /* the thread has seen @deadline */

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

/* Trouble that lasts is mentioned once in each longest pause. */
static bool may_complain(struct pusher *pusher)
{
	gint64 now = g_get_monotonic_time();

	if (now < pusher->quiet_until)
		return false;
	pusher->quiet_until = now + LONGEST_PAUSE_US;
	return true;
}

static void back_off(struct pusher *pusher, enum push_result result, const GError *error)
{
	if (result == PUSH_LATER || pusher->pause_us >= LONG_PAUSE_US) {
		if (may_complain(pusher) || !pusher->stalled)
			pusher->tell("cannot push: %s. Profiles wait in the folder.",
				     error->message);
		pusher->stalled = true;
		pusher->waiting = 0;
	}
	pusher->pause_us = CLAMP(2 * pusher->pause_us, FIRST_PAUSE_US, LONGEST_PAUSE_US);
}

/* A queue that grows while all is admitted would otherwise show only once profiles are too old. */
static void check_pace(struct pusher *pusher)
{
	unsigned int before = pusher->waiting;

	pusher->waiting = archive_count_unsent(pusher->archive);
	if (before >= LONG_QUEUE && pusher->waiting > before && may_complain(pusher))
		pusher->tell("%u profiles wait, since the server takes them more slowly than they "
			     "come; lower --rate, or raise --every or the server's rate limit",
			     pusher->waiting);
}

/* @error is NULL if all of the profile has arrived. */
static void end_upload(struct pusher *pusher, const char *path, const GError *error)
{
	g_clear_pointer(&pusher->upload, upload_free);
	/* One that was pruned on its way has been counted as discarded. */
	if (!archive_dequeue(pusher->archive, path))
		return;
	if (!error) {
		pusher->counts.sent++;
		check_pace(pusher);
		return;
	}
	pusher->counts.refused++;
	pusher->tell("%s will not be pushed: %s", path, error->message);
}

/* Makes one request for the profile at @path. */
static enum push_result push(struct pusher *pusher, const char *path)
{
	enum push_result result = PUSH_NEVER;
	g_autoptr(GError) error = NULL;

	if (!pusher->upload || strcmp(upload_path(pusher->upload), path)) {
		upload_free(pusher->upload);
		pusher->upload = upload_open(pusher->archive, pusher->server, path, &error);
	}
	if (pusher->upload)
		result = upload_step(pusher->upload, is_out_of_time, pusher, &error);
	if (result == PUSH_BUSY || result == PUSH_LATER) {
		back_off(pusher, result, error);
		return result;
	}
	pusher->pause_us = 0;
	if (result == PUSH_SMALLER)
		return result;
	if (pusher->stalled)
		pusher->tell("pushing again");
	pusher->stalled = false;
	if (result == PUSH_NEVER || upload_is_complete(pusher->upload))
		end_upload(pusher, path, error);
	return result;
}

/* Needs the mutex. */
static bool is_too_late(const struct pusher *pusher, gint64 start)
{
	return pusher->deadline && start > pusher->deadline - ANSWER_US;
}

/* The request to end cuts one pause short. Returns whether there is time for another request. */
static bool wait_for_work(struct pusher *pusher)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pusher->mutex);
	/* At random, so that a fleet does not come back all at once. */
	gint64 resume = g_get_monotonic_time() +
			(gint64)((double)pusher->pause_us * g_random_double_range(0.5, 1));

	if (pusher->finishing && is_too_late(pusher, resume))
		return false;
	while ((pusher->finishing || !pusher->deadline) && g_get_monotonic_time() < resume)
		g_cond_wait_until(&pusher->changed, &pusher->mutex, resume);
	while (!pusher->deadline && !archive_count_unsent(pusher->archive))
		g_cond_wait(&pusher->changed, &pusher->mutex);
	pusher->finishing = pusher->deadline;
	return !is_too_late(pusher, g_get_monotonic_time());
}

static void *run(void *data)
{
	struct pusher *pusher = data;

	while (wait_for_work(pusher)) {
		g_autofree char *path = archive_oldest_unsent(pusher->archive);
		bool stuck = !path || push(pusher, path) == PUSH_LATER;

		if (stuck && pusher->finishing)
			break;
	}
	upload_free(pusher->upload);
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
