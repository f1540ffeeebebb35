/* SPDX-License-Identifier: MIT */
#ifndef JVM_FIELD_INDEX_H
#define JVM_FIELD_INDEX_H

#include "jvm/agent.h"

/* "Class.field", for the number by which a walk of the heap knows a field of @class. */
void field_index_name(jvmtiEnv *jvmti, JNIEnv *jni, jclass class, jint index,
		      char name[2 * NAME_SIZE]);

#endif
