/* SPDX-License-Identifier: MIT */
/*
 * libprofctl-events.so, which record preloads ahead of any collector's library. It exports these
 * calls and those of "journal/journal.h", so that the collectors of a process share one journal,
 * and it marks that journal when the process exits or execs. A collector does not link it: the
 * symbols stay undefined until both are loaded.
 *
 * As with the journal, any thread or signal handler may call these, and errno is kept.
 */
#ifndef EVENTS_EVENTS_H
#define EVENTS_EVENTS_H

#include <dlfcn.h>
#include <stdarg.h>

#include "arch/cpu.h"
#include "journal/journal.h"

/* The program may have functions of the same names. */
#pragma redefine_extname events_stack profctl_events_stack
#pragma redefine_extname events_frame_top profctl_events_frame_top
#pragma redefine_extname events_frame profctl_events_frame
#pragma redefine_extname events_return_frame profctl_events_return_frame
#pragma redefine_extname events_code_epoch profctl_events_code_epoch
#pragma redefine_extname events_thread profctl_events_thread
#pragma redefine_extname events_thread_label profctl_events_thread_label
#pragma redefine_extname events_setting profctl_events_setting
#pragma redefine_extname events_now profctl_events_now
#pragma redefine_extname events_warn profctl_events_warn
#pragma redefine_extname events_own_reads profctl_events_own_reads

/* For what a collector's library exports; all else in it is hidden. */
#define EVENTS_EXPORT __attribute__((visibility("default")))

/* Thread-local storage that costs one load and never allocates, as collector_cflags build it. */
#define EVENTS_TLS __thread

/* Where the function that uses this was called from. It lasts to the end of the block. */
#define EVENTS_CALLER ARCH_CALLER

/* The JOURNAL_STACK from @caller outwards, or 0. That function must not have returned. */
uint32_t events_stack(const void *caller);

/* What the stack pointer was when the function that made the call @caller was itself called, or 0. */
uintptr_t events_frame_top(const void *caller);

/* The JOURNAL_FRAME of an exact address, such as a function's first, or 0. */
uint32_t events_frame(const void *address);

/* The same of a return address. */
uint32_t events_return_frame(const void *address);

/*
 * Changes whenever code may have been unloaded, and is odd while that goes on. What was learnt
 * about an address holds only while this stays the same even number.
 */
extern uint32_t events_code_epoch;

/* The calling thread's JOURNAL_THREAD, or 0. Its name is brought up to date when it ends. */
uint32_t events_thread(void);

/* The same if record was given --by thread, else 0: for the key of a record of counters. */
uint32_t events_thread_label(void);

/* CLOCK_MONOTONIC in nanoseconds. */
uint64_t events_now(void);

/* 0 unless the variable holds a number. */
uint64_t events_setting(const char *variable);

/* As journal_warn(), of these texts joined. */
void events_warn(const char *first, ...) __attribute__((sentinel));

/* At least as many bytes as these libraries, and the dynamic linker for dlopen(), have read. */
extern uint64_t events_own_reads;

/* The arguments of syscall() after the number. As in libc, those that were not given are junk. */
struct events_system_call {
	long arguments[ARCH_SYSTEM_CALL_ARGUMENTS];
};

#define EVENTS_SYSTEM_CALL(number)                                      \
	({                                                              \
		struct events_system_call call_;                        \
		va_list rest_;                                          \
		va_start(rest_, number);                                \
		for (int i_ = 0; i_ < ARCH_SYSTEM_CALL_ARGUMENTS; i_++) \
			call_.arguments[i_] = va_arg(rest_, long);      \
		va_end(rest_);                                          \
		call_;                                                  \
	})

int events_add_exit_handler(void (*function)(void *), void *argument,
			    void *library) __asm__("__cxa_atexit");

/* For a constructor. As it names no library, exit() calls it after the destructors of all. */
static inline void events_after_destructors(void (*function)(void *))
{
	events_add_exit_handler(function, NULL, NULL);
}

#define EVENTS_DECIMAL_LENGTH 10

/* As stpcpy() of a number, for paths in /proc: printf() may allocate. */
static inline char *events_append_decimal(char *text, uint32_t number)
{
	char *end = text + 1;

	for (uint32_t rest = number / 10; rest; rest /= 10)
		end++;
	*end = '\0';
	for (char *digit = end; digit > text; number /= 10)
		*--digit = (char)('0' + number % 10);
	return end;
}

struct events_next {
	const char *name;
	const char *version;
	void *address;
};

static __always_inline void *events_look_up(struct events_next *next)
{
	void *address = __atomic_load_n(&next->address, __ATOMIC_RELAXED);

	if (__builtin_expect(!address, 0)) {
		address = next->version ? dlvsym(RTLD_NEXT, next->name, next->version) :
					  dlsym(RTLD_NEXT, next->name);
		__atomic_store_n(&next->address, address, __ATOMIC_RELAXED);
	}
	return address;
}

/*
 * The next definition of the symbol @name, as a pointer to a function that is @like that one.
 * Unless the slot is "used", Clang drops the fields that only events_look_up_all() reads.
 */
#define EVENTS_NEXT_LIKE(like, name, version)                                                      \
	({                                                                                         \
		static struct events_next slot_ __attribute__((section("events_next"), aligned(8), \
							       used)) = { name, version, NULL };   \
		(__typeof__(&(like)))events_look_up(&slot_);                                       \
	})

#define EVENTS_NEXT_VERSION(name, version) EVENTS_NEXT_LIKE(name, #name, version)

/* The definition of @name that the calling library's own hides, looked up on first use. */
#define EVENTS_NEXT(name) EVENTS_NEXT_LIKE(name, #name, NULL)

/* Defines @name, mmap or mmap64, to call note(fd, size) if is_wanted(protection, flags). */
#define EVENTS_MMAP_HOOK(name, is_wanted, note)                                                   \
	EVENTS_EXPORT void *hook_##name(void *at, size_t size, int protection, int flags, int fd, \
					off_t offset) __asm__(#name);                             \
	void *hook_##name(void *at, size_t size, int protection, int flags, int fd, off_t offset) \
	{                                                                                         \
		void *memory = EVENTS_NEXT_LIKE(hook_##name, #name, NULL)(at, size, protection,   \
									  flags, fd, offset);     \
		if (memory != MAP_FAILED && is_wanted(protection, flags))                         \
			note(fd, size);                                                           \
		return memory;                                                                    \
	}

/* For a hook of syscall(). */
static __always_inline long events_pass_on(long number, const struct events_system_call *call)
{
	const long *given = call->arguments;

	return EVENTS_NEXT(syscall)(number, given[0], given[1], given[2], given[3], given[4],
				    given[5]);
}

extern struct events_next events_next_start[] __asm__("__start_events_next")
	__attribute__((visibility("hidden")));
extern struct events_next events_next_stop[] __asm__("__stop_events_next")
	__attribute__((visibility("hidden")));

/*
 * For the start of the process. Later, dlsym() would clear what dlerror() has to say, and could
 * deadlock in a signal handler or after a fork.
 */
static inline void events_look_up_all(void)
{
	for (struct events_next *next = events_next_start; next < events_next_stop; next++) {
		if (!events_look_up(next))
			dlerror();
	}
}

#endif
