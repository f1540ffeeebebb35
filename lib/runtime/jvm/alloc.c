// SPDX-License-Identifier: MIT
/* --jvm=alloc. An object's tag holds its site and its size, which is all that its deletion needs. */
#include <sys/param.h>

#include "jvm/agent.h"

#define OBJECT_ALIGNMENT 8

static uint32_t find_line(jvmtiEnv *jvmti, const jvmtiFrameInfo *frame)
{
	jvmtiLineNumberEntry *table, best = { .start_location = -1 };
	jint count;

	if ((*jvmti)->GetLineNumberTable(jvmti, frame->method, &count, &table))
		return 0;
	for (jint i = 0; i < count; i++) {
		if (table[i].start_location <= frame->location &&
		    table[i].start_location > best.start_location)
			best = table[i];
	}
	agent_free(jvmti, table);
	return best.line_number;
}

static uint32_t intern_place(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frame)
{
	uint32_t key[] = { journal_ref(names_method(jvmti, jni, frame->method)), frame->location };
	struct jvm_place *place = journal_intern(JVM_PLACE, key, sizeof(key), sizeof(*place));

	if (place && !place->has_line) {
		place->line = find_line(jvmti, frame);
		place->has_line = true;
	}
	return journal_ref(place);
}

static uint32_t intern_stack(jvmtiEnv *jvmti, JNIEnv *jni)
{
	jvmtiFrameInfo frames[JVM_STACK_DEPTH + 1];
	struct {
		uint16_t is_cut;
		uint16_t depth;
		uint32_t places[JVM_STACK_DEPTH];
	} key;
	size_t size;
	jint count;

	if ((*jvmti)->GetStackTrace(jvmti, NULL, 0, JVM_STACK_DEPTH + 1, frames, &count))
		count = 0;
	key.is_cut = count > JVM_STACK_DEPTH;
	key.depth = MIN(count, JVM_STACK_DEPTH);
	for (size_t i = 0; i < key.depth; i++)
		key.places[i] = intern_place(jvmti, jni, &frames[i]);
	size = (char *)&key.places[key.depth] - (char *)&key;
	return journal_ref(
		journal_intern(JVM_STACK, &key, size, sizeof(struct journal_record) + size));
}

static void count_object(struct jvm_amount *amount, int64_t bytes)
{
	journal_count(&amount->count, 1);
	journal_count(&amount->bytes, bytes);
}

static void JNICALL on_allocated(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object,
				 jclass class, jlong size)
{
	struct jvm_site_key key = { .thread = events_thread_label() };
	jvmtiPhase phase;
	char name[NAME_SIZE];
	struct jvm_site *site;

	/* While the JVM sets itself up, it tells neither class nor stack. */
	if ((*jvmti)->GetPhase(jvmti, &phase) || phase != JVMTI_PHASE_LIVE)
		return;
	key.stack = intern_stack(jvmti, jni);
	names_class(jvmti, class, name);
	key.class_name = journal_text(name);
	site = journal_intern(JVM_SITE, &key, sizeof(key), sizeof(*site));
	if (!site)
		return;
	count_object(&site->allocated, size);
	(*jvmti)->SetTag(jvmti, object,
			 (jlong)((uint64_t)journal_ref(site) << 32 | size / OBJECT_ALIGNMENT));
}

static void JNICALL on_freed(jvmtiEnv *jvmti, jlong tag)
{
	struct jvm_site *site = journal_at((uint64_t)tag >> 32);

	count_object(&site->freed, (int64_t)(uint32_t)tag * OBJECT_ALIGNMENT);
}

/* The JVM tells of deletions some time after the collection. This makes it catch up. */
static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
	(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
}

static jint sample_every_object(jvmtiEnv *jvmti, const jvmtiCapabilities *offer)
{
	return (*jvmti)->SetHeapSamplingInterval(jvmti, 0);
}

const struct part alloc_part = {
	.name = "allocations",
	.feature = JVM_ALLOC,
	.since_java = 11,
	.capabilities = { .can_generate_sampled_object_alloc_events = 1,
			  .can_generate_object_free_events = 1,
			  .can_tag_objects = 1,
			  .can_get_line_numbers = 1,
			  .can_get_source_file_name = 1 },
	.callbacks = { .SampledObjectAlloc = on_allocated,
		       .ObjectFree = on_freed,
		       .VMDeath = on_death },
	.events = { JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, JVMTI_EVENT_OBJECT_FREE,
		    JVMTI_EVENT_VM_DEATH },
	.extend = sample_every_object,
};
