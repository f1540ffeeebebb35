/* SPDX-License-Identifier: MIT */
/* What this machine says about loading the kernel module. Asking changes nothing. */
#ifndef DOCTOR_MACHINE_H
#define DOCTOR_MACHINE_H

#include "base/error.h"

/* As "uname -r" prints it. */
const char *machine_release(void);

/* A file of /proc or /sys without its last newline, for g_free(), or NULL. */
char *machine_read(const char *path);

/* Whether this process has the capability. */
bool machine_grants(unsigned int capability);

bool machine_supports_modules(void);
bool machine_has_disabled_modules(void);
bool machine_is_locked_down(void);
bool machine_has_headers(void);

/* Whether DKMS has the sources of this release. */
bool machine_has_dkms_sources(void);

#endif
