/* SPDX-License-Identifier: MIT */
/* The options with which init and record set up a session. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "base/error.h"
#include "libprofctl/options.h"

typedef struct profctl_options Settings;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, profctl_options_free)

extern const GOptionEntry settings_options[];

enum stacks_default {
	STACKS_IF_ASKED,
	STACKS_IF_POSSIBLE,
	STACKS_NEVER,
};

/*
 * Call it after cli_parse(). It reads the options of target_choice.h as well. What the module would
 * refuse as invalid is a usage error here.
 */
struct profctl_options *settings_get(enum stacks_default stacks, GError **error);

/* False with --no-command-lines. */
bool settings_keep_command_lines(void);

#endif
