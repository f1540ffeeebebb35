// SPDX-License-Identifier: MIT
/* Goes past the collectors' hooks, or tries to: events-unseen SCENE [ARGUMENT...] */
#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <linux/aio_abi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))
#define SIZE 200000
#define POOL_SIZE (8 << 20)

static char buffer[SIZE];
static void *volatile sink;

static KEPT void *host_allocates(void)
{
	void *block = malloc(SIZE);

	sink = block;
	return block;
}

static void run_plugin(void *library)
{
	void (*run)(void *block) = library ? dlsym(library, "plugin_runs") : NULL;

	if (!run)
		exit(puts(dlerror()));
	run(host_allocates());
}

/* As a foreign function interface does. */
static KEPT void ask_libc(void)
{
	void *libc = dlopen(LIBC_SO, RTLD_NOW);
	typeof(malloc) *allocate = dlsym(libc, "malloc");
	typeof(free) *release = dlsym(libc, "free");

	release(host_allocates());
	sink = allocate(300);
}

static void write_directly(void)
{
#ifdef __x86_64__
	long result = SYS_write;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(open("/dev/null", O_WRONLY)), "S"(buffer), "d"(SIZE)
			 : "rcx", "r11", "memory");
#else
	__asm__ volatile("mov x0, %0; mov x1, %1; mov x2, %2; mov x8, %3; svc 0"
			 :
			 : "r"((long)open("/dev/null", O_WRONLY)), "r"(buffer), "r"((long)SIZE),
			   "i"(SYS_write)
			 : "x0", "x1", "x2", "x8", "memory");
#endif
}

static void write_by_number(void)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "numbered", O_RDWR | O_CREAT, 0600);

	syscall(SYS_write, fd, buffer, SIZE);
	syscall(SYS_pread64, fd, buffer, 1000, 0L);
	syscall(SYS_close, fd);
}

static int write_by_queue(void)
{
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_PWRITE,
				.aio_fildes = creat("queued", 0600),
				.aio_buf = (unsigned long)buffer,
				.aio_nbytes = 10 };
	aio_context_t context = 0;

	return syscall(SYS_io_setup, 1, &context) ||
	       syscall(SYS_io_submit, context, 1L, (struct iocb *[]){ &request }) != 1;
}

static int run_in_jail(const char *jail, char **argv)
{
	return chroot(jail) || execv(argv[0], argv);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "deep"))
		run_plugin(dlopen(argv[2], (argv[3] ? RTLD_NOW : RTLD_LAZY) | RTLD_DEEPBIND));
	else if (!strcmp(argv[1], "namespace"))
		sink = dlmopen(LM_ID_NEWLM, argv[2], RTLD_NOW);
	else if (!strcmp(argv[1], "handle"))
		ask_libc();
	else if (!strcmp(argv[1], "pool"))
		sink = mmap(NULL, POOL_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);
	else if (!strcmp(argv[1], "map"))
		sink = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, open(argv[2], O_RDONLY), 0);
	else if (!strcmp(argv[1], "direct"))
		write_directly();
	else if (!strcmp(argv[1], "numbered"))
		write_by_number();
	else if (!strcmp(argv[1], "queue"))
		return write_by_queue();
	else if (!strcmp(argv[1], "jail"))
		return run_in_jail(argv[2], argv + 3);
	else if (!strcmp(argv[1], "shell"))
		return clearenv() || system("true");
	return 0;
}
