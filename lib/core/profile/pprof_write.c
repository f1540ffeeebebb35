// SPDX-License-Identifier: MIT
/*
 * Protobuf messages merge when they follow each other, so the file is written as many small
 * Profile messages, and is never in memory as a whole.
 */
#include <string.h>

#include "profile/hash.h"
#include "profile/pprof.h"
#include "profile/program.h"
#include "profile/writer.h"

#define BLOCK_SIZE (64U << 10)
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define ZLIB_MEMORY_LEVEL 8
/* The addresses in a file are made up. pprof would join mappings that touch. */
#define MAPPING_ALIGNMENT (1ULL << 20)

static void compress_pending(struct writer *writer, int flush)
{
	uint8_t block[BLOCK_SIZE];

	writer->zlib.next_in = writer->pending->data;
	writer->zlib.avail_in = writer->pending->len;
	do {
		writer->zlib.next_out = block;
		writer->zlib.avail_out = sizeof(block);
		deflate(&writer->zlib, flush);
		fwrite(block, 1, sizeof(block) - writer->zlib.avail_out, writer->stream);
	} while (!writer->zlib.avail_out);
	g_byte_array_set_size(writer->pending, 0);
}

void writer_emit(struct writer *writer, const Wire__Profile *part)
{
	unsigned int used = writer->pending->len;

	g_byte_array_set_size(writer->pending, used + wire__profile__get_packed_size(part));
	wire__profile__pack(part, writer->pending->data + used);
	if (writer->pending->len >= BLOCK_SIZE)
		compress_pending(writer, Z_NO_FLUSH);
}

