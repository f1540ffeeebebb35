// SPDX-License-Identifier: MIT
/* The reader on files that other tools, later releases and accidents make. */
#include "profile/pprof.h"
#include "lib/unit.h"
#include "profile/wire.h"

enum {
	EMPTY,
	SAMPLES,
	COUNT,
	CPU,
	NANOSECONDS,
	MANGLED,
	BYTES,
	NR_STRINGS
};

/* The least that another tool writes. Each test changes something in it. */
struct file {
	Wire__Profile profile;
	Wire__ValueType ticks, time, *types[PROFILE_MAX_VALUES + 1];
	Wire__Sample sample, *samples[1];
	Wire__Location location, *locations[2];
	Wire__Line line, *lines[1];
	Wire__Function function, *functions[1];
	ProtobufCBinaryData strings[NR_STRINGS];
	uint64_t stack[WIRE_MAX_DEPTH + 1];
	int64_t values[2];
	GByteArray *appended;
};

static int make_file(void **state)
{
	static const char *const texts[] = { "",      "samples", "count", "cpu", "nanoseconds",
					     "_Z1fi", "bytes" };
	struct file *f = g_new0(struct file, 1);

	for (size_t i = 0; i < NR_STRINGS; i++)
		f->strings[i] = (ProtobufCBinaryData){ strlen(texts[i]), (uint8_t *)texts[i] };
	f->ticks = (Wire__ValueType){ PROTOBUF_C_MESSAGE_INIT(&wire__value_type__descriptor),
				      SAMPLES, COUNT };
	f->time = (Wire__ValueType){ f->ticks.base, CPU, NANOSECONDS };
	for (size_t i = 0; i < G_N_ELEMENTS(f->types); i++)
		f->types[i] = i ? &f->time : &f->ticks;

	wire__function__init(&f->function);
	f->function.id = UINT64_MAX;
	f->function.linkage_name = MANGLED;
	f->functions[0] = &f->function;
	wire__line__init(&f->line);
	f->line.function_id = f->function.id;
	f->lines[0] = &f->line;
	wire__location__init(&f->location);
	f->location.id = 1000;
	f->location.n_lines = 1;
	f->location.lines = f->lines;
	f->locations[0] = f->locations[1] = &f->location;

	for (size_t i = 0; i < G_N_ELEMENTS(f->stack); i++)
		f->stack[i] = f->location.id;
	f->values[0] = 3;
	f->values[1] = 30000000;
	f->sample = (Wire__Sample){ PROTOBUF_C_MESSAGE_INIT(&wire__sample__descriptor),
				    .n_location_ids = 1, .location_ids = f->stack, .n_values = 2,
				    .values = f->values };
	f->samples[0] = &f->sample;
	f->profile = (Wire__Profile){ PROTOBUF_C_MESSAGE_INIT(&wire__profile__descriptor),
				      .n_value_types = 2,
				      .value_types = f->types,
				      .n_samples = 1,
				      .samples = f->samples,
				      .n_locations = 1,
				      .locations = f->locations,
				      .n_functions = 1,
				      .functions = f->functions,
				      .n_strings = NR_STRINGS,
				      .strings = f->strings,
				      .period_type = &f->time,
				      .period = 10000000 };
	f->appended = g_byte_array_new();
	*state = f;
	return 0;
}

static int free_file(void **state)
{
	struct file *f = *state;

	g_byte_array_unref(f->appended);
	g_free(f);
	return 0;
}

static GByteArray *pack(const struct file *f)
{
	GByteArray *bytes = g_byte_array_new();

	g_byte_array_set_size(bytes, wire__profile__get_packed_size(&f->profile));
	wire__profile__pack(&f->profile, bytes->data);
	return g_byte_array_append(bytes, f->appended->data, f->appended->len);
}

static struct profile *accept_file(const struct file *f)
{
	g_autoptr(GByteArray) bytes = pack(f);
	g_autoptr(GError) error = NULL;
	struct profile *profile = pprof_parse(bytes->data, bytes->len, &error);

	assert_no_error(error);
	return profile;
}

static void assert_refused(const struct file *f, const char *reason)
{
	g_autoptr(GByteArray) bytes = pack(f);
	GError *error = NULL;

	assert_null(pprof_parse(bytes->data, bytes->len, &error));
	assert_error_contains(&error, reason);
}

static void assert_three_ticks(const struct file *f)
{
	g_autoptr(Profile) profile = accept_file(f);
	const struct sample *sample = profile->samples->pdata[0];

	assert_string_equal(profile->kind, PROFILE_KIND_TICKS);
	assert_string_equal(profile->event, PROFILE_EVENT_CPU_TIME);
	assert_int_equal(sample->values[0], 3);
	assert_int_equal(sample->values[1], 30000000);
	assert_int_equal(sample->stack->end, STACK_UNKNOWN);
	assert_int_equal(profile->ledger->len, 0);
}

