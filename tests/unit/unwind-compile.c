// SPDX-License-Identifier: MIT
/*
 * What the table compiler refuses, and FDEs in files without section headers.
 *
 * needs: workloads
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/unit.h"
#include "unwind/compile.h"
#include "unwind/eh_frame.h"

#define PROGRAM "build/tests/workloads/frames"

static void assert_refused(const void *bytes, size_t size, const char *cause)
{
	int fd = memfd_create("program", MFD_CLOEXEC);
	GError *error = NULL;

	assert_int_equal(write(fd, bytes, size), size);
	assert_null(unwind_compile_file(fd, &error));
	assert_error_contains(&error, cause);
	close(fd);
}

static void test_refusals(void **state)
{
	g_autofree Elf64_Ehdr *header = NULL;
	GError *error = NULL;
	size_t size;

	assert_null(unwind_compile_file(-1, &error));
	assert_error_contains(&error, "no regular file");
	assert_refused("", 0, "no x86-64 ELF");
	assert_refused("#!/bin/sh\n", 10, "no x86-64 ELF");
	assert_true(g_file_get_contents(PROGRAM, (char **)&header, &size, NULL));
	assert_refused(header, 1000, "no code");
	header->e_machine = EM_AARCH64;
	assert_refused(header, size, "no x86-64 ELF");
}

static GString *list_fdes(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
	struct eh_frame *frames = eh_frame_open(elf);
	GString *list = g_string_new(NULL);
	struct eh_frame_fde fde;

	assert_non_null(frames);
	while (eh_frame_next(frames, &fde))
		g_string_append_printf(list, "%016lx..%016lx\n", fde.start, fde.end);
	eh_frame_free(frames);
	elf_end(elf);
	close(fd);
	return list;
}

static void test_fdes_are_those_of_readelf(void **state)
{
	const char *command = "sh -c 'readelf --debug-dump=frames " PROGRAM " | sed -n s/.*pc=//p'";
	g_autoptr(GString) with_sections = list_fdes(PROGRAM);
	g_autoptr(GString) without = list_fdes(PROGRAM "-no-sections");
	g_autofree char *expected = NULL;

	assert_true(g_spawn_command_line_sync(command, &expected, NULL, NULL, NULL));
	assert_contains(expected, "..");
	assert_string_equal(with_sections->str, expected);
	assert_string_equal(without->str, expected);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_refusals),
		cmocka_unit_test(test_fdes_are_those_of_readelf),
	};

	elf_version(EV_CURRENT);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