#define EMIT_ONE(writer, field, element)                                                   \
	writer_emit(writer,                                                                \
		    &(Wire__Profile){ PROTOBUF_C_MESSAGE_INIT(&wire__profile__descriptor), \
				      .n_##field = 1, .field = (typeof(element)[]){ element } })

uint64_t writer_string(struct writer *writer, const char *text)
{
	void *index;

	if (!g_hash_table_lookup_extended(writer->string_indexes, text, NULL, &index)) {
		index = GUINT_TO_POINTER(writer->strings->len);
		g_hash_table_insert(writer->string_indexes, (char *)text, index);
		g_ptr_array_add(writer->strings, (char *)text);
	}
	return GPOINTER_TO_UINT(index);
}

static Wire__ValueType pack_value_type(struct writer *writer, const struct value_type *type)
{
	Wire__ValueType packed = WIRE__VALUE_TYPE__INIT;

	packed.name = writer_string(writer, type->name);
	packed.unit = writer_string(writer, type->unit);
	return packed;
}

static void write_head(struct writer *writer)
{
	const struct profile *profile = writer->profile;
	bool ticks = !strcmp(profile->kind, PROFILE_KIND_TICKS);
	Wire__Profile head = WIRE__PROFILE__INIT;
	Wire__ValueType type;

	for (uint32_t i = 0; i < profile->nr_values; i++) {
		type = pack_value_type(writer, &profile->value_types[i]);
		EMIT_ONE(writer, value_types, &type);
	}
	type = pack_value_type(writer, &profile->value_types[ticks ? 1 : profile->default_value]);
	head.period_type = &type;
	head.period = profile->period;
	head.start_ns = profile->start_ns;
	head.duration_ns = profile->duration_ns;
	head.default_value = writer_string(writer,
					   profile->value_types[profile->default_value].name);
	writer_emit(writer, &head);
}

struct extent {
	uint64_t first;
	uint64_t last;
	bool used;
};

static struct extent *find_extents(const struct profile *profile)
{
	struct extent *extents = g_new0(struct extent, profile->mappings->len + 1);

	for (unsigned int i = 0; i < profile->locations->len; i++) {
		const struct location *location = profile->locations->pdata[i];
		struct extent *extent = &extents[location->mapping->index];

		if (!extent->used || location->offset < extent->first)
			extent->first = location->offset;
		extent->last = MAX(extent->last, location->offset);
		extent->used = true;
	}
	return extents;
}

/* Other tools take the first mapping for the main program. */
static void order_mappings(struct writer *writer)
{
	const char *program = profile_main_program(writer->profile);
	const GPtrArray *mappings = writer->profile->mappings;
	struct mapping *first = NULL;

	for (unsigned int i = 0; i < mappings->len; i++) {
		struct mapping *mapping = mappings->pdata[i];
		bool is_file = mapping->kind == MAPPING_FILE || mapping->kind == MAPPING_UNKNOWN;

		if (!first && *program && is_file && !strcmp(mapping->path, program))
			first = mapping;
		else
			g_ptr_array_add(writer->mappings, mapping);
	}
	writer->placeholder = (struct mapping){ .index = mappings->len,
						.kind = MAPPING_FILE,
						.path = program,
						.build_id = "" };
	if (*program)
		g_ptr_array_insert(writer->mappings, 0, first ?: &writer->placeholder);
}

static void write_mappings(struct writer *writer)
{
	const GPtrArray *mappings = writer->mappings;
	g_autofree struct extent *extents = find_extents(writer->profile);
	uint64_t start = MAPPING_ALIGNMENT;

	for (unsigned int i = 0; i < mappings->len; i++) {
		const struct mapping *mapping = mappings->pdata[i];
		bool is_file = mapping->kind == MAPPING_FILE || mapping->kind == MAPPING_UNKNOWN;
		const struct extent *extent = &extents[mapping->index];
		Wire__Mapping packed = WIRE__MAPPING__INIT;

		packed.id = i + 1;
		packed.offset = extent->first & -MAPPING_ALIGNMENT;
		packed.start = start;
		packed.limit = start + ((extent->last - packed.offset) | (MAPPING_ALIGNMENT - 1)) +
			       1;
		packed.file = writer_string(writer, is_file ? mapping->path : mapping->name);
		packed.build_id = writer_string(writer, mapping->build_id);
		/*
		 * Without this flag, pprof would take names from whatever file has that path on its
		 * machine.
		 */
		packed.has_functions = true;
		packed.has_files = mapping->names == NAMES_LINES;
		packed.has_lines = packed.has_files;
		packed.has_inline_frames = packed.has_files;
		EMIT_ONE(writer, mappings, &packed);

		writer->mapping_ids[mapping->index] = packed.id;
		writer->biases[mapping->index] = packed.start - packed.offset;
		start = packed.limit + MAPPING_ALIGNMENT;
	}
}

static guint line_hash(const void *key)
{
	const struct line *line = key;

	return hash_pointer(hash_pointer(0, line->function), line->file);
}

static gboolean line_equal(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return a->function == b->function && a->file == b->file;
}

static uint64_t write_function(struct writer *writer, Wire__Function *packed, uint64_t file,
			       uint32_t flags)
{
	g_array_append_val(writer->function_files, file);
	g_array_append_val(writer->function_flags, flags);
	packed->id = writer->function_flags->len;
	EMIT_ONE(writer, functions, packed);
	return packed->id;
}

/* Some tools show all code without a function as one, whatever its mapping. */
static uint64_t stand_in_id(struct writer *writer, const struct mapping *mapping)
{
	Wire__Function packed = WIRE__FUNCTION__INIT;
	uint64_t *id = &writer->stand_ins[mapping->index];

	if (!*id) {
		packed.name = writer_string(writer, mapping->stand_in);
		*id = write_function(writer, &packed, 0, WIRE_FUNCTION_STAND_IN);
	}
	return *id;
}

/* A line in pprof has no file of its own, so a function is written once for each that it spans. */
static uint64_t function_id(struct writer *writer, const struct line *line)
{
	const struct function *function = line->function;
	Wire__Function packed = WIRE__FUNCTION__INIT;
	bool elsewhere = line->file != function->file;
	uint64_t file;
	uint32_t flags;

	packed.id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->function_ids, line));
	if (packed.id)
		return packed.id;

	packed.name = writer_string(writer, function->name);
	packed.linkage_name = *function->linkage_name ?
				      writer_string(writer, function->linkage_name) :
				      packed.name;
	packed.file = writer_string(writer, line->file);
	packed.start_line = function->start_line;
	file = elsewhere ? writer_string(writer, function->file) : 0;
	flags = (function->unnamed ? WIRE_FUNCTION_UNNAMED : 0) |
		(function->straddles ? WIRE_FUNCTION_STRADDLES : 0) |
		(elsewhere && !file ? WIRE_FUNCTION_NO_FILE : 0);
	write_function(writer, &packed, file, flags);
	g_hash_table_insert(writer->function_ids, (void *)line, GUINT_TO_POINTER(packed.id));
	return packed.id;
}

