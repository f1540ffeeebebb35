// SPDX-License-Identifier: MIT
#include "views/commands.h"

#include <string.h>

static bool is_source_file(const char *word)
{
	static const char *const endings[] = {
		"c",  "cc",  "cpp",  "cxx", "C",  "S",	"m",  "cu", "f",  "f90", "F90", "go",
		"rs", "zig", "java", "jar", "js", "ts", "py", "rb", "pl", "sh",	 NULL,
	};
	const char *dot = strrchr(word, '.');
	g_autofree char *ending = dot ? g_strndup(dot + 1, strcspn(dot + 1, "'")) : NULL;

	return ending && *word != '-' && g_strv_contains(endings, ending);
}

/* The program is a word of its own commands too, so its count is their number. */
static char *key_of(char *const *words, unsigned int index)
{
	return g_strconcat(words[0], " ", words[index], NULL);
}

static unsigned int count_of(GHashTable *counts, char *const *words, unsigned int index)
{
	g_autofree char *key = key_of(words, index);

	return GPOINTER_TO_UINT(g_hash_table_lookup(counts, key));
}

static void count_words(GHashTable *counts, const char *command)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	g_auto(GStrv) words = g_strsplit(command, " ", 0);

	for (unsigned int i = 0; words[i]; i++) {
		if (g_hash_table_add(seen, words[i]))
			g_hash_table_insert(counts, key_of(words, i),
					    GUINT_TO_POINTER(count_of(counts, words, i) + 1));
	}
}

/* For each program and word, how many of the profile's distinct commands have both. */
static GHashTable *count_all_words(const struct profile *profile)
{
	GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < profile->label_sets->len; i++) {
		const struct label *label = label_set_find(profile->label_sets->pdata[i],
							   LABEL_COMMAND);

		if (label && label->text && g_hash_table_add(seen, (char *)label->text))
			count_words(counts, label->text);
	}
	return counts;
}

/* The first source file that not all have, or else the first of the rarest arguments; or 0. */
static unsigned int find_telling_word(GHashTable *counts, char *const *words)
{
	unsigned int all = count_of(counts, words, 0), least = UINT_MAX, rarest = 0;

	for (unsigned int i = 1; words[i]; i++) {
		unsigned int count = count_of(counts, words, i);

		if ((count < all || all == 1) && is_source_file(words[i]))
			return i;
		if (count < least) {
			least = count;
			rarest = i;
		}
	}
	return rarest;
}

struct focus commands_focus(struct selection *selection, const char *command)
{
	g_auto(GStrv) words = NULL;
	size_t start = 0, end;
	unsigned int telling;

	if (!command || !*command || strlen(command) > UINT16_MAX)
		return (struct focus){};
	if (!selection->command_words)
		selection->command_words = count_all_words(selection->profile);
	words = g_strsplit(command, " ", 0);
	telling = find_telling_word(selection->command_words, words);
	for (unsigned int i = 0; i < telling; i++)
		start += strlen(words[i]) + 1;
	end = start + strlen(words[telling]);
	/* The "3" of "--shard 3" says nothing by itself. */
	if (telling && *words[telling - 1] == '-' && *words[telling] != '-' &&
	    !is_source_file(words[telling]))
		start -= strlen(words[telling - 1]) + 1;
	return (struct focus){ start, end };
}
