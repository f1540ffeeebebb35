/* SPDX-License-Identifier: MIT */
/* What Pyroscope admits by default: RegisterFlags() in its pkg/validation/limits.go. */
#ifndef WATCH_PYROSCOPE_LIMITS_H
#define WATCH_PYROSCOPE_LIMITS_H

/* The burst of its rate limit, uncompressed. A larger profile gets a 429 however long it waits. */
#define PYROSCOPE_MAX_BYTES (2U << 20)
#define PYROSCOPE_MAX_SAMPLES 16000
/* Of a deeper stack it drops the innermost locations, which gives the ticks to a caller. */
#define PYROSCOPE_MAX_DEPTH 1000
/* Of a longer string it keeps the last bytes, and refuses them if they start inside a character. */
#define PYROSCOPE_MAX_STRING 65535

/* These count the labels of a request and those of a sample together. */
#define PYROSCOPE_MAX_LABELS 30
#define PYROSCOPE_MAX_LABEL_NAME 1024
#define PYROSCOPE_MAX_LABEL_VALUE 2048

/* A series is active for ten minutes after its last profile, and is then swept within one more. */
#define PYROSCOPE_SERIES_SECONDS (11 * 60)

#endif
