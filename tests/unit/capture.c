// SPDX-License-Identifier: MIT
/* From a dump's bytes to a profile, with files of this test's own in place of the module's pins. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <glib/gstdio.h>

#include "capture/capture.h"
#include "capture/refusal.h"
#include "lib/unit.h"
#include "symbols/symbols.h"

#define SECOND 1000000000ULL

struct fixture {
	GByteArray *records;
	char *path;
	/* What the source hands out for every code module, or -1. */
	int pin;
	struct code_source source;
};

static int open_pin(uint32_t module, void *data)
{
	return dup(((struct fixture *)data)->pin);
}

static int set_up(void **state)
{
	struct fixture *fixture = g_new(struct fixture, 1);

	*fixture = (struct fixture){
		.records = g_byte_array_new(),
		.pin = -1,
		.source = { .open = open_pin, .data = fixture },
	};
	close(g_file_open_tmp(NULL, &fixture->path, NULL));
	*state = fixture;
	return !g_file_set_contents(fixture->path, "code", -1, NULL);
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	close(fixture->pin);
	g_unlink(fixture->path);
	g_free(fixture->path);
	g_byte_array_unref(fixture->records);
	g_free(fixture);
	return 0;
}

static void add_record(struct fixture *fixture, uint32_t type, const void *body, size_t size,
		       const char *name)
{
	size_t tail = name ? (strlen(name) + 8) / 8 * 8 : 0;
	struct profctl_record record = { type, sizeof(record) + size + tail };
	g_autofree char *padded = g_malloc0(tail + 1);

	g_strlcpy(padded, name ?: "", tail + 1);
	g_byte_array_append(fixture->records, (void *)&record, sizeof(record));
	g_byte_array_append(fixture->records, body, size);
	g_byte_array_append(fixture->records, (void *)padded, tail);
}

static void add_status(struct fixture *fixture, uint32_t flags, uint32_t event)
{
	struct profctl_status status = {
		.id = 1,
		.flags = PROFCTL_USEKP | flags,
		.event = event,
		.period = 1000,
		.start_ns = 5 * SECOND,
	};

	add_record(fixture, PROFCTL_RECORD_STATUS, &status, sizeof(status), NULL);
}

static void add_module(struct fixture *fixture, const struct code_module *module)
{
	add_record(fixture, PROFCTL_RECORD_MODULE, &module->info, sizeof(module->info),
		   module->name);
}

static void add_node(struct fixture *fixture, uint32_t parent, uint32_t kind, uint32_t id,
		     uint64_t value, uint64_t ticks)
{
	struct profctl_node node = { .parent = parent,
				     .kind = kind,
				     .id = id,
				     .value = value,
				     .ticks = ticks };

	add_record(fixture, PROFCTL_RECORD_NODE, &node, sizeof(node), NULL);
}

/* As the module would record the file now. */
static struct code_module see_file(const char *path, uint32_t id)
{
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return (struct code_module){
		.name = path,
		.info = {
			.size = sizeof(struct profctl_module),
			.id = id,
			.kind = PROFCTL_MODULE_FILE,
			.bucket = 4,
			.inode = status.st_ino,
			.length = status.st_size,
			.mtime_ns = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec,
			.ctime_ns = status.st_ctim.tv_sec * SECOND + status.st_ctim.tv_nsec,
			.uid = status.st_uid,
		},
	};
}

static struct profile *capture(struct fixture *fixture, size_t length, GError **error)
{
	g_autoptr(Dump) dump = dump_parse(g_memdup2(fixture->records->data, length), length, error);

	return dump ? capture_profile(dump, &fixture->source, error) : NULL;
}

static void add_tree(struct fixture *fixture)
{
	struct code_module module = see_file(fixture->path, 7);

	add_status(fixture, PROFCTL_STACKS, PROFCTL_EVENT_PAGE_FAULTS);
	add_record(fixture, 99, "unknown", 8, NULL);
	add_module(fixture, &module);
	add_node(fixture, 0, PROFCTL_NODE_STACK, PROFCTL_STACK_CUT, 0, 0);
	add_node(fixture, 1, PROFCTL_NODE_RETURN, 7, 0x11, 0);
	add_node(fixture, 2, PROFCTL_NODE_BUCKET, 7, 0x20, 0);
	add_node(fixture, 3, 99, 0, 0, 0);
	add_node(fixture, 4, PROFCTL_NODE_CPU, 3, 0, 0);
	add_node(fixture, 5, PROFCTL_NODE_TIME, 0, 7 * SECOND, 5);
	add_node(fixture, 0, PROFCTL_NODE_TOTAL, 7, 0, 2);
}

