/* SPDX-License-Identifier: MIT */
/* Work that needs other libraries than libc is done by the profctl program. */
#ifndef LIBPROFCTL_HELPER_H
#define LIBPROFCTL_HELPER_H

/* Tells a command to act on the session that profctl_helper_run() passes. */
#define PROFCTL_HELPER_SESSION "--fd=3"
/* Names a file that is passed in its place. */
#define PROFCTL_HELPER_FILE "/proc/self/fd/3"

/*
 * Runs the program with @argv and waits for it, unseen by the caller's SIGCHLD handler, by its
 * wait() and by the session. ENOPKG: it is not installed. EIO: it failed.
 */
int profctl_helper_run(int session_fd, char *const argv[]);

/* clone() by its other name in libc. ThreadSanitizer takes any call of the first for a fork. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

#endif
