// SPDX-License-Identifier: MIT
#include "capture/dump.h"

#include <stdlib.h>
#include <string.h>

#define RECORD_ALIGNMENT 8

bool dump_fail(GError **error, const char *fault)
{
	return error_fail(error,
			  "the kernel module's dump is malformed (%s); "
			  "install the module and the program from the same release",
			  fault);
}

static bool add_module(struct dump *dump, const char *body, size_t size, GError **error)
{
	const struct profctl_module *info = (const void *)body;
	struct code_module *module;

	if (size < sizeof(*info) || info->size < sizeof(*info) || info->size >= size ||
	    info->build_id_size > sizeof(info->build_id))
		return dump_fail(error, "a code module's record has a wrong size");
	if (!memchr(body + info->size, '\0', size - info->size))
		return dump_fail(error, "a code module's name has no end");

	module = g_new(struct code_module, 1);
	module->info = *info;
	module->name = body + info->size;
	g_ptr_array_add(dump->modules, module);
	return true;
}

static bool add_node(struct dump *dump, char *body, size_t size, GError **error)
{
	struct profctl_node *node = (void *)body;

	if (size < sizeof(*node))
		return dump_fail(error, "a node is too short");
	if (node->parent > dump->nodes->len)
		return dump_fail(error, "a node comes before its parent");
	g_ptr_array_add(dump->nodes, node);
	return true;
}

static bool add_excerpt(struct dump *dump, char *body, size_t size, GError **error)
{
	struct profctl_excerpt *excerpt = (void *)body;

	if (size < sizeof(*excerpt) || excerpt->length > size - sizeof(*excerpt))
		return dump_fail(error, "an excerpt is cut short");
	g_ptr_array_add(dump->excerpts, excerpt);
	return true;
}

static bool add_description(struct dump *dump, char *body, size_t size, GError **error)
{
	struct profctl_description *info = (void *)body;

	if (size < sizeof(*info) || info->size < sizeof(*info) ||
	    (uint64_t)info->size + info->cgroup_size + info->arguments_size > size)
		return dump_fail(error, "a description is cut short");
	g_ptr_array_add(dump->descriptions, info);
	return true;
}

static bool add_slice(struct dump *dump, char *body, size_t size, GError **error)
{
	struct profctl_slice *slice = (void *)body;

	if (size < sizeof(*slice) || slice->size < sizeof(*slice) || slice->size > size ||
	    slice->size % RECORD_ALIGNMENT ||
	    slice->nr_counts > (size - slice->size) / sizeof(struct profctl_count))
		return dump_fail(error, "a slice's record has a wrong size");
	if (slice->end_ns < slice->start_ns || !dump->status.slice_ns)
		return dump_fail(error, "a slice has no place in time");
	for (uint32_t i = 0; i < slice->nr_counts; i++) {
		if (slice_counts(slice)[i].node > dump->nodes->len)
			return dump_fail(error, "a slice has ticks of an unknown node");
	}
	g_ptr_array_add(dump->slices, slice);
	return true;
}

static bool add_record(struct dump *dump, struct profctl_record *record, GError **error)
{
	size_t size = record->length - sizeof(*record);
	char *body = (char *)(record + 1);

	switch (record->type) {
	case PROFCTL_RECORD_STATUS:
		/* An earlier module's ends with the ledger. */
		if (size < offsetof(struct profctl_status, history_ns))
			return dump_fail(error, "the status is too short");
		memcpy(&dump->status, body, MIN(size, sizeof(dump->status)));
		dump->status.pmu_event.name[PROFCTL_EVENT_NAME_SIZE - 1] = '\0';
		return true;
	case PROFCTL_RECORD_MODULE:
		return add_module(dump, body, size, error);
	case PROFCTL_RECORD_NODE:
		return add_node(dump, body, size, error);
	case PROFCTL_RECORD_EXCERPT:
		return add_excerpt(dump, body, size, error);
	case PROFCTL_RECORD_DESCRIPTION:
		return add_description(dump, body, size, error);
	case PROFCTL_RECORD_SLICE:
		return add_slice(dump, body, size, error);
	default:
		return true;
	}
}

static bool add_records(struct dump *dump, size_t length, GError **error)
{
	for (size_t offset = 0; offset < length;) {
		struct profctl_record *record = (void *)((char *)dump->records + offset);

		if (length - offset < sizeof(*record) || record->length > length - offset)
			return dump_fail(error, "it is cut short");
		if (!record->length || record->length % RECORD_ALIGNMENT)
			return dump_fail(error, "a record has a wrong length");
		if (!add_record(dump, record, error))
			return false;
		offset += record->length;
	}
	return true;
}

struct dump *dump_parse(void *records, size_t length, GError **error)
{
	g_autoptr(Dump) dump = g_new0(struct dump, 1);

	dump->records = records;
	dump->modules = g_ptr_array_new_with_free_func(g_free);
	dump->nodes = g_ptr_array_new();
	dump->excerpts = g_ptr_array_new();
	dump->descriptions = g_ptr_array_new();
	dump->slices = g_ptr_array_new();
	return add_records(dump, length, error) ? g_steal_pointer(&dump) : NULL;
}

void dump_free(struct dump *dump)
{
	if (!dump)
		return;
	g_ptr_array_unref(dump->modules);
	g_ptr_array_unref(dump->nodes);
	g_ptr_array_unref(dump->excerpts);
	g_ptr_array_unref(dump->descriptions);
	g_ptr_array_unref(dump->slices);
	g_free(dump->added_nodes);
	free(dump->records);
	g_free(dump);
}
