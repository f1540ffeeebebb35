// SPDX-License-Identifier: MIT
/*
 * What the table compiler refuses, and what it makes of files that lack sections or FDEs.
 *
 * needs: workloads
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kmod/unwind_walk.h"
#include "lib/unit.h"
#include "unwind/compile.h"
#include "unwind/eh_frame.h"

#define PROGRAM "build/tests/workloads/frames"

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	return false;
}

static GBytes *compile_bytes(const void *bytes, size_t size, GError **error)
{
	int fd = memfd_create("program", MFD_CLOEXEC);
	GBytes *table;

	assert_int_equal(write(fd, bytes, size), size);
	table = unwind_compile_file(fd, error);
	close(fd);
	return table;
}

static void assert_refused(const void *bytes, size_t size, const char *cause)
{
	GError *error = NULL;

	assert_null(compile_bytes(bytes, size, &error));
	assert_error_contains(&error, cause);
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

static void hide_fdes(Elf64_Ehdr *header, size_t size)
{
	Elf64_Phdr *segments = (Elf64_Phdr *)((char *)header + header->e_phoff);

	*(char *)memmem(header, size, ".eh_frame", sizeof(".eh_frame")) = '_';
	for (int i = 0; i < header->e_phnum; i++) {
		if (segments[i].p_type == PT_GNU_EH_FRAME)
			segments[i].p_type = PT_NULL;
	}
}

/* Compares, at each instruction of a real program, the analysis of its code with its FDEs. */
static void test_code_analysis_agrees_with_fdes(void **state)
{
	const char *command = "sh -c 'objdump -d --no-show-raw-insn /usr/bin/xz | "
			      "grep \"^ .*:\" | grep -v \"nop\\|xchg\"'";
	g_autoptr(GBytes) with_fdes = NULL, without = NULL;
	unsigned int count = 0, unknown = 0, wrong = 0;
	g_autofree char *listing = NULL;
	g_autofree void *program = NULL;
	size_t size;

	assert_true(g_file_get_contents("/usr/bin/xz", (char **)&program, &size, NULL));
	with_fdes = compile_bytes(program, size, NULL);
	hide_fdes(program, size);
	without = compile_bytes(program, size, NULL);
	assert_false(g_bytes_equal(with_fdes, without));
	assert_true(g_spawn_command_line_sync(command, &listing, NULL, NULL, NULL));
	for (char *line = listing; *line; line = strchr(line, '\n') + 1, count++) {
		uint64_t offset = strtoull(line, NULL, 16);
		const struct profctl_unwind_rule *truth, *found;

		truth = profctl_unwind_find(g_bytes_get_data(with_fdes, NULL), offset);
		found = profctl_unwind_find(g_bytes_get_data(without, NULL), offset);
		if (found->kind == PROFCTL_UNWIND_UNKNOWN)
			unknown++;
		else if (memcmp(truth, found, offsetof(struct profctl_unwind_rule, saves)) != 0)
			wrong++;
	}
	print_message("# %u instructions: %u without a rule, %u wrong\n", count, unknown, wrong);
	assert_true(count > 5000);
	assert_true(unknown < count / 500);
	assert_true(wrong < count / 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_refusals),
		cmocka_unit_test(test_fdes_are_those_of_readelf),
		cmocka_unit_test(test_code_analysis_agrees_with_fdes),
	};

	elf_version(EV_CURRENT);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
