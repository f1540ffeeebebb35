/* SPDX-License-Identifier: MIT */
/* Whether this process can read an address, found without a fault. */
#ifndef EVENTS_READABLE_H
#define EVENTS_READABLE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE_BITS 12

/*
 * rt_sigprocmask() copies the mask in before it checks "how". So with an invalid "how" it changes
 * nothing, and fails with EINVAL if the word at @address is readable and EFAULT if not.
 */
static inline bool word_is_readable(uint64_t address)
{
	const int invalid_how = -1;
	int saved = errno;
	bool readable = address &&
			syscall(SYS_rt_sigprocmask, invalid_how, address, NULL, sizeof(uint64_t)) &&
			errno == EINVAL;

	errno = saved;
	return readable;
}

/* Takes numbers of pages, from @first up to @end. */
static inline bool pages_are_readable(uint64_t first, uint64_t end)
{
	while (first < end && word_is_readable(first << PAGE_BITS))
		first++;
	return first == end;
}

static inline bool bytes_are_readable(uint64_t start, uint64_t end)
{
	return start < end && pages_are_readable(start >> PAGE_BITS, ((end - 1) >> PAGE_BITS) + 1);
}

#endif
