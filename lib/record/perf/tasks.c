// SPDX-License-Identifier: MIT
/* No record tells of an unmapping. None is needed: code that runs there later was mapped anew. */
#include "perf/tasks.h"

#include <string.h>

#include "arch/cpu.h"
#include "base/clock.h"
#include "perf/data.h"
#include "perf/file.h"
#include "perf/procfs.h"

/* A thread still runs in the kernel after the record of its exit. */
#define LINGER_NS 200000000

static struct process *process_new(uint32_t pid, const char *comm, uint64_t started)
{
	struct process *process = g_new(struct process, 1);

	*process = (struct process){ .pid = pid,
				     .regions = regions_new(),
				     .areas = regions_new(),
				     .started = started };
	memcpy(process->comm, comm, sizeof(process->comm));
	return process;
}

static void free_thread(void *data)
{
	struct thread *thread = data;
	struct process *process = thread->process;

	g_free(thread);
	if (--process->nr_threads)
		return;
	g_array_unref(process->regions);
	g_array_unref(process->areas);
	code_unref(process->anonymous);
	description_clear(&process->description);
	g_free(process);
}

static struct thread *add_thread(struct tasks *tasks, struct process *process, uint32_t tid,
				 const char *comm)
{
	struct thread *thread = g_new(struct thread, 1);

	*thread = (struct thread){ .tid = tid, .process = process };
	memcpy(thread->comm, comm, sizeof(thread->comm));
	process->nr_threads++;
	g_rw_lock_writer_lock(&tasks->lock);
	g_hash_table_insert(tasks->threads, GUINT_TO_POINTER(tid), thread);
	g_rw_lock_writer_unlock(&tasks->lock);
	return thread;
}

struct thread *tasks_look_up(const struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = g_hash_table_lookup(tasks->threads, GUINT_TO_POINTER(tid));

	return thread && thread->process->pid == pid ? thread : NULL;
}

static struct code *anonymous_code(struct tasks *tasks, struct process *process)
{
	if (!process->anonymous)
		g_atomic_pointer_set(&process->anonymous,
				     code_of_anonymous(tasks->codes, (pid_t)process->pid,
						       process->comm, process->started));
	return process->anonymous;
}

/* Compilers that keep writing and executing apart map a nameless file twice, shared. */
static bool is_anonymous(const struct record_map *map)
{
	const char *path = map->path;

	return *path != '/' || !strcmp(path, "//anon") ||
	       g_str_has_prefix(path, "/anon_hugepage") ||
	       (map->shared && g_str_has_suffix(path, " (deleted)"));
}

/* Copies are in anonymous memory, in a file without a name such as a memfd, or on hugetlbfs. */
static bool may_be_copy(const struct record_map *map)
{
	return is_anonymous(map) || map->hugetlb || g_str_has_suffix(map->path, " (deleted)");
}

static bool is_mapped_by(const struct code *file, const struct record_map *map)
{
	return file->identity[0] == map->device && file->identity[1] == map->inode;
}

/* NULL unless @map takes the place of a file's text, or of what may be a copy of it. */
static struct moved *suspect_move(const struct process *process, const struct record_map *map)
{
	const GArray *regions = process->regions;

	if (!may_be_copy(map))
		return NULL;
	for (guint i = regions_first_after(regions, map->start); i < regions->len; i++) {
		const struct region *old = &g_array_index(regions, struct region, i);

		if (old->start >= map->end)
			break;
		if (old->moved && !old->moved->differs)
			return moved_new(map, (pid_t)process->pid, old->moved->origin,
					 old->moved->memory.bias);
		if (old->code && old->code->module.info.kind == PROFCTL_MODULE_FILE &&
		    !is_mapped_by(old->code, map))
			return moved_new(map, (pid_t)process->pid, old->code, old->bias);
	}
	return NULL;
}

/* Takes @moved over, which may be NULL. */
static void add_map(struct tasks *tasks, struct process *process, const struct record_map *map,
		    struct moved *moved, uint64_t time)
{
	struct region region = { .start = map->start, .end = map->end, .moved = moved };
	const struct code_history *history = tasks->codes->history;

