// SPDX-License-Identifier: MIT
#include "unwind/vector.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_SIZE (64 << 10)

/* By system call, since a profiled program may have an mmap() of its own. */
bool vector_grow(struct vector *vector)
{
	size_t size = vector->size ? vector->size * 2 : FIRST_SIZE;
	long address;

	if (vector->size)
		address = syscall(SYS_mremap, vector->items, vector->size, size, MREMAP_MAYMOVE);
	else
		address = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
	if (address == -1)
		return false;
	vector->items = (void *)address; /* NOLINT(performance-no-int-to-ptr) */
	vector->size = size;
	return true;
}

void vector_free(struct vector *vector)
{
	if (vector->size)
		syscall(SYS_munmap, vector->items, vector->size);
	*vector = (struct vector){ 0 };
}
