// SPDX-License-Identifier: MIT
/* --jvm=exec: methods enter and leave the same kind of track as instrumented functions do. */
#include "jvm/virtual.h"

bool track_level_is_full(void)
{
	return !(agent_features & JVM_EXEC_LIGHT);
}

static struct track *track_of(jvmtiEnv *jvmti, jthread thread, const struct calls_method *method)
{
	struct track *track = method && method->traced ? track_get() : NULL;

	return track ? virtual_track(jvmti, thread, track) : NULL;
}

static void JNICALL on_entry(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id)
{
	const struct calls_method *method = names_method(jvmti, jni, id);
	struct track *track = track_of(jvmti, thread, method);

	if (track)
		track_enter(track, CALLS_JAVA, method, &(struct call_place){ .function = id });
}

/* It also comes for a method that an exception ends, and for one that began before tracing did. */
static void JNICALL on_exit_method(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jmethodID id,
				   jboolean by_exception, jvalue result)
{
	struct track *track = track_of(jvmti, thread, names_method(jvmti, jni, id));

	if (!track)
		return;
	if (track->overflow) {
		track->overflow--;
		return;
	}
	for (struct call *call = track->top; call > track->stack; call--) {
		if (call->place.function == id) {
			track_return_to(track, call - 1);
			return;
		}
	}
}

static jint follow_virtual_threads(jvmtiEnv *jvmti, const jvmtiCapabilities *offer)
{
	return virtual_enable(jvmti, offer, &exec_part.callbacks);
}

const struct part exec_part = {
	.name = "method calls",
	.feature = JVM_EXEC,
	.capabilities = { .can_generate_method_entry_events = 1,
			  .can_generate_method_exit_events = 1,
			  .can_get_source_file_name = 1 },
	.callbacks = { .MethodEntry = on_entry, .MethodExit = on_exit_method },
	.events = { JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT },
	.extend = follow_virtual_threads,
};
