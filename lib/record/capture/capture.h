/* SPDX-License-Identifier: MIT */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "capture/code.h"
#include "profile/profile.h"

/* The profile of a dump taken on this machine, with names. It does not refer to the dump. */
struct profile *capture_profile(const struct dump *dump, const struct code_source *source,
				GError **error);

#endif
