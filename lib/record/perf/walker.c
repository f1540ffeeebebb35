// SPDX-License-Identifier: MIT
#include "perf/walker.h"

#include "target/live_memory.h"
#include "perf/tick_table.h"
#include "target/proc.h"

#define MAX_INNER_TIDS 4096
/* Enough for a stack of the full depth, which a tick of the module has no time for. */
#define OPS_PER_FRAME 64
#define OPS_TO_START 4096

struct walker *walker_new(uint32_t depth)
{
	struct walker *walker = g_new0(struct walker, 1);

	walker->depth = depth;
	walker->inner_tids = g_hash_table_new(NULL, NULL);
	walker->added = g_new(struct profctl_frame, MAX(depth, 1));
	walker->frames = g_new(struct tick_frame, MAX(depth, 1));
	walker->machine.first = walker->added;
	return walker;
}

void walker_free(struct walker *walker)
{
	live_memory_free(walker->live);
	g_hash_table_unref(walker->inner_tids);
	g_free(walker->added);
	g_free(walker->frames);
	g_free(walker);
}

static uint32_t inner_tid(struct walker *walker, uint32_t pid, uint32_t tid)
{
	uint32_t inner =
		GPOINTER_TO_UINT(g_hash_table_lookup(walker->inner_tids, GUINT_TO_POINTER(tid)));

	if (inner)
		return inner;
	if (g_hash_table_size(walker->inner_tids) == MAX_INNER_TIDS)
		g_hash_table_remove_all(walker->inner_tids);
	inner = proc_inner_id((pid_t)pid, (pid_t)tid);
	g_hash_table_insert(walker->inner_tids, GUINT_TO_POINTER(tid), GUINT_TO_POINTER(inner));
	return inner;
}

void walker_start(struct walker *walker, struct profctl_excerpts *excerpts,
		  const struct process *process, uint32_t tid, struct profctl_unwind_memory *memory)
{
	profctl_machine_start(&walker->machine, excerpts,
			      profctl_mix(process->pid, process->started),
			      excerpts ? inner_tid(walker, process->pid, tid) : 0,
			      OPS_PER_FRAME * (int)walker->depth + OPS_TO_START);
	if (!excerpts)
		return;
	memory->live = walker->live = walker->live ?: live_memory_new();
	live_memory_open(memory->live, (pid_t)tid);
}
