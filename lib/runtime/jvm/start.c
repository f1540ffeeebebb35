// SPDX-License-Identifier: MIT
/* libprofctl-jvm.so as the JVM sees it. A part that cannot start leaves a warning, and no more. */
#include "jvm/agent.h"

#include <stdio.h>
#include <stdlib.h>

unsigned int agent_features;
struct jvm_machine *agent_machine;

static jint enable(JavaVM *vm, const struct part *part)
{
	jvmtiEnv *jvmti;
	jint failure = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11);

	if (!failure)
		failure = (*jvmti)->AddCapabilities(jvmti, &part->capabilities);
	if (!failure)
		failure = (*jvmti)->SetEventCallbacks(jvmti, &part->callbacks,
						      sizeof(part->callbacks));
	/* An interval of no bytes samples every allocation. */
	if (!failure && part->capabilities.can_generate_sampled_object_alloc_events)
		failure = (*jvmti)->SetHeapSamplingInterval(jvmti, 0);
	for (const jvmtiEvent *event = part->events; !failure && *event; event++)
		failure = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, *event, NULL);
	return failure;
}

static void start(JavaVM *vm, const struct part *part)
{
	jint failure = enable(vm, part);
	char text[256];

	if (!failure)
		return;
	snprintf(text, sizeof(text),
		 "The JVM refused to tell of %s (JVMTI error %d). That takes HotSpot 11 or later, "
		 "and no other agent that has claimed the same.",
		 part->name, failure);
	journal_warn(text);
}

jint Agent_OnLoad_profctl(JavaVM *vm, char *options, void *reserved)
{
	/* A launcher that restarts itself names the agent twice. */
	if (agent_machine)
		return JNI_OK;
	agent_machine = journal_add(sizeof(*agent_machine));
	if (!agent_machine)
		return JNI_OK;
	journal_publish(agent_machine, JVM_MACHINE);
	agent_features = strtoul(getenv(JVM_FEATURES_VARIABLE) ?: "0", NULL, 10);
	filter_setup();

	start(vm, &code_part);
	start(vm, &threads_part);
	if (agent_features & JVM_EXEC)
		start(vm, &exec_part);
	if (agent_features & JVM_GC)
		start(vm, &gc_part);
	if (agent_features & JVM_ALLOC)
		start(vm, &alloc_part);
	if (agent_features & JVM_FIELDS)
		start(vm, &fields_part);
	return JNI_OK;
}
