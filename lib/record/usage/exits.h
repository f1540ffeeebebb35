/* SPDX-License-Identifier: MIT */
/* The kernel's taskstats: what each thread on the machine has used, told as it exits. */
#ifndef USAGE_EXITS_H
#define USAGE_EXITS_H

#include "usage/reading.h"

/* Processes that are kept between two calls of exits_take(). */
#define EXITS_MAX 50000

/* Starts a thread. NULL without CAP_NET_ADMIN, in a PID namespace, or if the kernel has none. */
struct exits *exits_listen(void);

/* NULL is fine. */
void exits_close(struct exits *exits);

/*
 * A struct reading for each process that has lost threads since the last call, with @end_ns if that
 * was all of them. @is_short: some were not heard of, or found no room.
 */
GArray *exits_take(struct exits *exits, bool *is_short);

#endif
