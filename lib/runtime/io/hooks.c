// SPDX-License-Identifier: MIT
/* libc's calls on descriptors, under each of the names that compilers and headers give them. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "io/account.h"

#define UNWRAP(...) __VA_ARGS__

/* Headers declare the fortified functions only for some callers, so hooks have names of their own. */
#define NEXT(name) EVENTS_NEXT_LIKE(hook_##name, #name, NULL)

#define TRANSFER(operation, name, parameters, arguments)                             \
	EVENTS_EXPORT ssize_t hook_##name(int fd, UNWRAP parameters) __asm__(#name); \
	ssize_t hook_##name(int fd, UNWRAP parameters)                               \
	{                                                                            \
		return IO_COUNTED(operation, fd, NEXT(name)(fd, UNWRAP arguments));  \
	}

#define PLAIN(operation, name)                                    \
	EVENTS_EXPORT int hook_##name(int fd) __asm__(#name);     \
	int hook_##name(int fd)                                   \
	{                                                         \
		return IO_COUNTED(operation, fd, NEXT(name)(fd)); \
	}

/* Both files get the bytes. The time goes to the one that is written, so that it counts once. */
#define COPIED(in, out, call)                                                     \
	({                                                                        \
		struct io_site *source_ = io_site_of(IO_READ, in, EVENTS_CALLER); \
		ssize_t bytes_ = IO_COUNTED(IO_WRITE, out, call);                 \
		io_count(source_, bytes_, 0);                                     \
		bytes_;                                                           \
	})

#define COPY(name, parameters, arguments)                                    \
	EVENTS_EXPORT ssize_t hook_##name(UNWRAP parameters) __asm__(#name); \
	ssize_t hook_##name(UNWRAP parameters)                               \
	{                                                                    \
		return COPIED(in, out, NEXT(name)(UNWRAP arguments));        \
	}

#define OPEN(name, parameters, arguments)                                \
	EVENTS_EXPORT int hook_##name(UNWRAP parameters) __asm__(#name); \
	int hook_##name(UNWRAP parameters)                               \
	{                                                                \
		uint64_t start = events_now();                           \
		int fd = NEXT(name)(UNWRAP arguments);                   \
		io_count_open(fd, path, start, EVENTS_CALLER);           \
		return fd;                                               \
	}

#define OPEN_STREAM(name, parameters, arguments)                                          \
	EVENTS_EXPORT FILE *hook_##name(UNWRAP parameters) __asm__(#name);                \
	FILE *hook_##name(UNWRAP parameters)                                              \
	{                                                                                 \
		uint64_t start = events_now();                                            \
		FILE *opened = NEXT(name)(UNWRAP arguments);                              \
		io_count_open(opened ? opened->_fileno : -1, path, start, EVENTS_CALLER); \
		return opened;                                                            \
	}

/* The mode that follows @flags, if they call for one. */
#define MODE(flags)                                                      \
	({                                                               \
		mode_t mode_ = 0;                                        \
		va_list rest_;                                           \
		va_start(rest_, flags);                                  \
		if ((flags)&O_CREAT || ((flags)&O_TMPFILE) == O_TMPFILE) \
			mode_ = va_arg(rest_, mode_t);                   \
		va_end(rest_);                                           \
		mode_;                                                   \
	})

/* clang-format off */
TRANSFER(IO_READ, read, (void *to, size_t size), (to, size))
TRANSFER(IO_READ, __read_chk, (void *to, size_t size, size_t room), (to, size, room))
TRANSFER(IO_READ, pread, (void *to, size_t size, off_t at), (to, size, at))
TRANSFER(IO_READ, pread64, (void *to, size_t size, off_t at), (to, size, at))
TRANSFER(IO_READ, __pread_chk, (void *to, size_t size, off_t at, size_t room), (to, size, at, room))
TRANSFER(IO_READ, __pread64_chk, (void *to, size_t size, off_t at, size_t room),
	 (to, size, at, room))