	if (!strcmp(map->path, "[vdso]")) {
		region.code = history ? history->code_of_map(map, time, history->data) :
					code_of_vdso(tasks->codes, map->start <= UINT32_MAX);
		region.bias = map->start;
		/* The vDSO is the last mapping that exec makes. */
		process->in_exec = false;
	} else if (is_anonymous(map)) {
		/* Describe the anonymous code now, while /proc still has the process. */
		anonymous_code(tasks, process);
	} else {
		region.code = history ? history->code_of_map(map, time, history->data) :
					code_of_file(tasks->codes, (pid_t)process->pid, map, time);
		region.bias = map->start - map->offset;
	}
	g_rw_lock_writer_lock(&tasks->lock);
	regions_put(process->regions, &region);
	g_rw_lock_writer_unlock(&tasks->lock);
}

struct reading {
	struct tasks *tasks;
	struct process *process;
};

static void add_read_map(const struct record_map *map, const struct record_map *anchor, void *data)
{
	const struct reading *reading = data;
	struct process *process = reading->process;
	struct moved *moved = NULL;

	if (!strcmp(map->path, ARCH_GATE_MAPPING))
		return;
	if (anchor) {
		struct code *origin = code_of_file(reading->tasks->codes, (pid_t)process->pid,
						   anchor, process->started);

		moved = moved_new(map, (pid_t)process->pid, origin, anchor->start - anchor->offset);
		code_unref(origin);
	}
	add_map(reading->tasks, process, map, moved, process->started);
}

/*
 * Reads a process from /proc. Older records may still be applied to it afterwards; applied in
 * order, they end in the same mappings.
 */
static struct thread *read_process(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	char comm[PROFCTL_COMM_SIZE] = "";
	bool exists = procfs_read_comm((pid_t)pid, (pid_t)pid, comm);
	struct process *process = process_new(pid, comm, clock_ns(CLOCK_MONOTONIC));
	struct thread *leader = add_thread(tasks, process, pid, comm);

	procfs_read_maps((pid_t)pid, (pid_t)tid, add_read_map, &(struct reading){ tasks, process });
	process->known_since = clock_ns(CLOCK_MONOTONIC);
	if (!exists)
		leader->exited = process->started;
	return leader;
}

static struct thread *add_unknown_process(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	static const char nameless[PROFCTL_COMM_SIZE];

	if (tasks->codes->history)
		return add_thread(tasks, process_new(pid, nameless, 0), pid, nameless);
	return read_process(tasks, pid, tid);
}

struct thread *tasks_find(struct tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct thread *thread = tasks_look_up(tasks, pid, tid), *leader;

	if (thread)
		return thread;
	leader = tasks_look_up(tasks, pid, pid) ?: add_unknown_process(tasks, pid, tid);
	if (tid == pid)
		return leader;
	thread = add_thread(tasks, leader->process, tid, leader->comm);
	if (!tasks->codes->history && !procfs_read_comm((pid_t)pid, (pid_t)tid, thread->comm))
		thread->exited = clock_ns(CLOCK_MONOTONIC);
	return thread;
}

static void apply_fork(struct tasks *tasks, const struct record *record)
{
	const struct thread *parent = tasks_find(tasks, record->parent.pid, record->parent.tid);
	struct process *process = parent->process;

	if (record->pid != record->parent.pid) {
		/* What the parent had then is not known, so the child has to be read for itself. */
		if (record->time < process->known_since) {
			g_rw_lock_writer_lock(&tasks->lock);
			g_hash_table_remove(tasks->threads, GUINT_TO_POINTER(record->tid));
			g_rw_lock_writer_unlock(&tasks->lock);
			tasks_find(tasks, record->pid, record->tid);
			return;
		}
		process = process_new(record->pid, parent->comm, record->time);
		process->description = description_inherit(&parent->process->description);
		regions_copy(process->regions, parent->process->regions);
		regions_copy(process->areas, parent->process->areas);
		process->may_have_heap = true;
	}
	add_thread(tasks, process, record->tid, parent->comm);
}

static gboolean is_in_process(void *tid, void *thread, void *pid)
{
	return ((struct thread *)thread)->process->pid == GPOINTER_TO_UINT(pid);
}

static void apply_exec(struct tasks *tasks, const struct record *record)
{
	const struct thread *old = tasks_look_up(tasks, record->pid, record->pid);
	struct process *process = process_new(record->pid, record->comm, record->time);

	/* A thread that execs takes its leader's number, and no record ends its own. */
	g_rw_lock_writer_lock(&tasks->lock);
	if (old && old->process->nr_threads > 1)
		g_hash_table_foreach_remove(tasks->threads, is_in_process,
					    GUINT_TO_POINTER(record->pid));
	g_rw_lock_writer_unlock(&tasks->lock);
	process->in_exec = true;
	add_thread(tasks, process, record->pid, record->comm);
}

