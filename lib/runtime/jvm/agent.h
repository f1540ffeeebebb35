/* SPDX-License-Identifier: MIT */
/* What the files of the two JVM agents share. */
#ifndef JVM_AGENT_H
#define JVM_AGENT_H

#include <jvmti.h>

#include "calls/format.h"
#include "events/events.h"
#include "jvm/format.h"
#include "jvm/signature.h"

/* Longer names of classes and methods are cut. */

/* "java", "javac" and the rest are each a main() that calls this, in libjli.so. */
EVENTS_EXPORT int JLI_Launch(int argc, char **argv, int tool_argc, const char **tool_argv,
			     int class_count, const char **classes, const char *full_version,
			     const char *version, const char *program, const char *launcher,
			     jboolean is_tool, jboolean wildcards, jboolean windowed, jint policy);

/* What -agentlib:profctl calls. */
EVENTS_EXPORT jint Agent_OnLoad_profctl(JavaVM *vm, char *options, void *reserved);

/* Each part has a JVMTI environment to itself, and so its own callbacks and object tags. */
struct part {
	const char *name;
	unsigned int feature; /* the enum jvm_feature that asks for it, or 0 if it always runs */
	unsigned int since_java; /* 0 if Java 8 can do it */
	jvmtiCapabilities capabilities;
	jvmtiEventCallbacks callbacks;
	jvmtiEvent events[5]; /* to enable at once; ended by 0 */
	/* May be NULL. Once the rest is set, asks for more if this JVM has it on @offer. */
	jint (*extend)(jvmtiEnv *jvmti, const jvmtiCapabilities *offer);
};

extern const struct part code_part, threads_part, exec_part, gc_part, alloc_part, fields_part;

extern unsigned int agent_features; /* enum jvm_feature */
extern struct jvm_machine *agent_machine;

/* Says in the journal that a JVM has the agent, and sets @agent_machine. False without a journal. */
bool agent_announce(void);

/* NULL if @agent_features do not ask for @part, or the JVM refuses it. */
jvmtiEnv *agent_start(JavaVM *vm, const struct part *part);

/* For what JVMTI allocated. NULL is fine. */
static inline void agent_free(jvmtiEnv *jvmti, void *memory)
{
	(*jvmti)->Deallocate(jvmti, memory);
}

/* As Java source has it, such as "java.lang.String[]". */
void names_class(jvmtiEnv *jvmti, jclass class, char text[NAME_SIZE]);

/* The method's one record, filled in if the JVM will tell by now. NULL if there is no room. */
const struct calls_method *names_method(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id);

/* Whether --jvm-classes lets this class's methods be traced. */
bool filter_passes(const char *class_name);
void filter_setup(void);

#endif
