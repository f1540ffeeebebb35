// SPDX-License-Identifier: MIT
/* --jvm=gc. The JVM tells of collections while it is stopped, so never of two at once. */
#include "jvm/agent.h"

static struct jvm_collection *under_way;

static void JNICALL on_start(jvmtiEnv *jvmti)
{
	under_way = journal_add(sizeof(*under_way));
	if (!under_way)
		return;
	under_way->start_ns = events_now();
	journal_publish(under_way, JVM_COLLECTION);
}

static void JNICALL on_finish(jvmtiEnv *jvmti)
{
	if (under_way)
		under_way->end_ns = events_now();
	under_way = NULL;
}

const struct part gc_part = {
	.name = "garbage collections",
	.feature = JVM_GC,
	.capabilities = { .can_generate_garbage_collection_events = 1 },
	.callbacks = { .GarbageCollectionStart = on_start, .GarbageCollectionFinish = on_finish },
	.events = { JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH },
};
