// SPDX-License-Identifier: MIT
#include "watch/slim.h"

#include <string.h>

#include "watch/pyroscope_limits.h"
#include "watch/series.h"

#define ELLIPSIS "\u2026"
/* Leaves room for the brackets that the names of a mapping put around its path. */
#define MAX_PATH (PYROSCOPE_MAX_STRING - 16)

struct slimmer {
	const struct profile *from;
	struct profile *to;
	GHashTable *series;
	/* The copies made so far, by the index of the original. */
	const struct function **functions;
	struct location **locations;
	const struct label_set **label_sets;
	GPtrArray *stack;
};

/* A path may be any bytes, and the kernel cuts the name of a process even inside a character. */
static const char *valid_text(struct profile *to, const char *text, size_t most)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	if (strlen(valid) > most) {
		char *end = g_utf8_prev_char(valid + most - strlen(ELLIPSIS) + 1);

		memcpy(end, ELLIPSIS, sizeof(ELLIPSIS));
	}
	return profile_string(to, valid);
}

/* The server makes the name of a metric of it, and refuses "off-cpu-time" or "cache-misses". */
static const char *metric_word(struct profile *to, const char *text)
{
	g_autofree char *word = g_strdup(text);

	return profile_string(to, g_strcanon(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'));
}

static struct mapping *slim_mapping(struct profile *to, const struct mapping *mapping)
{
	struct mapping like = *mapping;

	like.path = valid_text(to, mapping->path, MAX_PATH);
	like.build_id = valid_text(to, mapping->build_id, PYROSCOPE_MAX_STRING);
	like.pid = 0;
	return profile_mapping(to, &like);
}

static const struct function *slim_function(struct slimmer *slimmer,
					    const struct function *function)
{
	const struct function **copy = &slimmer->functions[function->index];
	struct function like = { .start_line = function->start_line };

	if (*copy)
		return *copy;
	like.name = valid_text(slimmer->to, function->name, PYROSCOPE_MAX_STRING);
	like.file = valid_text(slimmer->to, function->file, PYROSCOPE_MAX_STRING);
	*copy = profile_function(slimmer->to, &like);
	return *copy;
}

static struct location *slim_location(struct slimmer *slimmer, const struct location *location)
{
	struct location **copy = &slimmer->locations[location->index];
	g_autofree struct line *lines = NULL;
	struct profile *to = slimmer->to;

	if (*copy)
		return *copy;
	lines = g_new(struct line, location->nr_lines);
	for (uint32_t i = 0; i < location->nr_lines; i++) {
		lines[i].function = slim_function(slimmer, location->lines[i].function);
		lines[i].file = valid_text(to, location->lines[i].file, PYROSCOPE_MAX_STRING);
		lines[i].number = location->lines[i].number;
	}
	*copy = profile_named_location(to, slim_mapping(to, location->mapping), LOCATION_TOTAL, 0,
				       lines, location->nr_lines);
	return *copy;
}

static const struct label_set *slim_labels(struct slimmer *slimmer, const struct label_set *set)
{
	const struct label_set **copy = &slimmer->label_sets[set->index];
	struct label labels[SERIES_MAX_LABELS];
	size_t count;

	if (*copy)
		return *copy;
	count = series_labels(slimmer->from, set, slimmer->series, labels);
	for (size_t i = 0; i < count; i++)
		labels[i].text = valid_text(slimmer->to, labels[i].text, PYROSCOPE_MAX_LABEL_VALUE);
	*copy = profile_labels(slimmer->to, labels, count);
	return *copy;
}

static void slim_sample(struct slimmer *slimmer, const struct sample *sample)
{
	const struct stack *stack = sample->stack;

	g_ptr_array_set_size(slimmer->stack, (int)stack->depth);
	for (uint32_t i = 0; i < stack->depth; i++)
		slimmer->stack->pdata[i] = slim_location(slimmer, stack->locations[i]);
	stack = profile_stack(slimmer->to, (struct location **)slimmer->stack->pdata, stack->depth,
			      STACK_UNKNOWN);
	profile_add(slimmer->to, stack, slim_labels(slimmer, sample->labels), sample->values);
}

static struct profile *slim_head(const struct profile *profile)
{
	struct profile *to = profile_new(profile->kind, profile->value_types, profile->nr_values);

	for (uint32_t i = 0; i < to->nr_values; i++) {
		to->value_types[i].name = metric_word(to, to->value_types[i].name);
		to->value_types[i].unit = metric_word(to, to->value_types[i].unit);
	}
	to->default_value = profile->default_value;
	to->event = valid_text(to, profile->event, PYROSCOPE_MAX_STRING);
	to->period = profile->period;
	to->start_ns = profile->start_ns;
	to->duration_ns = profile->duration_ns;
	return to;
}

struct profile *slim_profile(const struct profile *profile, char *const *series)
{
	struct slimmer slimmer = {
		.from = profile,
		.to = slim_head(profile),
		.series = g_hash_table_new(g_str_hash, g_str_equal),
		.functions = g_new0(const struct function *, profile->functions->len),
		.locations = g_new0(struct location *, profile->locations->len),
		.label_sets = g_new0(const struct label_set *, profile->label_sets->len),
		.stack = g_ptr_array_new(),
	};

	for (; *series; series++)
		g_hash_table_add(slimmer.series, *series);
	for (unsigned int i = 0; i < profile->samples->len; i++)
		slim_sample(&slimmer, profile->samples->pdata[i]);
	g_hash_table_unref(slimmer.series);
	g_free((void *)slimmer.functions);
	g_free((void *)slimmer.locations);
	g_free((void *)slimmer.label_sets);
	g_ptr_array_unref(slimmer.stack);
	return slimmer.to;
}
