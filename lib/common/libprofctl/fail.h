/* SPDX-License-Identifier: MIT */
#ifndef LIBPROFCTL_FAIL_H
#define LIBPROFCTL_FAIL_H

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The library's way to fail: "return fail_with(EINVAL);". */
static inline int fail_with(int cause)
{
	errno = cause;
	return -1;
}

static inline void close_keeping_errno(int fd)
{
	int cause = errno;

	close(fd);
	errno = cause;
}

static inline void free_keeping_errno(void *memory)
{
	int cause = errno;

	free(memory);
	errno = cause;
}

#endif
