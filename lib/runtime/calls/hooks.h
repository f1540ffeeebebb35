/* SPDX-License-Identifier: MIT */
/* What -finstrument-functions calls at each entry and exit. libc's own definitions do nothing. */
#ifndef CALLS_HOOKS_H
#define CALLS_HOOKS_H

#include "events/events.h"

EVENTS_EXPORT void __cyg_profile_func_enter(void *function, void *return_address);
EVENTS_EXPORT void __cyg_profile_func_exit(void *function, void *return_address);

#endif
