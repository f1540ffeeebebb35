/* SPDX-License-Identifier: MIT */
/* What the readers of call trees, of their logs and of the JVM's records share. */
#ifndef COLLECT_CALLS_H
#define COLLECT_CALLS_H

#include "calls/format.h"
#include "collect/collector.h"

#define MODULE_JAVA "[java]"

/* A place that has a name and no address, in a made-up module. @file may be NULL, and @line 0. */
struct location *calls_named_location(struct profile *profile, const char *module, const char *name,
				      const char *file, uint32_t line);

/* A subject for the timeline at such a place. */
uint32_t calls_named_subject(struct profile *profile, const char *module, const char *name);

/* A line of a CALLS_METHOD; @line is 0 for the method as a whole. */
struct location *calls_method_location(struct journal_reader *journal, struct profile *profile,
				       uint32_t ref, uint32_t line);

struct location *calls_node_location(struct journal_reader *journal, struct profile *profile,
				     const struct calls_node *node);

/* Those of a Java method; "" for any other node. */
const char *calls_node_modifiers(struct journal_reader *journal, const struct calls_node *node);

/* Adds the journal's logs to the timeline that @profile has. */
void calls_fill_timeline(struct journal_reader *journal, struct profile *profile);

#endif
