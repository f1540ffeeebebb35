// SPDX-License-Identifier: MIT
#include "unwind/gaps.h"

#include <unistd.h>

#include "base/error.h"
#include "unwind/flow.h"

/* A browser has a quarter of a minute of work, and ticks wait meanwhile. */
#define MAX_THREADS 4

#define NO_MEMORY "there is no memory to follow its code"

const struct profctl_unwind_rule gaps_rule_over_budget = { .kind = PROFCTL_UNWIND_UNKNOWN,
							   .offset = GAPS_BUDGET };

struct gap {
	uint64_t address;
	uint64_t offset;
	uint64_t size; /* at most FLOW_MAX_SIZE, or 0 where the budget has run out */
};

/* Gaps that are followed together, or with no @size, all those past the budget. */
struct batch {
	const struct gap *first;
	size_t count;
	size_t size;
	struct vector rows;
	const char *failure;
};

struct gaps {
	int fd;
	uint64_t entry;
	uint64_t budget;
	GArray *gaps;
	GArray *batches;
	int nr_taken; /* atomic: batches that a thread has begun */
	size_t next_batch, next_row;
};

static void clear_batch(void *batch)
{
	vector_free(&((struct batch *)batch)->rows);
}

struct gaps *gaps_new(int fd, uint64_t entry)
{
	struct gaps gaps = {
		.fd = fd,
		.entry = entry,
		.budget = GAPS_BUDGET,
		.gaps = g_array_new(FALSE, FALSE, sizeof(struct gap)),
		.batches = g_array_new(FALSE, FALSE, sizeof(struct batch)),
	};

	g_array_set_clear_func(gaps.batches, clear_batch);
	return g_memdup2(&gaps, sizeof(gaps));
}

void gaps_free(struct gaps *gaps)
{
	if (!gaps)
		return;
	g_array_unref(gaps->batches);
	g_array_unref(gaps->gaps);
	g_free(gaps);
}

void gaps_note(struct gaps *gaps, uint64_t start, uint64_t end, uint64_t offset)
{
	struct gap gap = { .address = start, .offset = offset };

	do {
		gap.address += gap.size;
		gap.offset += gap.size;
		gap.size = MIN(end - gap.address, MIN(gaps->budget, FLOW_MAX_SIZE));
		gaps->budget -= gap.size;
		g_array_append_val(gaps->gaps, gap);
	} while (gap.size && gap.address + gap.size < end);
}

/* These two return what went wrong, or NULL. */
static const char *follow_batch(const struct gaps *gaps, struct batch *batch)
{
	g_autofree struct flow_code *codes = g_new(struct flow_code, batch->count);
	g_autofree uint8_t *bytes = g_malloc(batch->size);
	const struct gap *gap = batch->first;
	uint8_t *next = bytes;

	for (size_t i = 0; i < batch->count; next += gap[i++].size) {
		if (pread(gaps->fd, next, gap[i].size, (off_t)gap[i].offset) !=
		    (ssize_t)gap[i].size)
			return "its code cannot be read";
		codes[i] = (struct flow_code){ next, gap[i].address, gap[i].size };
	}
	return flow_find_rules(codes, batch->count, gaps->entry, &batch->rows) ? NULL : NO_MEMORY;
}

static const char *give_up(struct batch *batch)
{
	for (size_t i = 0; i < batch->count; i++) {
		struct flow_row *row = vector_append(&batch->rows, sizeof(*row));

		if (!row)
			return NO_MEMORY;
		*row = (struct flow_row){ batch->first[i].address, gaps_rule_over_budget };
	}
	return NULL;
}

static void *follow_batches(void *data)
{
	struct gaps *gaps = data;
	guint index;

	while ((index = g_atomic_int_add(&gaps->nr_taken, 1)) < gaps->batches->len) {
		struct batch *batch = &g_array_index(gaps->batches, struct batch, index);

		batch->failure = batch->size ? follow_batch(gaps, batch) : give_up(batch);
	}
	return NULL;
}

static bool can_join(const struct batch *batch, const struct gap *gap)
{
	if (!batch->size)
		return true;
	return gap->size && batch->size + gap->size <= FLOW_MAX_SIZE &&
	       gap->address + gap->size - batch->first->address <= INT32_MAX;
}

static void form_batches(struct gaps *gaps)
{
	struct batch *batch = NULL;

	for (guint i = 0; i < gaps->gaps->len; i++) {
		const struct gap *gap = &g_array_index(gaps->gaps, struct gap, i);

		if (!batch || !can_join(batch, gap)) {
			g_array_append_vals(gaps->batches, &(struct batch){ .first = gap }, 1);
			batch = &g_array_index(gaps->batches, struct batch, gaps->batches->len - 1);
		}
		batch->count++;
		batch->size += gap->size;
	}
}

bool gaps_follow(struct gaps *gaps, GError **error)
{
	guint nr_threads = MIN(g_get_num_processors(), MAX_THREADS);
	GThread *helpers[MAX_THREADS - 1] = {};

	form_batches(gaps);
	/* One that cannot be started leaves its share to the others. */
	for (guint i = 1; i < MIN(nr_threads, gaps->batches->len); i++)
		helpers[i - 1] = g_thread_try_new("profctl-unwind", follow_batches, gaps, NULL);
	follow_batches(gaps);
	for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++) {
		if (helpers[i])
			g_thread_join(helpers[i]);
	}
	for (guint i = 0; i < gaps->batches->len; i++) {
		const char *failure = g_array_index(gaps->batches, struct batch, i).failure;

		if (failure)
			return error_fail(error, "%s", failure);
	}
	return true;
}

void gaps_compile(struct gaps *gaps, struct builder *builder, uint64_t end)
{
	for (; gaps->next_batch < gaps->batches->len; gaps->next_batch++, gaps->next_row = 0) {
		struct batch *batch = &g_array_index(gaps->batches, struct batch, gaps->next_batch);
		const struct flow_row *rows = batch->rows.items;

		for (; gaps->next_row < batch->rows.count; gaps->next_row++) {
			if (rows[gaps->next_row].address >= end)
				return;
			builder_add(builder, rows[gaps->next_row].address,
				    &rows[gaps->next_row].rule);
		}
		vector_free(&batch->rows);
	}
}
