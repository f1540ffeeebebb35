// SPDX-License-Identifier: MIT
#include "watch/part.h"

#include <string.h>

#include "profile/merge.h"
#include "watch/pyroscope_limits.h"

/*
 * The rest is for the head of the profile and the labels of the request, which count too. Parts are
 * made this full since the server answers only when it flushes, which is twice a second.
 */
#define MAX_BYTES (PYROSCOPE_MAX_BYTES / 8 * 7)

/* The most that pprof_write() spends on each in a profile of that size, without frames and values. */
#define SAMPLE_BYTES 12
#define LABEL_BYTES 10
#define MAPPING_BYTES 128
#define LOCATION_BYTES 32
#define LINE_BYTES 12
#define FUNCTION_BYTES 28
#define STRING_BYTES 4
#define VARINT_BITS 7

/* Adds up the size of a part, in which a location, function, mapping or string is only once. */
struct meter {
	size_t bytes;
	uint32_t *ids; /* by a location's index: its number in the part, or 0 */
	uint32_t nr_ids;
	GHashTable *others; /* by address, since all are interned */
};

static void meter_init(struct meter *meter, const struct profile *profile)
{
	meter->bytes = 0;
	meter->nr_ids = 0;
	meter->ids = g_new0(uint32_t, profile->locations->len);
	meter->others = g_hash_table_new(NULL, NULL);
}

static void meter_destroy(struct meter *meter)
{
	g_free(meter->ids);
	g_hash_table_unref(meter->others);
}

static bool is_new(struct meter *meter, const void *object)
{
	return g_hash_table_add(meter->others, (void *)object);
}

static void meter_string(struct meter *meter, const char *text)
{
	if (is_new(meter, text))
		meter->bytes += STRING_BYTES + strlen(text);
}

static void meter_number(struct meter *meter, uint64_t number)
{
	do {
		meter->bytes++;
		number >>= VARINT_BITS;
	} while (number);
}

static void meter_location(struct meter *meter, const struct location *location)
{
	const struct mapping *mapping = location->mapping;

	meter->bytes += LOCATION_BYTES;
	if (is_new(meter, mapping)) {
		meter->bytes += MAPPING_BYTES;
		meter_string(meter, mapping->path);
		meter_string(meter, mapping->build_id);
		meter_string(meter, mapping->name);
		meter_string(meter, mapping->stand_in);
	}
	for (uint32_t i = 0; i < location->nr_lines; i++) {
		const struct line *line = &location->lines[i];

		meter->bytes += LINE_BYTES;
		/* A function is written once for each file that it spans. */
		if (!is_new(meter, line->function) && line->file == line->function->file)
			continue;
		meter->bytes += FUNCTION_BYTES * (line->file == line->function->file ? 1 : 2);
		meter_string(meter, line->function->name);
		meter_string(meter, line->function->file);
		meter_string(meter, line->file);
	}
}

/* Returns how many of its first @depth locations fit. The meter is spent unless all do. */
static uint32_t meter_sample(struct meter *meter, const struct profile *profile,
			     const struct sample *sample, uint32_t depth)
{
	meter->bytes += SAMPLE_BYTES;
	for (uint32_t i = 0; i < profile->nr_values; i++)
		meter_number(meter, sample->values[i]);
	for (uint32_t i = 0; i < sample->labels->count; i++) {
		meter->bytes += LABEL_BYTES;
		meter_string(meter, sample->labels->labels[i].text);
	}
	for (uint32_t i = 0; i < depth; i++) {
		const struct location *location = sample->stack->locations[i];
		uint32_t *id = &meter->ids[location->index];

		if (!*id) {
			*id = ++meter->nr_ids;
			meter_location(meter, location);
		}
		meter_number(meter, *id);
		if (meter->bytes > MAX_BYTES)
			return i;
	}
	return depth;
}

static struct location *lone_location(struct profile *profile, struct mapping *mapping,
				      const struct line *line)
{
	return profile_named_location(profile, mapping, LOCATION_TOTAL, 0, line, 1);
}

/* If not even the innermost location fits, its innermost function does. */
static struct sample *cut_sample(struct profile *profile, const struct sample *sample,
				 uint32_t depth)
{
	struct sample *cut = g_memdup2(sample, sizeof(*cut) + profile->nr_values * sizeof(int64_t));
	struct function like = { .name = "[stack cut]" };
	struct line mark = { .function = profile_function(profile, &like) };
	struct location *locations[PYROSCOPE_MAX_DEPTH];
	struct location *leaf = sample->stack->locations[0];

	depth = MIN(depth, PYROSCOPE_MAX_DEPTH - 1);
	memcpy((void *)locations, sample->stack->locations, depth * sizeof(struct location *));
	if (!depth)
		locations[depth++] = lone_location(profile, leaf->mapping, leaf->lines);
	locations[depth++] = lone_location(profile, profile_mapping(profile, &(struct mapping){}),
					   &mark);
	cut->stack = profile_stack(profile, locations, depth, STACK_UNKNOWN);
	return cut;
}

struct part part_cut(struct profile *profile, const struct sample *const *samples,
		     unsigned int count)
{
	g_autoptr(GPtrArray) cut = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) taken = g_ptr_array_new();
	struct part part = {};
	struct meter meter;

	meter_init(&meter, profile);
	while (taken->len < MIN(count, PYROSCOPE_MAX_SAMPLES) && meter.bytes <= MAX_BYTES) {
		const struct sample *sample = samples[taken->len];
		uint32_t depth = MIN(sample->stack->depth, PYROSCOPE_MAX_DEPTH);
		uint32_t fitting = meter_sample(&meter, profile, sample, depth);

		if (fitting < depth && taken->len)
			break;
		if (fitting < sample->stack->depth) {
			g_ptr_array_add(cut, cut_sample(profile, sample, fitting));
			sample = cut->pdata[cut->len - 1];
		}
		g_ptr_array_add(taken, (void *)sample);
	}
	part.profile = profile_extract(profile, taken);
	part.samples = taken->len;
	part.bytes = meter.bytes;
	meter_destroy(&meter);
	return part;
}

/* Each part repeats the names that it needs, so samples that share callers should share a part. */
static int compare_samples(const void *left, const void *right)
{
	const struct sample *first = *(struct sample *const *)left;
	const struct sample *second = *(struct sample *const *)right;
	const struct stack *a = first->stack, *b = second->stack;

	if (a == b)
		return first->labels->index < second->labels->index ? -1 : 1;
	for (uint32_t i = 1; i <= MIN(a->depth, b->depth); i++) {
		const struct location *x = a->locations[a->depth - i];
		const struct location *y = b->locations[b->depth - i];

		if (x != y)
			return x->index < y->index ? -1 : 1;
	}
	return a->depth < b->depth ? -1 : 1;
}

GPtrArray *part_order(const struct profile *profile)
{
	GPtrArray *order = g_ptr_array_sized_new(profile->samples->len);

	g_ptr_array_extend(order, profile->samples, NULL, NULL);
	g_ptr_array_sort(order, compare_samples);
	return order;
}
