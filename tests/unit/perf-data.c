// SPDX-License-Identifier: MIT
/* What perf cannot be made to write on demand, in the form that it writes to a pipe. */
#include <sys/mman.h>
#include <unistd.h>

#include <glib/gstdio.h>
#include <zstd.h>

#include "lib/unit.h"
#include "perf_data/features.h"
#include "perf_data/importer.h"

#define FIELDS                                                                          \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_PERIOD)
#define USER PERF_RECORD_MISC_USER
#define KERNEL PERF_RECORD_MISC_KERNEL
#define KERNEL_PID UINT32_MAX
#define TEXT 0xffffffff9a000000
#define MODULE 0xffffffffc0100000
#define BPF 0xffffffffc0200000
/* Its bytes are the text "kernel-1". */
#define KERNEL_ID "6b65726e656c2d31"

#define WORDS(...)                                                         \
	((struct cursor){ .at = (const char *)(uint64_t[]){ __VA_ARGS__ }, \
			  .left = sizeof((uint64_t[]){ __VA_ARGS__ }) })
#define TASK(pid) ((uint64_t)(pid) << 32 | (pid))

static GByteArray *file;

static void add_bytes(uint32_t type, uint16_t misc, const void *body, size_t size)
{
	struct perf_event_header header = { type, misc, sizeof(header) + size };

	g_byte_array_append(file, (const void *)&header, sizeof(header));
	g_byte_array_append(file, body, size);
}

static void add(uint32_t type, uint16_t misc, struct cursor body)
{
	add_bytes(type, misc, body.at, body.left);
}

/* A record of the first event: @head, then @text unless it is NULL, and the trailing fields. */
static void add_tracking(uint32_t type, uint16_t misc, uint64_t time, struct cursor head,
			 const char *text)
{
	char body[256] = { 0 };
	char *end = mempcpy(body, head.at, head.left);

	if (text)
		end += (g_strlcpy(end, text, 64) + 8) / 8 * 8;
	end = mempcpy(end, (uint64_t[]){ 0, time, 1 }, 3 * sizeof(uint64_t));
	add_bytes(type, misc, body, end - body);
}

static void add_event(uint64_t id, uint64_t config, uint64_t more_fields)
{
	struct {
		struct perf_event_attr attributes;
		uint64_t id;
	} body = { { .type = PERF_TYPE_SOFTWARE,
		     .size = sizeof(body.attributes),
		     .config = config,
		     .sample_type = FIELDS | more_fields,
		     .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID,
		     .sample_id_all = true },
		   id };

	add_bytes(RECORDED_ATTRIBUTES, 0, &body, sizeof(body));
}

/* perf does not pad these, so all that follows is out of line. */
static void add_feature(uint64_t feature, const char *text)
{
	char body[64];
	char *end = mempcpy(mempcpy(body, &feature, 8), &(uint32_t){ strlen(text) + 1 }, 4);

	add_bytes(RECORDED_FEATURE, 0, body, stpcpy(end, text) + 1 - body);
}

static void start(uint64_t more_fields)
{
	file = g_byte_array_new();
	g_byte_array_append(file, (const uint8_t *)"PERFILE2\x10\0\0\0\0\0\0\0", 16);
	add_event(1, PERF_COUNT_SW_CPU_CLOCK, more_fields);
	add_feature(FEATURE_HOST, "elsewhere");
}

static void add_map(uint32_t pid, uint64_t time, uint64_t address, const char *path)
{
	add_tracking(PERF_RECORD_MMAP, pid == KERNEL_PID ? KERNEL : USER, time,
		     WORDS(TASK(pid), address, 0x1000, pid == KERNEL_PID ? address : 0), path);
}

static void add_sample(uint16_t mode, uint32_t pid, uint64_t time, uint64_t ip, uint64_t period)
{
	add(PERF_RECORD_SAMPLE, mode, WORDS(1, ip, TASK(pid), time, period));
}

