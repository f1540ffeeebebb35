// SPDX-License-Identifier: MIT
/* Whatever the reader accepts has a ledger that balances, and can be saved and read again. */
#include <sys/mman.h>
#include <unistd.h>

#include "perf_data/importer.h"
#include "profile/pprof.h"
#include "symbols/debug_search.h"

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	static const struct importer *const importers[] = { &perf_data_importer, NULL };

	input_set_importers(importers);
	/* An input's build IDs lead to no server and no cache. */
	g_unsetenv("DEBUGINFOD_URLS");
	g_setenv("PERF_BUILDID_DIR", "/nonexistent", true);
	g_setenv("XDG_CACHE_HOME", "/dev/null", true);
	g_setenv(DEBUG_FOLDERS_VARIABLE, "/nonexistent", true);
	return 0;
}

static struct profile *read_and_close(FILE *file, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fileno(file));
	struct profile *profile;

	fflush(file);
	profile = input_read(path, error);
	fclose(file);
	return profile;
}

static void check_ledger(const struct profile *profile)
{
	uint64_t ticks = 0;

	for (unsigned int i = 0; i < profile->samples->len; i++)
		ticks += ((const struct sample *)profile->samples->pdata[i])->values[0];
	g_assert_cmpuint(ticks + profile_counter(profile, "idle"), ==,
			 profile_counter(profile, "taken"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Profile) profile = NULL, loaded = NULL;
	g_autoptr(GError) error = NULL;
	FILE *file;

	if (!perf_data_importer.recognises(data, size))
		return 0;
	file = fdopen(memfd_create("perf.data", 0), "w");
	fwrite(data, 1, size, file);
	profile = read_and_close(file, &error);
	g_assert_true(!profile != !error);
	if (!profile)
		return 0;
	check_ledger(profile);
	file = fdopen(memfd_create("profile", 0), "w");
	pprof_write(profile, file, NULL);
	loaded = read_and_close(file, &error);
	g_assert_no_error(error);
	g_assert_cmpuint(loaded->samples->len, ==, profile->samples->len);
	return 0;
}
