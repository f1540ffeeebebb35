// SPDX-License-Identifier: MIT
#include "libprofctl/placeholders.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int32_t profctl_find_rank(void)
{
	static const char *const variables[] = {
		"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
		"MV2_COMM_WORLD_RANK",	"PALS_RANKID", "SLURM_PROCID"
	};

	for (size_t i = 0; i < sizeof(variables) / sizeof(*variables); i++) {
		const char *text = getenv(variables[i]);
		char *end = NULL;
		long rank = text ? strtol(text, &end, 10) : -1;

		if (rank >= 0 && rank <= INT32_MAX && end != text && !*end)
			return (int32_t)rank;
	}
	return -1;
}

static bool starts_placeholder(const char *text, const char *end)
{
	return *text == '%' && text + 1 < end && strchr("prh%", text[1]);
}

void profctl_placeholders_expand(FILE *path, const char *pattern, size_t length, int32_t rank,
				 const char *host)
{
	for (const char *end = pattern + length; pattern < end; pattern++) {
		if (!starts_placeholder(pattern, end))
			fputc(*pattern, path);
		else if (*++pattern == 'h')
			fputs(host, path);
		else if (*pattern == '%')
			fputc('%', path);
		else
			fprintf(path, "%d", *pattern == 'r' && rank >= 0 ? rank : getpid());
	}
}

/* It doubles no more than it must, since the profctl program of release 1 expands nothing. */
char *profctl_placeholders_escape(const char *path)
{
	size_t length = strlen(path);
	char *pattern = calloc(2 * length + 1, 1), *next = pattern;

	for (const char *end = path + length; pattern && path < end; path++) {
		if (starts_placeholder(path, end))
			*next++ = '%';
		*next++ = *path;
	}
	return pattern;
}