TRANSFER(IO_READ, readv, (const struct iovec *to, int count), (to, count))
TRANSFER(IO_READ, preadv, (const struct iovec *to, int count, off_t at), (to, count, at))
TRANSFER(IO_READ, preadv64, (const struct iovec *to, int count, off_t at), (to, count, at))
TRANSFER(IO_READ, preadv2, (const struct iovec *to, int count, off_t at, int flags),
	 (to, count, at, flags))
TRANSFER(IO_READ, preadv64v2, (const struct iovec *to, int count, off_t at, int flags),
	 (to, count, at, flags))
TRANSFER(IO_READ, recv, (void *to, size_t size, int flags), (to, size, flags))
TRANSFER(IO_READ, __recv_chk, (void *to, size_t size, size_t room, int flags),
	 (to, size, room, flags))
TRANSFER(IO_READ, recvfrom,
	 (void *to, size_t size, int flags, __SOCKADDR_ARG peer, socklen_t *length),
	 (to, size, flags, peer, length))
TRANSFER(IO_READ, __recvfrom_chk,
	 (void *to, size_t size, size_t room, int flags, __SOCKADDR_ARG peer, socklen_t *length),
	 (to, size, room, flags, peer, length))
TRANSFER(IO_READ, recvmsg, (struct msghdr *message, int flags), (message, flags))

TRANSFER(IO_WRITE, write, (const void *from, size_t size), (from, size))
TRANSFER(IO_WRITE, pwrite, (const void *from, size_t size, off_t at), (from, size, at))
TRANSFER(IO_WRITE, pwrite64, (const void *from, size_t size, off_t at), (from, size, at))
TRANSFER(IO_WRITE, writev, (const struct iovec *from, int count), (from, count))
TRANSFER(IO_WRITE, pwritev, (const struct iovec *from, int count, off_t at), (from, count, at))
TRANSFER(IO_WRITE, pwritev64, (const struct iovec *from, int count, off_t at), (from, count, at))
TRANSFER(IO_WRITE, pwritev2, (const struct iovec *from, int count, off_t at, int flags),
	 (from, count, at, flags))
TRANSFER(IO_WRITE, pwritev64v2, (const struct iovec *from, int count, off_t at, int flags),
	 (from, count, at, flags))
TRANSFER(IO_WRITE, send, (const void *from, size_t size, int flags), (from, size, flags))
TRANSFER(IO_WRITE, sendto,
	 (const void *from, size_t size, int flags, __CONST_SOCKADDR_ARG peer, socklen_t length),
	 (from, size, flags, peer, length))
TRANSFER(IO_WRITE, sendmsg, (const struct msghdr *message, int flags), (message, flags))

COPY(sendfile, (int out, int in, off_t *at, size_t size), (out, in, at, size))
COPY(sendfile64, (int out, int in, off_t *at, size_t size), (out, in, at, size))
COPY(splice, (int in, off_t *from, int out, off_t *to, size_t size, unsigned int flags),
     (in, from, out, to, size, flags))
COPY(copy_file_range, (int in, off_t *from, int out, off_t *to, size_t size, unsigned int flags),
     (in, from, out, to, size, flags))

OPEN(open, (const char *path, int flags, ...), (path, flags, MODE(flags)))
OPEN(open64, (const char *path, int flags, ...), (path, flags, MODE(flags)))
OPEN(__open_2, (const char *path, int flags), (path, flags))
OPEN(__open64_2, (const char *path, int flags), (path, flags))
OPEN(openat, (int folder, const char *path, int flags, ...), (folder, path, flags, MODE(flags)))
OPEN(openat64, (int folder, const char *path, int flags, ...), (folder, path, flags, MODE(flags)))
OPEN(__openat_2, (int folder, const char *path, int flags), (folder, path, flags))
OPEN(__openat64_2, (int folder, const char *path, int flags), (folder, path, flags))
OPEN(creat, (const char *path, mode_t mode), (path, mode))
OPEN(creat64, (const char *path, mode_t mode), (path, mode))
OPEN_STREAM(fopen, (const char *path, const char *mode), (path, mode))
OPEN_STREAM(fopen64, (const char *path, const char *mode), (path, mode))
OPEN_STREAM(freopen, (const char *path, const char *mode, FILE *stream), (path, mode, stream))
OPEN_STREAM(freopen64, (const char *path, const char *mode, FILE *stream), (path, mode, stream))

