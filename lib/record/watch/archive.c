// SPDX-License-Identifier: MIT
#include "watch/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/outfile.h"
#include "input/folder.h"
#include "profile/pprof.h"

#define UNSENT ".unsent"

/* What a file takes up at least, so that the limit on size holds for many small ones too. */
#define BLOCK_SIZE 4096

struct entry {
	int64_t start_ms; /* since the Unix epoch; the name follows from it */
	uint64_t bytes;
	bool unsent;
};

struct archive {
	char *folder;
	int fd; /* holds the folder's lock */
	struct archive_limits limits;

	GMutex mutex; /* guards what follows */
	GQueue entries; /* in the order in which they were written */
	GQueue unsent; /* some of those, in the same order */
	uint64_t bytes;
};

static char *path_of(const struct archive *archive, int64_t start_ms, const char *suffix)
{
	return folder_path_of(archive->folder, start_ms, suffix);
}

static void remove_file(const struct archive *archive, int64_t start_ms, const char *suffix)
{
	g_autofree char *path = path_of(archive, start_ms, suffix);

	unlink(path);
}

static void append_entry(struct archive *archive, int64_t start_ms)
{
	g_autofree char *path = path_of(archive, start_ms, "");
	g_autofree char *mark = path_of(archive, start_ms, UNSENT);
	struct entry *entry;
	struct stat status;

	if (lstat(path, &status) || !S_ISREG(status.st_mode))
		return;
	entry = g_new(struct entry, 1);
	entry->start_ms = start_ms;
	entry->bytes = (status.st_size + BLOCK_SIZE - 1) / BLOCK_SIZE * BLOCK_SIZE;
	entry->unsent = !access(mark, F_OK);
	archive->bytes += entry->bytes;
	g_queue_push_tail(&archive->entries, entry);
	if (entry->unsent)
		g_queue_push_tail(&archive->unsent, entry);
}

/* As after a crash, or once the user has moved a profile away. */
static void remove_if_lone_mark(const char *name, void *data)
{
	const struct archive *archive = data;
	g_autofree char *profile = NULL;

	if (!g_str_has_suffix(name, UNSENT))
		return;
	profile = g_strndup(name, strlen(name) - strlen(UNSENT));
	if (folder_start_of(profile) >= 0 && faccessat(archive->fd, profile, F_OK, 0))
		unlinkat(archive->fd, name, 0);
}

static bool read_folder(struct archive *archive, GError **error)
{
	g_autoptr(GArray) starts = folder_list(archive->folder, remove_if_lone_mark, archive,
					       error);

	for (unsigned int i = 0; starts && i < starts->len; i++)
		append_entry(archive, g_array_index(starts, int64_t, i));
	return starts;
}

