// SPDX-License-Identifier: MIT
/* Every process has a journal from its start, and marks it at each orderly end. */
#include "events/lifetime.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <time.h>
#include <unistd.h>

#define WARNING_SIZE 1024

uint64_t events_setting(const char *variable)
{
	const char *text = secure_getenv(variable);
	int saved = errno;
	uint64_t number = text ? strtoull(text, NULL, 10) : 0;

	errno = saved;
	return number;
}

void events_warn(const char *first, ...)
{
	char text[WARNING_SIZE], *end = text;
	va_list rest;

	va_start(rest, first);
	for (const char *part = first; part; part = va_arg(rest, const char *))
		end = mempcpy(end, part, strnlen(part, text + sizeof(text) - 1 - end));
	va_end(rest);
	*end = '\0';
	journal_warn(text);
}

/* Not the program's own clock_gettime(), which may be instrumented. */
uint64_t events_now(void)
{
	struct timespec now;

	EVENTS_NEXT(clock_gettime)(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void lifetime_set_state(enum journal_state state)
{
	struct journal_header *header = journal_open();

	if (!journal_is_own(header))
		return;
	threads_refresh_names();
	header->flags = __libc_single_threaded ? header->flags | JOURNAL_ONE_THREAD :
						 header->flags & ~JOURNAL_ONE_THREAD;
	header->end_ns = state == JOURNAL_RUNNING ? 0 : events_now();
	__atomic_store_n(&header->state, state, __ATOMIC_RELEASE);
}

static void note_exit(void)
{
	lifetime_set_state(JOURNAL_EXITED);
}

static void note_end_of_exit(void *unused)
{
	note_exit();
}

static void open_own_journal(void)
{
	journal_leave_parent();
	journal_open();
}

__attribute__((constructor)) static void start(void)
{
	journal_open();
	pthread_atfork(NULL, NULL, open_own_journal);
	at_quick_exit(note_exit);
	events_after_destructors(note_end_of_exit);
}

void _exit(int status)
{
	note_exit();
	EVENTS_NEXT(_exit)(status);
	__builtin_unreachable();
}

void _Exit(int status)
{
	_exit(status);
}

/* Unless it fails, the parent exits inside it and the child has a new journal. */
int daemon(int nochdir, int noclose)
{
	int result;

	note_exit();
	result = EVENTS_NEXT(daemon)(nochdir, noclose);
	lifetime_set_state(JOURNAL_RUNNING);
	return result;
}
