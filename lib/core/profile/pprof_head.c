// SPDX-License-Identifier: MIT
#include <string.h>

#include "profile/reader.h"

/* With a shorter period, what the file calls one is a unit of measure and no sampling interval. */
#define LEAST_PERIOD_NS 1000

const char *reader_string(struct reader *reader, uint64_t index)
{
	if (index < reader->index.counts[WIRE_STRINGS])
		return reader->strings[index];
	reader->string_missing = true;
	return reader->strings[0];
}

static void read_strings(struct reader *reader)
{
	struct wire_span extent = reader->index.extents[WIRE_STRINGS], content;
	g_autoptr(GString) text = g_string_new(NULL);

	reader->strings = g_new(const char *, reader->index.counts[WIRE_STRINGS]);
	reader->strings[0] = "";
	for (size_t i = 0; wire_next(&extent, WIRE_STRINGS, &content); i++) {
		g_string_truncate(text, 0);
		g_string_append_len(text, (const char *)content.data, (gssize)content.size);
		reader->strings[i] = profile_string(reader->profile, text->str);
	}
}

static Wire__Profile *unpack_head(struct reader *reader, GError **error)
{
	struct wire_span extent = reader->index.extents[WIRE_HEAD], field;
	g_autoptr(GByteArray) head = g_byte_array_new();

	while (wire_next(&extent, WIRE_HEAD, &field))
		g_byte_array_append(head, field.data, field.size);
	return wire_unpack(&reader->head_arena, &wire__profile__descriptor,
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

static bool unpack_extension(struct reader *reader, struct wire_span bytes, GError **error)
{
	const Wire__Version *start = wire_unpack(&reader->head_arena, &wire__version__descriptor,
						 bytes, error);

	if (!start)
		return false;
	if (start->version > WIRE_VERSION)
		return error_fail(error,
				  "the file has a newer format (version %u, and this profctl reads "
				  "up to %u); upgrade profctl",
				  start->version, WIRE_VERSION);
	reader->extension = wire_unpack(&reader->head_arena, &wire__extension__descriptor, bytes,
					error);
	if (!reader->extension)
		return false;
	if (!has_all_details(reader->extension, reader->index.counts))
		return wire_damaged(error, "profctl's own field does not fit the rest");
	if (reader->extension->n_ledger > WIRE_MAX_COUNTERS)
		return wire_too_large(error, WIRE_MAX_COUNTERS, "counters in the ledger");
	if (reader->extension->n_notes > WIRE_MAX_NOTES)
		return wire_too_large(error, WIRE_MAX_NOTES, "warnings and hints");
	return true;
}

static struct value_type read_value_type(struct reader *reader, const Wire__ValueType *type)
{
	return (struct value_type){ reader_string(reader, type ? type->name : 0),
				    reader_string(reader, type ? type->unit : 0) };
}

static bool read_value_types(struct reader *reader, const Wire__Profile *head, GError **error)
{
	const char *preferred = reader_string(reader, head->default_value);
	struct profile *profile = reader->profile;

	if (!head->n_value_types)
		return wire_damaged(error, "it does not say what its samples measure");
	if (head->n_value_types > PROFILE_MAX_VALUES)
		return wire_too_large(error, PROFILE_MAX_VALUES, "values for a sample");

	reader->nr_values = head->n_value_types;
	profile->nr_values = head->n_value_types;
	profile->default_value = profile->nr_values - 1;
	for (uint32_t i = 0; i < profile->nr_values; i++) {
		profile->value_types[i] = read_value_type(reader, head->value_types[i]);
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
static void recognize_ticks(struct reader *reader, struct value_type period_type)
{
	struct profile *profile = reader->profile;
	struct value_type *types = profile->value_types;
	bool counted = is_type(types[0], "samples", "count");
	bool periodic = !strcmp(period_type.unit, "nanoseconds") &&
			profile->period >= LEAST_PERIOD_NS && profile->period <= INT64_MAX;

	if (profile->nr_values == 1 && periodic && counted) {
		reader->values = VALUES_ONLY_TICKS;
		types[1] = period_type;
	} else if (profile->nr_values == 1 && periodic &&
		   is_type(types[0], period_type.name, period_type.unit)) {
		reader->values = VALUES_ONLY_TIME;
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

static bool read_extension(struct reader *reader, GError **error)
{
	const Wire__Extension *extension = reader->extension;
	struct profile *profile = reader->profile;

	profile->kind = reader_string(reader, extension->kind);
	profile->event = reader_string(reader, extension->event);
	profile->engine = reader_string(reader, extension->engine);
	profile->scope = reader_string(reader, extension->scope);
	profile->command = reader_string(reader, extension->command);
	profile->host = reader_string(reader, extension->host);
	profile->kernel_release = reader_string(reader, extension->kernel_release);
	profile->mean_period = extension->mean_period;
	profile->slice_ns = extension->slice_ns;
	profile->max_depth = extension->max_depth;
	profile->recordings = MAX(extension->recordings, 1);
	if (!strcmp(profile->kind, PROFILE_KIND_TICKS) && profile->nr_values < 2)
		return wire_damaged(error, "its ticks have no weight");

	for (size_t i = 0; i < extension->n_ledger; i++)
		profile_add_counter(profile, reader_string(reader, extension->ledger[i]->name),
				    extension->ledger[i]->value);
	for (size_t i = 0; i < extension->n_notes; i++) {
		const Wire__Note *saved = extension->notes[i];
		struct note note = { saved->kind == NOTE_HINT ? NOTE_HINT : NOTE_WARNING,
				     reader_string(reader, saved->topic),
				     reader_string(reader, saved->text) };

		g_array_append_val(profile->notes, note);
	}
	return true;
}

bool reader_read_head(struct reader *reader, GError **error)
{
	const Wire__Profile *head = unpack_head(reader, error);
	struct profile *profile = reader->profile;

	if (!head)
		return false;
	if (head->extension.len &&
	    !unpack_extension(
		    reader, (struct wire_span){ head->extension.data, head->extension.len }, error))
		return false;

	read_strings(reader);
	if (*reader->strings[0])
		return wire_damaged(error, "its first string is not empty");
	if (!read_value_types(reader, head, error))
		return false;
	profile->start_ns = head->start_ns;
	profile->duration_ns = head->duration_ns;
	profile->period = head->period;
	if (reader->extension)
		return read_extension(reader, error) && reader_read_timers(reader, error);
	recognize_ticks(reader, read_value_type(reader, head->period_type));
	return true;
}
