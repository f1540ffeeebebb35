/* SPDX-License-Identifier: MIT */
/* Reads dumps, and holds every one of them to the rules of the format and of the ledger. */
#ifndef KSELFTEST_DUMP_H
#define KSELFTEST_DUMP_H

#include <stdbool.h>

#include "device.h"

/* It lasts until the test's process ends. Node n is nodes[n - 1]. */
struct dump {
	char *bytes;
	size_t length;
	struct profctl_status status;
	struct profctl_ledger ledger;
	const struct profctl_module **modules;
	size_t nr_modules;
	const struct profctl_node **nodes;
	size_t nr_nodes;
	const struct profctl_slice **slices;
	size_t nr_slices;
};

#define require(condition) ((condition) ? (void)0 : errx(EXIT_FAILURE, "in a dump: %s", #condition))

static inline const struct profctl_module *module_by_id(const struct dump *dump, uint32_t id)
{
	for (size_t i = 0; i < dump->nr_modules; i++) {
		if (dump->modules[i]->id == id)
			return dump->modules[i];
	}
	return NULL;
}

static inline const char *name_of(const struct profctl_module *module)
{
	return (const char *)module + module->size;
}

/* The first of a kind whose name holds @part, or NULL. */
static inline const struct profctl_module *find_module(const struct dump *dump, uint32_t kind,
						       const char *part)
{
	for (size_t i = 0; i < dump->nr_modules; i++) {
		if (dump->modules[i]->kind == kind && strstr(name_of(dump->modules[i]), part))
			return dump->modules[i];
	}
	return NULL;
}

/* NULL if there is none. */
static inline const struct profctl_excerpt *excerpt_by_id(const struct dump *dump, uint32_t id)
{
	const struct profctl_record *record;

	for (size_t at = 0; at < dump->length; at += record->length) {
		const struct profctl_excerpt *excerpt;

		record = (const void *)(dump->bytes + at);
		excerpt = (const void *)(record + 1);
		if (record->type == PROFCTL_RECORD_EXCERPT && excerpt->id == id)
			return excerpt;
	}
	return NULL;
}

/* The node of this kind on the path to @node, or NULL. */
static inline const struct profctl_node *on_path(const struct dump *dump,
						 const struct profctl_node *node, uint32_t kind)
{
	while (node && node->kind != kind)
		node = node->parent ? dump->nodes[node->parent - 1] : NULL;
	return node;
}

static inline bool is_balanced(const struct profctl_ledger *ledger)
{
	return ledger->taken ==
	       ledger->user + ledger->kernel + ledger->idle + ledger->miss + ledger->dropped;
}

/* Each is a ledger of its own, and together they have no more of a node's ticks than it has. */
static inline void check_slices(const struct dump *dump)
{
	uint64_t *sums = calloc(dump->nr_nodes + 1, sizeof(*sums));

	for (size_t i = 0; i < dump->nr_slices; i++) {
		const struct profctl_slice *slice = dump->slices[i];
		const struct profctl_count *count =
			(const void *)((const char *)slice + slice->size);
		uint64_t counted = 0;

		require(is_balanced(&slice->ledger));
		require(slice->on_ns <= slice->end_ns - slice->start_ns);
		require(!i || dump->slices[i - 1]->end_ns <= slice->start_ns);
		for (const void *end = count + slice->nr_counts; count != end; count++) {
			require(count->node <= dump->nr_nodes);
			if (!count->node)
				continue;
			sums[count->node] += count->ticks;
			require(sums[count->node] <= dump->nodes[count->node - 1]->ticks);
			counted += count->ticks;
		}
		require(dump->status.event == PROFCTL_EVENT_WALL_TIME ||
			counted == slice->ledger.user + slice->ledger.kernel);
	}
	free(sums);
}

static inline void check_dump(const struct dump *dump)
{
	const struct profctl_ledger *ledger = &dump->ledger;
	uint64_t counted = 0, missed = 0;

	for (size_t i = 0; i < dump->nr_nodes; i++) {
		const struct profctl_node *node = dump->nodes[i], *leaf;

		require(node->parent <= i);
		leaf = on_path(dump, node, PROFCTL_NODE_TOTAL);
		if (leaf && !leaf->id) {
			require(dump->status.event == PROFCTL_EVENT_WALL_TIME);
			missed += node->ticks;
			continue;
		}
		if ((node->kind >= PROFCTL_NODE_RETURN && node->kind <= PROFCTL_NODE_TOTAL) ||
		    node->kind == PROFCTL_NODE_WAKER_FRAME)
			require(module_by_id(dump, node->id));
		counted += node->ticks;
	}
	require(is_balanced(ledger));
	require(missed <= ledger->miss);
	require(ledger->running + ledger->runnable + ledger->blocked ==
		(dump->status.event == PROFCTL_EVENT_WALL_TIME ? ledger->taken - ledger->idle : 0));
	require(counted ==
		(dump->status.flags & PROFCTL_USEKP ? ledger->user + ledger->kernel : 0));
	check_slices(dump);
}

