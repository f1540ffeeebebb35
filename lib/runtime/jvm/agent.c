// SPDX-License-Identifier: MIT
/* libprofctl-jvm.so, the agent that is there from the JVM's start. */
#include "jvm/agent.h"

#include <stdlib.h>

static const struct part *const parts[] = {
	&code_part, &threads_part, &exec_part, &gc_part, &alloc_part, &fields_part, NULL,
};

jint Agent_OnLoad_profctl(JavaVM *vm, char *options, void *reserved)
{
	/* A launcher that restarts itself names the agent twice. */
	if (agent_machine || !agent_announce())
		return JNI_OK;
	agent_features = strtoul(getenv(JVM_FEATURES_VARIABLE) ?: "0", NULL, 10);
	filter_setup();
	for (const struct part *const *part = parts; *part; part++)
		agent_start(vm, *part);
	return JNI_OK;
}
