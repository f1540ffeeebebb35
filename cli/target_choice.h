/* SPDX-License-Identifier: MIT */
/* The options that say what to profile. */
#ifndef CLI_TARGET_CHOICE_H
#define CLI_TARGET_CHOICE_H

#include "base/error.h"
#include "libprofctl/options.h"

#define TARGET_CHOICE_WORDS \
	"--pid PID, --tree PID, --name PATTERN, --unit NAME, --cgroup PATH or --system"

extern const GOptionEntry target_choice_options[];

/* Call it after cli_parse(). */
bool target_choice_set(struct profctl_options *settings, GError **error);

/* False if the command line chose nothing to profile. */
bool target_choice_given(void);

/* Whether it chose processes, rather than the system or a cgroup. */
bool target_choice_is_processes(void);

#endif
