// SPDX-License-Identifier: MIT
/*
 * Compressed sections, whole and damaged.
 *
 * needs: workloads
 */
#include <glib/gstdio.h>
#include <lzma.h>

#include "base/decompress.h"
#include "base/section.h"
#include "lib/unit.h"
#include "symbols/elf_file.h"
#include "unwind/eh_frame.h"

#define PROGRAM "build/tests/workloads/frames-debug-frame"
#define MIB (1 << 20)

static struct elf_file *compressed_copy(const char *method)
{
	g_autofree char *command = NULL, *path = NULL;
	struct elf_file *file;
	int status;

	g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
	command = g_strdup_printf("objcopy --compress-debug-sections=%s " PROGRAM " %s", method,
				  path);
	assert_true(g_spawn_command_line_sync(command, NULL, NULL, &status, NULL));
	assert_int_equal(status, 0);
	file = elf_file_open(path, NULL);
	g_unlink(path);
	return file;
}

static char *list_debug_fdes(const struct elf_file *file)
{
	g_autoptr(EhFrame) frames = eh_frame_open_debug(file->elf);
	GString *list = g_string_new(NULL);
	struct eh_frame_fde fde;

	while (frames && eh_frame_next(frames, &fde))
		g_string_append_printf(list, "%lx-%lx\n", fde.start, fde.end);
	return g_string_free(list, false);
}

static void unwind_rules_are_read_however_compressed(void **state)
{
	static const char *const methods[] = { "zlib", "zlib-gnu", "zstd" };
	g_autoptr(ElfFile) plain = compressed_copy("none");
	g_autofree char *wanted = list_debug_fdes(plain);

	assert_contains(wanted, "-");
	for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
		g_autoptr(ElfFile) file = compressed_copy(methods[i]);
		Elf_Scn *section = section_find(file->elf, ".debug_frame", NULL);
		size_t stored = elf_getdata(section, NULL)->d_size;
		g_autofree char *found = list_debug_fdes(file);
		g_autoptr(GBytes) bytes = section_read(file->elf, section, NULL);

		assert_string_equal(found, wanted);
		assert_true(stored < g_bytes_get_size(bytes));
	}
}

static void assert_header_refused(const char *method, uint32_t type, int64_t growth,
				  const char *cause)
{
	g_autoptr(ElfFile) file = compressed_copy(method);
	Elf_Scn *section = section_find(file->elf, ".debug_info", NULL);
	Elf64_Chdr *header = elf_getdata(section, NULL)->d_buf;
	GError *error = NULL;

	header->ch_type = type ?: header->ch_type;
	header->ch_size += growth;
	assert_null(section_read(file->elf, section, &error));
	assert_error_contains(&error, cause);
}

static void false_headers_are_refused(void **state)
{
	assert_header_refused("zstd", 0, 1, "is damaged (zstd: it is shorter");
	assert_header_refused("zstd", 0, -1, "is damaged (zstd: ");
	assert_header_refused("zstd", 0, 1LL << 40, "past the limit of 16 MiB");
	assert_header_refused("zstd", ELFCOMPRESS_ZLIB, 0, "is damaged");
	assert_header_refused("zlib", 0, 1LL << 40, "past the limit of 16 MiB");
	assert_header_refused("zlib", 77, 0, "method 77");
}

static void sizes_have_limits(void **state)
{
	assert_true(decompress_check_size(16 * MIB, 1, NULL));
	assert_false(decompress_check_size(16 * MIB + 1, 1, NULL));
	assert_true(decompress_check_size(1000ULL * MIB, MIB, NULL));
	assert_false(decompress_check_size(1000ULL * MIB + 1, MIB, NULL));
	assert_true(decompress_check_size(4096ULL * MIB, 1024ULL * MIB, NULL));
	assert_false(decompress_check_size(4096ULL * MIB + 1, 1024ULL * MIB, NULL));
}

/* Of this many zeros, less its last @cut bytes. */
static GBytes *through_xz(size_t size, size_t cut, GError **error)
{
	g_autofree uint8_t *zeros = g_malloc0(size);
	uint8_t stream[8192];
	size_t length = 0;

	assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, NULL, zeros, size, stream,
						 &length, sizeof(stream)),
			 LZMA_OK);
	return decompress_xz(stream, length - cut, error);
}

static void xz_stops_at_the_limit(void **state)
{
	g_autoptr(GBytes) most = through_xz(16UL * MIB, 0, NULL);
	GError *error = NULL;

	assert_int_equal(g_bytes_get_size(most), 16 * MIB);
	assert_null(through_xz(17UL * MIB, 0, &error));
	assert_error_contains(&error, "past the limit of 16 MiB");
	assert_null(through_xz(MIB, 20, &error));
	assert_error_contains(&error, "is damaged");
	assert_null(decompress_xz(NULL, 0, &error));
	assert_error_contains(&error, "is damaged");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unwind_rules_are_read_however_compressed),
		cmocka_unit_test(false_headers_are_refused),
		cmocka_unit_test(sizes_have_limits),
		cmocka_unit_test(xz_stops_at_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
