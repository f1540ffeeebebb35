// SPDX-License-Identifier: MIT
/*
 * Moves known amounts through files in the current folder, each by another way.
 * With an argument, it waits for a pipe instead.
 */
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <fcntl.h>
#include <fstream>
#include <mntent.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workloads/busy.h"

#define KEPT extern "C" __attribute__((noipa))

static char bytes[100000];
/* Unknown to the compiler, so that it calls the fortified functions. */
static volatile int writing = O_WRONLY;
static volatile size_t some = 600;

static void must(bool held)
{
	if (!held)
		abort();
}

KEPT void by_descriptor(void)
{
	struct iovec parts[] = { { bytes, 30 }, { bytes, 3 } };
	int fd, copy;

	close(creat("fortified", 0600));
	fd = open("fortified", writing);
	must(write(fd, bytes, 1000) == 1000);
	close(fd);

	fd = openat(AT_FDCWD, "openat", O_WRONLY | O_CREAT, 0640);
	must(pwrite(fd, bytes, 2000, 0) == 2000 && writev(fd, parts, 2) == 33 && !fdatasync(fd));
	close(fd);

	fd = creat("dup", 0600);
	copy = dup(fd);
	close(fd);
	must(write(copy, bytes, 3000) == 3000);
	fd = creat("dup2", 0600);
	dup2(fd, copy);
	must(write(copy, bytes, 4000) == 4000);
	close(fd);
	close(copy);

	fd = open("fortified", O_RDONLY);
	while (read(fd, bytes, some) > 0)
		;
	copy = creat("copy", 0600);
	lseek(fd, 0, SEEK_SET);
	must(sendfile(copy, fd, NULL, 700) == 700);
	close(fd);
	close(copy);
	must(open("missing", O_RDONLY) < 0);
}

static long create_unseen(const char *path)
{
#ifdef SYS_creat
	return syscall(SYS_creat, path, 0600);
#else
	/* libc opens this by itself. */
	FILE *file = setmntent(path, "w");

	return file ? fileno(file) : -1;
#endif
}

/* The second file gets the first one's descriptor unseen. */
KEPT void by_system_call(void)
{
	int fd = creat("first", 0600);

	must(write(fd, bytes, 11) == 11);
	syscall(SYS_close, fd);
	must(create_unseen("second <&\";\n") == fd && write(fd, bytes, 22) == 22);
	close(fd);
}

KEPT void by_stdio(void)
{
	FILE *stream = fopen("fwrite", "w");

	fwrite(bytes, 1, 50000, stream);
	fprintf(stream, "%d\n", 1234);
	for (int i = 0; i < 10000; i++)
		putc_unlocked('x', stream);
	fclose(stream);

	stream = fopen("fwrite", "r");
	while (getc_unlocked(stream) != EOF)
		;
	fclose(stream);

	stream = fopen("wide", "w");
	fputws(L"seven..", stream);
	fclose(stream);

	fputs("flushed at exit", fopen("unclosed", "w"));
}

KEPT void by_iostream(void)
{
	std::ofstream stream("ofstream");

	stream << "twelve bytes";
	stream.write(bytes, 70000);
}

KEPT void by_socket(void)
{
	int ends[2];

	must(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends) && send(ends[0], bytes, 900, 0) == 900 &&
	     recv(ends[1], bytes, some, 0) == 600);
}

static bool is_reading(pid_t pid)
{
	std::ifstream call("/proc/" + std::to_string(pid) + "/syscall");
	long number;

	return call >> number && number == SYS_read;
}

/*
 * Prints the least and the most nanoseconds that a read of a pipe can have taken. The other calls
 * on the pipe go past the C library, and so are not timed.
 */
static void wait_for_pipe(void)
{
	long long blocked_ns = 0, start;
	pid_t reader;
	int ends[2];

	must(!syscall(SYS_pipe2, ends, 0));
	reader = fork();
	if (!reader) {
		start = now_ns();
		must(read(ends[0], &blocked_ns, sizeof(blocked_ns)) == sizeof(blocked_ns));
		printf("%lld %lld\n", blocked_ns, now_ns() - start);
		return;
	}
	while (!is_reading(reader))
		usleep(1000);
	start = now_ns();
	usleep(300000);
	blocked_ns = now_ns() - start;
	syscall(SYS_write, ends[1], &blocked_ns, sizeof(blocked_ns));
	wait(NULL);
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		wait_for_pipe();
		return 0;
	}
	by_descriptor();
	by_system_call();
	by_stdio();
	by_iostream();
	by_socket();
	return 0;
}
