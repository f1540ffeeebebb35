// SPDX-License-Identifier: MIT
/*
 * A virtual thread leaves its carrier in the middle of its calls, and may come back on another. So
 * its track is kept in JVMTI's storage for the thread, which goes where the thread goes.
 *
 * There may be a million. So a track starts with a small stack, borrows its carrier's cache, and is
 * handed on when its thread ends; and all count in one tree, unless threads are to be told apart.
 */
#include "jvm/virtual.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What Java 21 added to JVMTI. The headers at hand may be older. */
#define EVENT_VIRTUAL_THREAD_START 87
#define EVENT_VIRTUAL_THREAD_END 88
#define CAN_SUPPORT_VIRTUAL_THREADS 44 /* the number of its bit */

#define FIRST_ROOM 16

/* They are in the order of their events. */
union callbacks {
	jvmtiEventCallbacks known;
	jvmtiEventThreadStart by_event[EVENT_VIRTUAL_THREAD_END - JVMTI_MIN_EVENT_TYPE_VAL + 1];
};

union capabilities {
	jvmtiCapabilities known;
	uint64_t first_bits;
};

/* In the storage of a virtual thread that has made no traced call yet. A platform thread has NULL. */
static struct track untraced;

static bool has_virtual_threads;
static uint32_t last_tid = JVM_VIRTUAL_TID_BASE;

/* Not a pthread mutex, which --locks would take for one of the program's. It guards the rest. */
static bool is_locked;
static struct track *idle;
static struct node *common_root;

static void lock(void)
{
	while (__atomic_exchange_n(&is_locked, true, __ATOMIC_ACQUIRE))
		sched_yield();
}

static void unlock(void)
{
	__atomic_store_n(&is_locked, false, __ATOMIC_RELEASE);
}

static void make_room(struct track *track)
{
	size_t depth = track->top - track->stack;
	size_t room = MIN(MAX(2 * depth, FIRST_ROOM), TRACK_DEPTH);
	struct call *stack;

	if (depth == room || track->overflow)
		return;
	stack = reallocarray(track->stack, room + 1, sizeof(*stack));
	if (!stack)
		return;
	track->stack = stack;
	track->top = stack + depth;
	track->last = stack + room;
}

static struct track *take_track(void)
{
	struct track *track;

	lock();
	track = idle;
	if (track)
		idle = track->next;
	unlock();
	if (track)
		return track;
	track = calloc(1, sizeof(*track));
	if (track)
		make_room(track);
	if (track && track->stack)
		return track;
	free(track);
	journal_warn("A virtual thread's calls were not recorded: there was no memory for them.");
	return NULL;
}

static void give_back(struct track *track)
{
	lock();
	track->next = idle;
	idle = track;
	unlock();
}

static uint32_t add_thread(jvmtiEnv *jvmti, jthread thread)
{
	struct journal_thread *record = journal_add(sizeof(*record));
	jvmtiThreadInfo info = {};

	if (!record)
		return 0;
	record->tid = __atomic_add_fetch(&last_tid, 1, __ATOMIC_RELAXED);
	(*jvmti)->GetThreadInfo(jvmti, thread, &info);
	memccpy(record->name, info.name && *info.name ? info.name : "[virtual]", '\0',
		sizeof(record->name) - 1);
	agent_free(jvmti, info.name);
	journal_publish(record, JOURNAL_THREAD);
	return journal_ref(record);
}

static bool plant(struct track *track, uint32_t label)
{
	if (label)
		return track_plant(track, label);
	if (track->shares_tree)
		return true;
	if (!track_plant(track, 0))
		return false;
	lock();
	common_root = common_root ?: track->stack->node;
	track->stack->node = common_root;
	unlock();
	track->shares_tree = true;
	return true;
}

static struct track *start_track(jvmtiEnv *jvmti, jthread thread)
{
	bool by_thread = events_thread_label();
	uint32_t record = by_thread || track_logs_calls ? add_thread(jvmti, thread) : 0;
	struct track *track = take_track();

	if (!track)
		return NULL;
	if (!plant(track, by_thread ? record : 0)) {
		give_back(track);
		return NULL;
	}
	track->log = (struct log){ .thread = record };
	(*jvmti)->SetThreadLocalStorage(jvmti, NULL, track);
	return track;
}

static struct track *stored_track(jvmtiEnv *jvmti)
{
	void *stored = NULL;

	(*jvmti)->GetThreadLocalStorage(jvmti, NULL, &stored);
	return stored;
}

struct track *virtual_track(jvmtiEnv *jvmti, jthread thread, struct track *carrier)
{
	struct track *track;

	if (!__atomic_load_n(&has_virtual_threads, __ATOMIC_RELAXED))
		return carrier;
	track = stored_track(jvmti);
	if (!track)
		return carrier;
	if (track == &untraced)
		track = start_track(jvmti, thread);
	if (!track)
		return NULL;
	track->cache = carrier->cache;
	if (track->top == track->last)
		make_room(track);
	return track;
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	__atomic_store_n(&has_virtual_threads, true, __ATOMIC_RELAXED);
	(*jvmti)->SetThreadLocalStorage(jvmti, NULL, &untraced);
}

static void JNICALL on_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	struct track *track = stored_track(jvmti);

	if (!track || track == &untraced)
		return;
	(*jvmti)->SetThreadLocalStorage(jvmti, NULL, &untraced);
	track_clear(track);
	give_back(track);
}

jint virtual_enable(jvmtiEnv *jvmti, const jvmtiCapabilities *offer,
		    const jvmtiEventCallbacks *callbacks)
{
	union capabilities offered = { *offer }, wanted = {};
	union callbacks all;

	wanted.first_bits = offered.first_bits & 1ULL << CAN_SUPPORT_VIRTUAL_THREADS;
	if (!wanted.first_bits)
		return JVMTI_ERROR_NONE;
	memset(&all, 0, sizeof(all));
	all.known = *callbacks;
	all.by_event[EVENT_VIRTUAL_THREAD_START - JVMTI_MIN_EVENT_TYPE_VAL] = on_start;
	all.by_event[EVENT_VIRTUAL_THREAD_END - JVMTI_MIN_EVENT_TYPE_VAL] = on_end;
	return (*jvmti)->AddCapabilities(jvmti, &wanted.known)			   ?:
		       (*jvmti)->SetEventCallbacks(jvmti, &all.known, sizeof(all)) ?:
		       (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, EVENT_VIRTUAL_THREAD_START, NULL) ?:
		       (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
							  EVENT_VIRTUAL_THREAD_END, NULL);
}
