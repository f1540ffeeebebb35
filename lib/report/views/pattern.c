// SPDX-License-Identifier: MIT
#include "views/pattern.h"

#include <fnmatch.h>
#include <string.h>

struct pattern {
	const char *text;
	const char *stem_ends;
	GString *glob; /* NULL if the text has no wildcard */
	bool is_number;
	gint64 number;
};

static bool is_whole(const struct pattern *pattern, const char *name)
{
	return name && (!strcmp(pattern->text, name) ||
			(pattern->glob && !fnmatch(pattern->glob->str, name, 0)));
}

/* "kernel" is the stem of "[kernel]", but not of "[kernel-jit]". */
static bool is_stem(const struct pattern *pattern, const char *name)
{
	bool bracketed = *name == '[';
	const char *end;

	if (!g_str_has_prefix(name + bracketed, pattern->text))
		return false;
	end = name + bracketed + strlen(pattern->text);
	return *end && strchr(bracketed ? "]:" : pattern->stem_ends, *end);
}

static bool matches(const struct pattern *pattern, const struct candidate *candidate)
{
	if (candidate->has_id && pattern->is_number && candidate->id == pattern->number)
		return true;
	if (!candidate->name)
		return false;
	return is_whole(pattern, candidate->name) || is_whole(pattern, candidate->alias) ||
	       is_stem(pattern, candidate->name);
}

/* Names are full of square brackets, which to fnmatch() would be sets. */
static GString *make_glob(const char *text)
{
	GString *glob;

	if (!strpbrk(text, "*?"))
		return NULL;
	glob = g_string_new(text);
	g_string_replace(glob, "\\", "\\\\", 0);
	g_string_replace(glob, "[", "\\[", 0);
	return glob;
}

/* The star in "parse(char*)" is no wildcard. */
static bool is_a_name(const char *text, const struct candidate *candidates, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!g_strcmp0(candidates[i].name, text))
			return true;
	}
	return false;
}

bool pattern_pick(const char *text, const char *stem_ends, bool whole_only,
		  const struct candidate *candidates, size_t count, bool *picked)
{
	g_autoptr(GString) glob = is_a_name(text, candidates, count) ? NULL : make_glob(text);
	struct pattern pattern = { .text = text, .stem_ends = stem_ends, .glob = glob };
	bool hexadecimal = !g_ascii_strncasecmp(text, "0x", 2);
	bool any = false;

	pattern.is_number = g_ascii_string_to_signed(hexadecimal ? text + 2 : text,
						     hexadecimal ? 16 : 10, G_MININT64, G_MAXINT64,
						     &pattern.number, NULL);
	for (size_t i = 0; i < count; i++) {
		if (matches(&pattern, &candidates[i]))
			picked[i] = any = true;
	}
	/* A pid that is not there must not pick the names that happen to hold its digits. */
	if (any || whole_only || pattern.is_number || !*text)
		return any;

	for (size_t i = 0; i < count; i++) {
		if (candidates[i].name && strcasestr(candidates[i].name, text))
			picked[i] = any = true;
	}
	return any;
}
