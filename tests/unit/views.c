// SPDX-License-Identifier: MIT
/* What holds for any profile, tried on seeded random ones, and how numbers are shown. */
#include "views/views.h"
#include "formats/display.h"
#include "formats/text.h"
#include "lib/sketch.h"
#include "lib/unit.h"
#include "profile/merge.h"
#include "views/call_tree.h"
#include "views/code.h"
#include "views/tally.h"

#define PICK(random, choices) (choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))]

static struct profile *random_profile(uint32_t seed)
{
	static const char *const frames[] = {
		"/bin/app!main:1",
		"/bin/app!f:2>g:3",
		"/bin/app!g:4",
		"/lib/libc.so.6!qsort",
		"/lib/libc.so.6!msort",
		"/opt/app!main",
		"/lib/libc.so.6!+0x40",
		"[kernel]!",
		"/bin/app!%E6%BC%A2%E5%AD%97%E6%BC%A2%E5%AD%97e%CC%81%E6%BC%A2%E5%AD%97%ff%1b%0a",
		"/a/library-with-a-name-that-is-far-too-long.so.1!and_a_function_whose_name_is_longer",
	};
	static const char *const ends[] = { "complete", "complete", "cut", "broken", "lost" };
	g_autoptr(GString) text = g_string_new("@idle 50\n@miss 3\n@dropped 2\n");
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);

	for (int sample = 0; sample < 30; sample++) {
		for (int depth = g_rand_int_range(random, 1, 25); depth--;)
			g_string_append_printf(text, "%s%c", PICK(random, frames),
					       depth ? ';' : ' ');
		g_string_append_printf(text, "%d end=%s cpu=%d pid=%d tid=%d process=p thread=t\n",
				       g_rand_int_range(random, 1, 100000), PICK(random, ends),
				       sample % 4, sample % 3, sample % 7);
	}
	return sketch_parse(text->str);
}

static int64_t column_sum(const struct document *document, const char *key)
{
	int64_t sum = 0;

	for (unsigned int t = 0; t < document->tables->len; t++) {
		const struct table *table = document->tables->pdata[t];

		for (unsigned int c = 0; table->in_csv && c < table->columns->len; c++) {
			if (g_strcmp0(table_column(table, c)->key, key) != 0)
				continue;
			for (unsigned int r = 0; r < table->rows->len; r++)
				sum += table_row(table, r)->cells[c].number;
		}
	}
	return sum;
}

static const char *const whole_views[] = { "overview", "modules",   "functions", "lines", "pcs",
					   "ticks",    "processes", "threads",	 "cpus",  "tree" };

static void every_view_accounts_for_every_tick(void **state)
{
	char *libc[] = { "libc", NULL };

	for (uint32_t seed = 0; seed < 24; seed++) {
		struct report_options options = { .hide = seed % 3 == 1 ? libc : NULL,
						  .api = seed % 3 == 2 ? libc : NULL,
						  .bottom_up = seed % 2 };
		g_autoptr(Profile) profile = random_profile(seed);
		g_autoptr(Selection) selection = selection_new(profile, &options, NULL);

		for (size_t i = 0; i < G_N_ELEMENTS(whole_views); i++) {
			const char *name = whole_views[i];
			g_autoptr(Document) document = view_build(view_find(name, NULL), selection,
								  NULL);

			assert_int_equal(column_sum(document,
						    strcmp(name, "ticks") ? "self" : name),
					 profile_counter(profile, "taken") - 50);
		}
	}
}

static bool recurs(const struct call_node *node)
{
	for (const struct call_node *above = node->parent; above; above = above->parent) {
		if (above->frame == node->frame)
			return true;
	}
	return false;
}

static void totals_agree_with_both_trees(void **state)
{
	for (uint32_t seed = 0; seed < 20; seed++) {
		struct report_options options = {};
		g_autoptr(Profile) profile = random_profile(seed);
		g_autoptr(Selection) selection = selection_new(profile, &options, NULL);
		g_autoptr(GPtrArray) nodes = call_tree_build(selection, seed % 2);
		const struct tally *tallies = code_tally_frames(selection);
		g_autofree struct tally *sums = g_new0(struct tally, selection->frames->len);

		for (unsigned int i = 0; i < nodes->len; i++) {
			const struct call_node *node = nodes->pdata[i];

			assert_true(!node->parent || node->parent->index < i);
			sums[node->frame->index].self.value += node->self.value;
			if (!recurs(node))
				sums[node->frame->index].total.value += node->total.value;
		}
		for (unsigned int i = 0; i < selection->frames->len; i++) {
			assert_int_equal(tallies[i].self.value, sums[i].self.value);
			assert_int_equal(tallies[i].total.value, sums[i].total.value);
		}
	}
}

