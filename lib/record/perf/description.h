/* SPDX-License-Identifier: MIT */
/* What the module notes of a process at its first tick, read from /proc while it is still there. */
#ifndef PERF_DESCRIPTION_H
#define PERF_DESCRIPTION_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

/* Each GBytes is a struct profctl_description with its texts. All zeros is a valid one. */
struct description {
	/* The last that was read, or NULL. After a fork it is the parent's. */
	GBytes *known;
	/* @known was read from this very program. */
	bool is_own;
	/* A tick has asked, since the process last took a name. */
	bool is_settled;
};

/* For a process that may not live until its first tick is handled. @flags are those of INIT. */
void description_read(struct description *description, uint32_t pid, const char *comm,
		      uint32_t flags);

/* For a tick. The result has no reference of its own, and is NULL if nothing is known. */
GBytes *description_settle(struct description *description, uint32_t pid, const char *comm,
			   uint32_t flags);

void description_inherit(struct description *child, const struct description *parent);
void description_clear(struct description *description);

#endif
