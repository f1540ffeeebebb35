// SPDX-License-Identifier: MIT
#include "perf/tally.h"

#include <string.h>

#include "capture/capture.h"
#include "perf/kallsyms.h"

/* A node, with its places in the array and the index. */
#define NODE_COST 96
#define KEY_SIZE offsetof(struct profctl_node, ticks)

struct numbered_node {
	struct profctl_node node;
	uint32_t number;
};

static guint hash_node(const void *key)
{
	const struct profctl_node *node = key;

	return (node->value + ((uint64_t)node->parent << 32) + node->id * 0x10001ULL) *
		       0x9e3779b97f4a7c15 >>
	       32;
}

static gboolean is_same_node(const void *a, const void *b)
{
	return !memcmp(a, b, KEY_SIZE);
}

struct tally *tally_new(const struct perf_config *config)
{
	struct tally *tally = g_new(struct tally, 1);

	*tally = (struct tally){
		.nodes = g_ptr_array_new_with_free_func(g_free),
		.index = g_hash_table_new(hash_node, is_same_node),
		.max_nodes = config->memory / 2 / NODE_COST,
		.codes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)code_unref),
	};
	return tally;
}

void tally_free(struct tally *tally)
{
	if (!tally)
		return;
	g_hash_table_unref(tally->codes);
	g_hash_table_unref(tally->index);
	g_ptr_array_unref(tally->nodes);
	g_free(tally);
}

/* NULL if the node is new and there are @limit already. */
static struct numbered_node *find_node(struct tally *tally, const struct numbered_node *parent,
				       struct profctl_node like, size_t limit)
{
	struct numbered_node *found;

	like.parent = parent ? parent->number : 0;
	like.ticks = 0;
	found = g_hash_table_lookup(tally->index, &like);
	if (found || tally->nodes->len >= limit)
		return found;
	found = g_new(struct numbered_node, 1);
	*found = (struct numbered_node){ like, tally->nodes->len + 1 };
	g_ptr_array_add(tally->nodes, found);
	g_hash_table_add(tally->index, found);
	return found;
}

static void hold_code(void *id, void *code, void *data)
{
	struct tally *tally = data;

	if (g_hash_table_contains(tally->codes, id))
		return;
	g_hash_table_insert(tally->codes, id, code_ref(code));
}

static struct numbered_node *find_frame(struct tally *tally, const struct numbered_node *parent,
					const struct tick_frame *frame, size_t limit)
{
	uint32_t id = frame->code->module.info.id;
	struct profctl_node like = { .kind = frame->kind, .id = id, .value = frame->offset };
	size_t before = tally->nodes->len;
	struct numbered_node *found = find_node(tally, parent, like, limit);

	if (tally->nodes->len > before)
		hold_code(GUINT_TO_POINTER(id), frame->code, tally);
	return found;
}

static struct numbered_node *find_stack(struct tally *tally, const struct tick *tick, size_t limit)
{
	struct profctl_node root = { .kind = PROFCTL_NODE_STACK, .id = tick->end };
	struct numbered_node *node = find_node(tally, NULL, root, limit);

	for (uint32_t i = tick->nr_frames; node && i--;)
		node = find_frame(tally, node, &tick->frames[i], limit);
	return node;
}

/* Labels may fill three quarters of the room and stacks seven eighths. Totals always fit. */
void tally_count(struct tally *tally, const struct tick *tick)
{
	const struct tick_frame total = { tick->frames[0].code, PROFCTL_NODE_TOTAL, 0 };
	size_t eighth = tally->max_nodes / 8;
	struct numbered_node *node = tick->has_stack ? find_stack(tally, tick, 7 * eighth) : NULL;

	if (!node) {
		tally->ledger.lost_stacks += tick->has_stack;
		node = find_frame(tally, NULL, &tick->frames[0], tally->max_nodes);
	}
	if (!node) {
		tally->ledger.lost_buckets += tick->frames[0].kind != PROFCTL_NODE_TOTAL;
		node = find_frame(tally, NULL, &total, SIZE_MAX);
	}
	for (uint32_t i = 0; i < tick->nr_labels; i++) {
		struct numbered_node *label = find_node(tally, node, tick->labels[i], 6 * eighth);

		if (!label) {
			tally->ledger.lost_labels++;
			break;
		}
		node = label;
	}
	node->node.ticks++;
}

void tally_merge(struct tally *tally, const struct tally *from)
{
	g_autofree struct numbered_node **merged = g_new0(struct numbered_node *,
							  from->nodes->len + 1);
	const __u64 *counts = (const __u64 *)&from->ledger;
	__u64 *sums = (__u64 *)&tally->ledger;

	for (size_t i = 0; i < from->nodes->len; i++) {
		const struct profctl_node *node = from->nodes->pdata[i];

		merged[i + 1] = find_node(tally, merged[node->parent], *node, SIZE_MAX);
		merged[i + 1]->node.ticks += node->ticks;
	}
	g_hash_table_foreach(from->codes, hold_code, tally);
	for (size_t i = 0; i < sizeof(tally->ledger) / sizeof(*sums); i++)
		sums[i] += counts[i];
}

static int open_module(uint32_t module, void *codes)
{
	return code_open(g_hash_table_lookup(codes, GUINT_TO_POINTER(module)));
}

static bool find_symbol(struct profctl_symbol *symbol, void *codes)
{
	const struct code *code = g_hash_table_lookup(codes, GUINT_TO_POINTER(symbol->module));
	struct kernel_function function;

	if (!kallsyms_find(code->symbols, symbol->offset, &function))
		return false;
	symbol->offset = function.offset;
	symbol->length = function.size;
	g_strlcpy(symbol->name, function.name, sizeof(symbol->name));
	return true;
}

static void list_module(void *id, void *code, void *modules)
{
	g_ptr_array_add(modules, &((struct code *)code)->module);
}

struct profile *tally_profile(const struct tally *tally, const struct profctl_status *status,
			      GError **error)
{
	const struct code_source source = { open_module, find_symbol, tally->codes };
	g_autoptr(GPtrArray) modules = g_ptr_array_new();
	struct dump dump = { .status = *status, .modules = modules, .nodes = tally->nodes };

	dump.status.ledger = tally->ledger;
	g_hash_table_foreach(tally->codes, list_module, modules);
	return capture_profile(&dump, &source, error);
}
