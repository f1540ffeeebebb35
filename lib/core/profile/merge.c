// SPDX-License-Identifier: MIT
#include "profile/merge.h"

#include <string.h>

#include "profile/call_costs.h"
#include "profile/event_counts.h"
#include "profile/ranks.h"
#include "profile/stats.h"
#include "profile/timeline.h"
#include "profile/timers.h"

#define VARIOUS "(various)"
#define TOO_LARGE "their values are too large to add up"

/* Where a recording lies in a sequence, or beside another. */
struct placing {
	uint64_t offset_ns;
	bool is_one_slice; /* it has no slices of its own */
	unsigned int
		value; /* if not 0: its ticks are of a further event, which becomes this value */
};

/* The copies made so far, by the index of the original. */
struct copier {
	struct profile *to;
	struct mapping **mappings;
	struct location **locations;
	const struct label_set **label_sets;
	GArray *lines;
	GPtrArray *stack;
	const struct placing *placing;
};

bool magnitudes_add(uint64_t *sums, const int64_t *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		sums[i] += values[i] < 0 ? -(uint64_t)values[i] : (uint64_t)values[i];
		if (sums[i] > INT64_MAX)
			return false;
	}
	return true;
}

static struct mapping *copy_mapping(struct copier *copier, const struct mapping *mapping)
{
	struct mapping **copy = &copier->mappings[mapping->index];

	if (!*copy) {
		*copy = profile_mapping(copier->to, mapping);
		(*copy)->stale |= mapping->stale;
		(*copy)->names = MIN((*copy)->names, mapping->names);
	}
	return *copy;
}

static struct location *copy_location(struct copier *copier, const struct location *location)
{
	struct location **copy = &copier->locations[location->index];
	struct line *lines;

	if (*copy)
		return *copy;
	lines = (struct line *)g_array_set_size(copier->lines, location->nr_lines)->data;
	for (uint32_t i = 0; i < location->nr_lines; i++) {
		lines[i] = location->lines[i];
		lines[i].function = profile_function(copier->to, lines[i].function);
	}
	*copy = profile_named_location(copier->to, copy_mapping(copier, location->mapping),
				       location->kind, location->offset, lines, location->nr_lines);
	(*copy)->is_machinery |= location->is_machinery;
	(*copy)->address = location->address;
	(*copy)->function_offset = location->function_offset;
	(*copy)->function_size = location->function_size;
	return *copy;
}

static const struct label_set *copy_labels(const struct copier *copier, const struct label_set *set)
{
	g_autoptr(GArray) labels = g_array_new(false, false, sizeof(struct label));
	const struct placing *placing = copier->placing;
	const struct label *time = label_set_find(set, LABEL_TIME);
	struct label placed = { .key = LABEL_TIME };

	if (!placing || (time ? time->text != NULL : !placing->is_one_slice))
		return profile_labels(copier->to, set->labels, set->count);
	placed.number = (int64_t)((time ? time->number : 0) + placing->offset_ns);
	g_array_append_val(labels, placed);
	for (const struct label *label = set->labels; label < set->labels + set->count; label++) {
		if (label != time)
			g_array_append_val(labels, *label);
	}
	return profile_labels(copier->to, (struct label *)labels->data, labels->len);
}

static void copy_sample(struct copier *copier, const struct sample *sample, sample_add_fn add)
{
	const struct label_set **labels = &copier->label_sets[sample->labels->index];
	const struct stack *stack = sample->stack;

	if (!*labels)
		*labels = copy_labels(copier, sample->labels);
	g_ptr_array_set_size(copier->stack, (int)stack->depth);
	for (uint32_t i = 0; i < stack->depth; i++)
		copier->stack->pdata[i] = copy_location(copier, stack->locations[i]);
	stack = profile_stack(copier->to, (struct location **)copier->stack->pdata, stack->depth,
			      stack->end);
	if (copier->placing && copier->placing->value) {
		int64_t values[PROFILE_MAX_VALUES] = {};

		values[copier->placing->value] = sample->values[1];
		add(copier->to, stack, *labels, values);
	} else {
		add(copier->to, stack, *labels, sample->values);
	}
}

