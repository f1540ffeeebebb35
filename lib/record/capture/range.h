/* SPDX-License-Identifier: MIT */
/* Bucket widths and address ranges as people type them. Failures are as in "base/value.h". */
#ifndef CAPTURE_RANGE_H
#define CAPTURE_RANGE_H

#include "base/error.h"
#include "libprofctl/options.h"

bool bucket_parse(const char *text, uint32_t *bucket, GError **error);

/* Adds LOW-HIGH[:BUCKET]. The addresses are hexadecimal, as in /proc/PID/maps; "0x" is allowed. */
bool range_add(struct profctl_options *options, const char *text, GError **error);

static inline bool is_kernel_address(uint64_t address)
{
	return address > INT64_MAX;
}

#endif
