/* SPDX-License-Identifier: MIT */
/* Whatever a reader accepts can be shown in every view, merged, saved and read again. */
#ifndef TESTS_EXERCISE_H
#define TESTS_EXERCISE_H

#include <sys/mman.h>
#include <unistd.h>

#include "input/input.h"
#include "profile/merge.h"
#include "profile/pprof.h"
#include "views/report.h"

static void show(const struct profile *profile, size_t choice)
{
	static const char *const views[] = { "overview", "ledger", "lines",   "pcs", "ticks",
					     "threads",	 "cpus",   "callers", "tree" };
	static const char *const formats[] = { "text", "csv", "json", "html", "folded" };
	static const struct report_options of_ranks[] = { { .view = "mpi" },
							  { .view = "imbalance" },
							  { .format = "trace" } };
	char *all[] = { "*", NULL };
	struct report_options options = {
		.view = views[choice % G_N_ELEMENTS(views)],
		.format = formats[choice % G_N_ELEMENTS(formats)],
		.argument = "a",
		.histogram = true,
		.width = choice % 2 ? 40 : 0,
		.api = choice % 7 ? NULL : all,
	};
	FILE *sink = fopen("/dev/null", "w");

	report_print(profile, &options, sink, NULL);
	for (size_t i = 0; profile->ranks->len && i < G_N_ELEMENTS(of_ranks); i++)
		report_print(profile, &of_ranks[i], sink, NULL);
	fclose(sink);
}

static struct profile *save_and_load(const struct profile *profile)
{
	FILE *stream = fdopen(memfd_create("profile", 0), "w");
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(stream));
	g_autoptr(GError) error = NULL;
	struct profile *loaded;

	pprof_write(profile, stream, NULL);
	fflush(stream);
	loaded = input_read(path, &error);
	g_assert_no_error(error);
	fclose(stream);
	return loaded;
}

/* @choice picks among the views and formats. */
static void exercise(struct profile *profile, size_t choice)
{
	g_autoptr(Profile) loaded = save_and_load(profile);

	g_assert_cmpuint(loaded->samples->len, ==, profile->samples->len);
	show(profile, choice);
	if (profile_merge(profile, loaded, NULL))
		show(profile, choice / 3);
}

#endif