/* It comes after the timeline that is there, so that rows of the same thread ID still nest. */
static void append_timeline(struct copier *copier, const struct timeline *from)
{
	struct profile *to = copier->to;
	uint64_t shift_ns = to->timeline ? timeline_end_ns(to->timeline) + 1 : 0;
	uint32_t first_subject;

	timeline_create(to);
	first_subject = to->timeline->subjects->len;
	for (unsigned int i = 0; i < from->subjects->len; i++) {
		const struct timeline_subject *subject = &g_array_index(from->subjects,
									struct timeline_subject, i);

		timeline_add_subject(to, copy_location(copier, subject->location), subject->detail);
	}
	for (unsigned int i = 0; i < from->rows->len; i++) {
		const struct timeline_row *row = from->rows->pdata[i];
		struct timeline_row *copy = timeline_row(to, row);

		for (unsigned int at = 0; at < row->events->len; at++) {
			const struct timeline_event *event =
				&g_array_index(row->events, struct timeline_event, at);

			timeline_add(copy, first_subject + event->subject,
				     shift_ns + event->start_ns, event->duration_ns);
		}
	}
	timeline_finish(to);
}

/* Without @part, which is some of the samples, it copies all. @placing may be NULL. */
static void copy_contents(struct profile *to, const struct profile *from, const GPtrArray *part,
			  const struct placing *placing)
{
	const GPtrArray *samples = part ?: from->samples;
	struct copier copier = {
		.to = to,
		.mappings = g_new0(struct mapping *, from->mappings->len),
		.locations = g_new0(struct location *, from->locations->len),
		.label_sets = g_new0(const struct label_set *, from->label_sets->len),
		.lines = g_array_new(false, false, sizeof(struct line)),
		.stack = g_ptr_array_new(),
		.placing = placing,
	};

	for (unsigned int i = 0; i < samples->len; i++)
		copy_sample(&copier, samples->pdata[i], profile_add);
	for (unsigned int i = 0; !part && i < from->call_costs->len; i++)
		copy_sample(&copier, from->call_costs->pdata[i], call_costs_add);
	if (!part && from->timeline)
		append_timeline(&copier, from->timeline);
	g_free((void *)copier.mappings);
	g_free((void *)copier.locations);
	g_free((void *)copier.label_sets);
	g_array_unref(copier.lines);
	g_ptr_array_unref(copier.stack);
}

static void copy_notes(struct profile *to, const struct profile *from)
{
	for (unsigned int i = 0; i < from->notes->len; i++) {
		const struct note *note = &g_array_index(from->notes, struct note, i);

		profile_add_note(to, note->kind, note->topic, "%s", note->text);
	}
}

/* Such as "ticks of cpu-time", or else all that the samples hold. */
static char *describe(const struct profile *profile)
{
	GString *text = g_string_new(profile->kind);

	if (*profile->event)
		g_string_append_printf(text, " of %s", profile->event);
	if (!strcmp(profile->kind, PROFILE_KIND_TICKS) && profile->nr_values == 2 &&
	    profile_measures_time(profile))
		return g_string_free(text, false);
	g_string_append(text, text->len ? " (" : "values (");
	for (uint32_t i = 0; i < profile->nr_values; i++)
		g_string_append_printf(text, "%s%s/%s", i ? ", " : "", profile->value_types[i].name,
				       profile->value_types[i].unit);
	g_string_append_c(text, ')');
	return g_string_free(text, false);
}

bool profile_check_alike(const struct profile *a, const struct profile *b, GError **error)
{
	g_autofree char *first = describe(a), *second = describe(b);

	if (a->nr_values == b->nr_values && !strcmp(first, second))
		return true;
	return error_fail(error, "they are of different %s: one holds %s, the other %s",
			  strcmp(a->kind, b->kind) || !*a->kind ? "kinds" : "events", first,
			  second);
}

static bool add_magnitudes(uint64_t *sums, const struct profile *profile)
{
	const GPtrArray *lists[] = { profile->samples, profile->call_costs };

	for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
		for (unsigned int i = 0; i < lists[list]->len; i++) {
			const struct sample *sample = lists[list]->pdata[i];

			if (!magnitudes_add(sums, sample->values, profile->nr_values))
				return false;
		}
	}
	return true;
}

static bool lacks_call_costs(const struct profile *profile)
{
	return profile->samples->len && !profile->call_costs->len;
}

static void merge_text(struct profile *profile, const char **text, const char *other)
{
	if (strcmp(*text, other) != 0)
		*text = profile_string(profile, VARIOUS);
}

static void merge_facts(struct profile *profile, const struct profile *other)
{
	merge_text(profile, &profile->engine, other->engine);
	merge_text(profile, &profile->scope, other->scope);
	merge_text(profile, &profile->command, other->command);
	if (strcmp(profile->program, other->program) != 0)
		profile->program = profile_string(profile, "");
	merge_text(profile, &profile->host, other->host);
	merge_text(profile, &profile->kernel_release, other->kernel_release);
	if (!profile->start_ns || (other->start_ns && other->start_ns < profile->start_ns))
		profile->start_ns = other->start_ns;
	profile->duration_ns += other->duration_ns;
	profile->slice_ns = MAX(profile->slice_ns, other->slice_ns);
	profile->max_depth = MAX(profile->max_depth, other->max_depth);
	profile->recordings += other->recordings;
}