static void write_location(struct writer *writer, const struct location *location)
{
	uint32_t count = MAX(location->nr_lines, 1);
	g_autofree Wire__Line *lines = g_new(Wire__Line, count);
	g_autofree Wire__Line **pointers = g_new(Wire__Line *, count);
	Wire__Location packed = WIRE__LOCATION__INIT;

	for (uint32_t i = 0; i < count; i++) {
		wire__line__init(&lines[i]);
		pointers[i] = &lines[i];
		if (location->nr_lines) {
			lines[i].function_id = function_id(writer, &location->lines[i]);
			lines[i].number = location->lines[i].number;
		} else {
			lines[i].function_id = stand_in_id(writer, location->mapping);
		}
	}
	packed.id = location->index + 1;
	packed.mapping_id = writer->mapping_ids[location->mapping->index];
	packed.address = location->offset + writer->biases[location->mapping->index];
	packed.n_lines = count;
	packed.lines = pointers;
	EMIT_ONE(writer, locations, &packed);
}

Wire__Sample *writer_pack_sample(struct writer *writer, const struct sample *sample,
				 GPtrArray *parts)
{
	Wire__Sample *packed = writer_new_message(parts, &wire__sample__descriptor);
	const struct label_set *set = sample->labels;

	WRITER_NEW_REPEATED(parts, packed, location_ids, sample->stack->depth);
	for (uint32_t i = 0; i < sample->stack->depth; i++)
		packed->location_ids[i] = sample->stack->locations[i]->index + 1;
	WRITER_NEW_REPEATED(parts, packed, labels, set->count);
	for (uint32_t i = 0; i < set->count; i++) {
		Wire__Label *label = writer_new_message(parts, &wire__label__descriptor);

		label->key = writer_string(writer, set->labels[i].key);
		label->text = writer_string(writer, set->labels[i].text ?: "");
		label->number = set->labels[i].number;
		label->unit = writer_string(writer, set->labels[i].unit);
		packed->labels[i] = label;
	}
	packed->n_values = writer->profile->nr_values;
	packed->values = (int64_t *)sample->values;
	return packed;
}

static void write_samples(struct writer *writer)
{
	g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
	const GPtrArray *samples = writer->profile->samples;

	for (unsigned int i = 0; i < samples->len; i++) {
		Wire__Sample *packed = writer_pack_sample(writer, samples->pdata[i], parts);

		EMIT_ONE(writer, samples, packed);
		g_ptr_array_set_size(parts, 0);
	}
}

static void write_profile(struct writer *writer)
{
	const struct profile *profile = writer->profile;

	writer_string(writer, "");
	write_head(writer);
	order_mappings(writer);
	write_mappings(writer);
	for (unsigned int i = 0; i < profile->locations->len; i++)
		write_location(writer, profile->locations->pdata[i]);
	write_samples(writer);
	writer_add_extension(writer);
	for (unsigned int i = 0; i < writer->strings->len; i++) {
		ProtobufCBinaryData text = { strlen(writer->strings->pdata[i]),
					     writer->strings->pdata[i] };

		EMIT_ONE(writer, strings, text);
	}
	compress_pending(writer, Z_FINISH);
}

bool pprof_write(const struct profile *profile, FILE *stream, GError **error)
{
	struct writer writer = { .profile = profile, .stream = stream };

	if (deflateInit2(&writer.zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
			 ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return error_fail(error, "no memory to compress the profile");
	writer.pending = g_byte_array_new();
	writer.strings = g_ptr_array_new();
	writer.string_indexes = g_hash_table_new(g_str_hash, g_str_equal);
	writer.function_ids = g_hash_table_new(line_hash, line_equal);
	writer.function_files = g_array_new(false, false, sizeof(uint64_t));
	writer.function_flags = g_array_new(false, false, sizeof(uint32_t));
	writer.stand_ins = g_new0(uint64_t, profile->mappings->len);
	writer.mappings = g_ptr_array_new();
	/* One more, for the placeholder. */
	writer.mapping_ids = g_new(uint64_t, profile->mappings->len + 1);
	writer.biases = g_new(uint64_t, profile->mappings->len + 1);

	write_profile(&writer);

	g_free(writer.biases);
	g_free(writer.mapping_ids);
	g_ptr_array_unref(writer.mappings);
	g_free(writer.stand_ins);
	g_array_unref(writer.function_flags);
	g_array_unref(writer.function_files);
	g_hash_table_unref(writer.function_ids);
	g_hash_table_unref(writer.string_indexes);
	g_ptr_array_unref(writer.strings);
	g_byte_array_unref(writer.pending);
	deflateEnd(&writer.zlib);
	return true;
}
