/* SPDX-License-Identifier: MIT */
/* What each thread is doing, and the ticks of its waits: see the module's thread.c. The worker's. */
#ifndef PERF_WAITS_H
#define PERF_WAITS_H

#include "perf/record.h"

struct sampler;

struct waits *waits_new(struct sampler *sampler);

/* NULL is fine. */
void waits_free(struct waits *waits);

/* Time counts from here. Call it before the events are turned on. */
void waits_start(struct waits *waits);
void waits_stop(struct waits *waits, uint64_t time);

/* The timer also counts the switches of a thread, and so runs ahead of one that switches often. */
bool waits_is_surplus(const struct waits *waits, const struct record *sample);

/* Takes any record of a process in scope. */
void waits_apply(struct waits *waits, const struct record *record);

/* Reads the stacks of open waits that have none. It is of use only while the events are on. */
void waits_read_sleepers(struct waits *waits);

/* Counts all time until then. */
void waits_settle(struct waits *waits, uint64_t time);

/* Their excerpts are about to go. Threads that still wait are read again. */
void waits_forget_scripts(struct waits *waits);

#endif
