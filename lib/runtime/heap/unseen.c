// SPDX-License-Identifier: MIT
/* The signs of an allocator other than libc's. */
#include <elf.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "events/events.h"
#include "heap/format.h"

#define OWN_ALLOCATOR " has its own allocator, so --heap "

/* Once libc's malloc() is known to be the one in use. Any other has a warning already. */
static bool is_watching;

static const void *library_of(const void *address, const char **name)
{
	Dl_info info;

	if (!address || !dladdr(address, &info))
		return NULL;
	if (name)
		*name = basename(info.dli_fname);
	return info.dli_fbase;
}

static bool warn_of_allocator(void)
{
	const char *name;
	/* A program that takes the address of malloc() may have a stub under that name. */
	void *first = dlsym(RTLD_DEFAULT, "malloc");
	const void *library = library_of(first, &name);
	const Elf64_Sym *symbol = NULL;
	Dl_info info;

	if (library && library != library_of(warn_of_allocator, NULL) &&
	    dladdr1(first, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol && symbol->st_shndx) {
		events_warn(name,
			    OWN_ALLOCATOR "cannot see its blocks. Build it with libc's malloc.",
			    NULL);
		return true;
	}
	library = library_of(EVENTS_NEXT(malloc), &name);
	if (!library || library == library_of(gnu_get_libc_version(), NULL))
		return false;
	events_warn(name,
		    OWN_ALLOCATOR "sees the malloc family, but not its operator new or any calls "
				  "that only it has.",
		    NULL);
	return true;
}

__attribute__((constructor)) static void check_allocator(void)
{
	int saved = errno;

	__atomic_store_n(&is_watching, !warn_of_allocator(), __ATOMIC_RELAXED);
	errno = saved;
}

/* libc's malloc() and its threads' stacks do not come this way. */
static void note_taken(size_t size, const char *return_address)
{
	struct heap_taken *taken;
	uint64_t frame;

	if (!__atomic_load_n(&is_watching, __ATOMIC_RELAXED))
		return;
	frame = events_frame(return_address - 1);
	taken = journal_intern(JOURNAL_HEAP_TAKEN, &frame, sizeof(frame), sizeof(*taken));
	if (taken)
		journal_count(&taken->bytes, (int64_t)size);
}

static bool is_for_data(int protection, int flags)
{
	return flags & MAP_ANONYMOUS && (flags & MAP_TYPE) == MAP_PRIVATE && !(flags & MAP_STACK) &&
	       !(protection & PROT_EXEC);
}

/* Inlined, so that the return address is the hook's. */
static __always_inline void note_mapping(int fd, size_t size)
{
	note_taken(size, __builtin_return_address(0));
}

EVENTS_MMAP_HOOK(mmap, is_for_data, note_mapping)
EVENTS_MMAP_HOOK(mmap64, is_for_data, note_mapping)

EVENTS_EXPORT void *sbrk(intptr_t delta)
{
	void *memory = EVENTS_NEXT(sbrk)(delta);

	if (memory != (void *)-1 && delta > 0)
		note_taken(delta, __builtin_return_address(0));
	return memory;
}
