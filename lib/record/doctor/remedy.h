/* SPDX-License-Identifier: MIT */
/* The commands that mend a set-up, for the doctor and for the messages of a refusal. */
#ifndef DOCTOR_REMEDY_H
#define DOCTOR_REMEDY_H

#include "base/error.h"

#define REMEDY_LOAD "sudo modprobe profctl"
#define REMEDY_RELOAD "sudo modprobe -r profctl && " REMEDY_LOAD
#define REMEDY_LOAD_AT_BOOT "echo profctl | sudo tee /etc/modules-load.d/profctl.conf"

/* Builds the module of this release for the running kernel, and installs it. */
const char *remedy_install(void);

/* A cause and its command, which last as long as the process. */
struct diagnosis {
	const char *cause;
	const char *command;
};

/* Why the device may not be opened. */
struct diagnosis remedy_for_permission(void);

/* Installs a package, for g_free(). NULL where the distribution is neither kind. */
char *remedy_package(const char *debian_name, const char *fedora_name);

#endif
