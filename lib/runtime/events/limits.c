// SPDX-License-Identifier: MIT
/* A program that lowers its limit on address space must not find it used up by the journal. */
#include <sys/resource.h>
#include <sys/types.h>

#include "events/events.h"

static int heed(int result, __rlimit_resource_t resource)
{
	if (!result && resource == RLIMIT_AS)
		journal_heed_limits();
	return result;
}

int setrlimit(__rlimit_resource_t resource, const struct rlimit *rlimits)
{
	return heed(EVENTS_NEXT(setrlimit)(resource, rlimits), resource);
}

int setrlimit64(__rlimit_resource_t resource, const struct rlimit64 *rlimits)
{
	return heed(EVENTS_NEXT(setrlimit64)(resource, rlimits), resource);
}

int prlimit(pid_t pid, __rlimit_resource_t resource, const struct rlimit *new_limit,
	    struct rlimit *old_limit)
{
	return heed(EVENTS_NEXT(prlimit)(pid, resource, new_limit, old_limit), resource);
}

int prlimit64(pid_t pid, __rlimit_resource_t resource, const struct rlimit64 *new_limit,
	      struct rlimit64 *old_limit)
{
	return heed(EVENTS_NEXT(prlimit64)(pid, resource, new_limit, old_limit), resource);
}
