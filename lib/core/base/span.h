/* SPDX-License-Identifier: MIT */
/* A part of a recording, as people say it: --from, --to and --last. */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include <stdint.h>

#include "base/error.h"

/* The comments say what nanoseconds are counted from. */
enum moment_kind {
	MOMENT_NONE,
	MOMENT_AFTER_START,
	MOMENT_BEFORE_END,
	MOMENT_TIME_OF_DAY, /* midnight, by the local clock */
	MOMENT_DATE, /* the Unix epoch */
};

struct moment {
	enum moment_kind kind;
	int64_t ns;
};

struct span {
	struct moment from, to;
};

/* Since the Unix epoch. @end is the first moment after it. */
struct period {
	int64_t start, end;
};

/* 2s, -60s, "5m ago", now, 14:05, 2:05:30pm, "2026-01-31 14:05", 2026-01-31T13:05:00Z */
bool moment_parse(const char *text, struct moment *moment, GError **error);

/* Fails if it ends before it starts, whatever the recording. */
bool span_check(const struct span *span, GError **error);

/* Where @span lies, which may reach beyond the recording. Fails if none of it is inside. */
bool span_place(const struct span *span, struct period recording, struct period *place,
		GError **error);

/*
 * Where the middles of the slices lie that stand for @place. So adjoining places share no slice,
 * but one that is narrower than a slice still gets one.
 */
struct period period_of_middles(struct period place, int64_t slice_ns);

/* By the local clock, in a format of g_date_time_format(). The caller frees it. */
char *date_format(int64_t ns, const char *format);

static inline bool span_has(const struct span *span, enum moment_kind kind)
{
	return span->from.kind == kind || span->to.kind == kind;
}

static inline bool span_is_given(const struct span *span)
{
	return span->from.kind || span->to.kind;
}

/* Then it means the same in any recording, with no need to know when that began or ended. */
static inline bool span_counts_from_start(const struct span *span)
{
	return span->from.kind <= MOMENT_AFTER_START && span->to.kind <= MOMENT_AFTER_START;
}

#endif
