/* SPDX-License-Identifier: MIT */
/* Charges a call to its stack, descriptor and file. All of these keep errno. */
#ifndef IO_ACCOUNT_H
#define IO_ACCOUNT_H

#include <sys/stat.h>
#include <sys/types.h>

#include "events/events.h"
#include "io/format.h"

/* Before the call, while @fd still means that file. NULL if it is not open. */
struct io_site *io_site_of(enum io_operation operation, int fd, const void *caller);

/* After it. @site may be NULL. */
void io_count(struct io_site *site, ssize_t bytes, uint64_t ns);

/* After a call that began at @start and opened @path as @fd, or failed with -1. */
void io_count_open(int fd, const char *path, uint64_t start, const void *caller);

/* After a call that put another file behind @fd, or failed with -1. Returns @fd. */
int io_forget_name(int fd);

/* A text, or 0 if the kernel cannot be asked. */
uint32_t io_name_of(int fd, const struct stat *status);

/* The value of @call, which reads or writes that many bytes, or else is no transfer. */
#define IO_COUNTED(operation, fd, call)                                           \
	({                                                                        \
		struct io_site *site_ = io_site_of(operation, fd, EVENTS_CALLER); \
		uint64_t start_ = events_now();                                   \
		__auto_type result_ = (call);                                     \
		io_count(site_, result_, events_now() - start_);                  \
		result_;                                                          \
	})

#endif
