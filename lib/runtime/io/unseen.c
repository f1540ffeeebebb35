// SPDX-License-Identifier: MIT
/* The signs of I/O that passes no hook: mapped files, and the kernel's own count of bytes. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/account.h"

#define COUNTS_SIZE 256

struct counts {
	int64_t read_bytes;
	int64_t written_bytes;
	/* The kernel adds a child's bytes to those of its parent, along with these. */
	long children_faults;
};

/* Counts outlast exec, but start from zero after a fork. */
static struct counts at_start;

static void note_mapping(int fd, size_t size)
{
	struct io_mapped *mapped;
	struct stat status;
	uint64_t file;

	/* One that has no name is shared memory. */
	if (syscall(SYS_fstat, fd, &status) || !S_ISREG(status.st_mode) || !status.st_nlink)
		return;
	file = io_name_of(fd, &status);
	mapped = journal_intern(JOURNAL_IO_MAPPED, &file, sizeof(file), sizeof(*mapped));
	if (mapped)
		journal_count(&mapped->bytes, (int64_t)size);
}

static bool is_for_data(int protection, int flags)
{
	return !(flags & MAP_ANONYMOUS) && protection != PROT_NONE && !(protection & PROT_EXEC);
}

EVENTS_MMAP_HOOK(mmap, is_for_data, note_mapping)
EVENTS_MMAP_HOOK(mmap64, is_for_data, note_mapping)

static int64_t number_after(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	return found ? strtoll(found + strlen(key), NULL, 10) : 0;
}

static bool read_counts(struct counts *counts)
{
	int fd = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/io", O_RDONLY | O_CLOEXEC);
	char text[COUNTS_SIZE] = "";
	struct rusage children;

	if (fd < 0)
		return false;
	syscall(SYS_read, fd, text, sizeof(text) - 1);
	syscall(SYS_close, fd);
	getrusage(RUSAGE_CHILDREN, &children);
	*counts = (struct counts){
		.read_bytes = number_after(text, "rchar:") -
			      (int64_t)__atomic_load_n(&events_own_reads, __ATOMIC_RELAXED),
		.written_bytes = number_after(text, "wchar:"),
		.children_faults = children.ru_minflt,
	};
	return true;
}

static void note_total(void *unused)
{
	struct io_total *total;
	struct counts now;

	if (!journal_is_own(journal_open()) || !read_counts(&now) ||
	    now.children_faults != at_start.children_faults)
		return;
	total = journal_add(sizeof(*total));
	if (!total)
		return;
	total->read_bytes = now.read_bytes - at_start.read_bytes;
	total->written_bytes = now.written_bytes - at_start.written_bytes;
	journal_publish(total, JOURNAL_IO_TOTAL);
}

static void start_child(void)
{
	at_start = (struct counts){ .read_bytes = -(int64_t)events_own_reads };
}

__attribute__((constructor)) static void start_counting(void)
{
	int saved = errno;

	if (read_counts(&at_start)) {
		pthread_atfork(NULL, NULL, start_child);
		events_after_destructors(note_total);
	}
	errno = saved;
}
