// SPDX-License-Identifier: MIT
/*
 * The file is sparse and mapped once at its full size, so it grows without a descriptor and
 * without moving. Files are reached by system calls, since a collector may have replaced open()
 * and close(), and those would act on a pending cancellation.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "journal/process.h"

#ifndef JOURNAL_FLAGS
#define JOURNAL_FLAGS 0
#endif

#define GROWTH_STEP 0x8000U
/* Of a limit on address space, the program keeps all but this part. */
#define ADDRESS_SPACE_SHARE 16
#define FOLDER_SIZE 512
#define NAME_LENGTH 32

struct journal_process *journal_process;

/* A fork keeps these. */
static char folder[FOLDER_SIZE];
static struct journal_header *latest;
static uint32_t generation, capacity, latest_usable;

void *journal_map_private(size_t size)
{
	int saved = errno;
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory != MAP_FAILED && madvise(memory, size, MADV_WIPEONFORK)) {
		munmap(memory, size);
		memory = MAP_FAILED;
	}
	errno = saved;
	return memory == MAP_FAILED ? NULL : memory;
}

void journal_unmap_private(void *memory, size_t size)
{
	int saved = errno;

	if (memory)
		munmap(memory, size);
	errno = saved;
}

void *journal_map_once(void **slot, size_t size)
{
	void *known = __atomic_load_n(slot, __ATOMIC_ACQUIRE), *fresh;

	if (known)
		return known;
	fresh = journal_map_private(size);
	if (__atomic_compare_exchange_n(slot, &known, fresh, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return fresh;
	journal_unmap_private(fresh, size);
	return known;
}

/* Also at start-up, because the program may clear its environment before it needs a journal. */
__attribute__((constructor)) static void find_folder(void)
{
	const char *path = *folder ? NULL : secure_getenv(JOURNAL_FOLDER_VARIABLE);

	if (!path || !*path || strlen(path) >= sizeof(folder))
		return;
	stpcpy(folder + 1, path + 1);
	__atomic_store_n(folder, *path, __ATOMIC_RELEASE);
}

static uint32_t largest_size(void)
{
	uint64_t size = JOURNAL_MAX_SIZE;
	struct rlimit limit;

	if (!getrlimit(RLIMIT_FSIZE, &limit))
		size = MIN(size, limit.rlim_cur);
	if (!getrlimit(RLIMIT_AS, &limit))
		size = MIN(size, limit.rlim_cur / ADDRESS_SPACE_SHARE);
	return size / GROWTH_STEP * GROWTH_STEP;
}

/* A store to a page for which the disk has no room would be SIGBUS. Here it is an error. */
static bool make_usable(char *start, size_t size)
{
	return !mprotect(start, size, PROT_READ | PROT_WRITE) &&
	       (!madvise(start, size, MADV_POPULATE_WRITE) || errno == EINVAL);
}

/* What is not in use stays inaccessible, or mlockall() would fill it all in. */
static struct journal_header *map_file(const char *path, uint32_t size)
{
	int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0);
	void *memory = MAP_FAILED;

	if (fd < 0)
		return NULL;
	if (!fchmod(fd, 0600) && !syscall(SYS_ftruncate, fd, (off_t)size))
		memory = mmap(NULL, size, PROT_NONE, MAP_SHARED, fd, 0);
	syscall(SYS_close, fd);
	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, size, MADV_DONTDUMP);
	/* Reading ahead in a hole would only fill the page cache with zeros. */
	madvise(memory, size, MADV_RANDOM);
	if (make_usable(memory, GROWTH_STEP))
		return memory;
	munmap(memory, size);
	return NULL;
}

static char *append_hex(char *text, uint64_t number)
{
	for (int shift = 60; shift >= 0; shift -= 4)
		*text++ = "0123456789abcdef"[number >> shift & 0xf];
	*text = '\0';
	return text;
}

/* Unmaps what @latest does not need for @size bytes, or for a record of @pending being added. */
static void shrink(uint32_t size, uint64_t pending)
{
	uint64_t usable = __atomic_load_n(&latest_usable, __ATOMIC_RELAXED);
	uint64_t kept = roundup(MAX(size, 2 * (usable + pending)), GROWTH_STEP);
	uint32_t before = __atomic_load_n(&capacity, __ATOMIC_RELAXED);

	if (latest && kept < before &&
	    __atomic_compare_exchange_n(&capacity, &before, kept, false, __ATOMIC_RELAXED,
					__ATOMIC_RELAXED))
		munmap((char *)latest + kept, before - kept);
}

void journal_heed_limits(void)
{
	/* The child of a vfork would shrink its parent's. */
	if (latest && latest->pid == (uint32_t)getpid())
		shrink(largest_size(), __libc_single_threaded ? 0 : JOURNAL_MAX_RECORD);
}

