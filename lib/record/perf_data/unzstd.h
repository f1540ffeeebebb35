/* SPDX-License-Identifier: MIT */
/* One zstd stream that comes in pieces, as "perf record -z" writes it. */
#ifndef PERF_DATA_UNZSTD_H
#define PERF_DATA_UNZSTD_H

#include <sys/types.h>

#include "base/error.h"
#include "perf/cursor.h"

struct unzstd *unzstd_new(GError **error);

/* NULL is fine. */
void unzstd_free(struct unzstd *unzstd);

/* Takes from @piece, and returns how many bytes it has put into @room, or -1. */
ssize_t unzstd_run(struct unzstd *unzstd, struct cursor *piece, void *room, size_t size,
		   GError **error);

#endif
