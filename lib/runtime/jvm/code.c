// SPDX-License-Identifier: MIT
/* Names for the ticks that fall in generated code. */
#include "jvm/agent.h"

/* Interned, since the JVM tells of some code twice. */
static void add_code(const void *address, jint size, uint32_t name)
{
	struct jvm_code code = { .address = (uintptr_t)address, .size = size, .name = name };

	if (name)
		journal_intern(JVM_CODE, (char *)&code + sizeof(code.record),
			       sizeof(code) - sizeof(code.record), sizeof(code));
}

static void JNICALL on_compiled(jvmtiEnv *jvmti, jmethodID id, jint size, const void *address,
				jint map_length, const jvmtiAddrLocationMap *map, const void *info)
{
	const struct calls_method *method = names_method(jvmti, NULL, id);

	if (method)
		add_code(address, size, method->name);
}

static void JNICALL on_generated(jvmtiEnv *jvmti, const char *name, const void *address, jint size)
{
	add_code(address, size, journal_text(name));
}

/* Code from before the agent came was not told of, or could not be named then. */
static void JNICALL on_init(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
	(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

const struct part code_part = {
	.name = "compiled methods",
	.capabilities = { .can_generate_compiled_method_load_events = 1,
			  .can_get_source_file_name = 1 },
	.callbacks = { .CompiledMethodLoad = on_compiled,
		       .DynamicCodeGenerated = on_generated,
		       .VMInit = on_init },
	.events = { JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
		    JVMTI_EVENT_VM_INIT },
};
