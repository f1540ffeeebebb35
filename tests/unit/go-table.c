// SPDX-License-Identifier: MIT
/* The reader of Go's tables, on a real program with seeded damage. */
#include "lib/unit.h"
#include "symbols/go_lines.h"
#include "unwind/go_module.h"
#include "unwind/image.h"

#define PROGRAM "build/tests/shares-go"
#define HEADER_SIZE 72
#define ROUNDS 150
#define LOOKUPS 300

static GBytes *build_program(void)
{
	g_autofree char *go = g_find_program_in_path("go");
	char *bytes;
	size_t size;
	int status;

	if (!go) {
		print_message("# Go is not installed\n");
		skip();
	}
	assert_true(g_spawn_command_line_sync("go build -ldflags=-s -o " PROGRAM
					      " tests/data/symbols/shares.go",
					      NULL, NULL, &status, NULL));
	assert_int_equal(status, 0);
	assert_true(g_file_get_contents(PROGRAM, &bytes, &size, NULL));
	elf_version(EV_CURRENT);
	return g_bytes_new_take(bytes, size);
}

/* Returns the greatest number of frames at an address. It reads all of each text. */
static unsigned int look_around(const struct go_lines *lines, uint64_t start, uint64_t end,
				GRand *random)
{
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
	unsigned int deepest = 0;

	for (int i = 0; i < LOOKUPS; i++) {
		go_lines_find(lines, start + g_rand_int(random) % (end - start), frames);
		deepest = MAX(deepest, frames->len);
		for (guint at = 0; at < frames->len; at++) {
			const struct source_frame *frame = &g_array_index(frames,
									  struct source_frame, at);

			assert_true(strlen(frame->function) + strlen(frame->file ?: "") < 1 << 20);
		}
	}
	return deepest;
}

static void test_damage(void **state)
{
	g_autoptr(GBytes) program = build_program();
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	size_t size = g_bytes_get_size(program), offset = 0, length = 0;
	unsigned int opened = 0;
	struct go_function last = { 0 };
	uint64_t text = 0;

	for (int round = 0; round < ROUNDS; round++) {
		g_autofree char *copy = g_memdup2(g_bytes_get_data(program, NULL), size);
		struct go_lines lines;
		Elf *elf;

		/* The first round is whole. Later ones may also lose the header, at the table's start. */
		for (int i = 0; i < round * 20; i++)
			copy[offset +
			     g_rand_int(random) % (i || round % 2 ? length : HEADER_SIZE)] =
				(char)g_rand_int(random);
		elf = elf_memory(copy, size);
		if (!round) {
			struct go_module module;
			GElf_Shdr section;

			assert_true(go_find_module(elf, &module));
			assert_true(go_lines_open(&lines, elf));
			assert_true(go_table_read(&lines.table, lines.table.count - 1, &last));
			text = module.text;
			length = module.table_end - module.table;
			assert_non_null(image_find_section(elf, ".gopclntab", &section));
			offset = section.sh_offset;
			assert_true(look_around(&lines, text, last.end, random) > 2);
		} else if (go_lines_open(&lines, elf)) {
			look_around(&lines, text, last.end, random);
			opened++;
		}
		elf_end(elf);
	}
	assert_in_range(opened, ROUNDS / 2, ROUNDS - 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_damage) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
