// SPDX-License-Identifier: MIT
/* Growing a thread's names, tree and stack: what a start does only the first time. */
#include <errno.h>
#include <stdlib.h>

#include "libprofctl/timer/thread.h"

/* Small at first, since a program may run very many threads with a timer or two each. */
#define FIRST_CHUNK 512
#define LAST_CHUNK (256UL << 10)
#define FIRST_FRAMES 8

static void *lack_memory(void)
{
	static bool warned;

	profctl_timer_warn(&warned, "some timers are not counted, for lack of memory");
	errno = ENOMEM;
	return NULL;
}

/* Chunks are whole cache lines, so that no two threads write to the same one. */
void *profctl_timer_allocate(struct timer_thread *thread, size_t size)
{
	size = (size + sizeof(uint64_t) - 1) & -sizeof(uint64_t);
	if (size > (size_t)(thread->room_end - thread->room)) {
		size_t chunk = thread->chunk_size ?: FIRST_CHUNK;
		char *room;

		while (chunk < size)
			chunk *= 2;
		room = aligned_alloc(CACHE_LINE, chunk);
		if (!room)
			return lack_memory();
		thread->room = room;
		thread->room_end = room + chunk;
		thread->chunk_size = chunk < LAST_CHUNK ? 2 * chunk : chunk;
	}
	thread->room += size;
	return memset(thread->room - size, 0, size);
}

void *profctl_timer_add_record(struct timer_thread *thread, size_t size)
{
	struct journal_record *record = thread->rehearsal ? NULL : profctl_timer_journal_add(size);

	if (record)
		return record;
	record = profctl_timer_allocate(thread, size);
	if (record)
		record->size = size;
	return record;
}

struct timer_name *profctl_timer_add_name(struct timer_thread *thread, struct profctl_timer *timer)
{
	struct timer_name *name;
	bool recorded;

	profctl_timer_lock();
	recorded = thread->rehearsal || profctl_timer_record_name(timer);
	profctl_timer_unlock();
	name = recorded ? profctl_timer_allocate(thread, sizeof(*name) + timer->length + 1) : NULL;
	if (!name || !profctl_timer_table_add(&thread->names, timer->hash, name))
		return lack_memory();
	name->key = timer_key(timer->text, timer->length);
	name->timer = timer;
	name->next = thread->first_name;
	memcpy(name->text, timer->text, timer->length);
	shared_store(thread->first_name, name);
	return name;
}

static bool has_room_for_node(const struct timer_thread *thread, const struct timer_name *name)
{
	static bool warned_of_depth, warned_of_count;

	if (thread->current && thread->current->depth == TIMER_MAX_DEPTH)
		profctl_timer_warn(&warned_of_depth,
				   "timers nested over %d deep, such as '%.100s', are not counted; "
				   "is a stop missing?",
				   TIMER_MAX_DEPTH, name->text);
	else if (thread->nodes.count == TIMER_MAX_NODES)
		profctl_timer_warn(&warned_of_count,
				   "a thread has %d timers, so new ones such as '%.100s' are not "
				   "counted; use fewer names",
				   TIMER_MAX_NODES, name->text);
	else
		return true;
	errno = E2BIG;
	return false;
}

static void link_node(struct timer_thread *thread, struct timer_node *node)
{
	node->namesake = node->name->nodes;
	if (node->parent) {
		node->sibling = node->parent->children;
		shared_store(node->parent->children, node);
	}
	shared_store(node->name->nodes, node);
	shared_store(*thread->last_node, node);
	thread->last_node = &node->next;
}

static struct timer_node *add_node(struct timer_thread *thread, struct timer_name *name,
				   uint64_t region)
{
	size_t amounts = timers_nr_amounts(thread->meter.wanted) * sizeof(uint64_t);
	struct timer_node *node = profctl_timer_allocate(thread, sizeof(*node) + amounts);
	struct timers_node *record = profctl_timer_add_record(thread, sizeof(*record) + amounts);
	struct timer_node *parent = thread->current;

	if (!node || !record || !profctl_timer_table_add(&thread->nodes, region, node))
		return lack_memory();
	record->thread = thread->record->number;
	record->name = name->timer->number;
	record->number = thread->nodes.count;
	record->parent = parent ? parent->record->number : 0;
	record->region = region;
	record->min = UINT64_MAX;
	profctl_timer_publish(record, TIMERS_NODE);

	node->parent = parent;
	node->record = record;
	node->name = name;
	node->depth = parent ? parent->depth + 1 : 1;
	link_node(thread, node);
	return node;
}

struct timer_node *profctl_timer_find_node(struct timer_thread *thread, struct timer_name *name)
{
	struct timer_node *parent = thread->current, *node;
	uint64_t region = timer_mix(parent ? parent->record->region : 0, name->timer->hash) ?: 1;

	timer_table_for_each(&thread->nodes, region, node) {
		if (node->name == name && node->parent == parent)
			return node;
	}
	return has_room_for_node(thread, name) ? add_node(thread, name, region) : NULL;
}

bool profctl_timer_grow_stack(struct timer_thread *thread)
{
	size_t used = thread->frames ? thread->top - thread->frames + 1 : 0;
	size_t count = used ? 2 * used : FIRST_FRAMES;
	struct timer_frame *frames;
	static bool warned;

	if (count > TIMER_MAX_FRAMES) {
		profctl_timer_warn(
			&warned,
			"over a million starts await their stop, the last of '%.100s', so "
			"more are ignored; is a stop missing?",
			thread->top->name->text);
		errno = E2BIG;
		return false;
	}
	frames = aligned_alloc(CACHE_LINE, count * sizeof(*frames));
	if (!frames)
		return lack_memory();
	if (used)
		memcpy(frames, thread->frames, used * sizeof(*frames));
	else
		*frames = (struct timer_frame){};
	free(thread->frames);
	thread->frames = frames;
	thread->top = used ? frames + used - 1 : frames;
	thread->last_frame = frames + count - 1;
	return true;
}
