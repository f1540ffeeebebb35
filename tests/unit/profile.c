// SPDX-License-Identifier: MIT
/* The model, merging, and that a file gives back all that was saved in it. */
#include <unistd.h>

#include "input/input.h"
#include "lib/sketch.h"
#include "lib/unit.h"
#include "profile/merge.h"
#include "profile/pprof.h"

#define RELEASE_1 "tests/data/release-1.pprof"

static void describe_location(GString *text, const struct location *location)
{
	const struct mapping *m = location->mapping;

	g_string_append_printf(text, "  %s kind %d '%s' '%s' %u %u %lx %lx %lx %d%d%d names %d\n",
			       m->name, m->kind, m->path, m->build_id, m->bucket, m->pid, m->low,
			       m->length, m->generation, m->compat, m->init_text, m->stale,
			       m->names);
	g_string_append_printf(text, "  kind %d at %lx, %lx in %lx+%lx\n", location->kind,
			       location->offset, location->address, location->function_offset,
			       location->function_size);
	for (uint32_t i = 0; i < location->nr_lines; i++) {
		const struct line *line = &location->lines[i];
		const struct function *f = line->function;

		g_string_append_printf(text, "   %s (%s) %s:%u %d%d at %s:%u\n", f->name,
				       f->linkage_name, f->file, f->start_line, f->unnamed,
				       f->straddles, line->file, line->number);
	}
}

static void describe_sample(GString *text, const struct profile *profile, const struct sample *s)
{
	for (uint32_t i = 0; i < profile->nr_values; i++)
		g_string_append_printf(text, "%ld %s/%s ", s->values[i],
				       profile->value_types[i].name, profile->value_types[i].unit);
	for (const struct label *l = s->labels->labels; l < s->labels->labels + s->labels->count;
	     l++)
		g_string_append_printf(text, "%s='%s' %ld %s ", l->key, l->text ?: "(number)",
				       l->number, l->unit);
	g_string_append_printf(text, "end %d\n", s->stack->end);
	for (uint32_t i = 0; i < s->stack->depth; i++)
		describe_location(text, s->stack->locations[i]);
}

/* Every field, as text that is equal for equal profiles. */
static char *describe(const struct profile *p)
{
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s %s %lu %u|%s|%s|%s|%s|%s|%lu %lu %lu %u %u\n", p->kind, p->event,
			p->period, p->default_value, p->engine, p->scope, p->command, p->host,
			p->kernel_release, p->start_ns, p->duration_ns, p->slice_ns, p->max_depth,
			p->recordings);
	for (unsigned int i = 0; i < p->ledger->len; i++) {
		const struct counter *counter = &g_array_index(p->ledger, struct counter, i);

		g_string_append_printf(text, "%s=%lu\n", counter->name, counter->value);
	}
	for (unsigned int i = 0; i < p->notes->len; i++) {
		const struct note *note = &g_array_index(p->notes, struct note, i);

		g_string_append_printf(text, "%d %s: %s\n", note->kind, note->topic, note->text);
	}
	for (unsigned int i = 0; i < p->samples->len; i++)
		describe_sample(text, p, p->samples->pdata[i]);
	return g_string_free(text, false);
}

static void assert_same(const struct profile *a, const struct profile *b)
{
	g_autofree char *first = describe(a), *second = describe(b);

	assert_string_equal(first, second);
}

static void save(const struct profile *profile, const char *path)
{
	FILE *stream = fopen(path, "w");

	assert_true(pprof_write(profile, stream, NULL));
	assert_int_equal(fclose(stream), 0);
}

static struct profile *load(const char *path)
{
	g_autoptr(GError) error = NULL;
	struct profile *profile = input_read(path, &error);

	assert_no_error(error);
	return profile;
}

static struct profile *save_and_load(const struct profile *profile)
{
	g_autofree char *path = NULL;
	struct profile *loaded;

	close(g_file_open_tmp(NULL, &path, NULL));
	save(profile, path);
	loaded = load(path);
	unlink(path);
	return loaded;
}

static struct location *add_inlined_code(struct profile *profile)
{
	struct mapping file = { .kind = MAPPING_FILE,
				.path = "/usr/bin/caf\xe9",
				.bucket = 4,
				.build_id = "0123abcd",
				.length = 90000,
				.names = NAMES_LINES };
	struct function inner = { .name = "twice(int)",
				  .linkage_name = "_Z5twicei",
				  .file = "/src/util.h",
				  .start_line = 3 };
	struct function outer = { .name = "main", .file = "/src/main.cc", .start_line = 20 };
	struct function fileless = { .name = "start" };
	struct line lines[] = { { profile_function(profile, &inner), NULL, 4 },
				{ profile_function(profile, &outer), "/src/body.inc", 22 },
				{ profile_function(profile, &fileless), "/src/start.S", 7 } };
	struct location *location = profile_location(profile, profile_mapping(profile, &file),
						     LOCATION_BUCKET, 0x1234);

