/* SPDX-License-Identifier: MIT */
/* From the records of a process's timers to those of a profile. Nothing in them is trusted. */
#ifndef TIMERS_DECODE_H
#define TIMERS_DECODE_H

#include "profile/timers.h"
#include "timers/format.h"

/*
 * @records are whole, aligned, and within each type in the order in which they were made. Unless
 * NULL, @regions has regions as its keys, and gains the text of a LABEL_REGION for those it can.
 * False if some record makes no sense; the others still count.
 */
bool timers_decode(struct profile *profile, const GPtrArray *records, GHashTable *regions);

/* Whether a file that starts so is a snapshot. */
bool timers_is_snapshot(const void *data, size_t size);

/* A profile of PROFILE_KIND_TIMERS. @data is aligned. Messages name no file. */
struct profile *timers_parse_snapshot(const void *data, size_t size, GError **error);

#endif
