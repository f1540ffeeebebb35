// SPDX-License-Identifier: MIT
/*
 * syscall() and mmap() for the preloaded libraries themselves, which collector_cflags give other
 * names. They go past the collectors' hooks, straight to the kernel.
 */
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/events.h"

#define MAX_ERRNO 4095

uint64_t events_own_reads;

long syscall(long sysno, ...)
{
	const struct events_system_call call = EVENTS_SYSTEM_CALL(sysno);
	long result = arch_system_call(sysno, call.arguments);

	if (result < 0 && result >= -MAX_ERRNO) {
		errno = (int)-result;
		return -1;
	}
	if (sysno == SYS_read || sysno == SYS_pread64)
		__atomic_fetch_add(&events_own_reads, result, __ATOMIC_RELAXED);
	return result;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	return (void *)syscall(SYS_mmap, addr, len, (long)prot, (long)flags, (long)fd, offset);
}
