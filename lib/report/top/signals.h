/* SPDX-License-Identifier: MIT */
/* Signals are blocked and read from a descriptor, so that they act only between two steps. */
#ifndef TOP_SIGNALS_H
#define TOP_SIGNALS_H

#include "base/error.h"

/* What has been asked for, as bits. */
enum {
	SIGNALS_END = 1 << 0,
	SIGNALS_SUSPEND = 1 << 1,
	SIGNALS_REDRAW = 1 << 2,
};

/* Blocks them too. Returns the descriptor, or -1. */
int signals_open(GError **error);

/* Does not wait. */
unsigned int signals_read(int fd);

/* Stops the process as Ctrl-Z would have, and returns once it goes on. */
void signals_suspend(void);

/* Stops the process for as long as it is a background job. False if it is to end instead. */
bool signals_await_foreground(int fd);

#endif
