// SPDX-License-Identifier: MIT
#include "base/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <jansson.h>

#include "base/outfile.h"
#include "base/progress.h"

#define CRASH_STACK_SIZE (64 << 10)

static void (*before_dying)(void);

void memory_before_dying(void (*call)(void))
{
	before_dying = call;
}

/* It allocates nothing, and drops what stdio has not yet written to standard output. */
static G_GNUC_NORETURN void give_up(void)
{
	if (before_dying)
		before_dying();
	outfile_abandon_all();
	progress_abandon();
	fputs("profctl: out of memory; free some, raise 'ulimit -v', or give fewer or smaller "
	      "profiles\n",
	      stderr);
	_exit(EXIT_FAILURE);
}

/* GLib has no hook for a failed allocation but its fatal message, after which it would trap. */
static void handle_fatal_message(const char *domain, GLogLevelFlags level, const char *message,
				 void *data)
{
	if (strstr(message, "failed to allocate"))
		give_up();
	g_log_default_handler(domain, level, message, data);
}

/*
 * With no room even for that message, GLib calls abort() or, in some versions, tries to report that
 * until the stack overflows. Either way the last thing to have failed is an allocation.
 */
static void handle_crash(int number)
{
	if (errno == ENOMEM)
		give_up();
	if (before_dying)
		before_dying();
	raise(number);
}

void memory_exit_when_exhausted(void)
{
	static char stack[CRASH_STACK_SIZE];
	const struct sigaction action = { .sa_handler = handle_crash,
					  .sa_flags = SA_ONSTACK | SA_RESETHAND };

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGABRT, &action, NULL);
	sigaction(SIGSEGV, &action, NULL);
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
			  handle_fatal_message, NULL);
	/* The first message of all allocates, which is better done now. */
	g_debug("a lack of memory will end the process");
	/* With malloc(), a value that jansson had no room for would just be missing. */
	json_set_alloc_funcs(g_malloc, g_free);
}
