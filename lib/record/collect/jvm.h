/* SPDX-License-Identifier: MIT */
/* The parts of the JVM's collector. Each reads one journal. */
#ifndef COLLECT_JVM_H
#define COLLECT_JVM_H

#include "collect/collector.h"

/* For a sample that is about the JVM rather than a place in the code: one frame, called @name. */
const struct stack *jvm_subject(struct profile *profile, const char *name);

/* Names the ticks that fell in the process's generated code. */
void jvm_name_ticks(struct journal_reader *journal, struct profile *profile);

void jvm_read_allocations(struct journal_reader *journal, struct profile *profile);
void jvm_read_live_objects(struct journal_reader *journal, struct profile *profile);

/* Loads @library into a running JVM. If this process dies, the agent leaves by itself. */
bool jvm_visit_begin(pid_t pid, const char *library, unsigned int features, GError **error);

/* Has it leave, and returns its journal, or NULL with a note in @profile. */
struct journal_reader *jvm_visit_end(struct profile *profile);

#endif
