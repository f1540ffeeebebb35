// SPDX-License-Identifier: MIT
/* Tells record whether this program's races will be heard of. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "events/settings.h"
#include "races/sanitizer.h"

struct sanitizer sanitizer;
unsigned int races_depth;

/*
 * The sanitizer starts one of these to name its frames, and leaves it running when the program
 * ends. It has no events to lose, so it must not make the profile incomplete.
 */
static void excuse_symbolizer(void)
{
	static const char llvm[] = "llvm-symbolizer";
	struct journal_header *header = journal_open();

	if (header && (!strncmp(program_invocation_short_name, llvm, strlen(llvm)) ||
		       !strcmp(program_invocation_short_name, "addr2line"))) {
		header->flags |= JOURNAL_ONE_THREAD;
		header->state = JOURNAL_EXITED;
	}
}

static void note_runtime(void)
{
	struct race_runtime *runtime = journal_add(sizeof(*runtime));

	if (!runtime)
		return;
	runtime->state = sanitizer.state;
	runtime->options = journal_text(getenv("TSAN_OPTIONS") ?: "");
	journal_publish(runtime, JOURNAL_RACE_RUNTIME);
}

__attribute__((constructor)) static void start(void)
{
	int saved = errno;

	if (sanitizer.state == RACE_RUNTIME_ABSENT) {
		excuse_symbolizer();
	} else {
		races_rebind();
		__atomic_store_n(&races_depth, events_setting(EVENTS_DEPTH_VARIABLE),
				 __ATOMIC_RELAXED);
		note_runtime();
	}
	errno = saved;
}
