// SPDX-License-Identifier: MIT
/* The sources of names that need no file on the disk, and the parts under them. */
/* needs: workloads */
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/demangle.h"
#include "lib/unit.h"
#include "symbols/binary.h"
#include "symbols/perf_map.h"
#include "symbols/symbols.h"

struct fixture {
	struct profile *profile;
	struct mapping *mapping;
};

static int set_up(void **state)
{
	struct fixture *fixture = g_new0(struct fixture, 1);

	fixture->profile = profile_new_ticks(PROFILE_EVENT_CPU_TIME, 1);
	*state = fixture;
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	profile_free(fixture->profile);
	g_free(fixture);
	return 0;
}

static struct fixture *with_mapping(void **state, enum mapping_kind kind, uint32_t bucket)
{
	struct fixture *fixture = *state;
	struct mapping like = { .kind = kind, .path = "code", .bucket = bucket };

	fixture->mapping = profile_mapping(fixture->profile, &like);
	return fixture;
}

static struct location *bucket_at(struct fixture *fixture, uint64_t offset)
{
	return profile_location(fixture->profile, fixture->mapping, LOCATION_BUCKET, offset);
}

static const char *name_of(const struct location *location)
{
	return location->nr_lines ? location->lines[location->nr_lines - 1].function->name : "?";
}

static const char *last_note(const struct fixture *fixture)
{
	GArray *notes = fixture->profile->notes;

	return notes->len ? g_array_index(notes, struct note, notes->len - 1).text : "";
}

static int file_of(const void *data, size_t size)
{
	int fd = memfd_create("test", 0);

	assert_int_equal(write(fd, data, size), size);
	return fd;
}

static void name_from_map_fd(struct fixture *fixture, int fd)
{
	g_autoptr(Symbolizer) symbolizer = symbolizer_new(fixture->profile);

	symbolizer_name_perf_map(symbolizer, fixture->mapping, fd);
	close(fd);
}

static void name_from_map(struct fixture *fixture, const char *text)
{
	name_from_map_fd(fixture, file_of(text, strlen(text)));
}

static void range_table_agrees_with_a_scan(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(GPtrArray) found = g_ptr_array_new();

	for (int count = 0; count < 100; count++) {
		g_autoptr(GArray) table = range_table_new();

		for (int i = 0; i < count; i++) {
			uint64_t low = g_rand_int_range(random, 0, 200);

			range_table_add(table, low,
					low + g_rand_int_range(random, 0, i % 9 ? 8 : 150), NULL);
		}
		range_table_sort(table);
		for (uint64_t low = 0; low < 220; low++) {
			uint64_t high = low + g_rand_int_range(random, 1, 5);
			size_t next = 0;

			range_table_find(table, low, high, found);
			for (size_t i = 0; i < table->len; i++) {
				struct range *range = &g_array_index(table, struct range, i);

				if (range->low >= high || range->high <= low)
					continue;
				assert_true(next < found->len);
				assert_ptr_equal(found->pdata[next++], range);
			}
			assert_int_equal(next, found->len);
		}
	}
}

static void demangles(void **state)
{
	static const char *const cases[][2] = {
		{ "_Z3maxIiET_S0_S0_", "max<int>(int, int)" },
		{ "_Znwm@plt", "operator new(unsigned long)@plt" },
		{ "_Z4workv.cold", "work() [clone .cold]" },
		{ "_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE.llvm.123",
		  "core::ptr::drop_in_place<u8>" },
		{ "_RINvCs1234_5crate4spinmEB2_", "crate::spin::<u32>" },
		{ "main", "-" },
		{ "_Zebra", "-" },
		{ "_Reset", "-" },
		{ "", "-" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *name = demangle(cases[i][0]);

		assert_string_equal(name ?: "-", cases[i][1]);
	}
}

static void demangles_long_symbols_but_not_endless_ones(void **state)
{
	g_autofree char *letters = g_strnfill(3000, 'a');
	g_autofree char *symbol = g_strdup_printf("_Z3000%sv", letters);
	g_autofree char *name = demangle(symbol);
	g_autoptr(GString) doubling = g_string_new("_Z1f1pIiiE");

	assert_contains(name, "aaa()");
	/* Each parameter is a pair of the one before. */
	for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
		g_string_append_printf(doubling, "S_IS%c_S%c_E", *digit, *digit);
	assert_null(demangle(doubling->str));
}

static bool fake_kernel_symbol(struct profctl_symbol *symbol, void *calls)
{
	static const struct profctl_symbol symbols[] = {
		{ .offset = 0x100, .length = 0x44, .name = "first" },
		{ .offset = 0x144, .length = 0x2c, .name = "second" },
		{ .offset = 0x170, .length = 0x10, .name = "__pfx_third" },
		{ .offset = 0x180, .length = 0x40, .name = "third" },
	};

	++*(int *)calls;
	for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
		if (symbol->offset - symbols[i].offset < symbols[i].length) {
			*symbol = symbols[i];
			return true;
		}
	}
	return false;
}

