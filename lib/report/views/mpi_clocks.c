// SPDX-License-Identifier: MIT
/*
 * The ranks of one machine share a clock. Those of several are first placed by the time of day. That
 * is then corrected from what the program did anyway: no message arrives before it is sent, and no
 * rank leaves a barrier before the others have entered it. Such facts in both directions bound the
 * offset between two clocks. Within the bounds, it is chosen so that ranks leave barriers together.
 */
#include "formats/display.h"
#include "profile/hash.h"
#include "views/mpi_run.h"

struct clock {
	const struct mpi_member *first;
	bool is_aligned;
	int64_t correction_ns;
	int64_t error_ns;
	int64_t spread_ns;
};

/* The least time that was seen from a cause by one clock to its effect by the other. */
struct bound {
	struct clock *earlier, *later;
	int64_t slack_ns;
	GArray *lags; /* int64_t: by how much barriers seemed to end later by the other */
};

struct aligner {
	struct mpi_run *run;
	struct clock *clocks; /* room for one for each member; that of its first member is used */
	struct clock **clock_of; /* by member */
	GHashTable *bounds;
};

static guint hash_bound(const void *key)
{
	const struct bound *bound = key;

	return hash_pointer(hash_pointer(0, bound->earlier), bound->later);
}

static gboolean is_same_bound(const void *left, const void *right)
{
	const struct bound *a = left, *b = right;

	return a->earlier == b->earlier && a->later == b->later;
}

static void free_bound(void *bound)
{
	g_array_unref(((struct bound *)bound)->lags);
	g_free(bound);
}

static void place_by_date(struct aligner *aligner)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	struct mpi_run *run = aligner->run;
	uint64_t earliest = UINT64_MAX;

	for (unsigned int i = 0; i < run->nr_members; i++)
		earliest = MIN(earliest, run->members[i].rank->date_ns);
	for (unsigned int i = 0; i < run->nr_members; i++) {
		struct mpi_member *member = &run->members[i];
		bool starts_job = !i || member[-1].job != member->job;
		const char *name = member->rank->clock;
		const struct rank *first;
		struct clock *clock;

		if (starts_job)
			g_hash_table_remove_all(by_name);
		clock = *name ? g_hash_table_lookup(by_name, name) : NULL;
		if (!clock) {
			clock = &aligner->clocks[i];
			*clock = (struct clock){ .first = member, .is_aligned = starts_job };
			g_hash_table_insert(by_name, (void *)name, clock);
			run->nr_clocks += !starts_job;
		}
		first = clock->first->rank;
		aligner->clock_of[i] = clock;
		member->shift_ns = (int64_t)MIN(first->date_ns - earliest, RANK_MAX_NS) +
				   (int64_t)(member->rank->origin_ns - first->origin_ns);
	}
}

/* NULL if the two share a clock. */
static struct bound *add_bound(struct aligner *aligner, const struct mpi_member *earlier,
			       uint64_t cause_ns, const struct mpi_member *later,
			       uint64_t effect_ns)
{
	struct bound like = {
		.earlier = aligner->clock_of[earlier - aligner->run->members],
		.later = aligner->clock_of[later - aligner->run->members],
		.slack_ns = mpi_common_time(later, effect_ns) - mpi_common_time(earlier, cause_ns),
	};
	struct bound *bound;

	if (like.earlier == like.later)
		return NULL;
	bound = g_hash_table_lookup(aligner->bounds, &like);
	if (!bound) {
		like.lags = g_array_new(false, false, sizeof(int64_t));
		bound = g_memdup2(&like, sizeof(like));
		g_hash_table_add(aligner->bounds, bound);
	}
	bound->slack_ns = MIN(bound->slack_ns, like.slack_ns);
	return bound;
}

static uint64_t entry_of(const struct mpi_part *part, unsigned int round)
{
	return g_array_index(part->series->rounds, struct rank_round, round).entry_ns;
}

static uint64_t exit_of(const struct mpi_part *part, unsigned int round)
{
	return entry_of(part, round) + rank_round_mean_ns(part->series, round);
}

/* What holds for each call of a round holds for their means. */
static void bound_by_barrier(struct aligner *aligner, const struct mpi_part *one,
			     const struct mpi_part *other)
{
	for (unsigned int i = 0; i < one->series->rounds->len; i++) {
		struct bound *bound = add_bound(aligner, one->member, entry_of(one, i),
						other->member, exit_of(other, i));
		int64_t lag_ns = mpi_common_time(other->member, exit_of(other, i)) -
				 mpi_common_time(one->member, exit_of(one, i));

		if (bound)
			g_array_append_val(bound->lags, lag_ns);
	}
}

