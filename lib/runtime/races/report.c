// SPDX-License-Identifier: MIT
/*
 * Copies a report into the journal, through the interface that the sanitizer has for debuggers.
 * An index past a report's count would end the program there.
 */
#include <link.h>
#include <string.h>
#include <sys/param.h>

#include "races/sanitizer.h"

/* The sanitizer keeps no more of an earlier access or an allocation. */
#define MAX_DEPTH 256
/* One more tells that a stack is cut. */
#define TRACE_ROOM (MAX_DEPTH + 1)

typedef int get_data_fn(void *report, const char **kind, int *count, int *stacks, int *accesses,
			int *locations, int *mutexes, int *threads, int *lockers, void **sleep,
			size_t room);
typedef int get_stack_fn(void *report, size_t index, void **trace, size_t room);
typedef int get_mop_fn(void *report, size_t index, int *thread, void **address, int *bytes,
		       int *is_write, int *is_atomic, void **trace, size_t room);
typedef int get_loc_fn(void *report, size_t index, const char **storage, void **global,
		       uintptr_t *block, uintptr_t *size, int *thread, int *fd, int *suppressible,
		       void **trace, size_t room);
typedef int get_mutex_fn(void *report, size_t index, uintptr_t *id, void **address,
			 int *is_destroyed, void **trace, size_t room);
typedef int get_thread_fn(void *report, size_t index, int *thread, uint64_t *tid, int *is_running,
			  const char **name, int *parent, void **trace, size_t room);
typedef int get_unique_tid_fn(void *report, size_t index, int *thread);

#define TSAN(function, type, ...) (((type *)sanitizer.functions[function])(__VA_ARGS__))

struct reading {
	void *report;
	int stacks, accesses, locations, mutexes, threads, lockers;
	struct race_report *saved;
	/* Where the accesses meet, or the mutex; or 0. */
	uintptr_t address;
	void *trace[TRACE_ROOM];
};

/* The sanitizer does not say how many frames it has copied, so each call starts from zeros. */
static void **empty_trace(struct reading *reading)
{
	return memset((void *)reading->trace, 0, sizeof(reading->trace));
}

static uint32_t save_trace(const struct reading *reading)
{
	unsigned int room = MIN(__atomic_load_n(&races_depth, __ATOMIC_RELAXED) ?: MAX_DEPTH,
				MAX_DEPTH);
	union {
		struct journal_stack stack;
		char room[offsetof(struct journal_stack, frames[MAX_DEPTH])];
	} like;
	unsigned int depth;
	size_t size;

	for (depth = 0; depth < room && reading->trace[depth]; depth++)
		like.stack.frames[depth] = events_return_frame(reading->trace[depth]);
	if (!depth)
		return 0;
	like.stack.depth = depth;
	like.stack.end = reading->trace[depth] ? JOURNAL_STACK_CUT : JOURNAL_STACK_COMPLETE;
	size = offsetof(struct journal_stack, frames[depth]);
	return journal_ref(journal_intern(JOURNAL_STACK, like.room + sizeof(struct journal_record),
					  size - sizeof(struct journal_record), size));
}

static struct race_stack *save_part(struct reading *reading, enum race_part which, int thread)
{
	struct race_stack *part = &reading->saved->parts[which];

	*part = (struct race_stack){ RACE_PRESENT, save_trace(reading), .thread = thread };
	return part;
}

static void read_accesses(struct reading *reading)
{
	for (int i = 0; i < MIN(reading->accesses, 2); i++) {
		int thread, bytes, is_write, is_atomic;
		struct race_stack *part;
		void *address;

		TSAN(TSAN_GET_MOP, get_mop_fn, reading->report, i, &thread, &address, &bytes,
		     &is_write, &is_atomic, empty_trace(reading), TRACE_ROOM);
		part = save_part(reading, RACE_PART_THIS + i, thread);
		part->flags |= RACE_ACCESS | (is_write ? RACE_WRITE : 0) |
			       (is_atomic ? RACE_ATOMIC : 0);
		part->bytes = bytes;
		reading->address = MAX(reading->address, (uintptr_t)address);
	}
}