PLAIN(IO_CLOSE, close)
PLAIN(IO_SYNC, fsync)
PLAIN(IO_SYNC, fdatasync)
/* clang-format on */

EVENTS_EXPORT int dup2(int fd, int fd2)
{
	return io_forget_name(EVENTS_NEXT(dup2)(fd, fd2));
}

EVENTS_EXPORT int dup3(int fd, int fd2, int flags)
{
	return io_forget_name(EVENTS_NEXT(dup3)(fd, fd2, flags));
}

static int count_messages(struct io_site *site, uint64_t start, const struct mmsghdr *messages,
			  int count)
{
	ssize_t bytes = 0;

	for (int i = 0; i < count; i++)
		bytes += messages[i].msg_len;
	io_count(site, bytes, events_now() - start);
	return count;
}

EVENTS_EXPORT int recvmmsg(int fd, struct mmsghdr *vmessages, unsigned int vlen, int flags,
			   struct timespec *tmo)
{
	struct io_site *site = io_site_of(IO_READ, fd, EVENTS_CALLER);
	uint64_t start = events_now();

	return count_messages(site, start, vmessages,
			      EVENTS_NEXT(recvmmsg)(fd, vmessages, vlen, flags, tmo));
}

EVENTS_EXPORT int sendmmsg(int fd, struct mmsghdr *vmessages, unsigned int vlen, int flags)
{
	struct io_site *site = io_site_of(IO_WRITE, fd, EVENTS_CALLER);
	uint64_t start = events_now();

	return count_messages(site, start, vmessages,
			      EVENTS_NEXT(sendmmsg)(fd, vmessages, vlen, flags));
}

/* NR_IO_OPERATIONS unless it is a call on the descriptor that is its first argument. */
static enum io_operation operation_of(long number)
{
	switch (number) {
	case SYS_read:
	case SYS_pread64:
	case SYS_readv:
	case SYS_preadv:
	case SYS_preadv2:
	case SYS_recvfrom:
	case SYS_recvmsg:
		return IO_READ;
	case SYS_write:
	case SYS_pwrite64:
	case SYS_writev:
	case SYS_pwritev:
	case SYS_pwritev2:
	case SYS_sendto:
	case SYS_sendmsg:
		return IO_WRITE;
	case SYS_fsync:
	case SYS_fdatasync:
		return IO_SYNC;
	case SYS_close:
		return IO_CLOSE;
	default:
		return NR_IO_OPERATIONS;
	}
}

EVENTS_EXPORT long hook_syscall(long number, ...) __asm__("syscall");
long hook_syscall(long number, ...)
{
	const struct events_system_call call = EVENTS_SYSTEM_CALL(number);
	enum io_operation operation = operation_of(number);
	long result;

	if (operation != NR_IO_OPERATIONS)
		return IO_COUNTED(operation, (int)call.arguments[0], events_pass_on(number, &call));
	if (number == SYS_copy_file_range || number == SYS_splice)
		return COPIED((int)call.arguments[0], (int)call.arguments[2],
			      events_pass_on(number, &call));
	if (number == SYS_openat || number == SYS_openat2) {
		uint64_t start = events_now();

		result = events_pass_on(number, &call);
		io_count_open((int)result, (const char *)call.arguments[1], start, EVENTS_CALLER);
		return result;
	}
	result = events_pass_on(number, &call);
	if ((number == SYS_io_uring_enter || number == SYS_io_submit) && result > 0)
		journal_intern(JOURNAL_IO_QUEUE, "", 0, sizeof(struct journal_record));
	return result;
}