static void ticks_follow_from_either_value(void **state)
{
	struct file *f = *state;

	assert_three_ticks(f);
	f->profile.n_value_types = f->sample.n_values = 1;
	assert_three_ticks(f);
	f->types[0] = &f->time;
	f->values[0] = f->values[1];
	assert_three_ticks(f);
}

static void bytes_are_no_ticks(void **state)
{
	struct file *f = *state;
	g_autoptr(Profile) profile = NULL;

	f->time.unit = BYTES;
	profile = accept_file(f);
	assert_string_equal(profile->kind, "");
	assert_int_equal(profile->default_value, 1);
}

static void names_of_other_tools_are_demangled(void **state)
{
	g_autoptr(Profile) profile = accept_file(*state);
	const struct function *function = profile->functions->pdata[0];

	assert_string_equal(function->name, "f(int)");
	assert_string_equal(function->linkage_name, "_Z1fi");
}

static void unknown_fields_and_empty_stacks_pass(void **state)
{
	struct file *f = *state;

	g_byte_array_append(f->appended, (const uint8_t *)"\x7a\x03url\xa5\x06wxyz", 11);
	f->sample.n_location_ids = 0;
	assert_three_ticks(f);
}

static void references_are_checked(void **state)
{
	struct file *f = *state;

	f->ticks.name = NR_STRINGS;
	assert_refused(f, "damaged (it refers to a string");
	f->stack[0] = 1;
	assert_refused(f, "damaged (a sample has a location");
	f->sample.n_values = 1;
	assert_refused(f, "damaged (a sample has 1 values");
	f->profile.n_locations = 2;
	assert_refused(f, "damaged (the id 1000 is not unique");
	f->line.function_id = 0;
	assert_refused(f, "damaged (a line is in a function");
	f->profile.n_value_types = 0;
	assert_refused(f, "damaged (it does not say what");
	f->strings[0] = f->strings[1];
	assert_refused(f, "damaged (its first string");
	g_byte_array_append(f->appended, (const uint8_t *)"\x17", 1);
	assert_refused(f, "damaged (no valid field");
}

static void sums_cannot_overflow(void **state)
{
	struct file *f = *state;

	f->values[1] = INT64_MIN;
	assert_refused(f, "too large to add up");
	f->profile.n_value_types = f->sample.n_values = 1;
	f->values[0] = INT64_MAX / 2;
	assert_refused(f, "too large to add up");
}

static void a_newer_format_is_named_whatever_it_holds(void **state)
{
	struct file *f = *state;

	/* Field 2 is a number in version 1. */
	f->profile.extension = (ProtobufCBinaryData){ 5, (uint8_t *)"\x08\x02\x12\x01x" };
	assert_refused(f, "newer format (version 2");
	f->profile.extension = (ProtobufCBinaryData){ 2, (uint8_t *)"\x08\x01" };
	assert_refused(f, "damaged (profctl's own field");
}

static void limits_are_stated(void **state)
{
	struct file *f = *state;
	uint16_t *empty_mappings;

	f->sample.n_location_ids = WIRE_MAX_DEPTH;
	assert_three_ticks(f);
	f->sample.n_location_ids++;
	assert_refused(f, "the limit is 65536 frames in a stack");
	f->profile.n_value_types = PROFILE_MAX_VALUES + 1;
	assert_refused(f, "the limit is 32 values");

	empty_mappings =
		(uint16_t *)g_byte_array_set_size(f->appended, 2 * WIRE_MAX_MAPPINGS + 2)->data;
	for (size_t i = 0; i <= WIRE_MAX_MAPPINGS; i++)
		empty_mappings[i] = GUINT16_TO_BE(0x1a00);
	assert_refused(f, "the limit is 1000000 mappings");
}

static void a_cut_within_the_strings_is_noticed(void **state)
{
	struct file *f = *state;
	g_autoptr(GByteArray) bytes = NULL;
	GError *error = NULL;

	f->profile.period_type = NULL;
	f->profile.period = 0;
	f->profile.n_strings = MANGLED + 1;
	bytes = pack(f);
	assert_null(pprof_parse(bytes->data, bytes->len - 1, &error));
	assert_error_contains(&error, "cut short");
	for (size_t size = 0; size < bytes->len; size++) {
		g_autofree void *start = g_memdup2(bytes->data, size);

		assert_null(pprof_parse(start, size, NULL));
	}
}

#define FILE_TEST(name) cmocka_unit_test_setup_teardown(name, make_file, free_file)

int main(void)
{
	const struct CMUnitTest tests[] = {
		FILE_TEST(ticks_follow_from_either_value),
		FILE_TEST(bytes_are_no_ticks),
		FILE_TEST(names_of_other_tools_are_demangled),
		FILE_TEST(unknown_fields_and_empty_stacks_pass),
		FILE_TEST(references_are_checked),
		FILE_TEST(sums_cannot_overflow),
		FILE_TEST(a_newer_format_is_named_whatever_it_holds),
		FILE_TEST(limits_are_stated),
		FILE_TEST(a_cut_within_the_strings_is_noticed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