static inline void parse_dump(struct dump *dump)
{
	size_t most = dump->length / sizeof(struct profctl_node);
	const struct profctl_record *record;

	dump->modules = calloc(most, sizeof(*dump->modules));
	dump->nodes = calloc(most, sizeof(*dump->nodes));
	dump->slices = calloc(most, sizeof(*dump->slices));
	for (size_t at = 0; at < dump->length; at += record->length) {
		record = (const void *)(dump->bytes + at);
		require(record->length && record->length % 8 == 0);
		require(record->length <= dump->length - at);
		require((record->type == PROFCTL_RECORD_STATUS) == !at);
		if (record->type == PROFCTL_RECORD_STATUS)
			memcpy(&dump->status, record + 1, sizeof(dump->status));
		else if (record->type == PROFCTL_RECORD_MODULE)
			dump->modules[dump->nr_modules++] = (const void *)(record + 1);
		else if (record->type == PROFCTL_RECORD_NODE)
			dump->nodes[dump->nr_nodes++] = (const void *)(record + 1);
		else if (record->type == PROFCTL_RECORD_SLICE)
			dump->slices[dump->nr_slices++] = (const void *)(record + 1);
	}
	dump->ledger = dump->status.ledger;
}

/* Returns what DUMP returned. */
static inline int try_dump(int fd, struct dump *dump)
{
	struct profctl_dump request = { sizeof(request), PROFCTL_DUMP_HISTORY, .length = 32768 };
	int result;

	*dump = (struct dump){};
	do {
		request.capacity = 2 * request.length;
		dump->bytes = realloc(dump->bytes, request.capacity);
		request.buffer = pointer(dump->bytes);
		result = call(fd, DUMP, &request);
	} while (result == -ENOSPC);

	if (!result) {
		dump->length = request.length;
		parse_dump(dump);
		check_dump(dump);
	}
	return result;
}

static inline void free_dump(struct dump *dump)
{
	free(dump->slices);
	free(dump->nodes);
	free(dump->modules);
	free(dump->bytes);
}

static inline struct dump dump_of(int fd)
{
	struct dump dump;

	must(try_dump(fd, &dump));
	return dump;
}

static inline struct dump stop_and_dump(int fd)
{
	must(call(fd, OFF, 0));
	return dump_of(fd);
}

/* Ticks with a node on their path of this kind, and with this @field: its id or its value. */
#define ticks_with(dump, kind, field, wanted)                                                     \
	({                                                                                        \
		uint64_t sum = 0;                                                                 \
                                                                                                  \
		for (size_t n = 0; n < (dump)->nr_nodes; n++) {                                   \
			const struct profctl_node *found = on_path(dump, (dump)->nodes[n], kind); \
                                                                                                  \
			if (found && found->field == (wanted))                                    \
				sum += (dump)->nodes[n]->ticks;                                   \
		}                                                                                 \
		sum;                                                                              \
	})

static inline uint64_t ticks_under(const struct dump *dump, uint32_t kind, uint32_t id)
{
	return ticks_with(dump, kind, id, id);
}

static inline uint64_t ticks_labelled(const struct dump *dump, uint32_t kind, uint64_t value)
{
	return ticks_with(dump, kind, value, value);
}

static inline uint64_t ticks_of_process(const struct dump *dump, pid_t pid)
{
	return ticks_under(dump, PROFCTL_NODE_PROCESS, pid);
}

static inline uint64_t ticks_in_module(const struct dump *dump, const struct profctl_module *module)
{
	return !module ? 0 :
			 ticks_under(dump, PROFCTL_NODE_BUCKET, module->id) +
				 ticks_under(dump, PROFCTL_NODE_TOTAL, module->id);
}

/* Ticks in the buckets of a code module from offset @low up to @high. */
static inline uint64_t ticks_between(const struct dump *dump, const struct profctl_module *module,
				     uint64_t low, uint64_t high)
{
	uint64_t ticks = 0;

	for (size_t i = 0; module && i < dump->nr_nodes; i++) {
		const struct profctl_node *leaf = on_path(dump, dump->nodes[i],
							  PROFCTL_NODE_BUCKET);

		if (leaf && leaf->id == module->id && leaf->value >= low && leaf->value < high)
			ticks += dump->nodes[i]->ticks;
	}
	return ticks;
}

#endif
