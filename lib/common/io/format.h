/* SPDX-License-Identifier: MIT */
/* What --io keeps in a journal, and in a profile. */
#ifndef IO_FORMAT_H
#define IO_FORMAT_H

#include "journal/format.h"

#define IO_CALLS "io_calls"
#define IO_READ_BYTES "io_read"
#define IO_WRITTEN_BYTES "io_written"
#define IO_TIME "io_time"

#define LABEL_FILE "file" /* text */
#define LABEL_FD "fd" /* number; an open that failed has none */
#define LABEL_OPERATION "operation" /* text */

#define JOURNAL_IO_SITE JOURNAL_IO_BASE

enum io_operation {
	IO_READ,
	IO_WRITE,
	IO_OPEN,
	IO_CLOSE,
	IO_SYNC,
	NR_IO_OPERATIONS
};

struct io_site {
	struct journal_record record;
	struct io_key {
		uint32_t stack;
		uint32_t thread;
		uint32_t file; /* a text */
		int32_t fd;
		uint64_t operation; /* enum io_operation */
	} key;
	int64_t calls;
	int64_t bytes;
	int64_t ns;
};

#endif
