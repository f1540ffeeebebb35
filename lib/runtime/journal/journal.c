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

#define LEAST_STEP 0x8000U
/* Of a limit on address space, the program keeps all but this part. */
#define ADDRESS_SPACE_SHARE 16
#define FOLDER_SIZE 512
#define NAME_LENGTH 32

struct journal_process *journal_process;

/* Unlike *journal_process, these keep their values in the child of a fork. */
static char folder[FOLDER_SIZE];
static struct journal_header *latest;
static uint32_t generation, capacity, latest_usable;
/* In the latest journal, of this process or an ancestor, that starts a file. */
static struct journal_spares *spares;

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

/*
 * This runs at start-up too, since the program may clear its environment before its first journal.
 */
__attribute__((constructor)) static void find_folder(void)
{
	const char *path = *folder ? NULL : secure_getenv(JOURNAL_FOLDER_VARIABLE);

	if (!path || !*path || strlen(path) >= sizeof(folder))
		return;
	stpcpy(folder + 1, path + 1);
	__atomic_store_n(folder, *path, __ATOMIC_RELEASE);
}

static uint64_t limit_on(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) ? RLIM_INFINITY : limit.rlim_cur;
}

/* A journal grows and shrinks by whole pages. */
static uint32_t growth_step(void)
{
	return MAX(LEAST_STEP, (uint32_t)getpagesize());
}

/* The size of a journal that may take up to @room bytes of its file. */
static uint32_t largest_size(uint64_t room)
{
	uint64_t size = MIN(MIN(room, JOURNAL_MAX_SIZE), limit_on(RLIMIT_AS) / ADDRESS_SPACE_SHARE);

	return size / growth_step() * growth_step();
}

/* A store to a page for which the disk has no room would be SIGBUS. Here it is an error. */
static bool make_usable(char *start, size_t size)
{
	return !mprotect(start, size, PROT_READ | PROT_WRITE) &&
	       (!madvise(start, size, MADV_POPULATE_WRITE) || errno == EINVAL);
}

/* What is not in use stays inaccessible, or mlockall() would fill it all in. */
static struct journal_header *prepare(void *memory, uint32_t size)
{
	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, size, MADV_DONTDUMP);
	/* Reading ahead in a hole would only fill the page cache with zeros. */
	madvise(memory, size, MADV_RANDOM);
	if (make_usable(memory, growth_step()))
		return memory;
	munmap(memory, size);
	return NULL;
}

/* Past RLIMIT_FSIZE, ftruncate() would send a signal. */
static bool add_room_for_spares(int fd)
{
	uint64_t length = journal_spare_offset(JOURNAL_MAX_SPARES);

	return length <= MIN(limit_on(RLIMIT_FSIZE), (uint64_t)LONG_MAX) &&
	       !syscall(SYS_ftruncate, fd, (long)length);
}

/* Closes @fd. */
static struct journal_header *map_file(int fd, uint32_t size)
{
	bool has_spares = add_room_for_spares(fd);
	struct journal_header *header = NULL;

	if (!fchmod(fd, 0600) && (has_spares || !syscall(SYS_ftruncate, fd, (off_t)size)))
		header = prepare(mmap(NULL, size, PROT_NONE, MAP_SHARED, fd, 0), size);
	syscall(SYS_close, fd);
	if (header)
		*(struct journal_spares *)(header + 1) = (struct journal_spares){
			.record = { sizeof(struct journal_spares), JOURNAL_SPARES },
			.count = has_spares ? JOURNAL_MAX_SPARES : 0,
		};
	return header;
}

/* Unlike mremap() itself, this leaves nothing mapped if it fails. */
static char *extend(char *memory, size_t size, size_t new_size)
{
	char *moved = mremap(memory, size, new_size, MREMAP_MAYMOVE);

	if (moved == MAP_FAILED)
		munmap(memory, size);
	return moved;
}

/*
 * Maps @size bytes at @offset of the file that is mapped at @start, without a descriptor: mremap()
 * of no bytes copies a shared mapping, and one that grows goes on into its file. The copy moves
 * there in strides, so as to stay within RLIMIT_AS.
 */
static void *map_further_on(void *start, uint64_t offset, uint32_t size)
{
	size_t page = getpagesize(), stride = largest_size(UINT64_MAX);
	char *window = mremap(start, 0, page, MREMAP_MAYMOVE);

	if (window == MAP_FAILED)
		return MAP_FAILED;
	mprotect(window, page, PROT_NONE);
	munlock(window, page);
	for (; offset; offset -= stride) {
		stride = MIN(stride, offset);
		window = extend(window, page, stride + page);
		if (window == MAP_FAILED)
			return MAP_FAILED;
		munmap(window, stride);
		window += stride;
	}
	return extend(window, page, size);
}

