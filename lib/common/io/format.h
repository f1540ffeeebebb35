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

enum {
	JOURNAL_IO_SITE = JOURNAL_IO_BASE,
	JOURNAL_IO_MAPPED,
	JOURNAL_IO_QUEUE,
	JOURNAL_IO_TOTAL,
};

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

/* A file that the program mapped. */
struct io_mapped {
	struct journal_record record;
	uint64_t file; /* a text */
	int64_t bytes;
};

/* A JOURNAL_IO_QUEUE, which has only a head, says that the process submitted to io_uring or AIO. */

/* What the kernel counted for the process, less the reads that are known not to be the program's. */
struct io_total {
	struct journal_record record;
	int64_t read_bytes;
	int64_t written_bytes;
};

#endif
