// SPDX-License-Identifier: MIT
#include "unwind/builder.h"

#include <string.h>

#include <linux/profctl.h>

#include "base/error.h"
#include "kmod/unwind_walk.h"

#define CACHE_BITS 10
#define MAX_ROWS (PROFCTL_MAX_TABLE_SIZE / sizeof(uint32_t))
/* The largest programs have some thousands. */
#define MAX_RULES (1U << 18)
#define FIRST_CAPACITY 1024

struct numbered_rule {
	struct profctl_unwind_rule rule;
	uint32_t number;
};

struct builder {
	struct profctl_unwind_header header;
	uint64_t bias; /* from a virtual address to a distance from header.start */
	uint64_t last_position;
	uint32_t last_rule;
	uint32_t *index;
	uint32_t indexed_blocks;
	/* No GArray, whose append would cost as much as all else that is done for a row. */
	uint32_t *rows;
	uint32_t capacity;
	bool overflowed;
	GHashTable *rules; /* a set of struct numbered_rule */
	/* All zeros is the first rule and its number, so every entry is true from the start. */
	struct numbered_rule cache[1 << CACHE_BITS];
};

static inline guint rule_hash(const void *rule)
{
	/* The address differs from run to run, so no file can be made of rules that collide. */
	const uint64_t factor = 0x9e3779b97f4a7c15 + 2 * (uintptr_t)&unwind_rule_at_call;
	uint64_t words[sizeof(struct profctl_unwind_rule) / sizeof(uint64_t)], hash = 0;

	memcpy(words, rule, sizeof(words));
	for (size_t i = G_N_ELEMENTS(words); i--;)
		hash = (hash + words[i]) * factor;
	return hash >> 32;
}

static gboolean rule_equal(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct profctl_unwind_rule));
}

static const struct numbered_rule *intern_rule(struct builder *builder,
					       const struct profctl_unwind_rule *rule)
{
	struct numbered_rule *found = g_hash_table_lookup(builder->rules, rule);

	if (found)
		return found;
	found = g_new(struct numbered_rule, 1);
	found->rule = *rule;
	found->number = builder->header.nr_rules++;
	g_hash_table_add(builder->rules, found);
	return found;
}

struct builder *builder_new(uint64_t start, uint64_t end)
{
	const struct profctl_unwind_rule none = { .kind = PROFCTL_UNWIND_FRAME_POINTER };
	struct builder *builder = g_new0(struct builder, 1);

	builder->header.magic = PROFCTL_UNWIND_MAGIC;
	builder->header.version = PROFCTL_UNWIND_VERSION;
	builder->header.machine = PROFCTL_UNWIND_MACHINE;
	builder->header.start = start;
	builder->header.nr_blocks = (end - start) / PROFCTL_UNWIND_BLOCK_SIZE + 1;
	builder->index = g_new(uint32_t, builder->header.nr_blocks + 1);
	builder->rules = g_hash_table_new_full(rule_hash, rule_equal, g_free, NULL);
	builder->capacity = FIRST_CAPACITY;
	builder->rows = g_new(uint32_t, builder->capacity);
	builder->last_rule = intern_rule(builder, &none)->number;
	builder->rows[builder->header.nr_rows++] = builder->last_rule;
	return builder;
}

void builder_free(struct builder *builder)
{
	if (!builder)
		return;
	g_hash_table_unref(builder->rules);
	g_free(builder->rows);
	g_free(builder->index);
	g_free(builder);
}

void builder_map(struct builder *builder, uint64_t address, uint64_t offset)
{
	builder->bias = offset - builder->header.start - address;
}

static void index_through(struct builder *builder, uint64_t block)
{
	while (builder->indexed_blocks <= block)
		builder->index[builder->indexed_blocks++] = builder->header.nr_rows;
}

static inline void add_row(struct builder *builder, uint64_t position, uint32_t number)
{
	builder->last_position = position;
	if (number == builder->last_rule)
		return;
	builder->last_rule = number;
	index_through(builder, position / PROFCTL_UNWIND_BLOCK_SIZE);
	builder->rows[builder->header.nr_rows++] = position << PROFCTL_UNWIND_RULE_BITS | number;
}

/* Out of line, so that the common case makes no call and saves no register. */
static G_GNUC_NO_INLINE void add_row_slowly(struct builder *builder, uint64_t position,
					    const struct profctl_unwind_rule *rule,
					    struct numbered_rule *cached)
{
	builder->overflowed |= builder->header.nr_rows >= MAX_ROWS ||
			       builder->header.nr_rules >= MAX_RULES;
	if (builder->overflowed)
		return;
	if (builder->header.nr_rows == builder->capacity) {
		builder->capacity *= 2;
		builder->rows = g_renew(uint32_t, builder->rows, builder->capacity);
	}
	*cached = *intern_rule(builder, rule);
	add_row(builder, position, cached->number);
}

void builder_add(struct builder *builder, uint64_t address, const struct profctl_unwind_rule *rule)
{
	struct numbered_rule *cached = &builder->cache[rule_hash(rule) >> (32 - CACHE_BITS)];
	uint64_t position = address + builder->bias;

	if (position < builder->last_position ||
	    position / PROFCTL_UNWIND_BLOCK_SIZE >= builder->header.nr_blocks)
		return;
	if (rule_equal(&cached->rule, rule) && builder->header.nr_rows < builder->capacity)
		add_row(builder, position, cached->number);
	else
		add_row_slowly(builder, position, rule, cached);
}

void builder_add_kind(struct builder *builder, uint64_t address, enum profctl_unwind_kind kind)
{
	builder_add(builder, address, &(struct profctl_unwind_rule){ .kind = kind });
}

void builder_add_height(struct builder *builder, uint64_t address, int height)
{
	struct profctl_unwind_rule rule = unwind_rule_at_call;

	rule.offset = height;
	builder_add(builder, address, &rule);
}

GBytes *builder_finish(struct builder *builder, GError **error)
{
	const struct profctl_unwind_header *header = &builder->header;
	size_t index_size = (header->nr_blocks + 1UL) * sizeof(*builder->index);
	size_t rows_size = header->nr_rows * sizeof(*builder->rows);
	size_t size = sizeof(*header) + index_size + rows_size +
		      header->nr_rules * sizeof(struct profctl_unwind_rule);
	struct profctl_unwind_rule *rules;
	struct numbered_rule *rule;
	GHashTableIter iterator;
	void *table, *next;

	if (builder->overflowed || size > PROFCTL_MAX_TABLE_SIZE) {
		error_fail(error, "its unwind table would exceed %u MiB or %u rules",
			   PROFCTL_MAX_TABLE_SIZE >> 20, MAX_RULES);
		return NULL;
	}
	index_through(builder, header->nr_blocks);
	table = g_malloc(size);
	next = mempcpy(table, header, sizeof(*header));
	next = mempcpy(next, builder->index, index_size);
	rules = mempcpy(next, builder->rows, rows_size);
	g_hash_table_iter_init(&iterator, builder->rules);
	while (g_hash_table_iter_next(&iterator, (void **)&rule, NULL))
		rules[rule->number] = rule->rule;
	return g_bytes_new_take(table, size);
}