static struct profile *try_to_read(GError **error)
{
	int fd = memfd_create("perf.data", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	struct profile *profile;

	assert_int_equal(write(fd, file->data, file->len), file->len);
	g_byte_array_unref(file);
	profile = input_read(path, error);
	close(fd);
	return profile;
}

static struct profile *finish(void)
{
	g_autoptr(GError) error = NULL;
	struct profile *profile = try_to_read(&error);

	assert_no_error(error);
	return profile;
}

static void assert_refused(const char *words)
{
	GError *error = NULL;

	assert_null(try_to_read(&error));
	assert_error_contains(&error, words);
}

/* Of the samples whose leaf is in the function or, without one, in the code module @name. */
static int64_t sum_in(const struct profile *profile, const char *name, unsigned int value)
{
	int64_t sum = 0;

	for (unsigned int i = 0; i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];
		const struct location *leaf = sample->stack->locations[0];

		if (!strcmp(leaf->nr_lines ? leaf->lines->function->name : leaf->mapping->name,
			    name))
			sum += sample->values[value];
	}
	return sum;
}

static void assert_noted(const struct profile *profile, const char *words)
{
	for (unsigned int i = 0; i < profile->notes->len; i++) {
		if (strstr(g_array_index(profile->notes, struct note, i).text, words))
			return;
	}
	fail_msg("no note says \"%s\"", words);
}

static void records_are_taken_in_the_order_of_time(void **state)
{
	g_autoptr(Profile) profile = NULL;

	start(0);
	/* One CPU has run the child, before and after its exec. */
	add_sample(USER, 11, 30, 0x1010, 1);
	add_sample(USER, 11, 50, 0x1010, 2);
	add_sample(USER, 11, 70, 0x1010, 4);
	add_bytes(RECORDED_ROUND, 0, "", 0);
	/* The ring of the other was emptied a moment too early for all this. */
	add_map(10, 10, 0x1000, "/nonexistent/parent");
	add_tracking(PERF_RECORD_FORK, 0, 20, WORDS(10ULL << 32 | 11, 10ULL << 32 | 11, 20), NULL);
	add_tracking(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, 40, WORDS(TASK(11)), "child");
	add_map(11, 60, 0x1000, "/nonexistent/child");
	add_bytes(RECORDED_ROUND, 0, "", 0);
	profile = finish();

	assert_int_equal(sum_in(profile, "parent", 1), 1);
	assert_int_equal(sum_in(profile, "[miss]", 1), 2);
	assert_int_equal(sum_in(profile, "child", 1), 4);
	assert_int_equal(profile_counter(profile, "miss"), 1);
	assert_int_equal(profile->period, 0);
	assert_int_equal(profile->mean_period, (1 + 4 + 16) / 7);
	assert_noted(profile, "another host");
}

static void a_live_process_of_the_same_number_is_not_asked(void **state)
{
	g_autoptr(Profile) profile = NULL;

	start(0);
	add_sample(USER, getpid(), UINT64_MAX, (uintptr_t)add_sample, 1);
	profile = finish();
	assert_int_equal(profile_counter(profile, "miss"), 1);
	assert_string_equal(label_set_find(profile->label_sets->pdata[0], LABEL_PROCESS)->text, "");
}

static void a_loss_that_is_told_twice_counts_once(void **state)
{
	for (int is_told_twice = 0; is_told_twice < 2; is_told_twice++) {
		g_autoptr(Profile) profile = NULL;

		start(0);
		add_sample(KERNEL, 0, 10, TEXT, 1000);
		add_tracking(PERF_RECORD_LOST, 0, 20, WORDS(1, 7), NULL);
		if (is_told_twice)
			add_tracking(PERF_RECORD_LOST_SAMPLES, 0, 0, WORDS(7), NULL);
		profile = finish();
		assert_int_equal(profile_counter(profile, "idle"), 1);
		assert_int_equal(profile_counter(profile, "dropped"), 7);
		assert_int_equal(profile_counter(profile, "taken"), 8);
		assert_int_equal(sum_in(profile, "[dropped]", 1), 7000);
		assert_noted(profile, "perf lost 7 records");
	}
}

