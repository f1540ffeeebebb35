// SPDX-License-Identifier: MIT
#include "watch/series.h"

#include <string.h>

#include "profile/timers.h"
#include "profile/waits.h"
#include "watch/pyroscope_limits.h"

#define OTHER "[other]"
/* Sets of labels that need no admission: OTHER, and the empty one of misses and drops. */
#define FIXED_SETS 2

/* A name with less than either of these is minor. */
#define MAJOR_PERCENT 1
#define MAJOR_TICKS 10

/* The first alone names a process. The server would drop a label that is a number. */
static const char *const keys[SERIES_MAX_LABELS] = { LABEL_PROCESS, LABEL_THREAD, LABEL_REGION,
						     LABEL_STATE };

struct active {
	gint64 sent_us; /* of g_get_monotonic_time() */
	bool minor;
};

struct series_budget {
	unsigned int most_series;
	GHashTable *active; /* struct active, by name */
	unsigned int minors;
};

struct candidate {
	char *name;
	int64_t ticks;
};

struct series_budget *series_budget_new(unsigned int most_series)
{
	struct series_budget *budget = g_new0(struct series_budget, 1);

	budget->most_series = most_series;
	budget->active = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	return budget;
}

void series_budget_free(struct series_budget *budget)
{
	if (!budget)
		return;
	g_hash_table_unref(budget->active);
	g_free(budget);
}

/* Only wall time has several states. */
static size_t count_keys(const struct profile *profile)
{
	return SERIES_MAX_LABELS - (strcmp(profile->event, PROFILE_EVENT_WALL_TIME) != 0);
}

/* Those of the first @nr_keys keys that have a text in @set. */
static size_t pick_labels(const struct label_set *set, size_t nr_keys, struct label *labels)
{
	size_t count = 0;

	for (size_t i = 0; i < nr_keys; i++) {
		const struct label *label = label_set_find(set, keys[i]);

		if (label && label->text && *label->text)
			labels[count++] = *label;
	}
	return count;
}

static char *name_of(const struct label *labels, size_t count)
{
	GString *name = g_string_new(NULL);

	for (size_t i = 0; i < count; i++) {
		g_string_append_printf(name, "%s%s=", i ? "&" : "", labels[i].key);
		g_string_append_uri_escaped(name, labels[i].text, NULL, FALSE);
	}
	return g_string_free(name, false);
}

static void free_candidate(void *data)
{
	struct candidate *candidate = data;

	g_free(candidate->name);
	g_free(candidate);
}

static void add_ticks(GHashTable *candidates, const struct label *labels, size_t count,
		      int64_t ticks)
{
	g_autofree char *name = name_of(labels, count);
	struct candidate *candidate = g_hash_table_lookup(candidates, name);

	if (!candidate) {
		candidate = g_new0(struct candidate, 1);
		candidate->name = g_steal_pointer(&name);
		g_hash_table_insert(candidates, candidate->name, candidate);
	}
	candidate->ticks += ticks;
}

/* A process has the ticks of its threads too. Returns the ticks of the profile. */
static int64_t find_candidates(const struct profile *profile, GHashTable *candidates)
{
	g_autofree int64_t *ticks = g_new0(int64_t, profile->label_sets->len);
	struct label labels[SERIES_MAX_LABELS];
	int64_t total = 0;

	for (unsigned int i = 0; i < profile->samples->len; i++) {
		const struct sample *sample = profile->samples->pdata[i];

		ticks[sample->labels->index] += sample->values[0];
		total += sample->values[0];
	}
	for (unsigned int i = 0; i < profile->label_sets->len; i++) {
		const struct label_set *set = profile->label_sets->pdata[i];
		size_t of_process = pick_labels(set, 1, labels);
		size_t all = pick_labels(set, count_keys(profile), labels);

		if (of_process)
			add_ticks(candidates, labels, of_process, ticks[i]);
		if (all > of_process)
			add_ticks(candidates, labels, all, ticks[i]);
	}
	return total;
}

/* In a tie a process comes before its only thread, since its name is the start of the thread's. */
static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return (a->ticks < b->ticks) - (a->ticks > b->ticks) ?: strcmp(a->name, b->name);
}

static gboolean has_expired(void *name, void *value, void *data)
{
	struct series_budget *budget = data;
	const struct active *active = value;

	if ((g_get_monotonic_time() - active->sent_us) / G_USEC_PER_SEC < PYROSCOPE_SERIES_SECONDS)
		return false;
	budget->minors -= active->minor;
	return true;
}

static struct active *renew(struct series_budget *budget, const char *name)
{
	struct active *active = g_hash_table_lookup(budget->active, name);

	if (!active) {
		active = g_new0(struct active, 1);
		g_hash_table_insert(budget->active, g_strdup(name), active);
	}
	active->sent_us = g_get_monotonic_time();
	return active;
}

/*
 * Minor names get half of the room at most. Else the daemons that tick once in a few minutes would
 * hold all of it, and a busy newcomer would go without a name.
 */
static bool admit(struct series_budget *budget, unsigned int room, const char *name, bool minor)
{
	struct active *active = g_hash_table_lookup(budget->active, name);

	if (!active && g_hash_table_size(budget->active) >= room)
		return false;
	if (minor && !(active && active->minor) && budget->minors >= room / 2)
		return false;
	active = renew(budget, name);
	budget->minors += minor - active->minor;
	active->minor = minor;
	return true;
}

GStrv series_admit(struct series_budget *budget, const struct profile *profile)
{
	g_autoptr(GHashTable) candidates = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
								 free_candidate);
	unsigned int room = MAX(budget->most_series / profile->nr_values, FIXED_SETS) - FIXED_SETS;
	int64_t total = find_candidates(profile, candidates);
	int64_t major = MAX(total / 100 * MAJOR_PERCENT, MAJOR_TICKS);
	g_autoptr(GList) ranked = g_list_sort(g_hash_table_get_values(candidates),
					      compare_candidates);
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	g_hash_table_foreach_remove(budget->active, has_expired, budget);
	for (const GList *link = ranked; link; link = link->next) {
		const struct candidate *candidate = link->data;

		if (admit(budget, room, candidate->name, candidate->ticks < major))
			g_strv_builder_add(names, candidate->name);
	}
	return g_strv_builder_end(names);
}

void series_renew(struct series_budget *budget, char *const *names)
{
	for (; *names; names++)
		renew(budget, *names);
}

static bool is_admitted(GHashTable *admitted, const struct label *labels, size_t count)
{
	g_autofree char *name = name_of(labels, count);

	return !count || g_hash_table_contains(admitted, name);
}

size_t series_labels(const struct profile *profile, const struct label_set *set,
		     GHashTable *admitted, struct label labels[SERIES_MAX_LABELS])
{
	size_t of_process = pick_labels(set, 1, labels);
	size_t all = pick_labels(set, count_keys(profile), labels);

	if (is_admitted(admitted, labels, all))
		return all;
	if (!is_admitted(admitted, labels, of_process))
		labels[0].text = OTHER;
	return of_process;
}
