// SPDX-License-Identifier: MIT
#include <string.h>

#include "profile/parser.h"
#include "profile/stats.h"

/* Some tools give a period such as 1 ns merely as a unit. Below this it is no sampling rate. */
#define LEAST_PERIOD_NS 1000

const char *parser_string(struct parser *parser, uint64_t index)
{
	if (index < parser->index.counts[WIRE_STRINGS])
		return parser->strings[index];
	parser->string_missing = true;
	return parser->strings[0];
}

static void read_strings(struct parser *parser)
{
	struct wire_span extent = parser->index.extents[WIRE_STRINGS], content;
	g_autoptr(GString) text = g_string_new(NULL);

	parser->strings = g_new(const char *, parser->index.counts[WIRE_STRINGS]);
	parser->strings[0] = "";
	for (size_t i = 0; wire_next(&extent, WIRE_STRINGS, &content); i++) {
		g_string_truncate(text, 0);
		g_string_append_len(text, (const char *)content.data, (gssize)content.size);
		parser->strings[i] = profile_string(parser->profile, text->str);
	}
}

static Wire__Profile *unpack_head(struct parser *parser, GError **error)
{
	struct wire_span extent = parser->index.extents[WIRE_HEAD], field;
	g_autoptr(GByteArray) head = g_byte_array_new();

	while (wire_next(&extent, WIRE_HEAD, &field))
		g_byte_array_append(head, field.data, field.size);
	return wire_unpack(&parser->head_arena, &wire__profile__descriptor,
			   (struct wire_span){ head->data, head->len }, error);
}

static bool has_all_details(const Wire__Extension *extension, const size_t *counts)
{
	return extension->n_mappings == counts[WIRE_MAPPINGS] &&
	       extension->n_function_files == counts[WIRE_FUNCTIONS] &&
	       extension->n_function_flags == counts[WIRE_FUNCTIONS] &&
	       extension->n_location_kinds == counts[WIRE_LOCATIONS] &&
	       extension->n_location_biases == counts[WIRE_LOCATIONS] &&
	       extension->n_location_function_starts == counts[WIRE_LOCATIONS] &&
	       extension->n_location_function_sizes == counts[WIRE_LOCATIONS] &&
	       extension->n_stack_ends == counts[WIRE_SAMPLES];
}

static bool unpack_extension(struct parser *parser, struct wire_span bytes, GError **error)
{
	const Wire__Version *start = wire_unpack(&parser->head_arena, &wire__version__descriptor,
						 bytes, error);

	if (!start)
		return false;
	if (start->version > WIRE_VERSION)
		return error_fail(error,
				  "the file has a newer format (version %u, and this profctl reads "
				  "up to %u); upgrade profctl",
				  start->version, WIRE_VERSION);
	parser->extension = wire_unpack(&parser->head_arena, &wire__extension__descriptor, bytes,
					error);
	if (!parser->extension)
		return false;
	if (!has_all_details(parser->extension, parser->index.counts))
		return wire_damaged(error, "profctl's own field does not fit the rest");
	if (parser->extension->n_ledger > WIRE_MAX_COUNTERS)
		return wire_too_large(error, WIRE_MAX_COUNTERS, "counters in the ledger");
	if (parser->extension->n_notes > WIRE_MAX_NOTES)
		return wire_too_large(error, WIRE_MAX_NOTES, "warnings and hints");
	return true;
}

static struct value_type read_value_type(struct parser *parser, const Wire__ValueType *type)
{
	return (struct value_type){ parser_string(parser, type ? type->name : 0),
				    parser_string(parser, type ? type->unit : 0) };
}

static bool read_value_types(struct parser *parser, const Wire__Profile *head, GError **error)
{
	const char *preferred = parser_string(parser, head->default_value);
	struct profile *profile = parser->profile;

	if (!head->n_value_types)
		return wire_damaged(error, "it does not say what its samples measure");
	if (head->n_value_types > PROFILE_MAX_VALUES)
		return wire_too_large(error, PROFILE_MAX_VALUES, "values for a sample");

	parser->nr_values = head->n_value_types;
	profile->nr_values = head->n_value_types;
	profile->default_value = profile->nr_values - 1;
	for (uint32_t i = 0; i < profile->nr_values; i++) {
		profile->value_types[i] = read_value_type(parser, head->value_types[i]);
		if (*preferred && profile->value_types[i].name == preferred)
			profile->default_value = i;
	}
	return true;
}

static bool is_type(struct value_type type, const char *name, const char *unit)
{
	return !strcmp(type.name, name) && !strcmp(type.unit, unit);
}

