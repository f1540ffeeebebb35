/* SPDX-License-Identifier: MIT */
/* The inside of struct profctl_options, for the library and the profctl program. */
#ifndef LIBPROFCTL_OPTIONS_H
#define LIBPROFCTL_OPTIONS_H

#include <stdbool.h>

#include <linux/profctl.h>
#include <profctl.h>

struct profctl_options {
	/* All but the descriptor and the pointers, which profctl_device_init() fills in. */
	struct profctl_init init;
	/* With PROFCTL_USER: the first of any @targets. Without those or @names, 0 is the caller. */
	pid_t pid;
	struct profctl_target targets[PROFCTL_MAX_TARGETS];
	char names[PROFCTL_MAX_NAMES_SIZE];
	/* With PROFCTL_CGROUP. */
	char *cgroup;
	struct profctl_range ranges[PROFCTL_MAX_RANGES];
	uint8_t cpus[PROFCTL_MAX_CPUS_SIZE];
	char only[PROFCTL_MAX_ONLY_SIZE];
};

bool profctl_name_is_valid(const char *name);

/* The name that profctl_options_set_event() takes for an enum profctl_event, or NULL. */
const char *profctl_event_name(unsigned int event);

/* Whether @targets and @names take the place of @pid. */
static inline bool profctl_options_list_targets(const struct profctl_options *options)
{
	return options->init.nr_targets || options->init.names_size;
}

#endif