static void assert_fits(const struct document *document, unsigned int width, bool unicode)
{
	struct output output = { .width = width, .unicode = unicode };
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	size_t size;

	output.stream = open_memstream(&text, &size);
	text_write(document, &output);
	fclose(output.stream);
	assert_true(g_utf8_validate(text, -1, NULL));
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		if (text_width(*line) > width || g_str_has_suffix(*line, " "))
			fail_msg("%s in %u columns: '%s'", document->name, width, *line);
	}
}

static void text_fits_any_width(void **state)
{
	for (unsigned int width = 40; width < 130; width += 7) {
		struct report_options options = { .histogram = width % 3 != 0, .argument = "g" };
		g_autoptr(Profile) profile = random_profile(width);
		g_autoptr(Selection) selection = selection_new(profile, &options, NULL);

		for (size_t i = 0; i < G_N_ELEMENTS(whole_views) + 2; i++) {
			const char *name = i > 1 ? whole_views[i - 2] : i ? "callers" : "ledger";
			g_autoptr(Document) document = view_build(view_find(name, NULL), selection,
								  NULL);

			assert_true(document_arrange(document, NULL, 40, 0, NULL));
			assert_fits(document, width, width % 2);
		}
	}
}

static struct cell share_of_first(const struct profile *profile)
{
	struct report_options options = {};
	g_autoptr(Selection) selection = selection_new(profile, &options, NULL);

	return selection_share(selection, selection_amount(selection, profile->samples->pdata[0]));
}

static void assert_interval(const char *sketch, double low, double high)
{
	g_autoptr(Profile) profile = sketch_parse(sketch);
	struct cell share = share_of_first(profile);

	assert_float_equal(share.low, low, 0.006);
	assert_float_equal(share.high, high, 0.006);
}

static void intervals_are_wilsons(void **state)
{
	assert_interval("a!f 50\na!g 50", 40.38, 59.62);
	assert_interval("a!f 10", 72.25, 100);
	assert_interval("a!f 0\na!g 10", 0, 27.75);
	assert_interval("@idle 900\na!f 50\na!g 50", 40.38, 59.62);
	assert_interval("@interrupts 100\na!f 500\na!g 500", 40.38, 59.62);
}

static struct profile *draw(GRand *random, double chance, int ticks, int period)
{
	g_autofree char *text = NULL;
	int hits = 0;

	for (int i = 0; i < ticks; i++)
		hits += g_rand_double(random) < chance;
	text = g_strdup_printf("@period %d\na!f %d\na!g %d", period, hits, ticks - hits);
	return sketch_parse(text);
}

/* Counting the merged ticks as if they were equal would cover the truth in about three of four. */
static void intervals_hold_after_a_merge_of_different_rates(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int covered = 0;

	for (int i = 0; i < 400; i++) {
		g_autoptr(Profile) slow = draw(random, 0.3, 100, 10000000);
		g_autoptr(Profile) fast = draw(random, 0.3, 1000, 1000000);
		struct cell share;

		assert_true(profile_merge(slow, fast, NULL));
		assert_int_equal(slow->mean_period, 5500000);
		share = share_of_first(slow);
		covered += share.low <= 30 && 30 <= share.high;
	}
	assert_in_range(covered, 368, 394);
}

static void assert_shown(enum column_type type, struct cell cell, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	display_cell(text, type, &cell);
	assert_string_equal(text->str, expected);
}

static void numbers_read_well(void **state)
{
	assert_shown(COLUMN_COUNT, cell_number(999), "999");
	assert_shown(COLUMN_COUNT, cell_number(-123456), "-123,456");
	assert_shown(COLUMN_COUNT, cell_number(INT64_MIN), "-9,223,372,036,854,775,808");
	assert_shown(COLUMN_NANOSECONDS, cell_number(7120000000), "7.12 s");
	assert_shown(COLUMN_NANOSECONDS, cell_number(999999999), "1.00 s");
	assert_shown(COLUMN_NANOSECONDS, cell_number(86400000000000), "86,400 s");
	assert_shown(COLUMN_BYTES, cell_number(3 << 19), "1.50 MiB");
	assert_shown(COLUMN_OFFSET, cell_number(-1), "0xffffffffffffffff");
	assert_shown(COLUMN_PERCENT, cell_real(0.001), "<0.1%");
	assert_shown(COLUMN_PERCENT, cell_real(99.99), ">99.9%");
	assert_shown(COLUMN_PERCENT, cell_real(100), "100.0%");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_view_accounts_for_every_tick),
		cmocka_unit_test(totals_agree_with_both_trees),
		cmocka_unit_test(text_fits_any_width),
		cmocka_unit_test(intervals_are_wilsons),
		cmocka_unit_test(intervals_hold_after_a_merge_of_different_rates),
		cmocka_unit_test(numbers_read_well),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
