// SPDX-License-Identifier: MIT
/*
 * Gets the agent into every JVM that the JDK's launchers start. JAVA_TOOL_OPTIONS would do that
 * too, but the JVM then announces it on standard error, which changes the program's output.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/agent.h"

#define MAX_OPTIONS 3

/* Tools take the JVM's options behind "-J". */
static int add_options(char **argv, bool is_tool)
{
	const char *features = getenv(JVM_FEATURES_VARIABLE);
	size_t skip = is_tool ? 0 : strlen("-J");
	int count = 0;

	if (!features)
		return 0;
	/* The JVM finds Agent_OnLoad_profctl() among the libraries that are loaded already. */
	argv[count++] = &"-J-agentlib:profctl"[skip];
	/* Compiled methods have no unwind tables, so ticks need this for their stacks. */
	argv[count++] = &"-J-XX:+PreserveFramePointer"[skip];
	/*
	 * The JVM is silent about allocations until the main thread's first buffer is used up. The
	 * smallest is gone before main() runs. Without buffers, some collectors tell of next to none.
	 */
	if (strtoul(features, NULL, 10) & JVM_ALLOC)
		argv[count++] = &"-J-XX:TLABSize=2k"[skip];
	return count;
}

int JLI_Launch(int argc, char **argv, int tool_argc, const char **tool_argv, int class_count,
	       const char **classes, const char *full_version, const char *version,
	       const char *program, const char *launcher, jboolean is_tool, jboolean wildcards,
	       jboolean windowed, jint policy)
{
	char *extended[argc + MAX_OPTIONS + 1];
	/* Ours come first, so that the user's own override them. */
	int added = add_options(extended + 1, is_tool);

	extended[0] = argv[0];
	memcpy(extended + 1 + added, argv + 1, (argc - 1) * sizeof(*argv));
	extended[argc + added] = NULL;
	return EVENTS_NEXT(JLI_Launch)(argc + added, extended, tool_argc, tool_argv, class_count,
				       classes, full_version, version, program, launcher, is_tool,
				       wildcards, windowed, policy);
}
