/* SPDX-License-Identifier: GPL-2.0-only */
/* What a session needs to follow recipes. It takes memory only once it has been given one. */
#ifndef PROFCTL_SCRIPTS_H
#define PROFCTL_SCRIPTS_H

#include "recipe.h"

struct profctl_session;

/**
 * struct profctl_scripts - one allocation, which stays until FREE
 * @excerpts: changed under both of the session's locks. A tick uses the store of its table.
 * @size: the bytes of this struct, with the stores' memory that follows @machines
 * @machines: one for each possible CPU, and a last one for whoever has defer->lock
 */
struct profctl_scripts {
	struct profctl_excerpt_pair excerpts;
	size_t size;
	struct profctl_machine machines[];
};

int profctl_scripts_prepare(struct profctl_session *session);
void profctl_scripts_destroy(struct profctl_session *session);

#endif