/* Gives another tool's sampling profile the shape of ours, so that the two can be merged. */
static void recognize_ticks(struct parser *parser, struct value_type period_type)
{
	struct profile *profile = parser->profile;
	struct value_type *types = profile->value_types;
	bool counted = is_type(types[0], "samples", "count");
	bool periodic = !strcmp(period_type.unit, "nanoseconds") &&
			profile->period >= LEAST_PERIOD_NS && profile->period <= INT64_MAX;

	if (profile->nr_values == 1 && periodic && counted) {
		parser->values = VALUES_ONLY_TICKS;
		types[1] = period_type;
	} else if (profile->nr_values == 1 && periodic &&
		   is_type(types[0], period_type.name, period_type.unit)) {
		parser->values = VALUES_ONLY_TIME;
		types[1] = period_type;
	} else if (profile->nr_values != 2 || !counted || !strcmp(types[1].unit, "bytes")) {
		profile->period = 0;
		return;
	}

	if (strcmp(period_type.unit, types[1].unit) != 0)
		profile->period = 0;
	types[0].name = profile_string(profile, "samples");
	types[0].unit = profile_string(profile, "count");
	profile->nr_values = 2;
	profile->default_value = 1;
	profile->kind = profile_string(profile, PROFILE_KIND_TICKS);
	profile->event = is_type(types[1], "cpu", "nanoseconds") ?
				 profile_string(profile, PROFILE_EVENT_CPU_TIME) :
				 types[1].name;
}

static void read_stats(struct parser *parser, const Wire__Stats *saved)
{
	struct stats stats = { .pid = saved->pid,
			       .name = parser_string(parser, saved->name),
			       .is_whole_run = saved->whole_run };

	for (enum stat_kind kind = 0; kind < MIN(saved->n_values, NR_STATS); kind++) {
		/* Two of them may be added up. */
		stats.values[kind] = MIN(saved->values[kind], INT64_MAX / 2);
		stats.known |= saved->known & STAT_BIT(kind);
	}
	stats_add(parser->profile, &stats);
}

static bool read_extension(struct parser *parser, GError **error)
{
	const Wire__Extension *extension = parser->extension;
	struct profile *profile = parser->profile;

	profile->kind = parser_string(parser, extension->kind);
	profile->event = parser_string(parser, extension->event);
	profile->engine = parser_string(parser, extension->engine);
	profile->scope = parser_string(parser, extension->scope);
	profile->command = parser_string(parser, extension->command);
	profile->program = parser_string(parser, extension->program);
	profile->host = parser_string(parser, extension->host);
	profile->kernel_release = parser_string(parser, extension->kernel_release);
	profile->mean_period = extension->mean_period;
	profile->slice_ns = extension->slice_ns;
	profile->max_depth = extension->max_depth;
	profile->recordings = MAX(extension->recordings, 1);
	if (!strcmp(profile->kind, PROFILE_KIND_TICKS) && profile->nr_values < 2)
		return wire_damaged(error, "its ticks have no weight");

	for (size_t i = 0; i < extension->n_ledger; i++)
		profile_add_counter(profile, parser_string(parser, extension->ledger[i]->name),
				    extension->ledger[i]->value);
	for (size_t i = 0; i < extension->n_stats; i++)
		read_stats(parser, extension->stats[i]);
	for (size_t i = 0; i < extension->n_notes; i++) {
		const Wire__Note *saved = extension->notes[i];
		struct note note = { saved->kind == NOTE_HINT ? NOTE_HINT : NOTE_WARNING,
				     parser_string(parser, saved->topic),
				     parser_string(parser, saved->text) };

		g_array_append_val(profile->notes, note);
	}
	return true;
}

bool parser_read_head(struct parser *parser, GError **error)
{
	const Wire__Profile *head = unpack_head(parser, error);
	struct profile *profile = parser->profile;

	if (!head)
		return false;
	if (head->extension.len &&
	    !unpack_extension(
		    parser, (struct wire_span){ head->extension.data, head->extension.len }, error))
		return false;

	read_strings(parser);
	if (*parser->strings[0])
		return wire_damaged(error, "its first string is not empty");
	if (!read_value_types(parser, head, error))
		return false;
	profile->start_ns = head->start_ns;
	profile->duration_ns = head->duration_ns;
	profile->period = head->period;
	if (parser->extension)
		return read_extension(parser, error) && parser_read_timers(parser, error);
	recognize_ticks(parser, read_value_type(parser, head->period_type));
	return true;
}