static void create(struct journal_process *process)
{
	char path[FOLDER_SIZE + NAME_LENGTH + 1];
	struct journal_header *header, *none = NULL;
	uint32_t size = largest_size();
	struct timespec now;
	uint64_t start_ns;

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	start_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	append_hex(append_hex(stpcpy(stpcpy(path, folder), "/"), start_ns), gettid());
	header = size ? map_file(path, size) : NULL;
	if (!header) {
		process->has_failed = true;
		/* After a fork, the parent's journal is the one place left to say so. */
		if (latest)
			__atomic_fetch_add(&latest->refused, 1, __ATOMIC_RELAXED);
		return;
	}
	*header = (struct journal_header){
		.version = JOURNAL_VERSION,
		.pid = getpid(),
		.flags = JOURNAL_FLAGS,
		.tail = sizeof(*header),
		.start_ns = start_ns,
	};
	prctl(PR_GET_NAME, header->process);
	header->magic = JOURNAL_MAGIC;
	__atomic_store_n(&capacity, size, __ATOMIC_RELAXED);
	if (__atomic_compare_exchange_n(&process->header, &none, header, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE)) {
		latest = header;
		__atomic_store_n(&latest_usable, GROWTH_STEP, __ATOMIC_RELAXED);
		return;
	}
	munmap(header, size);
	syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

static struct journal_header *current(void)
{
	struct journal_process *process = __atomic_load_n(&journal_process, __ATOMIC_ACQUIRE);

	return process ? __atomic_load_n(&process->header, __ATOMIC_ACQUIRE) : NULL;
}

void journal_leave_parent(void)
{
	/* An earlier fork handler may have made the child open its own. */
	if (!current())
		shrink(0, 0);
}

static __attribute__((noinline)) struct journal_header *open_first(void)
{
	struct journal_process *process = NULL;
	int saved = errno;

	find_folder();
	if (__atomic_load_n(folder, __ATOMIC_ACQUIRE))
		process = journal_map_once((void **)&journal_process, sizeof(*process));
	if (process && !process->has_failed)
		create(process);
	errno = saved;
	return current();
}

struct journal_header *journal_open(void)
{
	return current() ?: open_first();
}

uint32_t journal_generation(void)
{
	uint32_t none = 0;

	if (!current())
		return 0;
	if (!__atomic_load_n(&journal_process->generation, __ATOMIC_RELAXED))
		__atomic_compare_exchange_n(&journal_process->generation, &none,
					    __atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED),
					    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	return __atomic_load_n(&journal_process->generation, __ATOMIC_RELAXED);
}

/* Threads that race here repeat each other's work, which does no harm. */
static bool reach(struct journal_header *header, uint64_t end)
{
	uint32_t usable = __atomic_load_n(&journal_process->usable, __ATOMIC_ACQUIRE);
	uint32_t limit = __atomic_load_n(&capacity, __ATOMIC_RELAXED);
	int saved = errno;
	bool grown;

	if (end <= MAX(usable, GROWTH_STEP))
		return true;
	if (end > limit)
		return false;
	end = MIN(roundup(end + usable / 16, GROWTH_STEP), limit);
	grown = make_usable((char *)header + usable, end - usable);
	if (grown) {
		__atomic_store_n(&latest_usable, end, __ATOMIC_RELAXED);
		__atomic_store_n(&journal_process->usable, end, __ATOMIC_RELEASE);
	}
	errno = saved;
	return grown;
}

/* Room is claimed by storing its size, so the chain of records is whole at every instant. */
void *journal_add(size_t size)
{
	struct journal_header *header = journal_open();
	uint32_t offset;

	if (!header)
		return NULL;
	size = roundup(size, JOURNAL_ALIGNMENT);
	offset = __atomic_load_n(&header->tail, __ATOMIC_RELAXED);
	while (size <= JOURNAL_MAX_RECORD && reach(header, offset + size)) {
		struct journal_record *record = (void *)((char *)header + offset);
		uint32_t taken = 0;

		if (__atomic_compare_exchange_n(&record->size, &taken, size, false,
						__ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
			__atomic_store_n(&header->tail, offset + size, __ATOMIC_RELAXED);
			return record;
		}
		offset += taken;
	}
	__atomic_fetch_add(&header->refused, 1, __ATOMIC_RELAXED);
	return NULL;
}

void journal_publish(void *record, uint32_t type)
{
	__atomic_store_n(&((struct journal_record *)record)->type, type, __ATOMIC_RELEASE);
}

uint32_t journal_ref(const void *record)
{
	return record ? (const char *)record - (const char *)current() : 0;
}

void *journal_at(uint32_t ref)
{
	return ref ? (char *)current() + ref : NULL;
}
