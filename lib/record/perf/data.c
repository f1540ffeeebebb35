// SPDX-License-Identifier: MIT
#include "perf/data.h"

#include <string.h>

#include "kmod/operands.h"
#include "perf/procfs.h"

#define DELETED " (deleted)"
#define REREAD_NS 50000000

static enum profctl_area area_of(const char *path)
{
	if (!strcmp(path, "[heap]"))
		return PROFCTL_AREA_HEAP;
	if (!strcmp(path, "[stack]"))
		return PROFCTL_AREA_STACK;
	return *path == '/' && strcmp(path, "//anon") ? PROFCTL_AREA_FILE : PROFCTL_AREA_ANONYMOUS;
}

void data_add_area(struct process *process, const struct record_map *map)
{
	struct region area = { map->start, map->end, .area = area_of(map->path) };

	if (area.area == PROFCTL_AREA_FILE) {
		const char *name = strrchr(map->path, '/') + 1;
		size_t length = strlen(name) -
				(g_str_has_suffix(name, DELETED) ? strlen(DELETED) : 0);

		memcpy(area.name, name, MIN(length, sizeof(area.name)));
	}
	process->has_heap |= area.area == PROFCTL_AREA_HEAP;
	process->may_have_heap |= area.area == PROFCTL_AREA_ANONYMOUS;
	regions_put(process->areas, &area);
}

static void add_if_new(const struct record_map *map, const struct record_map *anchor, void *process)
{
	const GArray *areas = ((struct process *)process)->areas;

	if (area_of(map->path) == PROFCTL_AREA_HEAP || !regions_find(areas, map->start) ||
	    !regions_find(areas, map->end - 1))
		data_add_area(process, map);
}

/*
 * No record tells of what was mapped before the recording, or of what mremap() has moved. And that of
 * the first brk() calls the heap anonymous.
 */
static const struct region *find_area(struct process *process, const struct record *record,
				      uint64_t address)
{
	const struct region *area = regions_find(process->areas, address);
	bool is_doubtful = !area || (area->area == PROFCTL_AREA_ANONYMOUS &&
				     process->may_have_heap && !process->has_heap);

	if (!is_doubtful || record->time < process->areas_read + REREAD_NS)
		return area;
	procfs_read_all_maps((pid_t)record->pid, (pid_t)record->tid, add_if_new, process);
	process->areas_read = record->time;
	process->may_have_heap = false;
	return regions_find(process->areas, address);
}

static const struct profctl_operand *find_operand(struct code *code, uint64_t offset)
{
	size_t size;
	const void *table = g_bytes_get_data(code_operands(code), &size);

	return profctl_operand_find(table, size, offset);
}

void data_add_labels(struct tasks *tasks, struct process *process, const struct record *record,
		     struct tick *tick)
{
	struct profctl_node *labels = tick->labels + tick->nr_labels;
	const struct record_sample *sample = &record->sample;
	const struct profctl_operand *operand;
	const struct region *area;
	struct code *code;
	uint64_t offset;

	if (sample->in_kernel || sample->user_abi != PERF_SAMPLE_REGS_ABI_64)
		return;
	code = tasks_resolve(tasks, process, sample->user_ip, record->time, &offset);
	operand = code ? find_operand(code, offset) : NULL;
	if (!operand)
		return;

	labels[1].kind = PROFCTL_NODE_DATA;
	labels[1].id = !!(operand->flags & PROFCTL_OPERAND_WRITES);
	labels[1].bias = sample->user_ip - offset;
	labels[1].value = profctl_operand_address(operand, (const __u64 *)sample->registers,
						  labels[1].bias);
	labels[0].kind = PROFCTL_NODE_AREA;
	tick->nr_labels += 2;
	if (operand->base == PROFCTL_UNWIND_SP) {
		labels[0].id = PROFCTL_AREA_STACK;
		return;
	}
	area = find_area(process, record, labels[1].value);
	if (area) {
		labels[0].id = area->area;
		memcpy(labels[0].comm, area->name, sizeof(area->name));
	}
}
