// SPDX-License-Identifier: MIT
/* Whatever the reader accepts can be shown in every view, merged, saved and read again. */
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Profile) profile = pprof_parse(data, size, NULL);
	g_autoptr(Profile) loaded = NULL;

	if (!profile)
		return 0;
	loaded = save_and_load(profile);
	g_assert_cmpuint(loaded->samples->len, ==, profile->samples->len);
	show(profile, size);
	if (profile_merge(profile, loaded, NULL))
		show(profile, size / 3);
	return 0;
}
