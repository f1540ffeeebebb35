/* SPDX-License-Identifier: MIT */
/* The labels of wall time and off-CPU time. They are saved in files, with these texts. */
#ifndef PROFILE_WAITS_H
#define PROFILE_WAITS_H

#include "profile/profile.h"

#define LABEL_STATE "state"
#define STATE_RUNNING "running"
#define STATE_RUNNABLE "runnable"
#define STATE_BLOCKED "blocked"

/* The system call, or "page fault". */
#define LABEL_CALL "call"

#define LABEL_REASON "reason"
#define REASON_CPU "CPU"
#define REASON_LOCK "lock"
#define REASON_CONDITION "condition"
#define REASON_DISK "disk"
#define REASON_NETWORK "network"
#define REASON_PIPE "pipe"
#define REASON_TERMINAL "terminal"
#define REASON_IO "I/O"
#define REASON_POLL "poll"
#define REASON_SLEEP "sleep"
#define REASON_CHILD "child"
#define REASON_SIGNAL "signal"
#define REASON_MEMORY "memory"
#define REASON_STOPPED "stopped"
#define REASON_IDLE "idle"
#define REASON_OTHER "other"

/* Who ended the wait: the name of a thread or "[interrupt]", its number, and its own function. */
#define LABEL_WAKER "waker"
#define LABEL_WAKER_TID "waker_tid"
#define LABEL_WAKER_FUNCTION "waker_function"

/* NULL if @state is no enum profctl_thread_state. */
const char *state_name(unsigned int state);

/* An enum profctl_thread_state, or 0. */
unsigned int state_of(const struct label_set *labels);

bool profile_has_waits(const struct profile *profile);

#endif