/* Of a cycle of locks, with one stack or two for each step, these are the first two steps. */
static void read_calls(struct reading *reading)
{
	int stride = reading->lockers ? MAX(reading->stacks / reading->lockers, 1) : 1;

	for (int i = 0; i < 2 && i * stride < reading->stacks; i++) {
		int thread = RACE_NO_THREAD;

		if (i < reading->lockers)
			TSAN(TSAN_GET_UNIQUE_TID, get_unique_tid_fn, reading->report, i, &thread);
		TSAN(TSAN_GET_STACK, get_stack_fn, reading->report, (size_t)i * stride,
		     empty_trace(reading), TRACE_ROOM);
		save_part(reading, RACE_PART_THIS + i, thread);
	}
	if (reading->mutexes == 1) {
		int is_destroyed;
		void *address;
		uintptr_t id;

		TSAN(TSAN_GET_MUTEX, get_mutex_fn, reading->report, 0, &id, &address, &is_destroyed,
		     empty_trace(reading), TRACE_ROOM);
		reading->address = (uintptr_t)address;
	}
}

/* The sanitizer knows of a global only if it can name it, and gives no name. record has symbols. */
static void find_global(struct reading *reading)
{
	struct dl_find_object object;

	if (!reading->address || _dl_find_object((void *)reading->address, &object))
		return;
	reading->saved->storage = RACE_STORAGE_GLOBAL;
	reading->saved->place = reading->address - object.dlfo_link_map->l_addr;
	reading->saved->module_frame = events_frame(object.dlfo_link_map->l_ld);
}

static void read_location(struct reading *reading)
{
	struct race_report *saved = reading->saved;
	int thread = RACE_NO_THREAD, fd = 0, suppressible;
	uintptr_t block = 0, size = 0;
	const char *storage = "";
	void *global;

	if (reading->locations)
		TSAN(TSAN_GET_LOC, get_loc_fn, reading->report, 0, &storage, &global, &block, &size,
		     &thread, &fd, &suppressible, empty_trace(reading), TRACE_ROOM);
	for (enum race_storage each = RACE_STORAGE_HEAP; each < NR_RACE_STORAGES; each++) {
		if (!strcmp(storage, race_storage_name(each)))
			saved->storage = each;
	}
	if (!saved->storage) {
		find_global(reading);
		return;
	}
	save_part(reading, RACE_PART_ORIGIN, thread);
	saved->block_size = size;
	saved->place = saved->storage == RACE_STORAGE_HEAP ? reading->address - block :
							     (uint64_t)fd;
}

/* Its name goes to each part that it ran, and where it was created becomes a part. */
static void read_thread(struct reading *reading, int index)
{
	struct race_stack *parts = reading->saved->parts;
	int thread, is_running, parent;
	const char *name;
	uint64_t tid;

	TSAN(TSAN_GET_THREAD, get_thread_fn, reading->report, index, &thread, &tid, &is_running,
	     &name, &parent, empty_trace(reading), TRACE_ROOM);
	/* A report of a thread that was never joined has nothing else. */
	if (!parts[RACE_PART_THIS].flags)
		save_part(reading, RACE_PART_THIS, thread);
	else if (parts[RACE_PART_THIS].thread == thread && *reading->trace)
		save_part(reading, RACE_PART_THREAD, thread);
	if (parts[RACE_PART_OTHER].flags && parts[RACE_PART_OTHER].thread == thread &&
	    *reading->trace)
		save_part(reading, RACE_PART_OTHER_THREAD, thread);
	for (struct race_stack *part = parts; part < parts + NR_RACE_PARTS; part++) {
		if (!part->flags || part->thread != thread)
			continue;
		part->tid = tid;
		part->thread_name = name && *name ? journal_text(name) : 0;
	}
}

void races_on_report(void *report)
{
	struct reading reading = { report, .saved = journal_add(sizeof(struct race_report)) };
	const char *kind;
	int count;

	if (!reading.saved)
		return;
	TSAN(TSAN_GET_DATA, get_data_fn, report, &kind, &count, &reading.stacks, &reading.accesses,
	     &reading.locations, &reading.mutexes, &reading.threads, &reading.lockers,
	     empty_trace(&reading), TRACE_ROOM);
	reading.saved->kind = journal_text(kind);
	if (reading.accesses)
		read_accesses(&reading);
	else
		read_calls(&reading);
	read_location(&reading);
	for (int i = 0; i < reading.threads; i++)
		read_thread(&reading, i);
	journal_publish(reading.saved, JOURNAL_RACE_REPORT);
}

bool races_on_verdict(void *report, bool is_suppressed)
{
	const int64_t key = 0;
	struct race_suppressed *suppressed = NULL;

	if (is_suppressed)
		suppressed = journal_intern(JOURNAL_RACE_SUPPRESSED, &key, sizeof(key),
					    sizeof(*suppressed));
	else if (!sanitizer.has_report_hook)
		races_on_report(report);
	if (suppressed)
		journal_count(&suppressed->reports, 1);
	return is_suppressed;
}
