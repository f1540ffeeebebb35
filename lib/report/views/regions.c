// SPDX-License-Identifier: MIT
/* Ticks by the timers that were open: the view regions, and the filter --region. */
#include "views/regions.h"

#include <string.h>

#include "profile/timers.h"
#include "views/pattern.h"
#include "views/tally.h"
#include "views/views.h"

#define NO_REGIONS                                                                          \
	"the profile has no regions; ticks get them when a program with timers runs under " \
	"'profctl record -- COMMAND', with the kernel module"

struct region {
	char *name;
	struct tally tally;
};

/* NULL for ticks outside any timer. */
static const char *path_of(const struct label_set *labels)
{
	const struct label *label = label_set_find(labels, LABEL_REGION);

	if (!label)
		return NULL;
	return label->text ?: "[unknown]";
}

/* A candidate for each open timer of each set, which also goes by its path and has the set's id. */
static GArray *list_open_timers(const GPtrArray *sets, GStringChunk *strings)
{
	GArray *candidates = g_array_new(false, false, sizeof(struct candidate));

	for (unsigned int i = 0; i < sets->len; i++) {
		const char *path = path_of(sets->pdata[i]), *rest = path;

		while (rest && *rest) {
			g_autofree char *name = region_next(&rest);
			g_autofree char *alias = g_strndup(path, rest - path - (*rest != '\0'));
			struct candidate candidate = {
				.name = g_string_chunk_insert_const(strings, name),
				.alias = g_string_chunk_insert_const(strings, alias),
				.id = i,
			};

			g_array_append_val(candidates, candidate);
		}
	}
	return candidates;
}

/* A timer without ticks is no reason to pick another whose name merely contains its own. */
static void list_all_timers(const struct profile *profile, GArray *candidates)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < profile->timer_trees->len; i++) {
		const struct timer_tree *tree = timers_tree(profile, i);

		for (unsigned int at = 0; at < tree->timers->len; at++) {
			struct candidate candidate = { timers_at(tree, at)->name,
						       .id = profile->label_sets->len };

			if (g_hash_table_add(seen, (char *)candidate.name))
				g_array_append_val(candidates, candidate);
		}
	}
}

bool regions_narrow(struct selection *selection, bool *passes, GError **error)
{
	const GPtrArray *sets = selection->profile->label_sets;
	g_autoptr(GStringChunk) strings = NULL;
	g_autofree bool *picked = NULL, *inside = NULL;
	g_autoptr(GArray) candidates = NULL;

	if (!selection->options->regions || profile_is_timers(selection->profile))
		return true;
	strings = g_string_chunk_new(4096);
	candidates = list_open_timers(sets, strings);
	if (!candidates->len)
		return error_fail(error, NO_REGIONS);
	list_all_timers(selection->profile, candidates);

	picked = g_new0(bool, candidates->len);
	for (char **pattern = selection->options->regions; *pattern; pattern++) {
		if (!pattern_pick(*pattern, STEM_NONE, selection->options->whole_names,
				  (struct candidate *)candidates->data, candidates->len, picked))
			g_ptr_array_add(selection->unmatched,
					g_strdup_printf("no region matches '%s'", *pattern));
	}
	inside = g_new0(bool, sets->len + 1);
	for (unsigned int i = 0; i < candidates->len; i++)
		inside[g_array_index(candidates, struct candidate, i).id] |= picked[i];
	for (unsigned int i = 0; i < sets->len; i++)
		passes[i] &= inside[i];
	return true;
}

static void region_free(void *data)
{
	g_free(((struct region *)data)->name);
	g_free(data);
}

static void add_sample(const struct selection *selection, const struct sample *sample,
		       GHashTable *by_name, GPtrArray *regions)
{
	const char *rest = path_of(sample->labels) ?: "[outside]";
	struct amount amount = selection_amount(selection, sample);

	while (*rest) {
		g_autofree char *name = region_next(&rest);
		struct region *region = g_hash_table_lookup(by_name, name);

		if (!region) {
			region = g_new0(struct region, 1);
			region->name = g_steal_pointer(&name);
			g_hash_table_insert(by_name, region->name, region);
			g_ptr_array_add(regions, region);
		}
		tally_add_total(&region->tally, sample, amount);
		if (!*rest)
			amount_add(&region->tally.self, amount);
	}
}

bool regions_build(struct selection *selection, struct document *document, GError **error)
{
	g_autoptr(GPtrArray) regions = g_ptr_array_new_with_free_func(region_free);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	struct table *table = document_add_table(document, "regions", "Regions");
	bool labelled = false;

	for (unsigned int i = 0; i < selection->profile->label_sets->len; i++)
		labelled |= path_of(selection->profile->label_sets->pdata[i]) != NULL;
	if (!labelled)
		document_warn(document, NO_REGIONS);
	for (unsigned int i = 0; i < selection->samples->len; i++)
		add_sample(selection, selection->samples->pdata[i], by_name, regions);

	table->in_csv = true;
	table_add_amount(table, selection, "self", "Self", AMOUNT_MAIN);
	table_add_amount(table, selection, "total", "Total", AMOUNT_SECOND);
	table_add_bar(table, selection);
	table_add_column(table, "region", "Region", COLUMN_TEXT);
	for (unsigned int i = 0; i < regions->len; i++) {
		const struct region *region = regions->pdata[i];

		table_add_row(table);
		table_put_amount(table, selection, region->tally.self);
		table_put_amount(table, selection, region->tally.total);
		table_put_bar(table, region->tally.self);
		table_put_text(table, region->name);
	}
	table_scale_bars(table);
	return true;
}
