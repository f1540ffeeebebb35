// SPDX-License-Identifier: MIT
/* From the JVM's signatures to names as Java source has them. */
#include <string.h>

#include <classfile_constants.h>

#include "jvm/agent.h"

/* Text in a buffer of NAME_SIZE bytes, which drops what does not fit. */
struct name {
	char *text;
	size_t length;
};

static void append_char(struct name *name, char character)
{
	if (name->length < NAME_SIZE - 1)
		name->text[name->length++] = character;
	name->text[name->length] = '\0';
}

static void append(struct name *name, const char *text)
{
	while (*text)
		append_char(name, *text++);
}

static const char *primitive_name(char code)
{
	static const char codes[] = "ZBCSIJFDV";
	static const char *const names[] = { "boolean", "byte",	 "char",   "short", "int",
					     "long",	"float", "double", "void" };
	const char *found = code ? strchr(codes, code) : NULL;

	return found ? names[found - codes] : "?";
}

/* Appends the type that @signature starts with, and returns what follows it. */
static const char *append_type(struct name *name, const char *signature, bool with_package)
{
	size_t dimensions = strspn(signature, "[");
	const char *at = signature + dimensions;

	if (*at == 'L') {
		const char *end = strchrnul(at, ';');
		const char *slash = with_package ? NULL : memrchr(at, '/', end - at);

		/* The "." of a hidden class's signature is a "/" in its name. */
		for (at = (slash ?: at) + 1; at < end; at++)
			append_char(name, *at == '/' ? '.' : *at == '.' ? '/' : *at);
	} else {
		append(name, primitive_name(*at));
	}
	while (dimensions--)
		append(name, "[]");
	return *at ? at + 1 : at;
}

void names_class(jvmtiEnv *jvmti, jclass class, char text[NAME_SIZE])
{
	struct name name = { .text = text };
	char *signature = NULL;

	if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL))
		append(&name, "[unknown]");
	else
		append_type(&name, signature, true);
	agent_free(jvmti, signature);
}

static void append_parameters(struct name *name, const char *signature)
{
	append(name, "(");
	for (const char *at = signature + 1; *at && *at != ')';) {
		if (at > signature + 1)
			append(name, ", ");
		at = append_type(name, at, false);
	}
	append(name, ")");
}

static uint32_t modifiers_text(jvmtiEnv *jvmti, jmethodID id)
{
	char text[NAME_SIZE] = "";
	struct name name = { .text = text };
	jint modifiers = 0;

	(*jvmti)->GetMethodModifiers(jvmti, id, &modifiers);
	if (modifiers & JVM_ACC_STATIC)
		append(&name, " static");
	if (modifiers & JVM_ACC_SYNCHRONIZED)
		append(&name, " synchronized");
	if (modifiers & JVM_ACC_NATIVE)
		append(&name, " native");
	return name.length ? journal_text(text + 1) : 0;
}

/* Threads that race here store the same values. */
static void describe_method(jvmtiEnv *jvmti, jmethodID id, jclass class,
			    struct calls_method *method)
{
	char *own_name = NULL, *signature = NULL, *file = NULL;
	char text[NAME_SIZE];
	struct name name = { .text = text };

	if ((*jvmti)->GetMethodName(jvmti, id, &own_name, &signature, NULL))
		return;
	names_class(jvmti, class, text);
	method->class_name = journal_text(text);
	method->traced = filter_passes(text);
	method->modifiers = modifiers_text(jvmti, id);
	if (!(*jvmti)->GetSourceFileName(jvmti, class, &file))
		method->file = journal_text(file);

	name.length = strlen(text);
	append(&name, ".");
	append(&name, own_name);
	append_parameters(&name, signature);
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
