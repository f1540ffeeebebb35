// SPDX-License-Identifier: MIT
/*
 * Names from a perf map. A JIT compiler puts new code where old code was, and the map does not say
 * when. So a later entry cannot cancel an earlier one: a location gets every name that it has had.
 */
#include <inttypes.h>

#include "base/progress.h"
#include "symbols/perf_map.h"
#include "symbols/range_table.h"
#include "symbols/symbolizer.h"

/* Bounds the time for a map in which every entry covers every location. */
#define MAX_MATCHES 200000000

#define NOTE_TOPIC_PERF_MAP "perf-map"

/* The entries that cover one location, the latest first. It owns their names. */
struct claims {
	struct owners owners;
	bool reused;
};

struct jit_namer {
	const struct mapping *mapping;
	GArray *locations; /* a range table of struct claims */
	GPtrArray *found;
	uint64_t entries;
	uint64_t matches;
};

static void add_claim(struct claims *claims, const struct perf_map_entry *entry)
{
	struct owners *owners = &claims->owners;
	struct owner *list = owners->list;
	const char *name = NULL;
	size_t i;

	for (i = 0; i < owners->count && !name; i++) {
		if (!strcmp(list[i].symbol, entry->name))
			name = list[i].symbol;
		else if (list[i].offset < entry->start + entry->size &&
			 entry->start < list[i].offset + list[i].size)
			claims->reused = true;
	}
	if (!name && owners->count == G_N_ELEMENTS(owners->list))
		g_free((char *)list[owners->count - 1].symbol);
	else if (!name)
		i = ++owners->count;
	memmove(list + 1, list, (i - 1) * sizeof(*list));
	list[0] = (struct owner){ entry->start, entry->size, name ?: g_strdup(entry->name) };
}

static bool match_entry(const struct perf_map_entry *entry, void *data, GError **error)
{
	struct jit_namer *namer = data;

	progress_update("Naming %s: %" PRIu64 " entries", namer->mapping->name, ++namer->entries);
	range_table_find(namer->locations, entry->start, entry->start + entry->size, namer->found);
	namer->matches += namer->found->len;
	if (namer->matches > MAX_MATCHES)
		return error_fail(error, "its entries overlap too often");
	for (size_t i = 0; i < namer->found->len; i++)
		add_claim(((struct range *)namer->found->pdata[i])->item, entry);
	return true;
}

static void apply_claims(struct symbolizer *symbolizer, struct mapping *mapping,
			 const GPtrArray *locations, const struct claims *claims)
{
	bool reused = false;

	for (size_t i = 0; i < locations->len; i++) {
		symbolizer_set_owners(symbolizer, locations->pdata[i], &claims[i].owners);
		reused |= claims[i].reused;
		if (claims[i].owners.count)
			mapping->names = MAX(mapping->names, NAMES_SYMBOLS);
	}
	if (reused)
		profile_add_note(
			symbolizer->profile, NOTE_WARNING, NOTE_TOPIC_PERF_MAP,
			"%s put new code where old code had been, and its perf map does not "
			"say when. Such places are named \"new|old\".",
			mapping->name);
}

void symbolizer_name_perf_map(struct symbolizer *symbolizer, struct mapping *mapping, int fd)
{
	GPtrArray *locations = symbolizer_locations(symbolizer, mapping);
	g_autoptr(GArray) table = range_table_new();
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	struct jit_namer namer = { .mapping = mapping, .locations = table, .found = found };
	g_autofree struct claims *claims = NULL;
	g_autoptr(GError) error = NULL;
	struct perf_map_damage damage;

	if (!locations)
		return;
	claims = g_new0(struct claims, locations->len);
	for (size_t i = 0; i < locations->len; i++) {
		uint64_t low, size = location_extent(locations->pdata[i], &low);

		range_table_add(table, low, low + size, &claims[i]);
	}
	range_table_sort(table);

	/* Half a map is no use, since the other half may put other code at the same addresses. */
	if (perf_map_read(fd, match_entry, &namer, &damage, &error))
		apply_claims(symbolizer, mapping, locations, claims);
	if (error)
		profile_add_note(symbolizer->profile, NOTE_WARNING, NOTE_TOPIC_PERF_MAP,
				 "The perf map of %s was not used: %s.", mapping->name,
				 error->message);
	else if (damage.lines)
		profile_add_note(symbolizer->profile, NOTE_WARNING, NOTE_TOPIC_PERF_MAP,
				 "The perf map of %s has lines that are not \"START SIZE NAME\" in "
				 "hexadecimal: %" PRIu64 " skipped, from line %" PRIu64 " on.",
				 mapping->name, damage.lines, damage.first_line);

	for (size_t i = 0; i < locations->len; i++) {
		for (size_t j = 0; j < claims[i].owners.count; j++)
			g_free((char *)claims[i].owners.list[j].symbol);
	}
}