	profile_set_lines(profile, location, lines, G_N_ELEMENTS(lines));
	location->address = 0x401234;
	location->function_offset = 0x1200;
	location->function_size = 0x80;
	return location;
}

/* tests/data/release-1.pprof holds this profile, so it must stay as it is. */
static struct profile *make_release_1(void)
{
	static const struct mapping mappings[] = {
		{ .kind = MAPPING_KERNEL, .bucket = 4, .names = NAMES_SYMBOLS },
		{ .kind = MAPPING_KMOD, .path = "ext4", .init_text = true, .bucket = 16 },
		{ .kind = MAPPING_KERNEL_JIT },
		{ .kind = MAPPING_VDSO, .compat = true, .names = NAMES_EXPORTED },
		{ .kind = MAPPING_ANON, .path = "node", .pid = 77, .generation = 123456789 },
		{ .kind = MAPPING_RANGE,
		  .low = 0xffffffff81000000,
		  .length = 0x1000,
		  .bucket = 64 },
		{ .kind = MAPPING_FILE, .path = "/lib/old.so", .stale = true, .generation = 5 },
	};
	static const struct label labels[] = {
		{ LABEL_PID, .number = 77 }, { LABEL_PROCESS, .text = "node" },
		{ LABEL_TID, .number = 78 }, { LABEL_THREAD, .text = "" },
		{ LABEL_CPU, .number = 0 },  { LABEL_TIME, .number = 0 },
		{ LABEL_TAG, .number = -1 }, { "size", .number = 64, .unit = "bytes" },
	};
	static const struct function odd[] = { { .name = "fn@0x40", .unnamed = true },
					       { .name = "a|b", .straddles = true } };
	struct profctl_ledger
		ledger = { .taken = 1000, 500, 10, 480, 6, 4, 990, 3, 1, 2, 3, 4, 5, 6 };
	struct profile *profile = profile_new_ticks(PROFILE_EVENT_CPU_TIME, 1001001);
	struct location *stack[2] = { add_inlined_code(profile) };

	profile->engine = profile_string(profile, "profctl.ko 1.0.0");
	profile->scope = profile_string(profile, "system");
	profile->command = profile_string(profile, "node app.js");
	profile->host = profile_string(profile, "build");
	profile->kernel_release = profile_string(profile, "6.12.0");
	profile->start_ns = 1700000000123456789;
	profile->duration_ns = 1001001000;
	profile->slice_ns = 100000000;
	profile->max_depth = 512;
	profile_add_note(profile, NOTE_WARNING, NULL, "a warning");
	profile_add_note(profile, NOTE_HINT, NOTE_TOPIC_NAMES, "a hint");

	profile_add_ticks(profile, profile_stack(profile, stack, 1, STACK_NONE), NULL, 482);
	for (size_t i = 0; i < G_N_ELEMENTS(mappings); i++) {
		uint64_t offset = mappings[i].kind == MAPPING_ANON ? 0x7f0000001000 :
								     0x40 * (i % 3);
		struct line line = { .function = profile_function(profile, &odd[i % 2]) };

		stack[1] = profile_location(profile, profile_mapping(profile, &mappings[i]),
					    (i + 1) % (LOCATION_TOTAL + 1), offset);
		profile_set_lines(profile, stack[1], &line, i < 4);
		profile_add_ticks(profile, profile_stack(profile, stack, 2, 1 + i % STACK_LOST),
				  profile_labels(profile, labels + i, G_N_ELEMENTS(labels) - i),
				  i + 1);
	}
	profile_add_ledger(profile, &ledger);
	profile_add_counter(profile, "later", 9);
	return profile;
}

static void a_file_keeps_every_field(void **state)
{
	g_autoptr(Profile) profile = make_release_1();
	g_autoptr(Profile) loaded = save_and_load(profile);

	assert_same(profile, loaded);
}

static void a_file_of_release_1_still_reads_the_same(void **state)
{
	g_autoptr(Profile) profile = make_release_1();
	g_autoptr(Profile) loaded = NULL;

	if (getenv("SAVE_ONCE"))
		save(profile, RELEASE_1);
	loaded = load(RELEASE_1);
	assert_same(profile, loaded);
}

static void other_kinds_keep_their_values(void **state)
{
	const struct value_type types[] = { { "calls", "count" },
					    { "live", "bytes" },
					    { "wait", "nanoseconds" } };
	g_autoptr(Profile) profile = profile_new("heap", types, G_N_ELEMENTS(types));
	struct location *location = add_inlined_code(profile);
	g_autoptr(Profile) loaded = NULL;

	profile->default_value = 1;
	profile_add(profile, profile_stack(profile, &location, 1, STACK_COMPLETE), NULL,
		    (int64_t[]){ 1, -4096, INT64_MAX });
	loaded = save_and_load(profile);
	assert_same(profile, loaded);
}

static void an_empty_profile_can_be_saved(void **state)
{
	g_autoptr(Profile) profile = profile_new_ticks("page-faults", 10);
	g_autoptr(Profile) loaded = save_and_load(profile);

	assert_same(profile, loaded);
}

