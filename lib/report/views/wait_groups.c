// SPDX-License-Identifier: MIT
#include "views/wait_groups.h"

#include <string.h>

#include "profile/hash.h"
#include "views/owners.h"

/* A thread that runs, or waits for what only work waits for, this part of its time is not idle. */
#define BUSY_ONE_IN 100

struct activity {
	int64_t all;
	int64_t busy;
};

struct growing_group {
	struct wait_group group;
	GHashTable *threads;
	GHashTable *wakers;
};

static void *thread_of(const struct sample *sample)
{
	return GSIZE_TO_POINTER(label_set_number(sample->labels, LABEL_TID) ?:
					label_set_number(sample->labels, LABEL_PID));
}

/* A read or a sleep that never ends is how some threads idle. One that ends is part of some work. */
static bool is_part_of_work(const struct sample *sample)
{
	static const char *const always[] = { REASON_CPU,    REASON_LOCK,    REASON_DISK,
					      REASON_MEMORY, REASON_STOPPED, NULL };
	static const char *const if_ended[] = { REASON_NETWORK, REASON_PIPE,  REASON_IO,
						REASON_SLEEP,	REASON_OTHER, NULL };
	const char *reason = label_set_text(sample->labels, LABEL_REASON);

	return !reason || g_strv_contains(always, reason) ||
	       (label_set_text(sample->labels, LABEL_WAKER) && g_strv_contains(if_ended, reason));
}

/* Of the whole profile: a filter does not make a thread idle. */
static GHashTable *find_activities(const struct selection *selection)
{
	GHashTable *activities = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const GPtrArray *samples = selection->profile->samples;

	for (unsigned int i = 0; i < samples->len; i++) {
		const struct sample *sample = samples->pdata[i];
		struct activity *activity = g_hash_table_lookup(activities, thread_of(sample));

		if (!activity) {
			activity = g_new0(struct activity, 1);
			g_hash_table_insert(activities, thread_of(sample), activity);
		}
		activity->all += sample->values[0];
		activity->busy += is_part_of_work(sample) ? sample->values[0] : 0;
	}
	return activities;
}

static bool is_idling(GHashTable *activities, const struct sample *sample)
{
	const struct activity *activity = g_hash_table_lookup(activities, thread_of(sample));

	/* Starting a thread takes a tick or two. */
	return !is_part_of_work(sample) && activity->busy <= activity->all / BUSY_ONE_IN + 2;
}

unsigned int wait_asker_level(const struct selection *selection, struct frames stack)
{
	unsigned int outside_kernel = 0;

	/* All native code below a script is there to serve it. */
	for (unsigned int level = 0; level < stack.depth && stack.frames[level]->module; level++) {
		const struct frame *frame = stack.frames[level];

		if (frame->module->mapping->kind == MAPPING_SCRIPT && frame->function &&
		    owners_of(selection, frame) != OWNER_STANDARD)
			return level;
	}
	for (unsigned int level = 0; level < stack.depth && stack.frames[level]->module; level++) {
		const struct frame *frame = stack.frames[level];

		if (owners_of(selection, frame) != OWNER_STANDARD)
			return level;
		outside_kernel += level == outside_kernel &&
				  mapping_is_kernel(frame->module->mapping);
	}
	return outside_kernel < stack.depth && stack.frames[outside_kernel]->module ?
		       outside_kernel :
		       0;
}

static guint group_hash(const void *key)
{
	const struct wait_group *group = key;

	return hash_pointer(hash_pointer(hash_pointer(group->state, group->frame), group->call),
			    group->reason);
}

static gboolean group_equal(const void *left, const void *right)
{
	return !memcmp(left, right, offsetof(struct wait_group, amount));
}

static guint waker_hash(const void *key)
{
	const struct wait_waker *waker = key;

	return hash_pointer(hash_pointer(0, waker->thread), waker->function);
}

static gboolean waker_equal(const void *left, const void *right)
{
	return !memcmp(left, right, offsetof(struct wait_waker, tid));
}

static void add_waker(struct growing_group *growing, const struct sample *sample, int64_t weight)
{
	struct wait_waker like = { label_set_text(sample->labels, LABEL_WAKER),
				   label_set_text(sample->labels, LABEL_WAKER_FUNCTION),
				   label_set_number(sample->labels, LABEL_WAKER_TID), 0 };
	struct wait_waker *waker = g_hash_table_lookup(growing->wakers, &like);

	if (!like.thread)
		return;
	if (!waker) {
		waker = g_memdup2(&like, sizeof(like));
		g_hash_table_add(growing->wakers, waker);
	}
	waker->tid = waker->tid == like.tid ? like.tid : 0;
	waker->weight += weight;
	if (waker->weight >= growing->group.waker.weight)
		growing->group.waker = *waker;
}

static void free_group(void *data)
{
	struct growing_group *growing = data;

	g_ptr_array_unref(growing->group.samples);
	leader_clear(&growing->group.own);
	g_hash_table_unref(growing->threads);
	g_hash_table_unref(growing->wakers);
	g_free(growing);
}

static void add_to_group(struct growing_group *growing, const struct selection *selection,
			 const struct sample *sample, struct frames stack)
{
	struct amount amount = selection_amount(selection, sample);
	struct wait_group *group = &growing->group;

	amount_add(&group->amount, amount);
	group->nr_threads += g_hash_table_add(growing->threads, thread_of(sample));
	g_ptr_array_add(group->samples, (void *)sample);
	leader_add(&group->own, owners_nearest(selection, stack), amount.weight);
	add_waker(growing, sample, amount.weight);
}

static int compare_groups(const void *left, const void *right)
{
	const struct wait_group *a = *(struct wait_group *const *)left,
				*b = *(struct wait_group *const *)right;

	if (a->is_idle != b->is_idle)
		return a->is_idle ? 1 : -1;
	return (a->amount.weight < b->amount.weight) - (a->amount.weight > b->amount.weight);
}

GPtrArray *wait_groups_of(struct selection *selection)
{
	g_autoptr(GHashTable) known = g_hash_table_new(group_hash, group_equal);
	g_autoptr(GHashTable) activities = find_activities(selection);
	GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);

	for (unsigned int i = 0; i < selection->samples->len; i++) {
		const struct sample *sample = selection->samples->pdata[i];
		struct frames stack = selection_stack(selection, sample);
		struct wait_group like = {
			.is_idle = is_idling(activities, sample),
			.state = state_of(sample->labels),
			.reason = label_set_text(sample->labels, LABEL_REASON),
			.call = label_set_text(sample->labels, LABEL_CALL),
			.frame = stack.frames[wait_asker_level(selection, stack)],
		};
		struct growing_group *growing = g_hash_table_lookup(known, &like);

		if (!growing) {
			like.samples = g_ptr_array_new();
			growing = g_new(struct growing_group, 1);
			*growing = (struct growing_group){
				like, g_hash_table_new(NULL, NULL),
				g_hash_table_new_full(waker_hash, waker_equal, g_free, NULL)
			};
			g_hash_table_add(known, growing);
			g_ptr_array_add(groups, growing);
		}
		add_to_group(growing, selection, sample, stack);
	}
	g_ptr_array_sort(groups, compare_groups);
	return groups;
}
