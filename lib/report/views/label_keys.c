// SPDX-License-Identifier: MIT
#include "views/label_keys.h"

#include <string.h>

#include "profile/addresses.h"
#include "profile/waits.h"

static const struct {
	const char *key;
	const char *remedy;
} remedies[] = {
	{ LABEL_THREAD, "record it with --by thread" },
	{ LABEL_TID, "record it with --by thread" },
	{ LABEL_CPU, "record it with --by cpu" },
	{ LABEL_TIME, "record it with --by time" },
	{ LABEL_TAG, "record it with --hooks" },
	{ LABEL_STATE, "record it with --wall" },
	{ LABEL_REASON, "record it with --wall" },
	{ LABEL_DATA_ADDRESS, "record it with --data" },
	{ LABEL_DATA_MAPPING, "record it with --data" },
	{ LABEL_COMMAND, "record it again, without --no-command-lines" },
	{ LABEL_CONTAINER, "no process was seen to be in a container" },
	{ LABEL_UNIT, "no process was seen to be in a unit of systemd" },
};

static int compare_keys(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

GPtrArray *label_keys_of(const struct profile *profile)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GPtrArray *keys = g_ptr_array_new();

	for (unsigned int i = 0; i < profile->label_sets->len; i++) {
		const struct label_set *set = profile->label_sets->pdata[i];

		for (uint32_t label = 0; label < set->count; label++) {
			if (g_hash_table_add(seen, (char *)set->labels[label].key))
				g_ptr_array_add(keys, (char *)set->labels[label].key);
		}
	}
	g_ptr_array_sort(keys, compare_keys);
	return keys;
}

bool label_keys_check(const struct profile *profile, const char *key, const char *use,
		      GError **error)
{
	g_autoptr(GPtrArray) keys = label_keys_of(profile);
	g_autoptr(GString) advice = g_string_new(NULL);

	/* An empty profile lacks labels for no fault of how it was recorded. */
	if (!profile->samples->len ||
	    g_ptr_array_find_with_equal_func(keys, key, g_str_equal, NULL))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(remedies); i++) {
		if (!strcmp(remedies[i].key, key))
			g_string_printf(advice, "; %s", remedies[i].remedy);
	}
	g_string_append(advice, keys->len ? ". Its labels are " : ". It has no labels at all");
	for (unsigned int i = 0; i < keys->len; i++)
		g_string_append_printf(advice, "%s%s", i ? ", " : "", (char *)keys->pdata[i]);
	return error_fail(error, "the profile has no %s labels to %s%s", key, use, advice->str);
}
