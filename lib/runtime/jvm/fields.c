// SPDX-License-Identifier: MIT
/*
 * --jvm=fields: one walk of the reachable heap as the JVM ends. The walk may not call the JVM, so
 * it counts by numbers, which are given names afterwards.
 *
 * A class's tag holds its number. That of any object has REACHED once it has been counted.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/field_index.h"

#define REACHED (1LL << 32)

/* Classes are numbered from 1. One that was loaded after they were listed has number 0. */
struct holding_key {
	uint32_t kind; /* jvmtiHeapReferenceKind */
	uint32_t holder;
	uint32_t field;
	uint32_t held;
};

struct holding {
	struct holding_key key;
	struct jvm_amount references;
};

struct walk {
	jvmtiEnv *jvmti;
	JNIEnv *jni;
	jclass *classes;
	jint nr_classes;
	struct jvm_amount *live; /* by class number */
	void *holdings; /* a tree of tsearch() */
	bool lacked_memory;
};

static int compare_keys(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct holding_key));
}

static struct holding *find_holding(struct walk *walk, const struct holding_key *key)
{
	struct holding **found = tfind(key, &walk->holdings, compare_keys);
	struct holding *holding;

	if (found)
		return *found;
	holding = malloc(sizeof(*holding));
	if (!holding)
		return NULL;
	*holding = (struct holding){ .key = *key };
	if (tsearch(holding, &walk->holdings, compare_keys))
		return holding;
	free(holding);
	return NULL;
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
				 jlong class_tag, jlong holder_class_tag, jlong size, jlong *tag,
				 jlong *holder_tag, jint length, void *data)
{
	struct holding_key key = { .kind = kind, .held = class_tag };
	struct walk *walk = data;
	struct holding *holding;

	if (!(*tag & REACHED)) {
		*tag |= REACHED;
		walk->live[key.held].count++;
		walk->live[key.held].bytes += size;
	}
	/* Every object refers to its class, which says nothing. */
	if (kind == JVMTI_HEAP_REFERENCE_CLASS)
		return JVMTI_VISIT_OBJECTS;
	if (kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
		key.holder = holder_class_tag;
	if (kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
		key.holder = *holder_tag;
	if (kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
		key.field = info->field.index;
	holding = find_holding(walk, &key);
	if (!holding) {
		walk->lacked_memory = true;
		return JVMTI_VISIT_ABORT;
	}
	holding->references.count++;
	holding->references.bytes += size;
	return JVMTI_VISIT_OBJECTS;
}

static uint32_t class_text(const struct walk *walk, uint32_t number)
{
	char name[NAME_SIZE] = "[unknown]";

	if (number)
		names_class(walk->jvmti, walk->classes[number - 1], name);
	return journal_text(name);
}

static uint32_t field_text(const struct walk *walk, const struct holding_key *key)
{
	char name[2 * NAME_SIZE] = "[unknown]";

	if (key->holder)
		field_index_name(walk->jvmti, walk->jni, walk->classes[key->holder - 1],
				 (jint)key->field, name);
	return journal_text(name);
}

static const char *root_name(jvmtiHeapReferenceKind kind)
{
	switch (kind) {
	case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
		return "[local variable]";
	case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
	case JVMTI_HEAP_REFERENCE_JNI_GLOBAL:
		return "[JNI reference]";
	case JVMTI_HEAP_REFERENCE_CONSTANT_POOL:
		return "[constant pool]";
	case JVMTI_HEAP_REFERENCE_THREAD:
		return "[running thread]";
	default:
		return "[JVM]";
	}
}

static void write_holding(const void *node, VISIT visit, void *data)
{
	const struct holding *holding = *(const struct holding *const *)node;
	const struct holding_key *key = &holding->key;
	const struct walk *walk = data;
	struct jvm_holding *record;
	const char *kind;

	if (visit != postorder && visit != leaf)
		return;
	record = journal_add(sizeof(*record));
	if (!record)
		return;
	switch (key->kind) {
	case JVMTI_HEAP_REFERENCE_FIELD:
	case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
		kind = key->kind == JVMTI_HEAP_REFERENCE_FIELD ? "field" : "static";
		record->holder = field_text(walk, key);
		break;
	case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
		kind = "array";
		record->holder = class_text(walk, key->holder);
		break;
	default:
		kind = "root";
		record->holder = journal_text(root_name(key->kind));
	}
	record->holder_kind = journal_text(kind);
	record->class_name = class_text(walk, key->held);
	record->references = holding->references;
	journal_publish(record, JVM_HOLDING);
}

static void write_live(const struct walk *walk)
{
	for (jint number = 0; number <= walk->nr_classes; number++) {
		struct jvm_live *record = walk->live[number].count ? journal_add(sizeof(*record)) :
								     NULL;

		if (!record)
			continue;
		record->objects = walk->live[number];
		record->class_name = class_text(walk, number);
		journal_publish(record, JVM_LIVE);
	}
}

static bool count_references(struct walk *walk)
{
	static const jvmtiHeapCallbacks callbacks = { .heap_reference_callback = on_reference };
	jvmtiEnv *jvmti = walk->jvmti;

	walk->live = calloc(walk->nr_classes + 1, sizeof(*walk->live));
	if (!walk->live)
		return false;
	for (jint i = 0; i < walk->nr_classes; i++)
		(*jvmti)->SetTag(jvmti, walk->classes[i], i + 1);
	return !(*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, walk) &&
	       !walk->lacked_memory;
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni)
{
	struct walk walk = { .jvmti = jvmti, .jni = jni };

	if ((*jvmti)->GetLoadedClasses(jvmti, &walk.nr_classes, &walk.classes))
		return;
	/* Or -Xcheck:jni would complain of them on the program's output. */
	(*jni)->EnsureLocalCapacity(jni, walk.nr_classes);
	/* A strong reference would keep a class and all that its static fields hold alive. */
	for (jint i = 0; i < walk.nr_classes; i++) {
		jclass strong = walk.classes[i];

		walk.classes[i] = (*jni)->NewWeakGlobalRef(jni, strong);
		(*jni)->DeleteLocalRef(jni, strong);
	}
	if (count_references(&walk)) {
		write_live(&walk);
		twalk_r(walk.holdings, write_holding, &walk);
		agent_machine->heap_walked = true;
	}
	for (jint i = 0; i < walk.nr_classes; i++)
		(*jni)->DeleteWeakGlobalRef(jni, walk.classes[i]);
	tdestroy(walk.holdings, free);
	free(walk.live);
	agent_free(jvmti, walk.classes);
}

const struct part fields_part = {
	.name = "live objects",
	.feature = JVM_FIELDS,
	.capabilities = { .can_tag_objects = 1 },
	.callbacks = { .VMDeath = on_death },
	.events = { JVMTI_EVENT_VM_DEATH },
};
