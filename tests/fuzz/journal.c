// SPDX-License-Identifier: MIT
/* A journal is a profiled program's memory, so it may hold anything. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collect/collect.h"
#include "views/report.h"

static void show(const struct profile *profile)
{
	static const char *const views[] = { "heap",	   "leaks",	  "io",	    "locks",
					     "calls",	   "jvm-threads", "jvm-gc", "jvm-alloc",
					     "jvm-fields", "functions",	  "races",  "mpi" };
	const struct report_options native = { .format = "pprof" };
	FILE *nowhere = fopen("/dev/null", "w");

	for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
		report_print(profile, &(struct report_options){ .view = views[i] }, nowhere, NULL);
	if (!report_print(profile, &native, nowhere, NULL))
		abort();
	fclose(nowhere);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GPtrArray) journals = g_ptr_array_new_with_free_func(collect_free_journal);
	g_autoptr(Profile) profile = profile_new(PROFILE_KIND_EVENTS, NULL, 0);
	const struct outcome outcome = { .program = "fuzzed", .pid = 1, .preloaded = true };
	int fd = memfd_create("journal", 0);
	struct journal_reader *journal;

	unsetenv("DEBUGINFOD_URLS");
	if (write(fd, data, size) != (ssize_t)size)
		abort();
	journal = collect_load_file(fd);
	close(fd);
	if (!journal)
		return 0;
	g_ptr_array_add(journals, journal);
	collect_read(journals, &outcome, profile, NULL);
	show(profile);
	return 0;
}
