// SPDX-License-Identifier: MIT
/* Calls into many corners of the C library, once. It ends with status 0 if all gave what they should. */
#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <regex.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static volatile double half = 0.5;

static bool format_and_parse(void)
{
	char text[512], word[8];
	double large;
	int number;

	snprintf(text, sizeof(text), "%d %s %.30e %#x %Lg %ls %.200f", -42, "word", half * 3e200,
		 255, (long double)half / 3, L"wide", half * 1e-150);
	return sscanf(text, "%d %7s %lf", &number, word, &large) == 3 && large == half * 3e200 &&
	       strtod("1.234567890123456789012345678901234567890e-290", NULL) > 0 &&
	       strtol("0x7f", NULL, 0) == 127;
}

static bool calculate(void)
{
	return sin(half * 1e22) + exp(half) + log(half) + pow(half, half) + atan2(half, 2) +
		       tgamma(half) + cbrt(half) + fmod(7, half) + (double)expl(half) +
		       (double)logl(half) >
	       1;
}

static bool search_text(void)
{
	char *text = strcat(memset(calloc(1, 600), 'a', 500), "needle 2024");
	regmatch_t matches[3];
	regex_t pattern;
	bool found;

	memmove(text + 3, text, 300);
	found = strstr(text, "needle") && strrchr(text, 'n') && strspn(text, "ab") == 500 &&
		strcasecmp(text, "AAB") && !fnmatch("*ne[a-f]dle*", text + 495, 0) &&
		!regcomp(&pattern, "(e+d)le ([0-9]{2,4})$", REG_EXTENDED) &&
		!regexec(&pattern, text + 498, 3, matches, 0);
	free(realloc(text, 300000));
	return found;
}

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

static bool sort(void)
{
	char words[][6] = { "pear", "fig", "apple", "lime", "plum", "date" };
	void *tree = NULL;

	qsort(words, 6, sizeof(*words), compare);
	for (int i = 0; i < 6; i++)
		tsearch(words[i], &tree, compare);
	return bsearch("lime", words, 6, sizeof(*words), compare) && tdelete("fig", &tree, compare);
}

static bool tell_time(void)
{
	time_t now = time(NULL);
	struct tm parts;
	char text[64];

	return gmtime_r(&now, &parts) && strftime(text, sizeof(text), "%c %U", &parts) &&
	       strptime("2001-02-03", "%Y-%m-%d", &parts) && timegm(&parts) > 0;
}

static bool read_files(void)
{
	FILE *file = fopen("/proc/self/stat", "re");
	DIR *folder = opendir("/proc/self");
	char *line = NULL;
	size_t size = 0;

	return file && getline(&line, &size, file) > 0 && !fclose(file) && folder &&
	       readdir(folder) && !closedir(folder) && puts(line) >= 0;
}

int main(void)
{
	return !(format_and_parse() && calculate() && search_text() && sort() && tell_time() &&
		 read_files());
}
