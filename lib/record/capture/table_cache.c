// SPDX-License-Identifier: MIT
/*
 * An entry is a table followed by a checksum, so one that a crash left unfinished is a miss and
 * writing needs no fsync. Its name is a digest of what identifies two files: the one that the table
 * describes, and the program that compiled it.
 */
#include "capture/table_cache.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/cache_folder.h"
#include "symbols/symbols.h"
#include "unwind/compile.h"

#define FOLDER_NAME "unwind"
#define MAX_CACHE_SIZE (256 << 20)
/* Small entries count as this much, which bounds their number. */
#define MIN_ENTRY_COST (64 << 10)
/* Listing the folder is slow, so it is pruned to leave room for this much at a time. */
#define PRUNE_STEP (8 << 20)
/* Nothing is written unless the file system keeps this much free, or else a tenth of its size. */
#define AMPLE_SPACE (1ULL << 30)

/* A file that changed less long ago could change again and keep its times. */
#define SETTLE_US 50000
#define SETTLE_WHOLE_SECONDS_US 2050000

struct entry {
	char *path;
	struct timespec used;
	off_t cost;
};

static bool has_settled(const struct stat *status)
{
	const struct timespec *changed = &status->st_ctim;
	gint64 latest = g_get_real_time() -
			(changed->tv_nsec ? SETTLE_US : SETTLE_WHOLE_SECONDS_US);

	return changed->tv_sec <= (latest - changed->tv_nsec / 1000) / G_USEC_PER_SEC;
}

/*
 * A build ID alone will not do: stripping and patching keep it, and any user can copy another
 * file's. No user can choose a file's device, inode and change time. Those alone will not do
 * either, as they repeat among file system images. NULL for a file that is not to be cached.
 */
static char *identify(int fd)
{
	g_autofree char *build_id = NULL;
	struct stat status;

	if (fstat(fd, &status) || !status.st_nlink || !has_settled(&status))
		return NULL;
	build_id = build_id_read(fd);
	if (!build_id)
		return NULL;
	return g_strdup_printf("%s %lx %lx %x %lx %lx.%lx %lx.%lx", build_id, status.st_dev,
			       status.st_ino, status.st_uid, status.st_size, status.st_mtim.tv_sec,
			       status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
			       status.st_ctim.tv_nsec);
}

static void *identify_compiler(void *unused)
{
	int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	char *build_id;

	if (fd < 0)
		return NULL;
	build_id = build_id_read(fd);
	close(fd);
	return build_id;
}

static char *name_entry(int fd)
{
	static GOnce compiler = G_ONCE_INIT;
	g_autofree char *file = identify(fd);
	g_autofree char *both = NULL;

	if (!file || !g_once(&compiler, identify_compiler, NULL))
		return NULL;
	both = g_strjoin(" ", compiler.retval, file, NULL);
	return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

/* Fletcher's sums, a word at a time. zlib's CRC took nearly half of the time to load a table. */
static uint64_t checksum(const char *name, const char *table, size_t size)
{
	uint64_t sum = g_str_hash(name), sum_of_sums = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), table += sizeof(word)) {
		memcpy(&word, table, sizeof(word));
		sum += word;
		sum_of_sums += sum;
	}
	word = 0;
	memcpy(&word, table, size);
	return sum_of_sums + sum + word;
}

static GBytes *load(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *bytes = NULL;
	uint64_t sum;
	size_t size;

	if (!g_file_get_contents(path, &bytes, &size, NULL) || size <= sizeof(sum))
		return NULL;
	size -= sizeof(sum);
	memcpy(&sum, bytes + size, sizeof(sum));
	if (sum != checksum(name, bytes, size))
		return NULL;
	/* Pruning goes by this time. */
	utimensat(AT_FDCWD, path, NULL, 0);
	return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

static int newest_first(const void *left, const void *right)
{
	const struct timespec *a = &((const struct entry *)left)->used;
	const struct timespec *b = &((const struct entry *)right)->used;

	if (a->tv_sec != b->tv_sec)
		return a->tv_sec < b->tv_sec ? 1 : -1;
	return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Keeps the entries that were used last, as many as fit in @room bytes. */
static void prune(const char *folder, off_t room)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);

	for (const char *name; names && (name = g_dir_read_name(names));) {
		struct entry entry = { .path = g_build_filename(folder, name, NULL) };
		struct stat status;

		g_ptr_array_add(paths, entry.path);
		if (lstat(entry.path, &status))
			continue;
		entry.used = status.st_mtim;
		entry.cost = MAX(status.st_size, MIN_ENTRY_COST);
		g_array_append_val(entries, entry);
	}
	g_array_sort(entries, newest_first);
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);

		room -= entry->cost;
		if (room < 0)
			unlink(entry->path);
	}
}

static void make_room(const char *folder, off_t cost)
{
	static GMutex lock;
	static off_t room;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

	if (room < cost) {
		room = MAX(cost, PRUNE_STEP);
		prune(folder, MAX_CACHE_SIZE - room);
	}
	room -= cost;
}

/* Other programs need the disk more, and to write past ulimit -f would raise SIGXFSZ. */
static bool may_write(const char *folder, size_t size)
{
	struct statvfs disk;
	struct rlimit limit;

	return size <= MAX_CACHE_SIZE && !getrlimit(RLIMIT_FSIZE, &limit) &&
	       size <= limit.rlim_cur && !statvfs(folder, &disk) &&
	       disk.f_bavail * disk.f_frsize >=
		       size + MIN(AMPLE_SPACE, disk.f_blocks * disk.f_frsize / 10);
}

static void store(const char *folder, const char *name, GBytes *table)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GString) contents = NULL;
	size_t size;
	const void *data = g_bytes_get_data(table, &size);
	uint64_t sum;

	if (!may_write(folder, size + sizeof(sum)))
		return;
	sum = checksum(name, data, size);
	contents = g_string_sized_new(size + sizeof(sum));
	g_string_append_len(contents, data, (gssize)size);
	g_string_append_len(contents, (const char *)&sum, sizeof(sum));
	make_room(folder, (off_t)MAX(contents->len, MIN_ENTRY_COST));
	g_file_set_contents_full(path, contents->str, (gssize)contents->len,
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
				 0600, NULL);
}

static GBytes *load_or_compile(const char *folder, const char *name, int fd)
{
	GBytes *table = load(folder, name);
	g_autofree char *name_now = NULL;

	if (table)
		return table;
	table = unwind_compile_file(fd, NULL);
	/* The file may have been written while it was read. */
	name_now = name_entry(fd);
	if (table && !g_strcmp0(name, name_now))
		store(folder, name, table);
	return table;
}

GBytes *table_cache_get(int fd)
{
	g_autofree char *name = name_entry(fd);
	int folder = name ? cache_folder_open(FOLDER_NAME) : -1;
	g_autofree char *path = NULL;
	GBytes *table;

	if (folder < 0)
		return unwind_compile_file(fd, NULL);
	/* GLib takes paths, and this one leads to the very folder that was checked. */
	path = g_strdup_printf("/proc/self/fd/%d", folder);
	table = load_or_compile(path, name, fd);
	close(folder);
	return table;
}
