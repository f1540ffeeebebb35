// SPDX-License-Identifier: MIT
#include "collect/losses.h"

#define MAX_NAMED 3

struct entry {
	const struct loss *loss;
	/* Without repeats, and at most one more than are shown. */
	GPtrArray *names;
};

struct losses {
	GArray *entries;
};

struct losses *losses_new(void)
{
	struct losses *losses = g_new(struct losses, 1);

	losses->entries = g_array_new(false, false, sizeof(struct entry));
	return losses;
}

static GPtrArray *names_of(struct losses *losses, const struct loss *loss)
{
	struct entry entry;

	for (unsigned int i = 0; i < losses->entries->len; i++) {
		entry = g_array_index(losses->entries, struct entry, i);
		if (entry.loss == loss)
			return entry.names;
	}
	entry = (struct entry){ loss, g_ptr_array_new_with_free_func(g_free) };
	g_array_append_val(losses->entries, entry);
	return entry.names;
}

static bool has_name(GPtrArray *names, const char *name)
{
	return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

void losses_add(struct losses *losses, const struct loss *loss, const char *name)
{
	GPtrArray *names = names_of(losses, loss);

	for (const struct loss *const *other = loss->explained_by; other && *other; other++) {
		if (has_name(names_of(losses, *other), name))
			return;
	}
	if (names->len <= MAX_NAMED && !has_name(names, name))
		g_ptr_array_add(names, g_strdup(name));
}

static void note(struct profile *profile, const struct loss *loss, const GPtrArray *names)
{
	g_autoptr(GString) list = g_string_new(NULL);

	for (unsigned int i = 0; i < MIN(names->len, MAX_NAMED); i++)
		g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
	profile_add_note(profile, NOTE_WARNING, loss->is_gap ? NOTE_TOPIC_INCOMPLETE : NULL,
			 "%s%s%s%s%s", loss->is_gap ? "The profile is incomplete: " : "",
			 loss->before, list->str, names->len > MAX_NAMED ? " and others" : "",
			 loss->after);
}

void losses_finish(struct losses *losses, struct profile *profile)
{
	for (unsigned int i = 0; i < losses->entries->len; i++) {
		const struct entry *entry = &g_array_index(losses->entries, struct entry, i);

		if (entry->names->len)
			note(profile, entry->loss, entry->names);
		g_ptr_array_unref(entry->names);
	}
	g_array_unref(losses->entries);
	g_free(losses);
}
