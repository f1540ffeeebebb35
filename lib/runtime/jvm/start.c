// SPDX-License-Identifier: MIT
/* Starts the agent's parts. One that cannot start leaves a warning, and no more. */
#include <stdio.h>

#include "jvm/agent.h"

#define OLDEST_JAVA 8

unsigned int agent_features;
struct jvm_machine *agent_machine;

static jint enable(jvmtiEnv *jvmti, const struct part *part)
{
	jint failure = (*jvmti)->AddCapabilities(jvmti, &part->capabilities);
	jvmtiCapabilities offer;

	if (!failure)
		failure = (*jvmti)->SetEventCallbacks(jvmti, &part->callbacks,
						      sizeof(part->callbacks));
	if (!failure && part->extend)
		failure = (jint)(*jvmti)->GetPotentialCapabilities(jvmti, &offer) ?:
				  part->extend(jvmti, &offer);
	for (const jvmtiEvent *event = part->events; !failure && *event; event++)
		failure = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, *event, NULL);
	return failure;
}

jvmtiEnv *agent_start(JavaVM *vm, const struct part *part)
{
	jvmtiEnv *jvmti = NULL;
	char text[256];
	jint failure;

	if (part->feature && !(agent_features & part->feature))
		return NULL;
	failure = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ?: enable(jvmti, part);
	if (!failure)
		return jvmti;
	if (jvmti)
		(*jvmti)->DisposeEnvironment(jvmti);
	snprintf(text, sizeof(text),
		 "The JVM refused to tell of %s (JVMTI error %d). That takes HotSpot %u or later, "
		 "and no other agent that has claimed the same.",
		 part->name, failure, part->since_java ?: OLDEST_JAVA);
	journal_warn(text);
	return NULL;
}

bool agent_announce(void)
{
	agent_machine = journal_add(sizeof(*agent_machine));
	if (agent_machine)
		journal_publish(agent_machine, JVM_MACHINE);
	return agent_machine;
}
