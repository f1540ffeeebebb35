/* SPDX-License-Identifier: MIT */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

/*
 * Callers of g_malloc() and jansson do not check for failure. From this call on, one that fails
 * ends the process with a message and status 1, and removes the output that was being written.
 */
void memory_exit_when_exhausted(void);

/* Has @call, which must be safe in a signal handler, run before such an end or a crash. */
void memory_before_dying(void (*call)(void));

#endif
