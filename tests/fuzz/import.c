// SPDX-License-Identifier: MIT
/* The readers of folded stacks, speedscope's JSON, .cpuprofile and callgrind's files. */
#include "import/importers.h"
#include "lib/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* If the kinds that are not read came first, their patterns would take all the time. */
	static const struct importer *const importers[] = {
		&callgrind_importer, &speedscope_importer, &cpuprofile_importer,
		&folded_importer,    &unread_importer,	   NULL,
	};
	int fd = memfd_create("input", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autoptr(Profile) profile = NULL;
	g_autoptr(GError) error = NULL;

	g_assert_cmpint(write(fd, data, size), ==, (ssize_t)size);
	input_set_importers(importers);
	profile = input_read(path, &error);
	close(fd);
	g_assert_true(!profile != !error);
	if (profile)
		exercise(profile, size);
	return 0;
}