/* @weight is the total of the one's nanoseconds or events, and @both that of the two together. */
static void merge_periods(struct profile *profile, const struct profile *other, uint64_t weight,
			  uint64_t both)
{
	uint64_t own = profile->period ?: profile->mean_period;
	uint64_t others = other->period ?: other->mean_period;
	unsigned __int128 sum = (unsigned __int128)own * weight +
				(unsigned __int128)others * (both - weight);

	if (profile->period && profile->period == other->period)
		return;
	profile->period = 0;
	profile->mean_period = both && own && others ? sum / both : 0;
}

static void merge_ledgers(struct profile *profile, const struct profile *other)
{
	if (!other->ledger->len)
		g_array_set_size(profile->ledger, 0);
	for (unsigned int i = 0; profile->ledger->len && i < other->ledger->len; i++) {
		const struct counter *counter = &g_array_index(other->ledger, struct counter, i);

		profile_add_counter(profile, counter->name, counter->value);
	}
}

/* @sums are the magnitudes of @profile's values, and stay so. */
static bool merge(struct profile *profile, uint64_t *sums, const struct profile *other,
		  const struct placing *placing, GError **error)
{
	bool loses_call_costs = lacks_call_costs(profile) || lacks_call_costs(other);
	uint64_t weight = sums[1];

	if (!profile_check_alike(profile, other, error))
		return false;
	if (!add_magnitudes(sums, other))
		return error_fail(error, TOO_LARGE);
	merge_periods(profile, other, weight, sums[1]);
	merge_facts(profile, other);
	merge_ledgers(profile, other);
	stats_merge(profile, other);
	copy_notes(profile, other);
	copy_contents(profile, other, NULL, placing);
	if (loses_call_costs)
		call_costs_drop(profile);
	timers_copy(profile, other);
	ranks_copy(profile, other);
	if (profile->samples->len)
		profile_remove_notes(profile, NOTE_TOPIC_EMPTY);
	return true;
}

bool profile_merge(struct profile *profile, const struct profile *other, GError **error)
{
	uint64_t sums[PROFILE_MAX_VALUES] = {};

	return add_magnitudes(sums, profile) ? merge(profile, sums, other, NULL, error) :
					       error_fail(error, TOO_LARGE);
}

void profile_join_event(struct profile *profile, const struct profile *other)
{
	struct placing placing = {
		.offset_ns = other->start_ns - MIN(other->start_ns, profile->start_ns),
		.value = profile_add_value_type(profile, &other->value_types[1]),
	};

	event_counts_add(profile, placing.value, "taken", 0);
	for (unsigned int i = 0; i < other->ledger->len; i++) {
		const struct counter *counter = &g_array_index(other->ledger, struct counter, i);

		if (counter->value)
			event_counts_add(profile, placing.value, counter->name, counter->value);
	}
	copy_notes(profile, other);
	copy_contents(profile, other, NULL, &placing);
}

/* It has no samples, and does not count as a recording. */
static struct profile *new_like(const struct profile *profile)
{
	struct profile *like = profile_new(profile->kind, profile->value_types, profile->nr_values);

	like->default_value = profile->default_value;
	like->event = profile_string(like, profile->event);
	like->engine = profile_string(like, profile->engine);
	like->scope = profile_string(like, profile->scope);
	like->command = profile_string(like, profile->command);
	like->program = profile_string(like, profile->program);
	like->host = profile_string(like, profile->host);
	like->kernel_release = profile_string(like, profile->kernel_release);
	like->period = profile->period;
	like->mean_period = profile->mean_period;
	like->recordings = 0;
	return like;
}

bool sequence_add(struct sequence *sequence, const struct profile *next, GError **error)
{
	struct placing placing = { .is_one_slice = !next->slice_ns };

	if (!sequence->profile) {
		sequence->profile = new_like(next);
		sequence->profile->start_ns = next->start_ns;
		for (unsigned int i = 0; i < next->ledger->len; i++)
			profile_add_counter(sequence->profile,
					    g_array_index(next->ledger, struct counter, i).name, 0);
	}
	placing.offset_ns = next->start_ns - MIN(next->start_ns, sequence->profile->start_ns);
	return merge(sequence->profile, sequence->sums, next, &placing, error);
}

struct profile *profile_extract(const struct profile *profile, const GPtrArray *samples)
{
	struct profile *part = new_like(profile);

	merge_facts(part, profile);
	copy_notes(part, profile);
	copy_contents(part, profile, samples, NULL);
	call_costs_drop(part);
	return part;
}
