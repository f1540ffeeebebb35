/* SPDX-License-Identifier: MIT */
#ifndef PERF_DATA_IMPORTER_H
#define PERF_DATA_IMPORTER_H

#include "input/input.h"

/* Reads what "perf record" writes, to a file or to a pipe. */
extern const struct importer perf_data_importer;

#endif