static bool take_folder(struct archive *archive, GError **error)
{
	const char *folder = archive->folder;

	if (!g_mkdir_with_parents(folder, 0755) && !faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS))
		archive->fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (archive->fd < 0)
		return error_fail(error,
				  "cannot write to the folder %s: %s; choose another with -o",
				  folder, g_strerror(errno));
	/* Some network file systems have no locks on folders, which is no reason to refuse them. */
	if (flock(archive->fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return error_fail(
			error,
			"another 'profctl watch' writes to %s; choose another folder with -o",
			folder);
	return true;
}

struct archive *archive_open(const char *folder, struct archive_limits limits, GError **error)
{
	g_autoptr(Archive) archive = g_new0(struct archive, 1);

	archive->folder = g_strdup(folder);
	archive->fd = -1;
	archive->limits = limits;
	g_mutex_init(&archive->mutex);
	if (!take_folder(archive, error) || !read_folder(archive, error))
		return NULL;
	return g_steal_pointer(&archive);
}

void archive_close(struct archive *archive)
{
	if (!archive)
		return;
	if (archive->fd >= 0)
		close(archive->fd);
	g_queue_clear(&archive->unsent);
	g_queue_clear_full(&archive->entries, g_free);
	g_mutex_clear(&archive->mutex);
	g_free(archive->folder);
	g_free(archive);
}

static bool write_mark(const struct archive *archive, int64_t start_ms, GError **error)
{
	g_autofree char *path = path_of(archive, start_ms, UNSENT);
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (fd < 0)
		return error_fail(error, "cannot write %s: %s", path, g_strerror(errno));
	close(fd);
	return true;
}

/* Though the clock be set back, no file is overwritten. */
static int64_t free_start(const struct archive *archive, int64_t start_ms)
{
	for (;; start_ms++) {
		g_autofree char *path = path_of(archive, start_ms, "");

		if (access(path, F_OK))
			return start_ms;
	}
}

bool archive_add(struct archive *archive, const struct profile *profile, bool unsent,
		 GError **error)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->mutex);
	int64_t start_ms = free_start(archive, (int64_t)(profile->start_ns / NS_PER_MS));
	g_autofree char *path = path_of(archive, start_ms, "");
	g_autoptr(Outfile) out = outfile_open(path, error);

	if (!out || !pprof_write(profile, outfile_stream(out), error))
		return false;
	/* The mark comes first, so that no crash leaves a profile that passes for sent. */
	if (unsent && !write_mark(archive, start_ms, error))
		return false;
	if (!outfile_commit(out, error)) {
		remove_file(archive, start_ms, UNSENT);
		return false;
	}
	append_entry(archive, start_ms);
	return true;
}

static bool exceeds_limits(struct archive *archive)
{
	const struct entry *oldest = g_queue_peek_head(&archive->entries);
	/* A file from the future, of a clock that was wrong, must not hold up those behind it. */
	int64_t age_ms = llabs(g_get_real_time() / 1000 - oldest->start_ms);

	return archive->bytes > archive->limits.bytes ||
	       age_ms > (int64_t)(archive->limits.age_ns / NS_PER_MS);
}

unsigned int archive_prune(struct archive *archive)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->mutex);
	unsigned int unsent = 0;

	while (archive->entries.length > 1 && exceeds_limits(archive)) {
		g_autofree struct entry *oldest = g_queue_pop_head(&archive->entries);

		archive->bytes -= oldest->bytes;
		remove_file(archive, oldest->start_ms, "");
		if (oldest->unsent) {
			remove_file(archive, oldest->start_ms, UNSENT);
			g_queue_pop_head(&archive->unsent);
			unsent++;
		}
	}
	return unsent;
}

unsigned int archive_count_unsent(struct archive *archive)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->mutex);

	return archive->unsent.length;
}

char *archive_oldest_unsent(struct archive *archive)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->mutex);
	const struct entry *oldest = g_queue_peek_head(&archive->unsent);

	return oldest ? path_of(archive, oldest->start_ms, "") : NULL;
}

/* NULL if @path has been pruned. Needs the mutex. */
static struct entry *find_oldest_unsent(struct archive *archive, const char *path)
{
	struct entry *oldest = g_queue_peek_head(&archive->unsent);

	return oldest && oldest->start_ms == folder_start_of(strrchr(path, '/') + 1) ? oldest :
										       NULL;
}

char *archive_read_note(const char *path)
{
	g_autofree char *mark = g_strconcat(path, UNSENT, NULL);
	char *text = NULL;

	g_file_get_contents(mark, &text, NULL, NULL);
	return text;
}

void archive_write_note(struct archive *archive, const char *path, const char *text)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->mutex);
	g_autofree char *mark = g_strconcat(path, UNSENT, NULL);

	/* A full disk must not stop the pushing. With an older note, the next run repeats parts. */
	if (find_oldest_unsent(archive, path))
		g_file_set_contents_full(mark, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
					 NULL);
}

bool archive_dequeue(struct archive *archive, const char *path)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&archive->mutex);
	struct entry *oldest = find_oldest_unsent(archive, path);

	if (!oldest)
		return false;
	remove_file(archive, oldest->start_ms, UNSENT);
	oldest->unsent = false;
	g_queue_pop_head(&archive->unsent);
	return true;
}
