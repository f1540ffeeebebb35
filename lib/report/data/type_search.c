// SPDX-License-Identifier: MIT
#include "data/type_search.h"

#include <string.h>

#define MAX_LISTED 5
#define ELIDED "<...>"

/* Without a keyword, and without the "<...>" that the view data shows. For g_free(). */
static char *bare_name(const char *name)
{
	static const char *const keywords[] = { "struct ", "class ", "union " };

	for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
		if (g_str_has_prefix(name, keywords[i]))
			name += strlen(keywords[i]);
	}
	return g_strndup(name,
			 strlen(name) - (g_str_has_suffix(name, ELIDED) ? strlen(ELIDED) : 0));
}

/* Whether @name is @whole without some of its namespaces, or without its template's arguments. */
static bool is_short_for(const char *name, const char *whole)
{
	size_t length = strlen(name);
	unsigned int depth = 0;

	for (const char *next = whole; *next; next++) {
		if (!depth && (next == whole || next[-1] == ':') && !strncmp(next, name, length) &&
		    (!next[length] || (next[length] == '<' && g_str_has_suffix(next, ">"))))
			return true;
		depth += (*next == '<') - (*next == '>');
	}
	return false;
}

static gboolean is_same_type(const void *a, const void *b)
{
	return data_type_equal(a, b);
}

static void add_records(struct catalog *catalog, GArray *dies, GPtrArray *found)
{
	for (unsigned int i = 0; dies && i < dies->len; i++) {
		struct data_type *type = data_type_at(catalog, &g_array_index(dies, Dwarf_Die, i));

		if (type->kind == TYPE_RECORD &&
		    !g_ptr_array_find_with_equal_func(found, type, is_same_type, NULL))
			g_ptr_array_add(found, type);
	}
}

static void search_catalog(struct catalog *catalog, const char *name, bool is_whole,
			   GPtrArray *found)
{
	GHashTable *definitions = catalog_definitions(catalog);
	g_autoptr(GList) names = is_whole ? NULL : g_hash_table_get_keys(definitions);

	add_records(catalog, g_hash_table_lookup(definitions, name), found);
	for (const GList *link = names; link; link = link->next) {
		if (is_short_for(name, link->data))
			add_records(catalog, g_hash_table_lookup(definitions, link->data), found);
	}
}

/* Reading all types takes time, so it stops at the first binary that has any of that name. */
static void search_binaries(struct attribution *attribution, const GPtrArray *mappings,
			    const char *name, GPtrArray *found, GError **lack)
{
	for (int is_whole = 1; is_whole >= 0; is_whole--) {
		for (unsigned int i = 0; i < mappings->len && !found->len; i++) {
			struct catalog *catalog = attribution_catalog(attribution,
								      mappings->pdata[i],
								      *lack ? NULL : lack);

			if (catalog)
				search_catalog(catalog, name, is_whole, found);
		}
	}
}

static int compare_mappings(const void *left, const void *right, void *data)
{
	const struct mapping *a = *(struct mapping *const *)left;
	const struct mapping *b = *(struct mapping *const *)right;
	const int64_t *weights = data;

	return (weights[a->index] < weights[b->index]) - (weights[a->index] > weights[b->index]);
}

/* The files that pass --module, the hottest first. */
static GPtrArray *list_files(const struct selection *selection)
{
	const GPtrArray *mappings = selection->profile->mappings;
	g_autofree int64_t *weights = g_new0(int64_t, mappings->len);
	GPtrArray *files = g_ptr_array_new();

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];

		weights[sample->stack->locations[0]->mapping->index] +=
			selection_amount(selection, sample).weight;
	}
	for (unsigned int i = 0; i < mappings->len; i++) {
		struct mapping *mapping = mappings->pdata[i];

		if (mapping->kind == MAPPING_FILE && selection_module(selection, mapping)->listed)
			g_ptr_array_add(files, mapping);
	}
	g_ptr_array_sort_with_data(files, compare_mappings, weights);
	return files;
}

static int64_t weight_of(const struct attribution *attribution, const struct data_type *type)
{
	int64_t weight = 0;
	uint64_t offset;

	for (unsigned int i = 0; i < attribution->hits->len; i++) {
		const struct record_hit *hit = &g_array_index(attribution->hits, struct record_hit,
							      i);

		if (data_type_find_base(hit->level.record, type, &offset))
			weight += hit->amount.weight;
	}
	return weight;
}

static int compare_types(const void *left, const void *right, void *attribution)
{
	const struct data_type *a = *(struct data_type *const *)left;
	const struct data_type *b = *(struct data_type *const *)right;
	int64_t x = weight_of(attribution, a), y = weight_of(attribution, b);

	return (x < y) - (x > y) ?: strcmp(a->name, b->name);
}

static void warn_of_others(struct document *document, const char *name, const GPtrArray *found)
{
	g_autoptr(GString) others = g_string_new(NULL);

	for (unsigned int i = 1; i < MIN(found->len, MAX_LISTED); i++) {
		const struct data_type *type = found->pdata[i];

		g_string_append_printf(others, "%s%s of %" G_GUINT64_FORMAT " bytes",
				       i > 1 ? ", " : "", type->name, type->size);
	}
	document_warn(document, "this is the hottest of %u types called %s; the others are %s%s",
		      found->len, name, others->str, found->len > MAX_LISTED ? " and more" : "");
}

struct data_type *type_search(struct attribution *attribution, const char *given, GError **error)
{
	g_autofree char *name = bare_name(given);
	g_autoptr(GPtrArray) files = list_files(attribution->inquiry->selection);
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	g_autoptr(GError) lack = NULL;

	search_binaries(attribution, files, name, found, &lack);
	if (!found->len) {
		error_fail(error,
			   "no struct, class or union is called '%s'; 'profctl report data' lists "
			   "those with ticks%s%s",
			   name, lack ? ". As for " : "", lack ? lack->message : "");
		return NULL;
	}
	g_ptr_array_sort_with_data(found, compare_types, attribution);
	if (found->len > 1)
		warn_of_others(attribution->inquiry->document, name, found);
	return found->pdata[0];
}
