// SPDX-License-Identifier: MIT
/* The journal's writer under contention, and the table of live blocks against a model. */
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/collect.h"
#include "heap/blocks.h"
#include "journal/journal.h"
#include "lib/unit.h"

#define THREADS 4
#define KEYS 50000
#define COUNTER_TYPE 0xfff

struct tally {
	struct journal_record record;
	uint64_t key;
	int64_t count;
};

static char *folder;

static void *count_every_key(void *unused)
{
	for (uint64_t key = 0; key < KEYS; key++) {
		struct tally *tally = journal_intern(COUNTER_TYPE, &key, sizeof(key),
						     sizeof(*tally));

		journal_count(&tally->count, 1);
	}
	return NULL;
}

/* Takes the journals out of the folder. */
static GPtrArray *take_journals(void)
{
	g_autoptr(Profile) profile = profile_new(PROFILE_KIND_EVENTS, NULL, 0);
	GPtrArray *journals = collect_load(folder, profile);
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	assert_int_equal(profile->notes->len, 0);
	for (const char *name; (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		unlink(path);
	}
	return journals;
}

static void racing_threads_share_records_and_a_child_does_not(void **state)
{
	g_autoptr(GPtrArray) journals = NULL;
	GThread *threads[THREADS];
	uint32_t generation;
	int status;

	for (int i = 0; i < THREADS; i++)
		threads[i] = g_thread_new(NULL, count_every_key, NULL);
	for (int i = 0; i < THREADS; i++)
		g_thread_join(threads[i]);
	generation = journal_generation();
	if (!fork()) {
		count_every_key(NULL);
		_exit(journal_generation() == generation);
	}
	wait(&status);
	assert_int_equal(status, 0);

	journals = take_journals();
	assert_int_equal(journals->len, 2);
	for (unsigned int i = 0; i < journals->len; i++) {
		const struct tally *tally;
		size_t records = 0;

		reader_for_each(journals->pdata[i], tally, COUNTER_TYPE) {
			assert_int_equal(tally->count, i ? 1 : THREADS);
			records++;
		}
		assert_int_equal(records, KEYS);
	}
}

static void blocks_match_a_model(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree uint64_t *sizes = g_new0(uint64_t, KEYS);
	struct blocks blocks = {};

	for (int round = 0; round < 10 * KEYS; round++) {
		uint64_t index = g_rand_int_range(random, 0, KEYS), size = 0;
		uint64_t address = 0x7f0000000000 + 16 * index;
		struct block found;

		if (g_rand_boolean(random)) {
			size = (uint64_t)g_rand_int(random) << 12 | 1;
			assert_true(
				blocks_add(&blocks, block_make((void *)address, size, 8), &found));
		} else {
			found = blocks_remove(&blocks, address);
		}
		assert_int_equal(found.address, sizes[index] ? address : 0);
		assert_int_equal(block_size(found), sizes[index]);
		sizes[index] = size;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(racing_threads_share_records_and_a_child_does_not),
		cmocka_unit_test(blocks_match_a_model),
	};
	int failures;

	folder = g_dir_make_tmp(NULL, NULL);
	g_setenv(JOURNAL_FOLDER_VARIABLE, folder, true);
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	rmdir(folder);
	return failures;
}