static void apply_rename(struct thread *thread, const char *comm)
{
	memcpy(thread->comm, comm, sizeof(thread->comm));
	if (thread->tid != thread->process->pid)
		return;
	memcpy(thread->process->comm, comm, sizeof(thread->comm));
	thread->process->description.is_settled = false;
}

void tasks_apply(struct tasks *tasks, const struct record *record)
{
	struct thread *thread;

	/* 0 stands for all that are outside this PID namespace, and for the kernel's own code. */
	if (!record->pid && record->type != RECORD_GAP)
		return;
	/* Records were lost around this one, and a lost one may have undone it. */
	if (record->time < tasks->gap_end && record->type != RECORD_GAP &&
	    record->type != RECORD_EXIT)
		return;
	switch (record->type) {
	case RECORD_MAP:
		thread = tasks_find(tasks, record->pid, record->tid);
		if (tasks->codes->config->flags & PROFCTL_DATA)
			data_add_area(thread->process, &record->map);
		if (record->map.is_data)
			break;
		/* Only the memory of a live process can prove that text was moved. */
		add_map(tasks, thread->process, &record->map,
			tasks->codes->history ? NULL : suspect_move(thread->process, &record->map),
			record->time);
		break;
	case RECORD_FORK:
		apply_fork(tasks, record);
		break;
	case RECORD_EXEC:
		apply_exec(tasks, record);
		break;
	case RECORD_RENAME:
		apply_rename(tasks_find(tasks, record->pid, record->tid), record->comm);
		break;
	case RECORD_EXIT:
		thread = tasks_look_up(tasks, record->pid, record->tid);
		if (thread)
			thread->exited = record->time;
		break;
	default:
		tasks->gap_end = MAX(tasks->gap_end, record->gap_end);
		g_rw_lock_writer_lock(&tasks->lock);
		g_hash_table_remove_all(tasks->threads);
		g_rw_lock_writer_unlock(&tasks->lock);
	}
}

static gboolean is_long_gone(void *tid, void *value, void *time)
{
	const struct thread *thread = value;

	/* The leader is how the others of its process are found. */
	return thread->exited && thread->exited + LINGER_NS < *(uint64_t *)time &&
	       (thread->tid != thread->process->pid || thread->process->nr_threads == 1);
}

void tasks_sweep(struct tasks *tasks, uint64_t time)
{
	if (time < tasks->swept + LINGER_NS)
		return;
	g_rw_lock_writer_lock(&tasks->lock);
	g_hash_table_foreach_remove(tasks->threads, is_long_gone, &time);
	g_rw_lock_writer_unlock(&tasks->lock);
	tasks->swept = time;
}

struct code *tasks_resolve(struct tasks *tasks, struct process *process, uint64_t address,
			   uint64_t time, uint64_t *offset)
{
	const struct region *region = regions_find(process->regions, address);

	if (!region || time < process->known_since)
		return NULL;
	if (region->moved && moved_holds(region->moved, (pid_t)process->pid, address, time)) {
		*offset = address - region->moved->text.bias;
		return region->moved->origin;
	}
	*offset = address - region->bias;
	return region->code ?: anonymous_code(tasks, process);
}

struct code *tasks_peek(const struct process *process, uint64_t address, uint64_t *offset)
{
	const struct region *region = regions_find(process->regions, address);

	if (!region)
		return NULL;
	if (region->moved && address - region->moved->text.start < region->moved->text.length) {
		*offset = address - region->moved->text.bias;
		return region->moved->origin;
	}
	*offset = address - region->bias;
	return region->code ?: g_atomic_pointer_get((struct code **)&process->anonymous);
}

void tasks_init(struct tasks *tasks, struct codes *codes)
{
	*tasks = (struct tasks){ .codes = codes,
				 .threads = g_hash_table_new_full(NULL, NULL, NULL, free_thread) };
	g_rw_lock_init(&tasks->lock);
}

void tasks_destroy(struct tasks *tasks)
{
	g_hash_table_unref(tasks->threads);
	g_rw_lock_clear(&tasks->lock);
}
