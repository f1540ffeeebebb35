// SPDX-License-Identifier: MIT
/*
 * stdio reaches the kernel through tables of functions inside glibc, and never through read() or
 * write(). Changing those entries catches the bytes when they really move, whichever of the many
 * calls and macros put them in the buffer.
 */
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/account.h"

static ssize_t (*file_read)(FILE *stream, void *to, ssize_t size);
static ssize_t (*file_write)(FILE *stream, const void *from, ssize_t size);
static int (*file_close)(FILE *stream);

static ssize_t count_read(FILE *stream, void *to, ssize_t size)
{
	return IO_COUNTED(IO_READ, stream->_fileno, file_read(stream, to, size));
}

static ssize_t count_write(FILE *stream, const void *from, ssize_t size)
{
	return IO_COUNTED(IO_WRITE, stream->_fileno, file_write(stream, from, size));
}

static int count_close(FILE *stream)
{
	return IO_COUNTED(IO_CLOSE, stream->_fileno, file_close(stream));
}

/* Not all the tables are exported, but all are in the part that is made read-only once relocated. */
static bool redirect(uintptr_t start, uintptr_t end)
{
	uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);
	size_t length = (end & page_mask) - (start & page_mask);
	void *pages = (void *)(start & page_mask);
	bool found = false;

	if (mprotect(pages, length, PROT_READ | PROT_WRITE))
		return false;
	for (void **entry = (void **)(start & ~(sizeof(void *) - 1)); entry < (void **)end;
	     entry++) {
		found |= *entry == file_write;
		if (*entry == file_read)
			*entry = count_read;
		else if (*entry == file_write)
			*entry = count_write;
		else if (*entry == file_close)
			*entry = count_close;
	}
	mprotect(pages, length, PROT_READ);
	return found;
}

static int redirect_if_libc(struct dl_phdr_info *object, size_t size, void *libc)
{
	if (object->dlpi_addr != ((struct link_map *)libc)->l_addr)
		return false;
	for (unsigned int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_GNU_RELRO)
			return redirect(start, start + segment->p_memsz);
	}
	return false;
}

__attribute__((constructor)) static void watch_streams(void)
{
	struct dl_find_object libc;
	int saved = errno;

	file_read = dlsym(RTLD_NEXT, "_IO_file_read");
	file_write = dlsym(RTLD_NEXT, "_IO_file_write");
	file_close = dlsym(RTLD_NEXT, "_IO_file_close");
	if (!file_read || !file_close || _dl_find_object(file_write, &libc) ||
	    !dl_iterate_phdr(redirect_if_libc, libc.dlfo_link_map))
		journal_warn("With this libc, --io cannot see what passes through stdio.");
	errno = saved;
}
