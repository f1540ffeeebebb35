// SPDX-License-Identifier: MIT
#include "capture/scripts.h"

#include "kmod/recipe.h"
#include "languages/languages.h"
#include "profile/scripts.h"

/* The first ticks in each library come before its unwind table, and so a few are always unread. */
#define NOTABLE_UNREAD 100
#define NOTABLE_UNREAD_PERCENT 10

struct scripts {
	struct language_namer namer;
	/* Stands for a frame with LANGUAGE_SURPLUS until its stack is settled. */
	struct location surplus;
};

struct scripts *scripts_new(struct profile *profile, const struct dump *dump)
{
	struct scripts *scripts = g_new0(struct scripts, 1);

	scripts->namer = (struct language_namer){
		.profile = profile,
		.excerpts = g_hash_table_new(NULL, NULL),
		.lines = g_array_new(FALSE, FALSE, sizeof(struct line)),
		.cache = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref),
	};
	for (guint i = 0; i < dump->excerpts->len; i++) {
		struct profctl_excerpt *excerpt = dump->excerpts->pdata[i];

		g_hash_table_insert(scripts->namer.excerpts, GUINT_TO_POINTER(excerpt->id),
				    excerpt);
	}
	return scripts;
}

void scripts_free(struct scripts *scripts)
{
	g_hash_table_unref(scripts->namer.excerpts);
	g_array_unref(scripts->namer.lines);
	g_hash_table_unref(scripts->namer.cache);
	g_free(scripts);
}

struct location *scripts_locate(struct scripts *scripts, const struct profctl_node *node)
{
	struct language_namer *namer = &scripts->namer;
	struct scanner bytes = namer_bytes(namer, node->id);
	const struct language *language =
		languages_find((node->id ? scanner_byte(&bytes) : node->value) % LANGUAGE_FORMAT);
	struct mapping like = { .kind = MAPPING_SCRIPT,
				.path = language ? language->name : "script",
				.names = NAMES_LINES };

	if (!node->id && node->value & LANGUAGE_SURPLUS)
		return &scripts->surplus;
	g_array_set_size(namer->lines, 0);
	if (!node->id || !language || !language->name_frame ||
	    !language->name_frame(namer, node->id, node->value))
		return profile_location(namer->profile, profile_mapping(namer->profile, &like),
					LOCATION_TOTAL, 0);
	if (!namer->lines->len)
		return NULL;
	return profile_named_location(namer->profile, profile_mapping(namer->profile, &like),
				      LOCATION_INTERRUPTED, 0, (struct line *)namer->lines->data,
				      namer->lines->len);
}

/*
 * Frames that are counted off, one for each native frame, come one too early if the innermost native
 * frame was just starting or ending. Then the outermost has none, and each moves out by one.
 */
static void shift_outwards(GPtrArray *locations, guint surplus)
{
	for (guint i = surplus; i--;) {
		if (!location_is_script(locations->pdata[i]))
			continue;
		locations->pdata[surplus] = locations->pdata[i];
		surplus = i;
	}
	g_ptr_array_remove_index(locations, surplus);
}

void scripts_settle(const struct scripts *scripts, GPtrArray *locations)
{
	guint count = 0, surplus = 0;

	for (guint i = locations->len; i--;) {
		if (locations->pdata[i] != &scripts->surplus)
			continue;
		if (count++)
			g_ptr_array_remove_index(locations, surplus);
		surplus = i;
	}
	if (count == 1)
		shift_outwards(locations, surplus);
	else if (count)
		g_ptr_array_remove_index(locations, surplus);

	/* Generated code that a recipe has named is shown by that name alone. */
	for (guint i = 1; i < locations->len; i++) {
		struct location *inner = locations->pdata[i - 1];

		if (inner->mapping->kind == MAPPING_ANON && location_is_script(locations->pdata[i]))
			inner->is_machinery = true;
	}
}

void scripts_examine_file(struct profile *profile, const struct mapping *mapping, int fd,
			  const GPtrArray *locations)
{
	g_autoptr(GError) error = NULL;
	const struct language *language = languages_recognize(fd, &error);
	g_autoptr(GBytes) recipe = NULL;

	if (error)
		profile_add_note(profile, NOTE_WARNING, NULL, "%s has only native frames: %s.",
				 mapping->name, error->message);
	if (!language || !language->name)
		return;
	recipe = languages_recipe_of_file(fd);
	for (guint i = 0; locations && i < locations->len; i++) {
		struct location *location = locations->pdata[i];
		const char *function =
			location->nr_lines ?
				location->lines[location->nr_lines - 1].function->name :
				"";

		location->is_machinery =
			(recipe &&
			 profctl_recipe_find(g_bytes_get_data(recipe, NULL), location->offset)) ||
			(language->is_machinery && language->is_machinery(mapping->name, function));
	}
}

void scripts_explain(struct profile *profile)
{
	int64_t all = 0, unread = 0;

	for (guint i = 0; i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];
		const struct stack *stack = sample->stack;
		uint32_t level = 0;

		while (level < stack->depth && !location_is_script(stack->locations[level]))
			level++;
		if (level == stack->depth)
			continue;
		all += sample->values[0];
		unread += stack->locations[level]->nr_lines ? 0 : sample->values[0];
	}
	if (unread >= NOTABLE_UNREAD && unread * 100 >= all * NOTABLE_UNREAD_PERCENT)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"In %.0f%% of the ticks in scripts the function could not be read, and is "
			"shown by its language alone. Record for longer, with more --memory, or "
			"with sudo.",
			100.0 * (double)unread / (double)all);
}