static void a_group_shares_its_leaders_samples(void **state)
{
	g_autoptr(Profile) profile = NULL;

	start(PERF_SAMPLE_READ);
	add_event(2, PERF_COUNT_SW_PAGE_FAULTS, PERF_SAMPLE_READ);
	add_map(10, 1, 0x1000, "/nonexistent/first");
	add_map(10, 1, 0x2000, "/nonexistent/second");
	add(PERF_RECORD_SAMPLE, USER, WORDS(1, 0x1000, TASK(10), 10, 100, 2, 100, 1, 5, 2));
	add(PERF_RECORD_SAMPLE, USER, WORDS(1, 0x2000, TASK(10), 20, 100, 2, 210, 1, 8, 2));
	profile = finish();
	assert_string_equal(profile->value_types[2].name, "page-faults");
	assert_int_equal(sum_in(profile, "first", 2), 5);
	assert_int_equal(sum_in(profile, "second", 2), 3);
	assert_int_equal(sum_in(profile, "second", 1), 110);
}

static struct profile *profile_of_kernel(const char build_id[8])
{
	struct {
		int32_t pid;
		char build_id[20];
		uint32_t size;
		char path[28];
	} entry = { .pid = -1, .size = 8, .path = RECORDING_KERNEL };

	memcpy(entry.build_id, build_id, entry.size);
	start(0);
	add_bytes(RECORDED_BUILD_ID, KERNEL | 1U << 15, &entry, sizeof(entry));
	add_map(KERNEL_PID, 0, TEXT, RECORDING_KERNEL "_text");
	add_map(KERNEL_PID, 0, MODULE, "/lib/modules/1.0/kernel/not-loaded.ko.xz");
	add_map(KERNEL_PID, 0, MODULE - 0x800, "[overlapping]");
	add_tracking(PERF_RECORD_KSYMBOL, 0, 5, WORDS(BPF, 0x40), "bpf_prog_0123_filter");
	add_sample(KERNEL, 10, 10, TEXT + 0x210, 1);
	add_sample(KERNEL, 10, 10, MODULE + 0x10, 1);
	add_sample(KERNEL, 10, 10, BPF + 0x10, 1);
	return finish();
}

