// SPDX-License-Identifier: MIT
#include "input/folder.h"

#include <string.h>

#define NAME_PATTERN "????????T??????.???Z.pprof"
#define ENDING ".pprof"

char *folder_path_of(const char *folder, int64_t start_ms, const char *suffix)
{
	g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(start_ms / 1000);
	g_autofree char *seconds = g_date_time_format(start, "%Y%m%dT%H%M%S");

	return g_strdup_printf("%s/%s.%03dZ" ENDING "%s", folder, seconds, (int)(start_ms % 1000),
			       suffix);
}

int64_t folder_start_of(const char *name)
{
	g_autoptr(GDateTime) start = NULL;
	g_autofree char *text = NULL;

	if (!g_pattern_match_simple(NAME_PATTERN, name))
		return -1;
	text = g_strndup(name, strlen(name) - strlen(ENDING));
	start = g_date_time_new_from_iso8601(text, NULL);
	if (!start)
		return -1;
	return g_date_time_to_unix(start) * 1000 +
	       (g_date_time_get_microsecond(start) + 500) / 1000;
}

static int compare_times(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

GArray *folder_list(const char *folder, void (*other)(const char *name, void *data), void *data,
		    GError **error)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
	const char *name;
	GArray *starts;

	if (!listing)
		return NULL;
	starts = g_array_new(FALSE, FALSE, sizeof(int64_t));
	while ((name = g_dir_read_name(listing))) {
		int64_t start_ms = folder_start_of(name);

		if (start_ms >= 0)
			g_array_append_val(starts, start_ms);
		else if (other)
			other(name, data);
	}
	g_array_sort(starts, compare_times);
	return starts;
}