static void paths_become_samples(void **state)
{
	struct fixture *fixture = *state;
	g_autoptr(Profile) profile = NULL;
	const struct sample *whole, *bare;

	add_tree(fixture);
	profile = capture(fixture, fixture->records->len, NULL);
	assert_string_equal(profile->event, "page-faults");
	assert_int_equal(profile->samples->len, 2);

	whole = profile->samples->pdata[0];
	assert_int_equal(whole->values[0], 5);
	assert_int_equal(whole->values[1], 5000);
	assert_int_equal(whole->stack->end, STACK_CUT);
	assert_int_equal(whole->stack->depth, 2);
	assert_int_equal(whole->stack->locations[0]->offset, 0x20);
	assert_int_equal(whole->stack->locations[1]->kind, LOCATION_RETURN);
	assert_int_equal(label_set_find(whole->labels, LABEL_CPU)->number, 3);
	assert_int_equal(label_set_find(whole->labels, LABEL_TIME)->number, 2 * SECOND);

	bare = profile->samples->pdata[1];
	assert_int_equal(bare->stack->end, STACK_LOST);
	assert_int_equal(bare->stack->locations[0]->kind, LOCATION_TOTAL);
	assert_int_equal(bare->labels->count, 0);
}

static void assert_malformed(struct fixture *fixture, size_t length, const char *fault)
{
	g_autoptr(GError) error = NULL;

	assert_null(capture(fixture, length, &error));
	assert_non_null(strstr(error->message, fault));
}

static void faults_are_named(void **state)
{
	struct fixture *fixture = *state;
	size_t good;

	add_tree(fixture);
	good = fixture->records->len;
	assert_malformed(fixture, 0, "no status");
	assert_malformed(fixture, good - 8, "cut short");

	add_node(fixture, 8, PROFCTL_NODE_BUCKET, 7, 0, 1);
	assert_malformed(fixture, fixture->records->len, "before its parent");
	g_byte_array_set_size(fixture->records, good);
	add_node(fixture, 0, PROFCTL_NODE_BUCKET, 8, 0, 1);
	assert_malformed(fixture, fixture->records->len, "unknown code module");
	g_byte_array_set_size(fixture->records, good);
	add_node(fixture, 2, PROFCTL_NODE_CPU, 0, 0, 1);
	assert_malformed(fixture, fixture->records->len, "no place");
}

static void damage_gives_a_profile_or_an_error(void **state)
{
	struct fixture *fixture = *state;

	add_tree(fixture);
	for (size_t i = 0; i < fixture->records->len * 2; i++) {
		uint8_t flip = i % 2 ? 0x08 : 0xff;
		g_autoptr(Profile) profile = NULL;
		g_autoptr(GError) error = NULL;

		fixture->records->data[i / 2] ^= flip;
		profile = capture(fixture, fixture->records->len, &error);
		assert_true(!profile != !error);
		fixture->records->data[i / 2] ^= flip;
	}
}

static void records_of_one_file_merge_unless_stale(void **state)
{
	struct fixture *fixture = *state;
	struct code_module module = see_file(fixture->path, 0);
	g_autoptr(Profile) profile = NULL;
	const struct mapping *intact, *stale;

	add_status(fixture, 0, PROFCTL_EVENT_CPU_TIME);
	for (uint32_t id = 1; id <= 3; id++) {
		module.info.id = id;
		module.info.flags = id == 3 ? PROFCTL_MODULE_CHANGED : 0;
		add_module(fixture, &module);
	}
	for (uint32_t id = 1; id <= 3; id++)
		add_node(fixture, 0, PROFCTL_NODE_BUCKET, id, 0, 1);

	profile = capture(fixture, fixture->records->len, NULL);
	assert_int_equal(profile->mappings->len, 2);
	intact = profile->mappings->pdata[0];
	stale = profile->mappings->pdata[1];
	assert_false(intact->stale);
	assert_true(stale->stale);
}