/* For a process that failed with @cause to create a file. */
static void *take_spare(uint32_t size, int cause)
{
	uint32_t index = __atomic_fetch_add(&spares->taken, 1, __ATOMIC_RELAXED);
	void *memory = MAP_FAILED;

	if (size && index < MIN(spares->count, JOURNAL_MAX_SPARES))
		memory = map_further_on((struct journal_header *)spares - 1,
					journal_spare_offset(index), size);
	if (memory == MAP_FAILED) {
		__atomic_store_n(&spares->cause, cause, __ATOMIC_RELAXED);
		__atomic_fetch_add(&spares->lost, 1, __ATOMIC_RELAXED);
	}
	return memory;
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
	uint64_t kept = roundup(MAX(size, 2 * (usable + pending)), growth_step());
	uint32_t before = __atomic_load_n(&capacity, __ATOMIC_RELAXED);

	if (latest && kept < before &&
	    __atomic_compare_exchange_n(&capacity, &before, kept, false, __ATOMIC_RELAXED,
					__ATOMIC_RELAXED))
		munmap((char *)latest + kept, before - kept);
}

void journal_heed_limits(void)
{
	/* The child of a vfork would shrink its parent's. */
	if (journal_is_own(latest))
		shrink(largest_size(limit_on(RLIMIT_FSIZE)),
		       __libc_single_threaded ? 0 : JOURNAL_MAX_RECORD);
}

/* @given if open, a new file at @path, or a spare. NULL once the failure is noted, where it can be. */
static struct journal_header *find_room(int given, const char *path, uint32_t *size)
{
	struct journal_header *header;
	int fd = -1;

	*size = largest_size(limit_on(RLIMIT_FSIZE));
	errno = EFBIG;
	if (*size && given >= 0)
		fd = (int)syscall(SYS_fcntl, given, F_DUPFD_CLOEXEC, 0);
	else if (*size)
		fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
				  0);
	if (fd >= 0) {
		header = map_file(fd, *size);
	} else {
		int cause = errno;
		void *memory;

		/* The zeros that are left over end its records. */
		*size = largest_size(JOURNAL_SPARE_SIZE - 1);
		memory = spares ? take_spare(*size, cause) : MAP_FAILED;
		if (memory == MAP_FAILED)
			return NULL;
		header = prepare(memory, *size);
	}
	/* After a fork, the parent's journal is the one place left to say so. */
	if (!header && latest)
		__atomic_fetch_add(&latest->refused, 1, __ATOMIC_RELAXED);
	return header;
}

static void create(struct journal_process *process, int given)
{
	char path[FOLDER_SIZE + NAME_LENGTH + 1];
	struct journal_header *header, *none = NULL;
	struct journal_spares *first;
	struct timespec now;
	uint64_t start_ns;
	uint32_t size;

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	start_ns = now.tv_sec * 1000000000ULL + now.tv_nsec;
	append_hex(append_hex(stpcpy(stpcpy(path, folder), "/"), start_ns), gettid());
	header = find_room(given, path, &size);
	if (!header) {
		process->has_failed = true;
		return;
	}
	first = (struct journal_spares *)(header + 1);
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
		if (first->record.type == JOURNAL_SPARES)
			spares = first;
		__atomic_store_n(&latest_usable, growth_step(), __ATOMIC_RELAXED);
		return;
	}
	/* Another thread was first. */
	header->magic = 0;
	if (first->record.type == JOURNAL_SPARES)
		syscall(SYS_unlinkat, AT_FDCWD, path, 0);
	munmap(header, size);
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
		create(process, -1);
	errno = saved;
	return current();
}

struct journal_header *journal_open(void)
{
	return current() ?: open_first();
}

struct journal_header *journal_open_in(int fd)
{
	struct journal_process *process = journal_map_once((void **)&journal_process,
							   sizeof(*process));

	if (process)
		create(process, fd);
	return current();
}

/* All that is then read there is zero, which ends every chain and refers to nothing. */
void journal_abandon(void)
{
	if (!current())
		return;
	shrink(0, JOURNAL_MAX_RECORD);
	/* If this fails, the file stays mapped. */
	(void)!mmap(latest, capacity, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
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

	if (end <= MAX(usable, LEAST_STEP))
		return true;
	if (end > limit)
		return false;
	end = MIN(roundup(end + usable / 16, growth_step()), limit);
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
