// SPDX-License-Identifier: MIT
#include "profile/ranks.h"

#include "mpi/format.h"
#include "profile/store.h"
#include "profile/timeline.h"
#include "profile/timers.h"

static void clear_series(void *series)
{
	g_array_unref(((struct rank_series *)series)->rounds);
}

struct rank *ranks_add(struct profile *profile, const struct rank *like)
{
	struct rank *rank = g_memdup2(like, sizeof(*like));

	rank->library = profile_string(profile, like->library);
	rank->job = profile_string(profile, like->job);
	rank->clock = profile_string(profile, like->clock);
	rank->series = g_array_new(false, false, sizeof(struct rank_series));
	g_array_set_clear_func(rank->series, clear_series);
	rank->calls = g_array_new(false, false, sizeof(struct rank_call));
	rank->sends = g_array_new(false, false, sizeof(struct rank_message));
	rank->receives = g_array_new(false, false, sizeof(struct rank_message));
	g_ptr_array_add(profile->ranks, rank);
	return rank;
}

void ranks_free_rank(void *data)
{
	struct rank *rank = data;

	g_array_unref(rank->series);
	g_array_unref(rank->calls);
	g_array_unref(rank->sends);
	g_array_unref(rank->receives);
	g_free(rank);
}

unsigned int rank_series_length(uint64_t calls)
{
	return calls ? (calls - 1) / mpi_round_width(calls) + 1 : 0;
}

uint64_t rank_round_calls(const struct rank_series *series, unsigned int round)
{
	uint64_t width = mpi_round_width(series->calls);

	return MIN(width, series->calls - round * width);
}

uint64_t rank_round_mean_ns(const struct rank_series *series, unsigned int round)
{
	return g_array_index(series->rounds, struct rank_round, round).total_ns /
	       rank_round_calls(series, round);
}

struct rank_series *ranks_add_series(struct profile *profile, struct rank *rank,
				     const struct rank_series *like)
{
	struct rank_series series = *like;

	series.call = profile_string(profile, like->call);
	series.rounds = g_array_new(false, true, sizeof(struct rank_round));
	g_array_set_size(series.rounds, rank_series_length(like->calls));
	g_array_append_val(rank->series, series);
	return &g_array_index(rank->series, struct rank_series, rank->series->len - 1);
}

size_t ranks_count_events(const struct profile *profile)
{
	size_t count = 0;

	for (unsigned int i = 0; i < profile->ranks->len; i++) {
		const struct rank *rank = ranks_at(profile, i);

		count += (size_t)rank->calls->len + rank->sends->len + rank->receives->len;
	}
	return count;
}

void ranks_check_events(struct profile *profile)
{
	if (ranks_count_events(profile) > TIMELINE_MAX_SAVED_EVENTS)
		profile_add_note(
			profile, NOTE_WARNING, NULL,
			"The ranks have more than %d million calls and messages, so a pprof "
			"file does not keep their timeline. Lower --max-events.",
			TIMELINE_MAX_SAVED_EVENTS / 1000000);
}

static void copy_rank(struct profile *to, const struct rank *from)
{
	struct rank *rank = ranks_add(to, from);

	for (unsigned int i = 0; i < from->series->len; i++) {
		const struct rank_series *series = &g_array_index(from->series, struct rank_series,
								  i);
		GArray *rounds = g_array_set_size(ranks_add_series(to, rank, series)->rounds, 0);

		g_array_append_vals(rounds, series->rounds->data, series->rounds->len);
	}
	for (unsigned int i = 0; i < from->calls->len; i++) {
		struct rank_call call = g_array_index(from->calls, struct rank_call, i);

		call.name = profile_string(to, call.name);
		g_array_append_val(rank->calls, call);
	}
	g_array_append_vals(rank->sends, from->sends->data, from->sends->len);
	g_array_append_vals(rank->receives, from->receives->data, from->receives->len);
}

void ranks_copy(struct profile *to, const struct profile *from)
{
	for (unsigned int i = 0; i < from->ranks->len; i++)
		copy_rank(to, ranks_at(from, i));
	ranks_check_events(to);
}

bool mapping_is_mpi(const struct mapping *mapping)
{
	static const char *const names[] = { "libmpi.",	   "libmpi_",	"libmpich",
					     "libmpifort", "libmpicxx", "libprofctl-mpi." };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		if (g_str_has_prefix(mapping->name, names[i]))
			return true;
	}
	return false;
}

static const struct label_set *with_rank(struct profile *profile, const struct label_set *set,
					 GHashTable *numbers)
{
	const struct label *pid = label_set_find(set, LABEL_PID);
	g_autofree struct label *labels = NULL;
	void *number;

	if (!pid || label_set_find(set, LABEL_RANK) ||
	    !g_hash_table_lookup_extended(numbers, GUINT_TO_POINTER(pid->number), NULL, &number))
		return set;
	labels = g_new(struct label, set->count + 1);
	memcpy(labels, set->labels, set->count * sizeof(*labels));
	labels[set->count] = (struct label){ .key = LABEL_RANK,
					     .number = GPOINTER_TO_UINT(number) };
	return profile_labels(profile, labels, set->count + 1);
}

void ranks_label_samples(struct profile *profile, GHashTable *numbers)
{
	g_autofree const struct label_set **labelled = g_new0(const struct label_set *,
							      profile->label_sets->len);
	GHashTable *samples = profile->store->sets[STORE_SAMPLES];

	g_hash_table_remove_all(samples);
	for (unsigned int i = 0; i < profile->samples->len; i++) {
		struct sample *sample = profile->samples->pdata[i];
		const struct label_set **labels = &labelled[sample->labels->index];

		*labels = *labels ?: with_rank(profile, sample->labels, numbers);
		sample->labels = *labels;
		g_hash_table_add(samples, sample);
	}
}
