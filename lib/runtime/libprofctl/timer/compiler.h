/* SPDX-License-Identifier: MIT */
#ifndef LIBPROFCTL_TIMER_COMPILER_H
#define LIBPROFCTL_TIMER_COMPILER_H

#include <sys/cdefs.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define __cold __attribute__((cold, noinline))

/* For what one thread writes while others read it. */
#define shared_load(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define shared_store(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

#define CACHE_LINE 64

#endif
