/* SPDX-License-Identifier: MIT */
#ifndef CAPTURE_MODPROBE_H
#define CAPTURE_MODPROBE_H

#include "base/error.h"

/* Loads the installed kernel module. */
bool modprobe_load(GError **error);

#endif
