/* SPDX-License-Identifier: MIT */
/*
 * The two forms of a perf.data. A file has a header, the events, the records, and last the features.
 * What perf writes to a pipe is records alone, with the events and features among the first.
 */
#ifndef PERF_DATA_CONTAINER_H
#define PERF_DATA_CONTAINER_H

#include "perf_data/records.h"

struct container {
	struct stream *stream;
	/* A temporary copy that @stream then is, or NULL. */
	struct stream *copy;
	bool can_seek;
	bool is_unfinished;
	/* Of the records. */
	uint64_t offset, size;
};

bool container_recognises(const uint8_t *head, size_t size);

/* Reads all but the records into @recording. Close it even after a failure. */
bool container_open(struct container *container, struct stream *stream, struct recording *recording,
		    GError **error);
void container_close(struct container *container);

/* From the first record to the last. More than once only with @can_seek. */
bool container_read(struct container *container, records_fn handle, void *data, GError **error);

#endif
