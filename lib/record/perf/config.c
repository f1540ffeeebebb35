// SPDX-License-Identifier: MIT
#include "perf/config.h"

#include <string.h>

#define NS_PER_SECOND 1000000000ULL

static uint64_t default_period(enum profctl_event event)
{
	if (event == PROFCTL_EVENT_CYCLES || event == PROFCTL_EVENT_INSTRUCTIONS)
		return 2000003;
	if (event == PROFCTL_EVENT_CACHE_MISSES || event == PROFCTL_EVENT_BRANCH_MISSES)
		return 10007;
	return 1;
}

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
	if (init->event == PROFCTL_EVENT_OFF_CPU_TIME)
		return refuse(error, "--off-cpu", "the perf engine sees only code that runs");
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
		.bucket = init->bucket ?: PROFCTL_DEFAULT_BUCKET,
		.period = init->period ?: default_period(init->event),
		.memory = init->memory ?: PROFCTL_DEFAULT_MEMORY,
	};
	if (profctl_event_is_clock(init->event)) {
		config->rate = init->rate ?: PROFCTL_DEFAULT_RATE;
		config->period = (NS_PER_SECOND + config->rate / 2) / config->rate;
	}
	if (init->flags & PROFCTL_STACKS) {
		config->depth = init->depth ?: PROFCTL_DEFAULT_DEPTH;
		config->memory = init->memory ?: PROFCTL_DEFAULT_STACKS_MEMORY;
	}
	if (init->flags & PROFCTL_BY_TIME)
		config->slice_ns = init->slice_ns ?: PROFCTL_DEFAULT_SLICE_NS;
	return is_possible(request, error);
}

static bool is_called(const char *name, const char *word)
{
	const char *file = strrchr(name, '/') ? strrchr(name, '/') + 1 : name + (*name == '[');

	/* strchr() finds the end of a string too. */
	return !strcmp(name, word) || (g_str_has_prefix(file, word) &&
				       strchr(*name == '[' ? "]" : ".-", file[strlen(word)]));
}

bool perf_config_measures(const struct perf_config *config, const char *name)
{
	const char *words = config->options->only;
	size_t size = config->options->init.only_size;

	for (size_t at = 0; at < size; at += strlen(words + at) + 1) {
		if (is_called(name, words + at))
			return true;
	}
	return !size;
}

uint64_t perf_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

uint64_t perf_realtime(uint64_t monotonic_ns)
{
	uint64_t now = perf_clock(CLOCK_MONOTONIC);

	return monotonic_ns + (perf_clock(CLOCK_REALTIME) - now);
}
