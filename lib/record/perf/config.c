// SPDX-License-Identifier: MIT
#include "perf/config.h"

#include "base/clock.h"
#include "kmod/policy.h"
#include "perf/priority.h"

static bool refuse(GError **error, const char *option, const char *reason)
{
	return error_fail(error,
			  "%s needs the kernel module, since %s; leave it out, or see "
			  "'profctl doctor' for how to get the module",
			  option, reason);
}

static bool is_possible(const struct engine_request *request, GError **error)
{
	const struct profctl_init *init = &request->settings->init;

	if (request->paused || request->name)
		return refuse(error, request->paused ? "--paused" : "--session",
			      "the perf engine has no session that other commands could reach");
	if (init->flags & PROFCTL_USEDD)
		return refuse(error, "--hooks", "it is the module that calls them");
	return true;
}

bool perf_config_init(struct perf_config *config, const struct engine_request *request,
		      GError **error)
{
	const struct profctl_init *init = &request->settings->init;

	*config = (struct perf_config){
		.options = request->settings,
		.target_is_held = request->target_is_held,
		.flags = init->flags,
		.rate = profctl_policy_rate(init),
		.bucket = profctl_policy_bucket(init),
		.depth = profctl_policy_depth(init),
		.period = profctl_policy_period(init),
		.slice_ns = profctl_policy_slice_ns(init),
		.memory = profctl_policy_memory(init),
		.usual_nice = priority_get(0),
	};
	return is_possible(request, error);
}
