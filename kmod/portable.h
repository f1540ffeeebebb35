/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The few of the kernel's primitives that the code shared with user space needs. */
#ifndef PROFCTL_PORTABLE_H
#define PROFCTL_PORTABLE_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/atomic.h>
#include <linux/compiler.h>
#include <linux/nospec.h>
#include <linux/string.h>

/* There the kernel's own is empty, and lengths that a user chose rest on it. */
#ifdef CONFIG_ARM64
static __always_inline void profctl_barrier_nospec(void)
{
	dsb(nsh);
	isb();
}

#undef barrier_nospec
#define barrier_nospec() profctl_barrier_nospec()
#endif
#else
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/cdefs.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
/* A process that walks stacks in its own memory has no boundary to guard. */
#define array_index_nospec(index, size) ((void)(size), (index))
#define barrier_nospec() ((void)0)

#define READ_ONCE(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define WRITE_ONCE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
/* As the kernel's, for the same pairings. */
#define smp_load_acquire(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define cmpxchg(place, old, new) __sync_val_compare_and_swap(place, old, new)
#endif

#endif
