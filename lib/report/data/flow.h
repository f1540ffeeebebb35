/* SPDX-License-Identifier: MIT */
/* Follows types through a function's registers, to tell what each of its instructions accesses. */
#ifndef DATA_FLOW_H
#define DATA_FLOW_H

#include "data/routine.h"
#include "data/scene.h"

struct data_access {
	bool is_named; /* else only @datum.storage may be set */
	struct datum datum;
};

/*
 * A struct data_access for each of the routine's operations, or NULL for one that has no operand in
 * memory or is never reached. Fails with what to build or install.
 */
GPtrArray *flow_find_accesses(struct catalog *catalog, const struct routine *routine,
			      GError **error);

#endif
