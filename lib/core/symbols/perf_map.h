/* SPDX-License-Identifier: MIT */
/* The lines "START SIZE NAME" by which JIT compilers name their code, with numbers in hexadecimal. */
#ifndef SYMBOLS_PERF_MAP_H
#define SYMBOLS_PERF_MAP_H

#include <stdint.h>

#include "base/error.h"

#define PERF_MAP_MAX_SIZE (4ULL << 30)
#define PERF_MAP_MAX_LINE 65536
#define PERF_MAP_MAX_BAD_LINES 100000

struct perf_map_entry {
	uint64_t start;
	uint64_t size;
	const char *name; /* good only during the call */
};

/* The lines that were passed over. */
struct perf_map_damage {
	uint64_t lines;
	uint64_t first_line;
};

/* Returning false, with @error set, ends the reading. */
typedef bool (*perf_map_fn)(const struct perf_map_entry *entry, void *data, GError **error);

/* Reads the file from its start to where it ends now, in constant memory. */
bool perf_map_read(int fd, perf_map_fn visit, void *data, struct perf_map_damage *damage,
		   GError **error);

#endif
