// SPDX-License-Identifier: MIT
/*
 * Usage: unwind-cost compile FILE | libdw FILE | walk | backtrace
 * The first two read every row of FILE and print the CPU microseconds and the bytes or rows.
 * The others unwind from each comparison of a qsort, and print the number of frames.
 */
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include <elfutils/libdw.h>

#include "kmod/unwind_walk.h"
#include "unwind/compile.h"
#include "unwind/eh_frame.h"

/* As in the module, the walker is built with its reader, which can then be inlined. */
__attribute__((noipa)) typeof(profctl_unwind_step) profctl_unwind_step;
#include "kmod/unwind_walk.c" /* NOLINT(bugprone-suspicious-include) */

#define NUMBERS 2048
#define MAX_OBJECTS 128
#define MAX_FRAMES 64

static struct {
	uint64_t start, size, offset;
	GBytes *table;
} objects[MAX_OBJECTS];
static unsigned int nr_objects;
static unsigned long frames;

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	memcpy(value, GSIZE_TO_POINTER(address), sizeof(*value));
	return true;
}

static int add_object(struct dl_phdr_info *info, size_t size, void *data)
{
	int fd = open(*info->dlpi_name ? info->dlpi_name : "/proc/self/exe", O_RDONLY);

	for (int i = 0; fd >= 0 && i < info->dlpi_phnum && nr_objects < MAX_OBJECTS; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		objects[nr_objects].start = info->dlpi_addr + segment->p_vaddr;
		objects[nr_objects].size = segment->p_memsz;
		objects[nr_objects].offset = segment->p_offset;
		objects[nr_objects++].table = unwind_compile_file(fd, NULL);
	}
	close(fd);
	return 0;
}

static enum profctl_unwind_result step(struct profctl_unwind_cursor *cursor)
{
	for (unsigned int i = 0; i < nr_objects; i++) {
		uint64_t distance = cursor->ip - objects[i].start;

		if (distance < objects[i].size)
			return profctl_unwind_step(cursor, g_bytes_get_data(objects[i].table, NULL),
						   objects[i].offset + distance, NULL);
	}
	return PROFCTL_UNWIND_BROKEN;
}

static int compare_and_walk(const void *a, const void *b)
{
	struct profctl_unwind_cursor cursor = {
		.known = 1U << PROFCTL_UNWIND_SP | 1U << PROFCTL_UNWIND_BP,
	};
	enum profctl_unwind_result result;
	ucontext_t context;

	getcontext(&context);
	cursor.ip = context.uc_mcontext.gregs[REG_RIP];
	cursor.regs[PROFCTL_UNWIND_SP] = context.uc_mcontext.gregs[REG_RSP];
	cursor.regs[PROFCTL_UNWIND_BP] = context.uc_mcontext.gregs[REG_RBP];
	do {
		result = step(&cursor);
		frames++;
	} while (result == PROFCTL_UNWIND_STEPPED);
	if (result != PROFCTL_UNWIND_DONE)
		abort();
	return *(const int *)a - *(const int *)b;
}

static int compare_and_backtrace(const void *a, const void *b)
{
	void *addresses[MAX_FRAMES];

	frames += backtrace(addresses, MAX_FRAMES);
	return *(const int *)a - *(const int *)b;
}

static int sort(int (*compare)(const void *, const void *))
{
	static int numbers[NUMBERS];

	qsort(numbers, NUMBERS, sizeof(*numbers), compare);
	printf("%lu\n", frames);
	return 0;
}

static size_t read_with_libdw(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	g_autoptr(EhFrame) fdes = eh_frame_open(elf);
	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
	struct eh_frame_fde fde;
	size_t rows = 0;

	while (fdes && eh_frame_next(fdes, &fde)) {
		Dwarf_Addr address = fde.start;
		Dwarf_Frame *frame;

		for (; address < fde.end && !dwarf_cfi_addrframe(cfi, address, &frame); rows++) {
			dwarf_frame_info(frame, NULL, &address, NULL);
			free(frame);
		}
	}
	return rows;
}

static size_t compile(int fd)
{
	g_autoptr(GBytes) table = unwind_compile_file(fd, NULL);

	return table ? g_bytes_get_size(table) : 0;
}

static int time_file(size_t (*read_file)(int fd), const char *path)
{
	clock_t start = clock();
	size_t amount = read_file(open(path, O_RDONLY));

	printf("%ld %zu\n", clock() - start, amount);
	return !amount;
}

int main(int argc, char **argv)
{
	elf_version(EV_CURRENT);
	if (argc == 3 && !strcmp(argv[1], "compile"))
		return time_file(compile, argv[2]);
	if (argc == 3 && !strcmp(argv[1], "libdw"))
		return time_file(read_with_libdw, argv[2]);
	if (argc == 2 && !strcmp(argv[1], "backtrace"))
		return sort(compare_and_backtrace);
	if (argc == 2 && !strcmp(argv[1], "walk") && !dl_iterate_phdr(add_object, NULL))
		return sort(compare_and_walk);
	fputs("usage: unwind-cost compile FILE | libdw FILE | walk | backtrace\n", stderr);
	return 2;
}
