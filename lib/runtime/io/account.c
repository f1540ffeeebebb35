// SPDX-License-Identifier: MIT
/*
 * Descriptors come and go in too many ways to follow them all. So the kernel is asked for the name,
 * and each use checks that the descriptor still has the same inode.
 */
#include "io/account.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CACHED_DESCRIPTORS 0x10000
#define DESCRIPTORS "/proc/thread-self/fd/"
#define DELETED " (deleted)"
/* A signal handler's stack has no room for PATH_MAX. */
#define SHORT_PATH 256

/* By descriptor: the reference of a name, under a hash of its inode. A fork wipes it. */
static uint64_t *names;

__attribute__((constructor)) static void start(void)
{
	__atomic_store_n(&names, journal_map_private(CACHED_DESCRIPTORS * sizeof(*names)),
			 __ATOMIC_RELEASE);
}

/* False if @size may have been too small. */
static bool read_name(int fd, const struct stat *status, char *path, size_t size, uint32_t *name)
{
	char link[sizeof(DESCRIPTORS) + EVENTS_DECIMAL_LENGTH];
	ssize_t length, suffix = strlen(DELETED);

	events_append_decimal(stpcpy(link, DESCRIPTORS), fd);
	length = syscall(SYS_readlinkat, AT_FDCWD, link, path, size);
	if (length == (ssize_t)size)
		return false;
	if (length > suffix && !status->st_nlink &&
	    !memcmp(path + length - suffix, DELETED, suffix))
		length -= suffix;
	if (length > 0) {
		path[length] = '\0';
		*name = journal_text(!strncmp(path, "pipe:", 5) ? "[pipe]" : path);
	}
	return true;
}

static uint32_t name_without_proc(const struct stat *status, const char *opened_as)
{
	if (opened_as)
		return journal_text(opened_as);
	if (S_ISFIFO(status->st_mode))
		return journal_text("[pipe]");
	journal_warn("Some files are shown as [unknown]: their process had no /proc to ask for "
		     "names. Mount it in the chroot.");
	return journal_text("[unknown]");
}

/* Sockets and pipes go by their kind, or each connection of a server would be a file. */
static __attribute__((noinline)) uint32_t look_up_name(int fd, const struct stat *status)
{
	char path[SHORT_PATH], *long_path;
	uint32_t name = 0;

	if (S_ISSOCK(status->st_mode))
		return journal_text("[socket]");
	if (read_name(fd, status, path, sizeof(path), &name))
		return name;
	long_path = journal_map_private(PATH_MAX);
	if (long_path)
		read_name(fd, status, long_path, PATH_MAX, &name);
	journal_unmap_private(long_path, PATH_MAX);
	return name;
}

static uint64_t *slot_of(int fd)
{
	uint64_t *all = __atomic_load_n(&names, __ATOMIC_ACQUIRE);

	return all && (uint32_t)fd < CACHED_DESCRIPTORS ? &all[fd] : NULL;
}

int io_forget_name(int fd)
{
	uint64_t *slot = slot_of(fd);

	if (slot)
		__atomic_store_n(slot, 0, __ATOMIC_RELEASE);
	return fd;
}

/* Inode numbers are reused at once, so a name is also forgotten at each open, close and dup2. */
static bool find_name(struct io_key *key, const char *opened_as)
{
	uint64_t unkept = 0, *slot = slot_of(key->fd) ?: &unkept, known, identity;
	struct stat status;

	if (syscall(SYS_fstat, key->fd, &status))
		return false;
	identity = (status.st_ino + (status.st_dev << 40)) * 0x9e3779b97f4a7c15ULL >> 32;
	known = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
	if (key->operation != IO_OPEN && (uint32_t)known && known >> 32 == identity)
		key->file = known;
	else
		key->file = look_up_name(key->fd, &status) ?: name_without_proc(&status, opened_as);
	__atomic_store_n(slot, key->operation == IO_CLOSE ? 0 : identity << 32 | key->file,
			 __ATOMIC_RELEASE);
	return true;
}

static struct io_site *find_site(enum io_operation operation, int fd, const char *opened_as,
				 const void *caller)
{
	struct io_key key = { .fd = fd, .operation = operation };
	int saved = errno;
	bool is_named = true;

	if (operation == IO_OPEN && fd < 0)
		key.file = journal_text("[not opened]");
	else
		is_named = find_name(&key, opened_as);
	errno = saved;
	if (!is_named)
		return NULL;
	key.stack = events_stack(caller);
	key.thread = events_thread_label();
	return journal_intern(JOURNAL_IO_SITE, &key, sizeof(key), sizeof(struct io_site));
}

uint32_t io_name_of(int fd, const struct stat *status)
{
	int saved = errno;
	uint32_t name = look_up_name(fd, status);

	errno = saved;
	return name;
}

struct io_site *io_site_of(enum io_operation operation, int fd, const void *caller)
{
	return find_site(operation, fd, NULL, caller);
}

void io_count(struct io_site *site, ssize_t bytes, uint64_t ns)
{
	if (!site)
		return;
	journal_count(&site->calls, 1);
	journal_count(&site->ns, (int64_t)ns);
	if (bytes > 0)
		journal_count(&site->bytes, bytes);
}

void io_count_open(int fd, const char *path, uint64_t start, const void *caller)
{
	uint64_t ns = events_now() - start;

	io_count(find_site(IO_OPEN, fd, path, caller), 0, ns);
}