static void names_kernel_code(void **state)
{
	struct fixture *f = with_mapping(state, MAPPING_KERNEL, 32);
	struct location *third = bucket_at(f, 0x1a0), *first = bucket_at(f, 0x100);
	struct location *across = bucket_at(f, 0x140), *padded = bucket_at(f, 0x160);
	struct location *beyond = bucket_at(f, 0x200);
	struct location *call = profile_location(f->profile, f->mapping, LOCATION_RETURN, 0x144);
	g_autoptr(Symbolizer) symbolizer = NULL;
	int calls = 0;

	for (uint64_t offset = 0x181; offset < 0x1c0; offset++)
		profile_location(f->profile, f->mapping, LOCATION_RETURN, offset);
	symbolizer = symbolizer_new(f->profile);
	symbolizer_name_kernel(symbolizer, f->mapping, fake_kernel_symbol, &calls);
	assert_string_equal(name_of(first), "first");
	assert_string_equal(name_of(across), "first|second");
	assert_true(across->lines[0].function->straddles);
	assert_string_equal(name_of(call), "first");
	assert_string_equal(name_of(padded), "second");
	assert_string_equal(name_of(third), "third");
	assert_int_equal(third->function_offset, 0x180);
	assert_int_equal(third->function_size, 0x40);
	assert_string_equal(name_of(beyond), "?");
	assert_int_equal(f->mapping->names, NAMES_SYMBOLS);
	assert_in_range(calls, 5, 8);
}

static void names_the_vdso(void **state)
{
	struct fixture *f = with_mapping(state, MAPPING_VDSO, 1);
	void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
	g_autoptr(Symbolizer) symbolizer = NULL;
	struct location *location;

	if (!vdso) {
		print_message("# this kernel maps no vDSO\n");
		skip();
	}
	location = bucket_at(f, (uintptr_t)dlsym(vdso, "__vdso_clock_gettime") -
					getauxval(AT_SYSINFO_EHDR));
	symbolizer = symbolizer_new(f->profile);
	symbolizer_name_vdso(symbolizer, f->mapping);
	assert_contains(name_of(location), "clock_gettime");
}

static void reads_perf_maps_as_runtimes_write_them(void **state)
{
	struct fixture *f = with_mapping(state, MAPPING_ANON, 4);
	struct location *node = bucket_at(f, 0x10c), *java = bucket_at(f, 0x2a0);
	struct location *cxx = bucket_at(f, 0x300), *between = bucket_at(f, 0x110);

	name_from_map(f, "\357\273\277100 10 JS:*fib /a b.js:1\n\n"
			 "  0x00000000000002A0\t0X10  int Main.fib(int) \r\n"
			 "110 0 empty\n"
			 "300 4 _Z3fibi");
	assert_string_equal(name_of(node), "JS:*fib /a b.js:1");
	assert_string_equal(name_of(java), "int Main.fib(int)");
	assert_string_equal(name_of(cxx), "fib(int)");
	assert_string_equal(name_of(between), "?");
	assert_string_equal(last_note(f), "");
}

static void shows_every_name_of_a_reused_address(void **state)
{
	struct fixture *f = with_mapping(state, MAPPING_ANON, 4);
	struct location *old = bucket_at(f, 0x100), *both = bucket_at(f, 0x110);
	struct location *again = bucket_at(f, 0x200), *many = bucket_at(f, 0x300);

	name_from_map(f, "100 20 old\n110 20 new\n200 8 same\n200 10 same\n"
			 "300 4 a\n300 4 b\n300 4 c\n300 4 d\n300 4 e\n300 4 c\n");
	assert_string_equal(name_of(old), "old");
	assert_string_equal(name_of(both), "new|old");
	assert_string_equal(name_of(again), "same");
	assert_string_equal(name_of(many), "c|e|d|...");
	assert_contains(last_note(f), "new code where old code had been");
}

static void skips_and_counts_bad_lines(void **state)
{
	static const char map[] = "100 4 good\n200 4\n200 -4 negative\n200,4,commas\n"
				  "1ffffffffffffffff 4 huge\n200 ffffffffffffffff wraps\n"
				  "200 4 nul\0inside\n200 0x hollow\n";
	struct fixture *f = with_mapping(state, MAPPING_ANON, 4);
	struct location *good = bucket_at(f, 0x100), *bad = bucket_at(f, 0x200);

	name_from_map_fd(f, file_of(map, sizeof(map) - 1));
	assert_string_equal(name_of(good), "good");
	assert_string_equal(name_of(bad), "?");
	assert_contains(last_note(f), "7 skipped, from line 2 on");
}

