/* SPDX-License-Identifier: MIT */
/* From the module's errno values to a cause and a remedy. Each sets @error and returns false. */
#ifndef CAPTURE_REFUSAL_H
#define CAPTURE_REFUSAL_H

#include "base/error.h"
#include "libprofctl/options.h"

/* Of profctl_device_open(), profctl_device_open_target() and profctl_device_init(). */
bool refusal_of_device(int cause, const struct profctl_version *version, GError **error);
bool refusal_of_process(int cause, pid_t pid, GError **error);
bool refusal_of_target(int cause, const struct profctl_options *options, GError **error);
bool refusal_of_init(int cause, const struct profctl_options *options, GError **error);

bool refusal_of_attach(int cause, const char *name, GError **error);

/* Of any call on a session. @action completes "cannot ... the session". */
bool refusal_of_verb(int cause, const char *action, GError **error);

/* The loaded module lacks what @option needs. */
bool refusal_of_feature(const char *option, GError **error);

#endif
