// SPDX-License-Identifier: MIT
/*
 * JVMTI numbers the fields of a class so: first those of every interface that it has, directly or
 * not, each counted once; then those of its superclasses from Object down; then its own.
 */
#include "jvm/field_index.h"

#include <stdio.h>

#define MAX_INTERFACES 1024

struct search {
	jvmtiEnv *jvmti;
	JNIEnv *jni;
	jclass interfaces[MAX_INTERFACES];
	size_t nr_interfaces;
	jint index; /* less the fields that have been passed; negative if the count was lost */
};

/* Returns the field that is sought if @class declares it, or else passes all that it declares. */
static jfieldID pass_fields(struct search *search, jclass class)
{
	jfieldID *fields, found = NULL;
	jint count;

	if ((*search->jvmti)->GetClassFields(search->jvmti, class, &count, &fields)) {
		search->index = -1;
		return NULL;
	}
	if (search->index >= 0 && search->index < count)
		found = fields[search->index];
	search->index -= count;
	agent_free(search->jvmti, fields);
	return found;
}

static bool is_new_interface(struct search *search, jclass interface)
{
	for (size_t i = 0; i < search->nr_interfaces; i++) {
		if ((*search->jni)->IsSameObject(search->jni, search->interfaces[i], interface))
			return false;
	}
	if (search->nr_interfaces == MAX_INTERFACES) {
		search->index = -1;
		return false;
	}
	search->interfaces[search->nr_interfaces++] = interface;
	return true;
}

static void pass_interfaces(struct search *search, jclass class)
{
	jclass *interfaces;
	jint count;

	if ((*search->jvmti)->GetImplementedInterfaces(search->jvmti, class, &count, &interfaces)) {
		search->index = -1;
		return;
	}
	for (jint i = 0; i < count; i++) {
		if (!is_new_interface(search, interfaces[i]))
			continue;
		pass_fields(search, interfaces[i]);
		pass_interfaces(search, interfaces[i]);
	}
	agent_free(search->jvmti, interfaces);
}

static jfieldID find_field(struct search *search, jclass class, jclass *declarer)
{
	jclass super = (*search->jni)->GetSuperclass(search->jni, class);
	jfieldID field;

	/* On the way up, so that all interfaces are passed before Object's fields are. */
	pass_interfaces(search, class);
	field = super ? find_field(search, super, declarer) : NULL;
	if (field)
		return field;
	*declarer = class;
	return pass_fields(search, class);
}

void field_index_name(jvmtiEnv *jvmti, JNIEnv *jni, jclass class, jint index,
		      char name[2 * NAME_SIZE])
{
	struct search search = { .jvmti = jvmti, .jni = jni, .index = index };
	bool has_frame = !(*jni)->PushLocalFrame(jni, 4 * MAX_INTERFACES);
	char class_name[NAME_SIZE], *field_name = NULL;
	jclass declarer = class;
	jfieldID field = has_frame ? find_field(&search, class, &declarer) : NULL;

	if (field)
		(*jvmti)->GetFieldName(jvmti, declarer, field, &field_name, NULL, NULL);
	names_class(jvmti, declarer, class_name);
	snprintf(name, 2 * NAME_SIZE, "%s.%s", class_name, field_name ?: "[unknown]");
	agent_free(jvmti, field_name);
	if (has_frame)
		(*jni)->PopLocalFrame(jni, NULL);
}