static void find_bounds(struct aligner *aligner)
{
	const struct mpi_run *run = aligner->run;

	for (unsigned int i = 0; i < run->gatherings->len; i++) {
		const GArray *gathering = run->gatherings->pdata[i];
		const struct mpi_part *parts = (const struct mpi_part *)gathering->data;

		for (unsigned int at = 1; parts->series->is_barrier && at < gathering->len; at++) {
			bound_by_barrier(aligner, parts, &parts[at]);
			bound_by_barrier(aligner, &parts[at], parts);
		}
	}
	for (unsigned int i = 0; i < run->links->len; i++) {
		const struct mpi_link *link = &g_array_index(run->links, struct mpi_link, i);

		add_bound(aligner, link->sender, link->send->time_ns, link->receiver,
			  link->receive->time_ns);
	}
}

static int least_first(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

static int64_t lag_at(const struct bound *bound, unsigned int percent)
{
	return g_array_index(bound->lags, int64_t, (size_t)bound->lags->len * percent / 100);
}

/* Aligns the later clock of @there by the earlier, if that beats what it has. */
static bool follow(const struct aligner *aligner, const struct bound *there)
{
	const struct clock *known = there->earlier;
	const struct bound *back = g_hash_table_lookup(aligner->bounds,
						       &(struct bound){ .earlier = there->later,
									.later = there->earlier });
	struct clock *clock = there->later;
	int64_t least, most, offset, error_ns, spread_ns;

	if (!back || !known->is_aligned)
		return false;
	/* The bounds cross if the clocks have drifted apart. */
	least = MIN(-there->slack_ns, back->slack_ns);
	most = MAX(-there->slack_ns, back->slack_ns);
	offset = there->lags->len ? CLAMP(-lag_at(there, 50), least, most) : (least + most) / 2;
	error_ns = MAX(offset - least, most - offset);
	spread_ns = there->lags->len ?
			    MAX(ABS(lag_at(there, 5) + offset), ABS(lag_at(there, 95) + offset)) :
			    error_ns;
	error_ns = MIN(known->error_ns + error_ns, RANK_MAX_NS);
	if (clock->is_aligned && clock->error_ns <= error_ns)
		return false;
	clock->is_aligned = true;
	clock->error_ns = error_ns;
	clock->spread_ns = MIN(known->spread_ns + spread_ns, RANK_MAX_NS);
	clock->correction_ns = CLAMP(known->correction_ns + offset, -RANK_MAX_NS, RANK_MAX_NS);
	return true;
}

static void spread_alignment(const struct aligner *aligner)
{
	GHashTableIter each;
	void *bound;

	g_hash_table_iter_init(&each, aligner->bounds);
	while (g_hash_table_iter_next(&each, &bound, NULL))
		g_array_sort(((struct bound *)bound)->lags, least_first);
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		g_hash_table_iter_init(&each, aligner->bounds);
		while (g_hash_table_iter_next(&each, &bound, NULL))
			has_changed |= follow(aligner, bound);
	}
}

static void apply_corrections(const struct aligner *aligner)
{
	struct mpi_run *run = aligner->run;
	int64_t least = INT64_MAX;

	for (unsigned int i = 0; i < run->nr_members; i++) {
		const struct clock *clock = aligner->clock_of[i];

		run->members[i].shift_ns += clock->correction_ns;
		least = MIN(least, run->members[i].shift_ns);
		run->nr_unaligned += clock->first == &run->members[i] && !clock->is_aligned;
		run->error_ns = MAX(run->error_ns, (uint64_t)clock->error_ns);
		run->spread_ns = MAX(run->spread_ns, (uint64_t)clock->spread_ns);
	}
	for (unsigned int i = 0; i < run->nr_members; i++)
		run->members[i].shift_ns -= least;
}

void mpi_clocks_align(struct mpi_run *run)
{
	g_autofree struct clock *clocks = g_new(struct clock, run->nr_members);
	g_autofree struct clock **clock_of = g_new(struct clock *, run->nr_members);
	g_autoptr(GHashTable) bounds = g_hash_table_new_full(hash_bound, is_same_bound, free_bound,
							     NULL);
	struct aligner aligner = { run, clocks, clock_of, bounds };

	place_by_date(&aligner);
	if (run->nr_clocks)
		find_bounds(&aligner);
	spread_alignment(&aligner);
	apply_corrections(&aligner);
}

const char *mpi_clocks_describe(const struct mpi_run *run, struct document *document)
{
	const char *count = display_number(document, COLUMN_COUNT, run->nr_clocks + run->nr_jobs);
	const char *aligned = document_printf(
		document,
		"aligned by barriers and messages to about %s; off by at most %s, plus drift",
		display_number(document, COLUMN_NANOSECONDS, (int64_t)run->spread_ns),
		display_number(document, COLUMN_NANOSECONDS, (int64_t)run->error_ns));

	if (!run->nr_clocks)
		return "the ranks share one machine's, so their times compare exactly";
	if (!run->nr_unaligned)
		return document_printf(document, "%s, %s", count, aligned);
	if (run->nr_unaligned == run->nr_clocks)
		return document_printf(document,
				       "%s, aligned only as well as the machines agree on the time "
				       "of day; an MPI_Barrier would do better",
				       count);
	return document_printf(document, "%s, %s; %u of them only by the time of day", count,
			       aligned, run->nr_unaligned);
}
