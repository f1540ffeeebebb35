// SPDX-License-Identifier: MIT
/*
 * A session may have run for days, so its last dump is not kept: each sample is remembered by a
 * fingerprint of 64 bits. That leaves out the names of machine code, which can change between
 * dumps, as when a perf map is written or a file is overwritten.
 */
#include "top/baseline.h"

#include "profile/hash.h"
#include "profile/merge.h"
#include "profile/scripts.h"

/* The samples with one fingerprint. */
struct counted {
	uint64_t fingerprint; /* first, as the key */
	int64_t ticks;
	int64_t weight;
	const struct sample *sample; /* one of them; valid only while its dump is */
};

struct baseline {
	GHashTable *counts; /* struct counted; NULL before the first dump */
	struct profile *facts; /* the ledger and the times, without samples */
};

struct baseline *baseline_new(void)
{
	return g_new0(struct baseline, 1);
}

static void baseline_clear(struct baseline *baseline)
{
	g_clear_pointer(&baseline->counts, g_hash_table_unref);
	g_clear_pointer(&baseline->facts, profile_free);
}

void baseline_free(struct baseline *baseline)
{
	if (baseline)
		baseline_clear(baseline);
	g_free(baseline);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
	do
		hash = hash_number(hash + 1, (unsigned char)*text);
	while (*text++);
	return hash;
}

static uint64_t fingerprint_location(const struct location *location)
{
	const struct mapping *mapping = location->mapping;
	uint64_t hash = hash_text(hash_text(mapping->kind, mapping->path), mapping->build_id);

	hash = hash_number(hash_number(hash, mapping->pid), mapping->low);
	hash = hash_number(hash_number(hash, location->kind), location->offset);
	for (uint32_t i = 0; location_is_script(location) && i < location->nr_lines; i++) {
		const struct line *line = &location->lines[i];

		hash = hash_text(hash_text(hash, line->function->name), line->file);
		hash = hash_number(hash, line->number);
	}
	return hash;
}

static uint64_t fingerprint_sample(const struct sample *sample, const uint64_t *of_locations)
{
	uint64_t hash = sample->stack->end;

	for (uint32_t i = 0; i < sample->stack->depth; i++)
		hash = hash_number(hash + 1, of_locations[sample->stack->locations[i]->index]);
	for (uint32_t i = 0; i < sample->labels->count; i++) {
		const struct label *label = &sample->labels->labels[i];

		hash = hash_text(hash, label->key);
		hash = label->text ? hash_text(hash, label->text) :
				     hash_number(hash, label->number);
	}
	return hash;
}

static GHashTable *count_samples(const struct profile *dump)
{
	GHashTable *counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	g_autofree uint64_t *of_locations = g_new(uint64_t, dump->locations->len);

	for (unsigned int i = 0; i < dump->locations->len; i++)
		of_locations[i] = fingerprint_location(dump->locations->pdata[i]);
	for (unsigned int i = 0; i < dump->samples->len; i++) {
		const struct sample *sample = dump->samples->pdata[i];
		struct counted key = { fingerprint_sample(sample, of_locations), .sample = sample };
		struct counted *counted = g_hash_table_lookup(counts, &key);

		if (!counted) {
			counted = g_memdup2(&key, sizeof(key));
			g_hash_table_add(counts, counted);
		}
		counted->ticks += sample->values[0];
		counted->weight += sample->values[1];
	}
	return counts;
}

static bool went_backwards(const struct baseline *before, const struct baseline *after)
{
	const GArray *ledger = before->facts->ledger;
	struct counted *earlier;
	GHashTableIter iterator;

	/* A clear starts the session anew, and since then all counts may have caught up. */
	if (before->facts->start_ns && before->facts->start_ns != after->facts->start_ns)
		return true;
	if (after->facts->duration_ns < before->facts->duration_ns)
		return true;
	for (unsigned int i = 0; i < ledger->len; i++) {
		const struct counter *counter = &g_array_index(ledger, struct counter, i);

		if (profile_counter(after->facts, counter->name) < counter->value)
			return true;
	}
	g_hash_table_iter_init(&iterator, before->counts);
	while (g_hash_table_iter_next(&iterator, (void **)&earlier, NULL)) {
		const struct counted *later = g_hash_table_lookup(after->counts, earlier);

		if ((later ? later->ticks : 0) < earlier->ticks)
			return true;
	}
	return false;
}

/* The samples that have grown, as copies that hold only their growth. */
static GPtrArray *find_growth(const struct baseline *before, const struct baseline *after)
{
	GPtrArray *samples = g_ptr_array_new_with_free_func(g_free);
	GHashTableIter iterator;
	struct counted *later;

	g_hash_table_iter_init(&iterator, after->counts);
	while (g_hash_table_iter_next(&iterator, (void **)&later, NULL)) {
		const struct counted *earlier = g_hash_table_lookup(before->counts, later) ?:
							&(struct counted){};
		struct sample *grown;

		if (later->ticks == earlier->ticks)
			continue;
		grown = g_malloc0(sizeof(*grown) + after->facts->nr_values * sizeof(int64_t));
		*grown = *later->sample;
		grown->values[0] = later->ticks - earlier->ticks;
		grown->values[1] = later->weight - earlier->weight;
		g_ptr_array_add(samples, grown);
	}
	return samples;
}

/* Those @samples of @dump, with its ledger less that of @earlier, which may be NULL. */
static struct profile *extract_since(const struct profile *dump, const GPtrArray *samples,
				     const struct profile *earlier)
{
	struct profile *part = profile_extract(dump, samples);

	for (unsigned int i = 0; i < dump->ledger->len; i++) {
		const struct counter *counter = &g_array_index(dump->ledger, struct counter, i);
		uint64_t before = earlier ? profile_counter(earlier, counter->name) : 0;

		profile_add_counter(part, counter->name, counter->value - before);
	}
	part->duration_ns -= earlier ? earlier->duration_ns : 0;
	return part;
}

struct profile *baseline_advance(struct baseline *baseline, const struct profile *dump)
{
	g_autoptr(GPtrArray) none = g_ptr_array_new();
	struct baseline next = { count_samples(dump), extract_since(dump, none, NULL) };
	struct profile *difference = NULL;

	if (baseline->counts && !went_backwards(baseline, &next)) {
		g_autoptr(GPtrArray) growth = find_growth(baseline, &next);

		difference = extract_since(dump, growth, baseline->facts);
	}
	baseline_clear(baseline);
	*baseline = next;
	return difference;
}
