/* SPDX-License-Identifier: MIT */
#ifndef EVENTS_REDIRECT_H
#define EVENTS_REDIRECT_H

#include "events/events.h"

#pragma redefine_extname redirect_libc profctl_events_redirect_libc

/* A hook that libc's symbol could not be made to stand for. */
struct bypass {
	const char *function; /* NULL if there is none */
	const char *library; /* which defines it after the hook */
};

/*
 * Makes libc's own symbols stand for the hooks of the library that @find_next is in. That must be
 * dlsym() with RTLD_NEXT, and the library must have looked up all that it will ever need.
 */
struct bypass redirect_libc(void (*find_next)(const char *name, void **address));

#endif
