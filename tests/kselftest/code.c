// SPDX-License-Identifier: MIT
/* Code that is not mapped from a file, and has a name all the same. */

#include <linux/bpf.h>
#include <sys/syscall.h>

#include "harness.h"

/* Replaces the page of spin() by a copy, which has loop_code at @impostor unless that is NULL. */
static void move_spin(const char *impostor)
{
	size_t size = getpagesize();
	char *page = (char *)((uintptr_t)__start_spin_text & -size);
	char *copy = map_anonymous(size, PROT_READ | PROT_WRITE, MAP_PRIVATE);

	copy_code(copy, page, size);
	if (impostor)
		copy_code(copy + (impostor - page), loop_code, sizeof(loop_code));
	must(mprotect(copy, size, PROT_READ | PROT_EXEC));
	if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, page) != page)
		err(EXIT_FAILURE, "mremap");
}

TEST(a_copy_of_text_counts_as_its_file)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	struct dump dump;

	move_spin(NULL);
	spin(100);
	dump = stop_and_dump(fd);
	EXPECT_SPUN(ticks_in(&dump, spin), 100);
}

TEST(other_code_in_its_place_does_not)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES));
	struct dump dump;

	move_spin(NULL);
	spin(50);
	move_spin(__start_spin_text);
	must(call(fd, CLEAR, 0));
	spin_at(__start_spin_text, 100);
	dump = stop_and_dump(fd);
	EXPECT_EQ(0, ticks_in(&dump, spin));
	EXPECT_GE(ticks_in_module(&dump, find_module(&dump, PROFCTL_MODULE_ANON, "")), 50);
}

static void spin_in_filter(const char *name, long ms)
{
	const struct bpf_insn code[] = {
		{ BPF_ALU64 | BPF_MOV | BPF_K, 1, 0, 0, 2000 },
		{ BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 0 },
		{ BPF_ALU64 | BPF_DIV | BPF_K, 0, 0, 0, 3 },
		{ BPF_ALU64 | BPF_SUB | BPF_K, 1, 0, 0, 1 },
		{ BPF_JMP | BPF_JNE | BPF_K, 1, 0, -3, 0 },
		{ BPF_JMP | BPF_EXIT },
	};
	union bpf_attr load = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				.insn_cnt = sizeof(code) / sizeof(*code),
				.insns = pointer(code),
				.license = pointer("GPL") };
	const char packet[64] = {};
	union bpf_attr run = {
		.test = { .data_size_in = sizeof(packet), .data_in = pointer(packet), .repeat = 20 }
	};

	strcpy(load.prog_name, name);
	run.test.prog_fd = must(syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load)));
	SPIN_ON(name, ms, must(syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run))));
	close(run.test.prog_fd);
}

/* The smallest budget that can name any has room for one new name at a time. */
TEST(bpf_programs_are_code_modules_of_their_own)
{
	int fd = start_session(SETTINGS(.flags = OWN_TABLES, .memory = 2 * PROFCTL_MIN_MEMORY));
	const struct profctl_module *first, *second;
	struct dump dump;

	spin_in_filter("first", 60);
	spin_in_filter("second", 60);
	dump = stop_and_dump(fd);
	first = find_module(&dump, PROFCTL_MODULE_KERNEL_JIT, "_first");
	second = find_module(&dump, PROFCTL_MODULE_KERNEL_JIT, "_second");
	ASSERT_NE(NULL, first);
	ASSERT_NE(NULL, second);
	EXPECT_GE(ticks_in_module(&dump, first), 10);
	EXPECT_GE(ticks_in_module(&dump, second), 10);
	EXPECT_EQ(0, first->low);

	must(call(fd, CLEAR, 0));
	dump = stop_and_dump(fd);
	EXPECT_EQ(NULL, find_module(&dump, PROFCTL_MODULE_KERNEL_JIT, "bpf_prog"));
}

TEST_HARNESS_MAIN
