// SPDX-License-Identifier: MIT
#include "views/races_match.h"

#include <string.h>

struct entry {
	struct race_key key;
	void *data;
};

struct race_matcher {
	enum race_match match;
	GStringChunk *texts;
	/* From a place, or NULL, to a GArray of the entries that have it. */
	GHashTable *by_place;
	/* Without debug information, a function's name has the compiler's word for each copy of it. */
	GRegex *clone;
};

struct race_matcher *race_matcher_new(enum race_match match)
{
	struct race_matcher *matcher = g_new(struct race_matcher, 1);

	matcher->match = match;
	matcher->texts = g_string_chunk_new(4096);
	matcher->by_place = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	matcher->clone =
		g_regex_new("( \\[clone [^]]*\\]|\\.(cold|constprop|isra|llvm|lto_priv|part|"
			    "[0-9]+))+$",
			    G_REGEX_RAW, 0, NULL);
	return matcher;
}

void race_matcher_free(struct race_matcher *matcher)
{
	g_regex_unref(matcher->clone);
	g_hash_table_unref(matcher->by_place);
	g_string_chunk_free(matcher->texts);
	g_free(matcher);
}

/* Frees @text. */
static const char *intern(struct race_matcher *matcher, char *text)
{
	const char *kept = text ? g_string_chunk_insert_const(matcher->texts, text) : NULL;

	g_free(text);
	return kept;
}

static const char *place_key(struct race_matcher *matcher, const struct race_place *place)
{
	if (!place->frame)
		return NULL;
	if (matcher->match == RACE_MATCH_FUNCTIONS)
		return intern(matcher, g_regex_replace_literal(matcher->clone, place->frame->name,
							       -1, 0, "", 0, NULL));
	return intern(matcher, g_strdup_printf("%s\n%s:%u", place->frame->name,
					       place->line ? place->file : place->mapping->name,
					       place->line));
}

/* Offsets are left out, or each element of an array would be a race of its own. */
static const char *variable_key(struct race_matcher *matcher, const struct race *race)
{
	const char *detail = NULL;

	if (race->storage == RACE_STORAGE_GLOBAL)
		detail = race_text(race, race_first_part(race), LABEL_RACE_VARIABLE);
	else if (race->storage == RACE_STORAGE_HEAP || race->storage == RACE_STORAGE_FD)
		detail = place_key(matcher, &race->places[RACE_PART_ORIGIN]);
	else if (race->storage != RACE_STORAGE_UNKNOWN)
		detail = "";
	return detail ? intern(matcher,
			       g_strconcat(race_storage_name(race->storage), " ", detail, NULL)) :
			NULL;
}

struct race_key race_matcher_key(struct race_matcher *matcher, const struct race *race)
{
	bool is_any_race = race->has_accesses && matcher->match == RACE_MATCH_FUNCTIONS;

	return (struct race_key){
		.kind = intern(matcher, g_strdup(is_any_race ? "" : race->kind)),
		.variable = variable_key(matcher, race),
		.places = { place_key(matcher, &race->places[RACE_PART_THIS]),
			    place_key(matcher, &race->places[RACE_PART_OTHER]) },
	};
}

static bool agree(const char *a, const char *b)
{
	return a == b || !a || !b;
}

/* The place of @key that is not @known. */
static const char *other_place(const struct race_key *key, const char *known)
{
	return key->places[key->places[0] == known];
}

static GArray *entries_at(struct race_matcher *matcher, const char *place)
{
	GArray *entries = g_hash_table_lookup(matcher->by_place, place);

	if (!entries) {
		entries = g_array_new(false, false, sizeof(struct entry));
		g_hash_table_insert(matcher->by_place, (void *)place, entries);
	}
	return entries;
}

void *race_matcher_offer(struct race_matcher *matcher, const struct race_key *key, void *data)
{
	const char *known = key->places[0] ?: key->places[1], *other = other_place(key, known);
	GArray *entries = entries_at(matcher, known);
	const struct entry fresh = { *key, data };

	for (unsigned int i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);

		if (entry->key.kind == key->kind && agree(entry->key.variable, key->variable) &&
		    agree(other_place(&entry->key, known), other))
			return entry->data;
	}
	g_array_append_val(entries, fresh);
	if (other && other != known)
		g_array_append_val(entries_at(matcher, other), fresh);
	return data;
}
