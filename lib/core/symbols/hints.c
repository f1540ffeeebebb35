// SPDX-License-Identifier: MIT
/* Tells the user how to get the names that are missing, where that would be worth the trouble. */
#include "base/progress.h"
#include "profile/scripts.h"
#include "symbols/symbolizer.h"

#define MIN_PERCENT 1
#define MAX_LISTED 3

enum lack {
	LACK_SYMBOLS,
	LACK_BUILD_ID,
	LACK_FILE,
	LACK_PERF_MAP,
	LACK_NOTHING,
};

static const struct {
	const char *before;
	const char *after;
} hints[] = {
	[LACK_SYMBOLS] = { "Stripped code in",
			   "is shown by its offset. For names, install debug symbols (on Debian, the "
			   "-dbgsym package) or set DEBUGINFOD_URLS, then run \"profctl symbolize\" on "
			   "the profile." },
	[LACK_BUILD_ID] = { "Code in",
			    "has neither symbols nor a build ID to find them by. For names, record "
			    "an unstripped build." },
	[LACK_FILE] = { "No symbols were found for",
			"at the recorded build ID. For names, run \"profctl symbolize --debug PATH\" "
			"on the profile, with that build or its debug file." },
	[LACK_PERF_MAP] = { "Generated code in",
			    "has no names. Node's and Java's have them in a recording with stacks. "
			    "Any other compiler has to write /tmp/perf-PID.map." },
};

struct weighed {
	const struct mapping *mapping;
	double weight;
};

static enum lack lack_of(const struct mapping *mapping)
{
	if (mapping->names >= NAMES_SYMBOLS)
		return LACK_NOTHING;
	if (mapping->kind == MAPPING_ANON)
		return LACK_PERF_MAP;
	if (mapping->kind != MAPPING_FILE)
		return LACK_NOTHING;
	/* Nothing can be said of the symbols of a file that has changed, or was never seen. */
	if (!mapping->build_id[0] && mapping->names == NAMES_NONE &&
	    (mapping->stale || !mapping->length))
		return LACK_NOTHING;
	if (!mapping->build_id[0])
		return LACK_BUILD_ID;
	return mapping->names == NAMES_NONE ? LACK_FILE : LACK_SYMBOLS;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct weighed *a = left, *b = right;

	return (a->weight < b->weight) - (a->weight > b->weight);
}

/* A struct weighed for each mapping, weighed by its percentage of the profile. */
static GArray *weigh(const struct profile *profile, bool only_unnamed)
{
	GArray *all = g_array_new(FALSE, TRUE, sizeof(struct weighed));
	double total = 0;

	g_array_set_size(all, profile->mappings->len);
	for (size_t i = 0; i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];
		const struct location *leaf = stack_shown_leaf(sample->stack);

		total += (double)sample->values[profile->default_value];
		if (leaf->kind != LOCATION_TOTAL &&
		    (!only_unnamed || !leaf->nr_lines || leaf->lines[0].function->unnamed))
			g_array_index(all, struct weighed, leaf->mapping->index).weight +=
				(double)sample->values[profile->default_value];
	}
	for (size_t i = 0; i < all->len; i++) {
		struct weighed *entry = &g_array_index(all, struct weighed, i);

		entry->mapping = profile->mappings->pdata[i];
		entry->weight *= total > 0 ? 100 / total : 0;
	}
	g_array_sort(all, heaviest_first);
	return all;
}

static void add_hint(struct profile *profile, const GArray *all, enum lack lack)
{
	g_autoptr(GString) list = g_string_new(NULL);
	unsigned int listed = 0, others = 0;
	double percent = 0;

	for (size_t i = 0; i < all->len; i++) {
		const struct weighed *entry = &g_array_index(all, struct weighed, i);

		if (entry->weight <= 0 || lack_of(entry->mapping) != lack)
			continue;
		percent += entry->weight;
		if (!listed || (listed < MAX_LISTED && entry->weight >= MIN_PERCENT))
			g_string_append_printf(list, "%s%s", listed++ ? ", " : "",
					       entry->mapping->name);
		else
			others++;
	}
	if (others)
		g_string_append_printf(list, " and %u more", others);
	if (percent >= MIN_PERCENT)
		profile_add_note(profile, NOTE_HINT, NOTE_TOPIC_NAMES, "%s %s %s",
				 hints[lack].before, list->str, hints[lack].after);
}

static void add_troubles(struct symbolizer *symbolizer)
{
	g_autoptr(GArray) all = weigh(symbolizer->profile, false);
	unsigned int count = 0;

	for (size_t i = 0; i < all->len; i++) {
		const struct mapping *mapping = g_array_index(all, struct weighed, i).mapping;
		const char *trouble = g_hash_table_lookup(symbolizer->troubles, mapping);

		if (trouble && ++count <= MAX_LISTED)
			profile_add_note(symbolizer->profile, NOTE_HINT, NOTE_TOPIC_NAMES,
					 "Names, lines or inline frames are missing in %s: %s.",
					 mapping->name, trouble);
	}
	if (count > MAX_LISTED)
		profile_add_note(
			symbolizer->profile, NOTE_HINT, NOTE_TOPIC_NAMES,
			"Debug information could not be read for %u more. \"profctl doctor "
			"FILE\" tells why.",
			count - MAX_LISTED);
}

void symbolizer_finish(struct symbolizer *symbolizer)
{
	const GError *server_error = debug_search_server_error(symbolizer->search);
	g_autoptr(GArray) all = weigh(symbolizer->profile, true);

	progress_clear();
	if (server_error)
		profile_add_note(symbolizer->profile, NOTE_WARNING, NOTE_TOPIC_NAMES,
				 "Names may be missing because debuginfod failed: %s.",
				 server_error->message);
	add_troubles(symbolizer);
	for (enum lack lack = 0; lack < LACK_NOTHING; lack++)
		add_hint(symbolizer->profile, all, lack);
}