static void reads_a_map_of_many_buffers(void **state)
{
	struct fixture *f = with_mapping(state, MAPPING_ANON, 4);
	g_autoptr(GString) map = g_string_new(NULL);

	for (unsigned int i = 0; i < 20000; i++) {
		g_string_append_printf(map, "%x 10 %u\n", i * 16, i);
		bucket_at(f, i * 16);
	}
	name_from_map(f, map->str);
	for (unsigned int i = 0; i < 20000; i++)
		assert_int_equal(g_ascii_strtoull(name_of(bucket_at(f, i * 16)), NULL, 10), i);
	assert_string_equal(last_note(f), "");
}

static void refuses_maps_past_the_limits(void **state)
{
	struct fixture *f = with_mapping(state, MAPPING_ANON, 4);
	struct location *location = bucket_at(f, 0x100);
	g_autoptr(GString) map = g_string_new("100 4 first\n");
	int fd = file_of(map->str, map->len);

	assert_int_equal(ftruncate(fd, PERF_MAP_MAX_SIZE + 1), 0);
	name_from_map_fd(f, dup(fd));
	assert_contains(last_note(f), "larger than 4 GiB");
	assert_int_equal(ftruncate(fd, PERF_MAP_MAX_SIZE), 0);
	name_from_map_fd(f, fd);
	assert_contains(last_note(f), "line 2 is longer than 65536 bytes");
	for (int i = 0; i <= PERF_MAP_MAX_BAD_LINES; i++)
		g_string_append(map, "?\n");
	name_from_map(f, map->str);
	assert_contains(last_note(f), "more than 100000 of its lines");
	assert_string_equal(name_of(location), "?");
}

static void a_binary_has_the_bytes_and_bounds_of_its_functions(void **state)
{
	g_autoptr(DebugSearch) search = debug_search_new();
	g_autoptr(Binary) binary = binary_new(elf_file_open("/proc/self/exe", NULL), search);
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	const struct range *function;
	struct code_span span;
	uint64_t address, offset;
	Dl_info self;

	assert_true(dladdr(set_up, &self));
	address = (uintptr_t)set_up - (uintptr_t)self.dli_fbase;
	binary_functions(binary, address + 1, address + 2, found);
	assert_int_equal(found->len, 1);
	function = found->pdata[0];
	assert_string_equal(function->item, "set_up");
	assert_memory_equal(binary_bytes(binary, address, function->high - address), set_up,
			    function->high - address);
	assert_null(binary_bytes(binary, address, 1 << 30));
	assert_true(binary_offset_of(binary, address, &offset));
	assert_true(binary_span_at_offset(binary, offset, 1, &span));
	assert_int_equal(span.address, address);
}

/* A real library, cut short or with a few bytes changed. The sanitizers are the judge. */
static void survives_damaged_files(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree char *path = g_build_filename(g_getenv("WORKLOADS") ?: "build/tests/workloads",
						 "names-first.so", NULL);
	g_autofree char *original = NULL;
	int named = 0, rounds = 400;
	size_t size;

	assert_true(g_file_get_contents(path, &original, &size, NULL));
	for (int round = 0; round < rounds; round++) {
		g_autofree char *bytes = g_memdup2(original, size);
		g_autoptr(Symbolizer) symbolizer = NULL;
		struct fixture *f;
		void *fresh;
		int fd;

		for (int i = 0; i < 30; i++)
			bytes[g_rand_int_range(random, 0, size)] = g_rand_int(random);
		fd = file_of(bytes, round % 8 ? size : (size_t)g_rand_int_range(random, 0, size));
		set_up(&fresh);
		f = with_mapping(&fresh, MAPPING_FILE, 4);
		for (uint64_t offset = 0x1000; offset < 0x1300; offset += 4)
			bucket_at(f, offset);
		symbolizer = symbolizer_new(f->profile);
		symbolizer_name_file(symbolizer, f->mapping, fd);
		named += f->mapping->names == NAMES_LINES;
		tear_down(&fresh);
		close(fd);
	}
	assert_in_range(named, rounds / 4, rounds - 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(range_table_agrees_with_a_scan),
		TEST(demangles),
		TEST(demangles_long_symbols_but_not_endless_ones),
		TEST(names_kernel_code),
		TEST(names_the_vdso),
		TEST(reads_perf_maps_as_runtimes_write_them),
		TEST(shows_every_name_of_a_reused_address),
		TEST(skips_and_counts_bad_lines),
		TEST(reads_a_map_of_many_buffers),
		TEST(refuses_maps_past_the_limits),
		TEST(a_binary_has_the_bytes_and_bounds_of_its_functions),
		TEST(survives_damaged_files),
	};

	g_unsetenv("DEBUGINFOD_URLS");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
