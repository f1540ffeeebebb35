// SPDX-License-Identifier: MIT
/* Writes the field that holds what pprof has no place for. */
#include "profile/stats.h"
#include "profile/writer.h"

void *writer_new_part(GPtrArray *parts, size_t count, size_t size)
{
	void *part = g_malloc_n(count, size);

	g_ptr_array_add(parts, part);
	return part;
}

void *writer_new_message(GPtrArray *parts, const ProtobufCMessageDescriptor *type)
{
	void *message = writer_new_part(parts, 1, type->sizeof_message);

	protobuf_c_message_init(type, message);
	return message;
}

static void pack_ledger_and_notes(struct writer *writer, Wire__Extension *packed, GPtrArray *parts)
{
	const struct profile *profile = writer->profile;

	WRITER_NEW_REPEATED(parts, packed, ledger, profile->ledger->len);
	for (size_t i = 0; i < packed->n_ledger; i++) {
		const struct counter *counter = &g_array_index(profile->ledger, struct counter, i);

		packed->ledger[i] = writer_new_message(parts, &wire__counter__descriptor);
		packed->ledger[i]->name = writer_string(writer, counter->name);
		packed->ledger[i]->value = counter->value;
	}
	WRITER_NEW_REPEATED(parts, packed, notes, MIN(profile->notes->len, WIRE_MAX_NOTES));
	for (size_t i = 0; i < packed->n_notes; i++) {
		const struct note *note = &g_array_index(profile->notes, struct note, i);

		packed->notes[i] = writer_new_message(parts, &wire__note__descriptor);
		packed->notes[i]->kind = note->kind;
		packed->notes[i]->topic = writer_string(writer, note->topic);
		packed->notes[i]->text = writer_string(writer, note->text);
	}
}

static void pack_stats(struct writer *writer, Wire__Extension *packed, GPtrArray *parts)
{
	WRITER_NEW_REPEATED(parts, packed, stats, writer->profile->stats->len);
	for (size_t i = 0; i < packed->n_stats; i++) {
		struct stats *stats = &g_array_index(writer->profile->stats, struct stats, i);
		Wire__Stats *saved = writer_new_message(parts, &wire__stats__descriptor);

		saved->pid = stats->pid;
		saved->name = writer_string(writer, stats->name);
		saved->known = stats->known;
		saved->n_values = NR_STATS;
		saved->values = stats->values;
		saved->whole_run = stats->is_whole_run;
		packed->stats[i] = saved;
	}
}

static void pack_mapping_details(struct writer *writer, Wire__Extension *packed, GPtrArray *parts)
{
	WRITER_NEW_REPEATED(parts, packed, mappings, writer->mappings->len);
	for (size_t i = 0; i < packed->n_mappings; i++) {
		const struct mapping *mapping = writer->mappings->pdata[i];
		Wire__MappingDetail *detail = writer_new_message(parts,
								 &wire__mapping_detail__descriptor);

		detail->kind = mapping->kind;
		detail->path = writer_string(writer, mapping->path);
		detail->bucket = mapping->bucket;
		detail->pid = mapping->pid;
		detail->low = mapping->low;
		detail->length = mapping->length;
		detail->generation = mapping->generation;
		detail->compat = mapping->compat;
		detail->init_text = mapping->init_text;
		detail->stale = mapping->stale;
		detail->unidentified = mapping->unidentified;
		detail->names = mapping->names;
		detail->placeholder = mapping == &writer->placeholder;
		packed->mappings[i] = detail;
	}
}

static void pack_code_details(const struct writer *writer, Wire__Extension *packed,
			      GPtrArray *parts)
{
	const GPtrArray *locations = writer->profile->locations;
	const GPtrArray *samples = writer->profile->samples;
	bool has_machinery = false;

	packed->n_function_files = writer->function_files->len;
	packed->function_files = (uint64_t *)writer->function_files->data;
	packed->n_function_flags = writer->function_flags->len;
	packed->function_flags = (uint32_t *)writer->function_flags->data;

	WRITER_NEW_REPEATED(parts, packed, location_kinds, locations->len);
	WRITER_NEW_REPEATED(parts, packed, location_biases, locations->len);
	WRITER_NEW_REPEATED(parts, packed, location_function_starts, locations->len);
	WRITER_NEW_REPEATED(parts, packed, location_function_sizes, locations->len);
	WRITER_NEW_REPEATED(parts, packed, location_is_machinery, locations->len);
	for (unsigned int i = 0; i < locations->len; i++) {
		const struct location *location = locations->pdata[i];

		packed->location_kinds[i] = location->kind;
		packed->location_biases[i] = (int64_t)(location->address - location->offset);
		packed->location_function_starts[i] =
			(int64_t)(location->function_offset - location->offset);
		packed->location_function_sizes[i] = location->function_size;
		packed->location_is_machinery[i] = location->is_machinery;
		has_machinery |= location->is_machinery;
	}
	if (!has_machinery)
		packed->n_location_is_machinery = 0;
	WRITER_NEW_REPEATED(parts, packed, stack_ends, samples->len);
	for (unsigned int i = 0; i < samples->len; i++)
		packed->stack_ends[i] = ((const struct sample *)samples->pdata[i])->stack->end;
}

void writer_add_extension(struct writer *writer)
{
	g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
	const struct profile *profile = writer->profile;
	Wire__Extension packed = WIRE__EXTENSION__INIT;
	Wire__Profile part = WIRE__PROFILE__INIT;

	packed.version = WIRE_VERSION;
	packed.kind = writer_string(writer, profile->kind);
	packed.event = writer_string(writer, profile->event);
	packed.engine = writer_string(writer, profile->engine);
	packed.scope = writer_string(writer, profile->scope);
	packed.command = writer_string(writer, profile->command);
	packed.program = writer_string(writer, profile->program);
	packed.host = writer_string(writer, profile->host);
	packed.kernel_release = writer_string(writer, profile->kernel_release);
	packed.mean_period = profile->mean_period;
	packed.slice_ns = profile->slice_ns;
	packed.max_depth = profile->max_depth;
	packed.recordings = profile->recordings;
	pack_ledger_and_notes(writer, &packed, parts);
	pack_stats(writer, &packed, parts);
	pack_mapping_details(writer, &packed, parts);
	pack_code_details(writer, &packed, parts);
	WRITER_NEW_REPEATED(parts, &packed, call_costs, profile->call_costs->len);
	for (size_t i = 0; i < packed.n_call_costs; i++)
		packed.call_costs[i] = writer_pack_sample(writer, profile->call_costs->pdata[i],
							  parts);
	writer_pack_timers(writer, &packed, parts);
	writer_pack_ranks(writer, &packed, parts);
	packed.timeline = writer_pack_timeline(writer, parts);

	part.extension.len = wire__extension__get_packed_size(&packed);
	part.extension.data = writer_new_part(parts, part.extension.len, 1);
	wire__extension__pack(&packed, part.extension.data);
	writer_emit(writer, &part);
}
