// SPDX-License-Identifier: MIT
#include "symbols/symbolizer.h"

#include <inttypes.h>

#include "base/demangle.h"
#include "base/progress.h"

struct symbolizer *symbolizer_new(struct profile *profile)
{
	struct symbolizer *symbolizer = g_new(struct symbolizer, 1);

	*symbolizer = (struct symbolizer){
		.profile = profile,
		.search = debug_search_new(),
		.locations = g_hash_table_new_full(NULL, NULL, NULL,
						   (GDestroyNotify)g_ptr_array_unref),
		.demangled = g_hash_table_new(NULL, NULL),
		.troubles = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	for (size_t i = 0; i < profile->locations->len; i++) {
		struct location *location = profile->locations->pdata[i];
		GPtrArray *group = g_hash_table_lookup(symbolizer->locations, location->mapping);

		if (location->kind == LOCATION_TOTAL)
			continue;
		if (!group) {
			group = g_ptr_array_new();
			g_hash_table_insert(symbolizer->locations, location->mapping, group);
		}
		g_ptr_array_add(group, location);
	}
	return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	progress_clear();
	g_hash_table_unref(symbolizer->troubles);
	g_hash_table_unref(symbolizer->demangled);
	g_hash_table_unref(symbolizer->locations);
	debug_search_free(symbolizer->search);
	g_free(symbolizer);
}

bool symbolizer_add_debug_path(struct symbolizer *symbolizer, const char *path, GError **error)
{
	return debug_search_add_path(symbolizer->search, path, error);
}

static int compare_offsets(const void *left, const void *right)
{
	const struct location *const *a = left, *const *b = right;

	return ((*a)->offset > (*b)->offset) - ((*a)->offset < (*b)->offset);
}

GPtrArray *symbolizer_locations(struct symbolizer *symbolizer, const struct mapping *mapping)
{
	GPtrArray *locations = g_hash_table_lookup(symbolizer->locations, mapping);

	if (locations)
		g_ptr_array_sort(locations, compare_offsets);
	return locations;
}

uint64_t location_extent(const struct location *location, uint64_t *low)
{
	/* After a call that does not return, the return address is already in the next function. */
	*low = location->offset - (location->kind == LOCATION_RETURN);
	return location->kind == LOCATION_BUCKET ? MAX(location->mapping->bucket, 1) : 1;
}

void owners_add(struct owners *owners, uint64_t offset, uint64_t size, const char *symbol)
{
	if (owners->count < G_N_ELEMENTS(owners->list))
		owners->list[owners->count++] = (struct owner){ offset, size, symbol };
}

static const char *shown_name(struct symbolizer *symbolizer, const char *symbol)
{
	const char *key = profile_string(symbolizer->profile, symbol);
	const char *name = g_hash_table_lookup(symbolizer->demangled, key);

	if (!name) {
		g_autofree char *demangled = demangle(key);

		name = demangled ? profile_string(symbolizer->profile, demangled) : key;
		g_hash_table_insert(symbolizer->demangled, (void *)key, (void *)name);
	}
	return name;
}

const struct function *symbolizer_function(struct symbolizer *symbolizer, const char *symbol,
					   const char *file, uint32_t start_line)
{
	struct function like = {
		.name = shown_name(symbolizer, symbol),
		.file = file,
		.start_line = start_line,
	};

	if (strcmp(like.name, symbol) != 0)
		like.linkage_name = symbol;
	return profile_function(symbolizer->profile, &like);
}

static const struct function *function_of_owners(struct symbolizer *symbolizer,
						 const struct owners *owners)
{
	struct function like = { .straddles = owners->count > 1, .unnamed = true };
	g_autoptr(GString) name = NULL;

	if (owners->count == 1 && owners->list[0].symbol)
		return symbolizer_function(symbolizer, owners->list[0].symbol, NULL, 0);
	name = g_string_new(NULL);
	for (size_t i = 0; i < MIN(owners->count, MAX_OWNERS); i++) {
		const struct owner *owner = &owners->list[i];

		if (i)
			g_string_append_c(name, '|');
		if (owner->symbol)
			g_string_append(name, shown_name(symbolizer, owner->symbol));
		else
			g_string_append_printf(name, "fn@0x%" PRIx64, owner->offset);
		like.unnamed &= !owner->symbol;
	}
	if (owners->count > MAX_OWNERS)
		g_string_append(name, "|...");
	like.name = name->str;
	return profile_function(symbolizer->profile, &like);
}

void symbolizer_set_owners(struct symbolizer *symbolizer, struct location *location,
			   const struct owners *owners)
{
	struct line line = { 0 };

	if (!owners->count)
		return;
	line.function = function_of_owners(symbolizer, owners);
	profile_set_lines(symbolizer->profile, location, &line, 1);
	location->function_offset = owners->list[0].offset;
	location->function_size = owners->count == 1 ? owners->list[0].size : 0;
}
