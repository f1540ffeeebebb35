/* SPDX-License-Identifier: MIT */
/*
 * Values as people type them: either case, decimal fractions, hexadecimal, space before the unit.
 * A failure is PROFCTL_ERROR_USAGE and leaves the result alone. Its message quotes the text; the
 * caller adds the option's name with g_prefix_error().
 */
#ifndef BASE_VALUE_H
#define BASE_VALUE_H

#include <stdint.h>

#include "base/error.h"

/* The most CPUs that Linux can be configured for. */
#define VALUE_MAX_CPUS 8192

/* 20, 0x10, 1.5k, 2M: k, M and G are powers of 1,000. */
bool value_parse_count(const char *text, uint64_t *count, GError **error);

/* 4096, 64k, 16M, 16MB, 16MiB: all are powers of 1,024. */
bool value_parse_bytes(const char *text, uint64_t *bytes, GError **error);

/* 999, 999Hz, 10k, 10kHz */
bool value_parse_rate(const char *text, uint64_t *hz, GError **error);

/* 5s, 100ms, 2m, 1.5h, 1m30s. A bare number is seconds. */
bool value_parse_duration(const char *text, uint64_t *ns, GError **error);

/* "5%" and "5" both give 5.0. */
bool value_parse_percent(const char *text, double *percent, GError **error);

/* 0-3,8. Returns the CPUs as unsigned int, ascending and each once, or NULL. */
GArray *value_parse_cpus(const char *text, GError **error);

typedef bool (*value_parser)(const char *text, uint64_t *value, GError **error);

/*
 * The value of an option, from @low to @high; @limits puts those in words, or is NULL. The message
 * of a failure starts with @option. Without @text, @value stays as it is.
 */
bool value_parse_option(const char *option, const char *text, value_parser parser, uint64_t low,
			uint64_t high, const char *limits, uint64_t *value, GError **error);

#endif