static void the_kernel_is_named_from_a_copy_of_another_boot(void **state)
{
	g_autofree char *cache = g_dir_make_tmp(NULL, NULL);
	g_autofree char *path = g_build_filename(cache, RECORDING_KERNEL, KERNEL_ID, "kallsyms",
						 NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(Profile) same = NULL, other = NULL;

	g_mkdir_with_parents(folder, 0700);
	assert_true(g_file_set_contents(path,
					"ffffffff81000000 T _text\n"
					"ffffffff81000100 T _stext\n"
					"ffffffff81000200 T wanted\n"
					"ffffffff81000300 T neighbour\n"
					"ffffffff81001000 T _etext\n"
					"ffffffffc0100000 t of_some_build\t[not_loaded]\n",
					-1, NULL));
	g_setenv("PERF_BUILDID_DIR", cache, true);
	same = profile_of_kernel("kernel-1");
	other = profile_of_kernel("kernel-2");
	for (; g_str_has_prefix(path, cache); *strrchr(path, '/') = '\0')
		g_remove(path);

	assert_int_equal(sum_in(same, "wanted", 0), 1);
	assert_int_equal(sum_in(same, "[not_loaded]", 0), 1);
	assert_int_equal(sum_in(same, "bpf_prog_0123_filter", 0), 1);
	assert_int_equal(sum_in(other, "[kernel]", 0), 1);
	assert_noted(other, "The kernel has no names");
}

static void what_is_not_read_is_passed_over_and_named(void **state)
{
	g_autoptr(Profile) profile = NULL;

	start(PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK);
	add(RECORDED_AUX_DATA, 0, WORDS(8, 0, 0, 0, 0));
	g_byte_array_append(file, (const uint8_t *)"a trace", 8);
	add(PERF_RECORD_SAMPLE, USER, WORDS(1, 0x1000, TASK(10), 10, 1, 4, 1, 0xf0, 0x10, 0));
	profile = finish();
	assert_int_equal(profile_counter(profile, "taken"), 1);
	assert_noted(profile, "AUX");
	assert_noted(profile, "LBR");
	assert_noted(profile, "Tracepoints");
}

static void a_record_may_span_compressed_pieces(void **state)
{
	g_autoptr(Profile) profile = NULL;
	uint64_t packed[64] = { 0 };
	size_t head_size, size;

	start(0);
	head_size = file->len;
	for (int i = 0; i < 20000; i++)
		add_sample(USER, 10, 10, 0x1000, 1);
	size = ZSTD_compress(packed + 1, sizeof(packed) - 8, file->data + head_size,
			     file->len - head_size, 1);
	assert_false(ZSTD_isError(size));
	g_byte_array_set_size(file, head_size);
	add_bytes(RECORDED_COMPRESSED, 0, packed + 1, 24);
	packed[3] = size - 24;
	add_bytes(RECORDED_COMPRESSED_PADDED, 0, packed + 3, (size - 24 + 15) / 8 * 8);
	profile = finish();
	assert_int_equal(profile_counter(profile, "taken"), 20000);
}

static void damage_is_refused(void **state)
{
	start(PERF_SAMPLE_CALLCHAIN);
	add(PERF_RECORD_SAMPLE, USER, WORDS(1, 0x1000, TASK(10), 10, 1, 1ULL << 61));
	assert_refused("too short for its fields");

	start(0);
	add_event(2, PERF_COUNT_SW_PAGE_FAULTS, 0);
	add(PERF_RECORD_SAMPLE, USER, WORDS(3, 0x1000, TASK(10), 10, 1));
	assert_refused("of no event");

	start(0);
	add_sample(USER, 10, 10, 0x1000, UINT64_MAX);
	assert_refused("periods add up");

	start(0);
	g_byte_array_append(file, (const uint8_t[8]){ 0 }, 8);
	assert_refused("shorter than its head");

	start(0);
	add_bytes(RECORDED_COMPRESSED, 0, "not zstd", 8);
	assert_refused("zstd");

	start(0);
	memcpy(file->data, "2ELIFREP", 8);
	assert_refused("big-endian");
}

static void limits_are_refused(void **state)
{
	start(0);
	for (int id = 2; id <= RECORDING_MAX_EVENTS + 1; id++)
		add_event(id, PERF_COUNT_SW_PAGE_FAULTS, 0);
	assert_refused("the limit is 4096 events");

	start(0);
	for (uint64_t id = 2; id <= PROFILE_MAX_VALUES + 1; id++) {
		add_event(id, PERF_COUNT_SW_PAGE_FAULTS, 0);
		add(PERF_RECORD_SAMPLE, USER, WORDS(id, 0x1000, TASK(10), 10, 1));
	}
	assert_refused("the limit is 31 events with samples");
}

int main(void)
{
	static const struct importer *const importers[] = { &perf_data_importer, NULL };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_are_taken_in_the_order_of_time),
		cmocka_unit_test(a_live_process_of_the_same_number_is_not_asked),
		cmocka_unit_test(a_loss_that_is_told_twice_counts_once),
		cmocka_unit_test(a_group_shares_its_leaders_samples),
		cmocka_unit_test(the_kernel_is_named_from_a_copy_of_another_boot),
		cmocka_unit_test(what_is_not_read_is_passed_over_and_named),
		cmocka_unit_test(a_record_may_span_compressed_pieces),
		cmocka_unit_test(damage_is_refused),
		cmocka_unit_test(limits_are_refused),
	};

	input_set_importers(importers);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
