// SPDX-License-Identifier: MIT
/* The names of classes and methods. */
#include <stdio.h>

#include <classfile_constants.h>

#include "jvm/agent.h"

void names_class(jvmtiEnv *jvmti, jclass class, char text[NAME_SIZE])
{
	char *signature = NULL;

	if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL))
		snprintf(text, NAME_SIZE, "[unknown]");
	else
		signature_class(text, signature);
	agent_free(jvmti, signature);
}

static uint32_t modifiers_text(jvmtiEnv *jvmti, jmethodID id)
{
	char text[NAME_SIZE];
	jint modifiers = 0;

	(*jvmti)->GetMethodModifiers(jvmti, id, &modifiers);
	snprintf(text, sizeof(text), "%s%s%s", modifiers & JVM_ACC_STATIC ? " static" : "",
		 modifiers & JVM_ACC_SYNCHRONIZED ? " synchronized" : "",
		 modifiers & JVM_ACC_NATIVE ? " native" : "");
	return *text ? journal_text(text + 1) : 0;
}

/* Threads that race here store the same values. */
static void describe_method(jvmtiEnv *jvmti, jmethodID id, jclass class,
			    struct calls_method *method)
{
	char *own_name = NULL, *signature = NULL, *file = NULL;
	char text[NAME_SIZE];

	if ((*jvmti)->GetMethodName(jvmti, id, &own_name, &signature, NULL))
		return;
	names_class(jvmti, class, text);
	method->class_name = journal_text(text);
	method->traced = filter_passes(text);
	method->modifiers = modifiers_text(jvmti, id);
	if (!(*jvmti)->GetSourceFileName(jvmti, class, &file))
		method->file = journal_text(file);

	signature_add_method(text, own_name, signature);
	__atomic_store_n(&method->name, journal_text(text), __ATOMIC_RELEASE);
	agent_free(jvmti, own_name);
	agent_free(jvmti, signature);
	agent_free(jvmti, file);
}

/* HotSpot never gives a second method the ID of one that was unloaded. */
const struct calls_method *names_method(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
	uint64_t key = (uintptr_t)id;
	struct calls_method *method = journal_intern(CALLS_METHOD, &key, sizeof(key),
						     sizeof(*method));
	jclass class;

	if (!method || __atomic_load_n(&method->name, __ATOMIC_ACQUIRE) ||
	    (*jvmti)->GetMethodDeclaringClass(jvmti, id, &class))
		return method;
	describe_method(jvmti, id, class, method);
	if (jni)
		(*jni)->DeleteLocalRef(jni, class);
	return method;
}
