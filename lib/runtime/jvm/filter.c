// SPDX-License-Identifier: MIT
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/agent.h"

/* Back to back, each ended by a NUL. */
static char *patterns;
static size_t patterns_size;

void filter_setup(void)
{
	patterns = strdup(getenv(JVM_CLASSES_VARIABLE) ?: "");
	patterns_size = patterns ? strlen(patterns) : 0;
	for (size_t i = 0; i < patterns_size; i++) {
		if (patterns[i] == ',')
			patterns[i] = '\0';
	}
}

/* A package covers what is in it, and a class the classes nested in it. */
static bool matches(const char *pattern, const char *name)
{
	size_t length = strlen(pattern);

	return (!strncmp(pattern, name, length) && strchr(".$", name[length])) ||
	       !fnmatch(pattern, name, FNM_NOESCAPE);
}

bool filter_passes(const char *class_name)
{
	bool any_wanted = false, wanted = false;

	/*
	 * The JVM is silent while it mounts or unmounts a virtual thread. The methods in which that
	 * begins would never be seen to end, and be taken for the callers of all that follows.
	 */
	if (matches("java.lang.VirtualThread", class_name) ||
	    matches("jdk.internal.vm.Continuation", class_name))
		return false;
	for (size_t at = 0; at < patterns_size; at += strlen(patterns + at) + 1) {
		const char *pattern = patterns + at;

		if (*pattern != '-') {
			any_wanted = true;
			wanted = wanted || matches(pattern, class_name);
		} else if (matches(pattern + 1, class_name)) {
			return false;
		}
	}
	return wanted || !any_wanted;
}