static int64_t value_of(const struct profile *profile, unsigned int sample, unsigned int value)
{
	return ((const struct sample *)profile->samples->pdata[sample])->values[value];
}

static void equal_samples_add_up(void **state)
{
	g_autoptr(Profile) profile = sketch_parse("a!f;a!g 2 pid=1 cpu=0\n"
						  "a!f;a!g 3 cpu=0 pid=1\n"
						  "a!f;a!g 7 cpu=0 pid=1 end=cut\n"
						  "a!f;a!g 11 cpu=1 pid=1\n");

	assert_int_equal(profile->samples->len, 3);
	assert_int_equal(profile->locations->len, 2);
	assert_int_equal(value_of(profile, 0, 0), 5);
	assert_int_equal(value_of(profile, 0, 1), 5000000);
}

static void replaced_names_are_not_saved(void **state)
{
	g_autoptr(Profile) profile = sketch_parse("a!fn%400x10+0x14 1");
	struct line line = { .function = profile_function(profile,
							  &(struct function){ .name = "f" }) };
	g_autoptr(Profile) loaded = NULL;

	profile_set_lines(profile, profile->locations->pdata[0], &line, 1);
	loaded = save_and_load(profile);
	assert_same(profile, loaded);
	assert_int_equal(loaded->functions->len, 1);
}

static void notes_are_kept_once_and_removed_by_topic(void **state)
{
	g_autoptr(Profile) profile = make_release_1();

	profile_add_note(profile, NOTE_WARNING, NULL, "a %s", "warning");
	profile_remove_notes(profile, NOTE_TOPIC_NAMES);
	assert_int_equal(profile->notes->len, 1);
	assert_string_equal(g_array_index(profile->notes, struct note, 0).text, "a warning");
}

static void a_merge_with_itself_doubles_everything(void **state)
{
	g_autoptr(Profile) profile = make_release_1();
	g_autoptr(Profile) other = make_release_1();

	assert_true(profile_merge(profile, other, NULL));
	assert_int_equal(profile->samples->len, other->samples->len);
	for (unsigned int i = 0; i < profile->samples->len; i++)
		assert_int_equal(value_of(profile, i, 0), 2 * value_of(other, i, 0));
	assert_int_equal(profile_counter(profile, "taken"), 2000);
	assert_int_equal(profile_counter(profile, "later"), 18);
	assert_int_equal(profile->period, other->period);
	assert_int_equal(profile->duration_ns, 2 * other->duration_ns);
	assert_int_equal(profile->notes->len, 2);
	assert_string_equal(profile->command, other->command);
}

static void a_merge_keeps_two_names_for_one_offset(void **state)
{
	g_autoptr(Profile) profile = sketch_parse("jit!first+0x10 1");
	g_autoptr(Profile) other = sketch_parse("jit!second+0x10 2");
	g_autoptr(Profile) loaded = NULL;
	const struct sample *second;

	assert_true(profile_merge(profile, other, NULL));
	loaded = save_and_load(profile);
	assert_int_equal(loaded->samples->len, 2);
	second = loaded->samples->pdata[1];
	assert_string_equal(second->stack->locations[0]->lines[0].function->name, "second");
}

static void a_refused_merge_changes_nothing(void **state)
{
	g_autoptr(Profile) profile = make_release_1();
	g_autoptr(Profile) before = make_release_1();
	g_autoptr(Profile) waits = sketch_parse("@event off-cpu-time\na!f 1");
	g_autoptr(Profile) heap = profile_new("heap", &(struct value_type){ "live", "bytes" }, 1);
	g_autoptr(Profile) huge = sketch_parse("@period 1\na!f 0x7fffffffffffffff");
	GError *error = NULL;

	assert_false(profile_merge(profile, waits, &error));
	assert_error_contains(&error, "different events");
	assert_false(profile_merge(profile, heap, &error));
	assert_error_contains(&error, "different kinds");
	assert_false(profile_merge(profile, huge, &error));
	assert_error_contains(&error, "too large");
	assert_same(profile, before);
}

static void an_extract_lacks_only_the_ledger(void **state)
{
	g_autoptr(Profile) profile = make_release_1();
	g_autoptr(Profile) part = profile_extract(profile, profile->samples);

	g_array_set_size(profile->ledger, 0);
	assert_same(profile, part);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_keeps_every_field),
		cmocka_unit_test(a_file_of_release_1_still_reads_the_same),
		cmocka_unit_test(other_kinds_keep_their_values),
		cmocka_unit_test(an_empty_profile_can_be_saved),
		cmocka_unit_test(equal_samples_add_up),
		cmocka_unit_test(replaced_names_are_not_saved),
		cmocka_unit_test(notes_are_kept_once_and_removed_by_topic),
		cmocka_unit_test(a_merge_with_itself_doubles_everything),
		cmocka_unit_test(a_merge_keeps_two_names_for_one_offset),
		cmocka_unit_test(a_refused_merge_changes_nothing),
		cmocka_unit_test(an_extract_lacks_only_the_ledger),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
