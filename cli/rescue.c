// SPDX-License-Identifier: MIT
#include "rescue.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/outfile.h"
#include "cli.h"

/* Leaves nothing in @place if it fails. */
typedef bool (*rescuer)(const char *place, const void *what);

/* They are likely to be on different file systems. */
static void rescue(rescuer write_in, const void *what)
{
	const char *places[] = { g_get_tmp_dir(), "/var/tmp", "/dev/shm" };

	for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
		if (write_in(places[i], what))
			return;
	}
}

static bool write_profile(const char *place, const void *profile)
{
	g_autofree char *path = g_build_filename(place, "profctl-XXXXXX.pprof", NULL);
	const struct report_options output = { .path = path };
	int fd = g_mkstemp(path);

	if (fd < 0)
		return false;
	close(fd);
	if (!report_write(profile, &output, NULL)) {
		unlink(path);
		return false;
	}
	cli_message("the profile is in %s instead", path);
	return true;
}

void rescue_profile(const struct profile *profile)
{
	rescue(write_profile, profile);
}

static bool fill_folder(const char *folder, const struct diff *diff)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	unsigned int numbers[NR_SIDES] = {};
	bool written = true;

	for (unsigned int i = 0; written && i < diff->runs->len; i++) {
		const struct diff_run *run = diff_run(diff, i);
		char *path = g_strdup_printf("%s/%s-%u.pprof", folder, diff_side_name(run->side),
					     ++numbers[run->side]);

		g_ptr_array_add(paths, path);
		written = report_write(run->profile, &(struct report_options){ .path = path },
				       NULL);
	}
	for (unsigned int i = 0; !written && i < paths->len; i++)
		unlink(paths->pdata[i]);
	return written;
}

static bool write_runs(const char *place, const void *diff)
{
	g_autofree char *folder = g_build_filename(place, "profctl-runs-XXXXXX", NULL);
	int fd;

	if (!g_mkdtemp(folder))
		return false;
	if (!fill_folder(folder, diff)) {
		rmdir(folder);
		return false;
	}
	fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd >= 0) {
		outfile_give_to_invoking_user(fd);
		close(fd);
	}
	cli_message("the runs are in %s instead, for 'profctl diff'", folder);
	return true;
}

void rescue_runs(const struct diff *diff)
{
	rescue(write_runs, diff);
}
