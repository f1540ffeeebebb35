// SPDX-License-Identifier: MIT
/*
 * Usage: names-moved STEP...
 *
 * Replaces its own text by a copy, as programs do that want it on huge pages. The steps:
 *
 *	anonymous, mremap, memfd, shared, hugetlb	a copy in that kind of memory
 *	impostor	a copy in which other code stands in for the function victim(); spins there
 *	patch		the same, but written later into a copy whose mapping stays as it is
 *	neighbour	spins in generated code that lies just before the text
 *	fork		goes on in a child
 *	stop		stops until it is continued
 *	spin		spins in spin_moved()
 */
#include <err.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "workloads/spin.h"

#define SPIN_MS 150
#define HUGE_PAGE (2 << 20)
#define READ_EXEC (PROT_READ | PROT_EXEC)

static char *text;
static size_t text_size;

DEFINE_SPIN(spin_moved)

static NOT_INLINED void victim(unsigned int count)
{
	errx(1, "the original has run, with %u", count);
}

static NOT_INLINED void call_spin(void)
{
	spin_moved(SPIN_MS);
	asm volatile("");
}

static int find_text(struct dl_phdr_info *object, size_t size, void *unused)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		size_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
		size_t end = start + object->dlpi_phdr[i].p_memsz;

		if (object->dlpi_phdr[i].p_type == PT_LOAD && start <= (size_t)victim &&
		    (size_t)victim < end) {
			text = (char *)(start & -getpagesize());
			text_size = (end - (size_t)text + getpagesize() - 1) & -getpagesize();
		}
	}
	return !!text;
}

static void *map(void *address, size_t size, int protection, int flags, int fd)
{
	void *memory = mmap(address, size, protection, flags, fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void protect(void *memory, size_t size, int protection)
{
	if (mprotect(memory, size, protection))
		err(1, "mprotect");
}

/* Perf events tell of mprotect() but not of mremap(), so @protection decides if they see the move. */
static void move_to_anonymous(int protection, int with_impostor)
{
	char *copy = map(NULL, text_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	copy_code(copy, text, text_size);
	if (with_impostor)
		copy_code(copy + ((char *)victim - text), count_down_code, sizeof(count_down_code));
	protect(copy, text_size, protection);
	if (mremap(copy, text_size, text_size, MREMAP_MAYMOVE | MREMAP_FIXED, text) != text)
		err(1, "mremap");
	protect(text, text_size, READ_EXEC);
}

static void move_to_memfd(int memfd_flags, size_t size, int flags)
{
	int fd = memfd_create("text", memfd_flags);
	char *copy;

	if (fd < 0 || ftruncate(fd, size))
		err(1, "memfd");
	copy = map(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
	copy_code(copy, text, text_size);
	munmap(copy, size);
	map(text, size, READ_EXEC, flags | MAP_FIXED, fd);
	close(fd);
}

/* Only the build for huge pages leaves a gap there. */
static void spin_before_text(void)
{
	void *code = map(text - getpagesize(), getpagesize(), PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1);
	void (*run)(unsigned int count) = code;

	copy_code(code, count_down_code, sizeof(count_down_code));
	protect(code, getpagesize(), READ_EXEC);
	SPIN_ON("neighbour", SPIN_MS, run(2 * ROUNDS_PER_LAP));
}

static void go_on_in_child(void)
{
	int status;

	if (!fork())
		return;
	exit(wait(&status) < 0 || status);
}

static void take_step(const char *step)
{
	if (!strcmp(step, "anonymous")) {
		move_to_anonymous(READ_EXEC | PROT_WRITE, 0);
	} else if (!strcmp(step, "mremap")) {
		move_to_anonymous(READ_EXEC, 0);
	} else if (!strcmp(step, "memfd")) {
		move_to_memfd(0, text_size, MAP_PRIVATE);
	} else if (!strcmp(step, "shared")) {
		move_to_memfd(0, text_size, MAP_SHARED);
	} else if (!strcmp(step, "hugetlb")) {
		move_to_memfd(MFD_HUGETLB, HUGE_PAGE, MAP_PRIVATE);
	} else if (!strcmp(step, "impostor")) {
		move_to_anonymous(READ_EXEC | PROT_WRITE, 1);
		SPIN_ON("impostor", SPIN_MS, victim(2 * ROUNDS_PER_LAP));
	} else if (!strcmp(step, "patch")) {
		protect(text, text_size, READ_EXEC | PROT_WRITE);
		call_spin();
		copy_code(victim, count_down_code, sizeof(count_down_code));
		SPIN_ON("impostor", SPIN_MS, victim(2 * ROUNDS_PER_LAP));
	} else if (!strcmp(step, "neighbour")) {
		spin_before_text();
	} else if (!strcmp(step, "fork")) {
		go_on_in_child();
	} else if (!strcmp(step, "stop")) {
		raise(SIGSTOP);
	} else if (!strcmp(step, "spin")) {
		call_spin();
	} else {
		errx(2, "no such step: %s", step);
	}
}

int main(int argc, char **argv)
{
	dl_iterate_phdr(find_text, NULL);
	for (int i = 1; i < argc; i++)
		take_step(argv[i]);
	return 0;
}
