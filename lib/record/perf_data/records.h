/* SPDX-License-Identifier: MIT */
/* From the bytes of a perf.data's body to whole records. Compressed ones are unpacked. */
#ifndef PERF_DATA_RECORDS_H
#define PERF_DATA_RECORDS_H

#include "input/stream.h"
#include "perf_data/recording.h"

/* As a size: all that the stream has left. */
#define RECORDS_TO_THE_END UINT64_MAX

/* @header is aligned, has at least its own size, and lasts until the call returns. */
typedef bool (*records_fn)(const struct perf_event_header *header, void *data, GError **error);

/* Reads the next @size bytes. With @may_break_off, half a record at their end is no error. */
bool records_read(struct stream *stream, uint64_t size, bool may_break_off, records_fn handle,
		  void *data, GError **error);

/* Sets @error, and returns false. */
bool records_cut_short(GError **error);

#endif
