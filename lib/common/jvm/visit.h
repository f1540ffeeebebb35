/* SPDX-License-Identifier: MIT */
/*
 * How record and the agent in a running JVM know of each other. The agent's options are the sum of
 * enum jvm_feature in decimal, and straight after it the absolute path of an empty file for its
 * journal. Each side locks bytes of that file, so neither can die without the other finding out.
 */
#ifndef JVM_VISIT_H
#define JVM_VISIT_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

enum jvm_lock {
	JVM_LOCK_RECORDING, /* record's, until the agent is to leave */
	JVM_LOCK_RECORDER, /* record's, for as long as it wants the results */
	JVM_LOCK_AGENT, /* the agent's, until it has written its last */
};

static inline bool jvm_lock(int fd, enum jvm_lock byte, int command, short type)
{
	struct flock lock = { .l_type = type, .l_start = byte, .l_len = 1 };

	return !TEMP_FAILURE_RETRY(fcntl(fd, command, &lock));
}

/* By the other side. */
static inline bool jvm_is_locked(int fd, enum jvm_lock byte)
{
	struct flock lock = { .l_type = F_WRLCK, .l_start = byte, .l_len = 1 };

	return !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

#endif