/* Returns 0 or the errno value. */
static int try_open(int (*opener)(const struct code_source *, const struct code_module *),
		    struct fixture *fixture, const struct code_module *module)
{
	int fd = opener(&fixture->source, module);

	return fd < 0 ? errno : close(fd);
}

static void a_file_without_build_id_must_be_untouched(void **state)
{
	struct fixture *fixture = *state;
	struct code_module module = see_file(fixture->path, 1);
	__u64 *facts[] = { &module.info.inode, &module.info.length, &module.info.mtime_ns,
			   &module.info.ctime_ns };

	assert_int_equal(try_open(code_open_file, fixture, &module), 0);
	for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
		++*facts[i];
		assert_int_equal(try_open(code_open_file, fixture, &module), ESTALE);
		--*facts[i];
	}

	fixture->pin = open(fixture->path, O_PATH);
	assert_true(g_file_set_contents(fixture->path, "next", -1, NULL));
	assert_int_equal(try_open(code_open_file, fixture, &module), 0);
	close(fixture->pin);
	fixture->pin = -1;
	assert_int_equal(try_open(code_open_file, fixture, &module), ESTALE);
}

static void a_build_id_alone_decides(void **state)
{
	struct code_module module = see_file("/proc/self/exe", 1);
	int fd = open(module.name, O_RDONLY);
	g_autofree char *hex = build_id_read(fd);

	close(fd);
	for (const char *digit = hex; *digit; digit += 2)
		module.info.build_id[module.info.build_id_size++] =
			g_ascii_xdigit_value(digit[0]) << 4 | g_ascii_xdigit_value(digit[1]);
	module.info.flags = PROFCTL_MODULE_CHANGED;
	assert_int_equal(try_open(code_open_file, *state, &module), 0);
	module.info.flags = 0;
	module.info.build_id[0]++;
	assert_int_equal(try_open(code_open_file, *state, &module), ESTALE);
}

static void only_regular_files_are_opened(void **state)
{
	struct fixture *fixture = *state;
	struct code_module module = see_file(fixture->path, 1);

	g_unlink(fixture->path);
	assert_int_equal(mkfifo(fixture->path, 0600), 0);
	assert_int_equal(try_open(code_open_file, fixture, &module), EMEDIUMTYPE);
}

static void a_perf_map_must_be_its_process_s_own(void **state)
{
	struct fixture *fixture = *state;
	struct code_module module;

	/* A map of root's is always trusted. */
	if (!geteuid())
		assert_int_equal(chown(fixture->path, 4000, 4000), 0);
	fixture->pin = open(fixture->path, O_PATH);
	module = see_file(fixture->path, 1);
	module.info.ctime_ns = module.info.mtime_ns - SECOND;
	assert_int_equal(try_open(code_open_perf_map, fixture, &module), 0);
	module.info.uid++;
	assert_int_equal(try_open(code_open_perf_map, fixture, &module), ESTALE);
	module.info.uid--;
	module.info.ctime_ns = module.info.mtime_ns + SECOND;
	assert_int_equal(try_open(code_open_perf_map, fixture, &module), ESTALE);
}

static void a_module_of_another_version_is_named(void **state)
{
	struct profctl_version version = { .abi = PROFCTL_ABI_VERSION + 1, .release = "9.1" };
	g_autoptr(GError) error = NULL;

	refusal_of_device(EPROTO, &version, &error);
	assert_non_null(strstr(error->message, "version 9.1"));
	assert_non_null(strstr(error->message, "modprobe -r"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(paths_become_samples),
		TEST(faults_are_named),
		TEST(damage_gives_a_profile_or_an_error),
		TEST(records_of_one_file_merge_unless_stale),
		TEST(a_file_without_build_id_must_be_untouched),
		TEST(a_build_id_alone_decides),
		TEST(only_regular_files_are_opened),
		TEST(a_perf_map_must_be_its_process_s_own),
		TEST(a_module_of_another_version_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
