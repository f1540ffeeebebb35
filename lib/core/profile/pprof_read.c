// SPDX-License-Identifier: MIT
/* The mappings, functions, locations and samples of a file. Nothing in it is trusted. */
#include <inttypes.h>
#include <string.h>

#include "base/demangle.h"
#include "base/progress.h"
#include "profile/call_costs.h"
#include "profile/merge.h"
#include "profile/pprof.h"
#include "profile/parser.h"
#include "profile/program.h"

#define PROGRESS_STEP 16384

/* Ids may be any numbers but 0, though most writers count from 1. */
struct id_map {
	void **low;
	size_t nr_low;
	GHashTable *high;
};

struct mapping_entry {
	struct mapping *mapping;
	uint64_t bias; /* an offset less its address */
};

struct body {
	struct parser *parser;
	struct wire_arena arena;
	struct id_map mappings; /* struct mapping_entry */
	struct id_map functions; /* struct line: no number, and no function for a stand-in */
	struct id_map locations;
	struct mapping_entry *mapping_entries;
	struct line *function_entries;

	GArray *lines; /* of the location being read */
	GPtrArray *stack; /* of the sample being read */
	uint64_t frames;
	uint64_t magnitudes[PROFILE_MAX_VALUES];
};

static struct id_map id_map_new(size_t count)
{
	return (struct id_map){ g_new0(void *, count + 1), count + 1,
				g_hash_table_new(NULL, NULL) };
}

static void id_map_free(struct id_map *map)
{
	g_free((void *)map->low);
	g_hash_table_unref(map->high);
}

static void *id_map_find(const struct id_map *map, uint64_t id)
{
	return id < map->nr_low ? map->low[id] :
				  g_hash_table_lookup(map->high, GSIZE_TO_POINTER(id));
}

static bool id_map_add(struct id_map *map, uint64_t id, void *object, GError **error)
{
	if (!id || id_map_find(map, id))
		return wire_damaged(error, "the id %" PRIu64 " is not unique", id);
	if (id < map->nr_low)
		map->low[id] = object;
	else
		g_hash_table_insert(map->high, GSIZE_TO_POINTER(id), object);
	return true;
}

static uint32_t line_number(int64_t number)
{
	return number > 0 && number <= UINT32_MAX ? number : 0;
}

static void read_mapping_detail(struct parser *parser, const Wire__MappingDetail *detail,
				struct mapping *like)
{
	bool known = detail->kind <= MAPPING_RANGE ||
		     (detail->kind >= MAPPING_MISS && detail->kind <= MAPPING_SCRIPT);

	/* A kind of a later release goes by the name that it has for other tools. */
	if (known) {
		like->kind = detail->kind;
		like->path = parser_string(parser, detail->path);
	}
	like->bucket = detail->bucket;
	like->pid = detail->pid;
	like->low = detail->low;
	like->length = detail->length;
	like->generation = detail->generation;
	like->compat = detail->compat;
	like->init_text = detail->init_text;
	like->stale = detail->stale;
	like->unidentified = detail->unidentified;
	like->names = MIN(detail->names, NAMES_LINES);
}

static bool read_mapping(struct body *body, const void *message, size_t index, GError **error)
{
	struct mapping_entry *entry = &body->mapping_entries[index];
	struct parser *parser = body->parser;
	const Wire__Mapping *saved = message;
	struct mapping like = {
		.path = parser_string(parser, saved->file),
		.build_id = parser_string(parser, saved->build_id),
	};

	if (parser->extension && parser->extension->mappings[index]->placeholder)
		return true;
	if (parser->extension)
		read_mapping_detail(parser, parser->extension->mappings[index], &like);
	entry->mapping = profile_mapping(parser->profile, &like);
	entry->bias = saved->offset - saved->start;
	if (!parser->extension && !index && mapping_may_be_program(entry->mapping))
		parser->profile->program = entry->mapping->path;
	return id_map_add(&body->mappings, saved->id, entry, error);
}

static bool read_function(struct body *body, const void *message, size_t index, GError **error)
{
	struct line *entry = &body->function_entries[index];
	struct parser *parser = body->parser;
	const Wire__Function *saved = message;
	struct function like = {
		.name = parser_string(parser, saved->name ?: saved->linkage_name),
		.linkage_name = parser_string(parser, saved->linkage_name),
		.file = parser_string(parser, saved->file),
		.start_line = line_number(saved->start_line),
	};
	g_autofree char *demangled = parser->extension ? NULL : demangle(like.name);

	entry->file = like.file;
	if (demangled) {
		like.linkage_name = like.name;
		like.name = demangled;
	}
	if (parser->extension) {
		uint64_t file = parser->extension->function_files[index];
		uint32_t flags = parser->extension->function_flags[index];

		if (flags & WIRE_FUNCTION_STAND_IN)
			return id_map_add(&body->functions, saved->id, entry, error);
		if (file || (flags & WIRE_FUNCTION_NO_FILE))
			like.file = parser_string(parser, file);
		like.unnamed = flags & WIRE_FUNCTION_UNNAMED;
		like.straddles = flags & WIRE_FUNCTION_STRADDLES;
	}
	entry->function = profile_function(parser->profile, &like);
	return id_map_add(&body->functions, saved->id, entry, error);
}

static bool read_lines(struct body *body, const Wire__Location *saved, GError **error)
{
	g_array_set_size(body->lines, 0);
	for (size_t i = 0; i < saved->n_lines; i++) {
		const struct line *entry = id_map_find(&body->functions,
						       saved->lines[i]->function_id);
		struct line line;

		if (!entry)
			return wire_damaged(error, "a line is in a function that is not there");
		line = (struct line){ entry->function, entry->file,
				      line_number(saved->lines[i]->number) };
		if (line.function)
			g_array_append_val(body->lines, line);
	}
	return true;
}

static struct mapping *unknown_mapping(struct profile *profile)
{
	return profile_mapping(profile, &(struct mapping){ .kind = MAPPING_UNKNOWN });
}

/* Other tools' flags say little of the names that a mapping has, so its locations decide. */
static void note_names(struct location *location)
{
	if (location->nr_lines && location->lines[0].function->name != location->mapping->stand_in)
		location->mapping->names = MAX(location->mapping->names, location->lines[0].number ?
										 NAMES_LINES :
										 NAMES_SYMBOLS);
}

static bool read_location(struct body *body, const void *message, size_t index, GError **error)
{
	const Wire__Extension *extension = body->parser->extension;
	struct profile *profile = body->parser->profile;
	const Wire__Location *saved = message;
	const struct mapping_entry *entry = id_map_find(&body->mappings, saved->mapping_id);
	uint32_t kind = extension ? extension->location_kinds[index] : LOCATION_BUCKET;
	uint64_t offset = saved->address + (entry ? entry->bias : 0);
	struct location *location;

	if (kind > LOCATION_TOTAL)
		return wire_damaged(error, "a location is of no known kind");
	if (!extension && !saved->address) {
		kind = LOCATION_TOTAL;
		offset = 0;
	}
	if (!read_lines(body, saved, error))
		return false;
	location = profile_named_location(profile,
					  entry ? entry->mapping : unknown_mapping(profile), kind,
					  offset, (struct line *)body->lines->data,
					  body->lines->len);
	if (extension) {
		location->address = offset + extension->location_biases[index];
		location->function_offset = offset + extension->location_function_starts[index];
		location->function_size = extension->location_function_sizes[index];
		location->is_machinery = index < extension->n_location_is_machinery &&
					 extension->location_is_machinery[index] &&
					 location->mapping->kind != MAPPING_SCRIPT;
	} else {
		note_names(location);
	}
	return id_map_add(&body->locations, saved->id, location, error);
}

static const struct stack *read_stack(struct body *body, const Wire__Sample *saved,
				      enum stack_end end, GError **error)
{
	struct profile *profile = body->parser->profile;
	uint64_t depth = 0;

	g_ptr_array_set_size(body->stack, (int)saved->n_location_ids);
	for (size_t i = 0; i < saved->n_location_ids; i++) {
		struct location *location = id_map_find(&body->locations, saved->location_ids[i]);

		if (!location) {
			wire_damaged(error, "a sample has a location that is not there");
			return NULL;
		}
		body->stack->pdata[i] = location;
		depth += MAX(location->nr_lines, 1);
	}
	body->frames += depth;
	if (depth > WIRE_MAX_DEPTH) {
		wire_too_large(error, WIRE_MAX_DEPTH, "frames in a stack");
		return NULL;
	}
	if (body->frames > WIRE_MAX_FRAMES) {
		wire_too_large(error, WIRE_MAX_FRAMES, "frames in all");
		return NULL;
	}
	if (!depth)
		g_ptr_array_add(body->stack,
				profile_named_location(profile, unknown_mapping(profile),
						       LOCATION_TOTAL, 0, NULL, 0));
	return profile_stack(profile, (struct location **)body->stack->pdata, body->stack->len,
			     end);
}

static const struct label_set *read_labels(struct parser *parser, const Wire__Sample *saved)
{
	struct label labels[WIRE_MAX_LABELS];

	for (size_t i = 0; i < saved->n_labels; i++) {
		const Wire__Label *label = saved->labels[i];
		bool is_number = !label->text && (label->number || label->unit);

		labels[i] = (struct label){
			.key = parser_string(parser, label->key),
			.text = is_number ? NULL : parser_string(parser, label->text),
			.number = label->number,
			.unit = parser_string(parser, label->unit),
		};
	}
	return profile_labels(parser->profile, labels, saved->n_labels);
}

static bool read_values(struct body *body, const Wire__Sample *saved, int64_t *values)
{
	const struct profile *profile = body->parser->profile;
	int64_t period = (int64_t)profile->period;

	memcpy(values, saved->values, saved->n_values * sizeof(*values));
	if (body->parser->values == VALUES_ONLY_TICKS &&
	    __builtin_mul_overflow(values[0], period, &values[1]))
		return false;
	if (body->parser->values == VALUES_ONLY_TIME) {
		values[1] = values[0];
		values[0] = values[1] / period + (values[1] % period >= period / 2);
	}
	return magnitudes_add(body->magnitudes, values, profile->nr_values);
}

static bool add_saved(struct body *body, const Wire__Sample *saved, enum stack_end end,
		      sample_add_fn add, GError **error)
{
	struct parser *parser = body->parser;
	int64_t values[PROFILE_MAX_VALUES];
	const struct stack *stack;

	if (saved->n_values != parser->nr_values)
		return wire_damaged(error, "a sample has %zu values instead of %zu",
				    saved->n_values, parser->nr_values);
	if (saved->n_labels > WIRE_MAX_LABELS)
		return wire_too_large(error, WIRE_MAX_LABELS, "labels on a sample");
	if (!read_values(body, saved, values))
		return wire_damaged(error, "its values are too large to add up");
	stack = read_stack(body, saved, end, error);
	if (!stack)
		return false;
	add(parser->profile, stack, read_labels(parser, saved), values);
	return true;
}

static bool read_sample(struct body *body, const void *message, size_t index, GError **error)
{
	struct parser *parser = body->parser;
	uint32_t end = parser->extension ? parser->extension->stack_ends[index] : STACK_UNKNOWN;

	if (index % PROGRESS_STEP == 0)
		progress_update("Reading sample %zu of %zu", index + 1,
				parser->index.counts[WIRE_SAMPLES]);
	return add_saved(body, message, MIN(end, STACK_UNKNOWN), profile_add, error);
}

/* In an order in which each refers only to those before. */
static const struct part {
	enum wire_field field;
	const ProtobufCMessageDescriptor *type;
	bool (*read)(struct body *body, const void *message, size_t index, GError **error);
} parts[] = {
	{ WIRE_MAPPINGS, &wire__mapping__descriptor, read_mapping },
	{ WIRE_FUNCTIONS, &wire__function__descriptor, read_function },
	{ WIRE_LOCATIONS, &wire__location__descriptor, read_location },
	{ WIRE_SAMPLES, &wire__sample__descriptor, read_sample },
};

static struct location *find_location(void *locations, uint64_t id)
{
	return id_map_find(locations, id);
}

static bool read_call_costs(struct body *body, GError **error)
{
	const Wire__Extension *extension = body->parser->extension;

	if (extension && extension->n_call_costs > WIRE_MAX_CALL_COSTS)
		return wire_too_large(error, WIRE_MAX_CALL_COSTS, "calls");
	for (size_t i = 0; extension && i < extension->n_call_costs; i++) {
		if (!add_saved(body, extension->call_costs[i], STACK_UNKNOWN, call_costs_add,
			       error))
			return false;
	}
	return true;
}

static bool read_parts(struct body *body, GError **error)
{
	for (const struct part *part = parts; part < parts + G_N_ELEMENTS(parts); part++) {
		struct wire_span extent = body->parser->index.extents[part->field], content;

		for (size_t i = 0; wire_next(&extent, part->field, &content); i++) {
			const void *message = wire_unpack(&body->arena, part->type, content, error);

			if (!message || !part->read(body, message, i, error))
				return false;
			wire_arena_empty(&body->arena);
		}
	}
	if (!read_call_costs(body, error) || !parser_read_ranks(body->parser, error) ||
	    !parser_read_timeline(body->parser, find_location, &body->locations, error))
		return false;
	return !body->parser->string_missing ||
	       wire_damaged(error, "it refers to a string that is not there");
}

/* Counts that weigh nothing, or weights that nothing counts, are two plain values after all. */
static void check_ticks(const struct body *body)
{
	struct profile *profile = body->parser->profile;

	if (body->parser->extension || body->parser->values != VALUES_AS_GIVEN ||
	    !body->magnitudes[0] == !body->magnitudes[1])
		return;
	profile->kind = profile->event = profile_string(profile, "");
	profile->period = 0;
}

static bool read_body(struct parser *parser, GError **error)
{
	const size_t *counts = parser->index.counts;
	struct body body = {
		.parser = parser,
		.mappings = id_map_new(counts[WIRE_MAPPINGS]),
		.functions = id_map_new(counts[WIRE_FUNCTIONS]),
		.locations = id_map_new(counts[WIRE_LOCATIONS]),
		.mapping_entries = g_new0(struct mapping_entry, counts[WIRE_MAPPINGS]),
		.function_entries = g_new0(struct line, counts[WIRE_FUNCTIONS]),
		.lines = g_array_new(false, false, sizeof(struct line)),
		.stack = g_ptr_array_new(),
	};
	bool read;

	wire_arena_init(&body.arena);
	read = read_parts(&body, error);
	check_ticks(&body);
	wire_arena_destroy(&body.arena);
	id_map_free(&body.mappings);
	id_map_free(&body.functions);
	id_map_free(&body.locations);
	g_free(body.mapping_entries);
	g_free(body.function_entries);
	g_array_unref(body.lines);
	g_ptr_array_unref(body.stack);
	return read;
}

struct profile *pprof_parse(const void *data, size_t size, GError **error)
{
	/* The kind and the value type are placeholders until the file's head has been read. */
	g_autoptr(Profile) profile = profile_new("", &(struct value_type){}, 1);
	struct parser parser = { .profile = profile };
	bool read;

	wire_arena_init(&parser.head_arena);
	read = wire_scan((struct wire_span){ data, size }, &parser.index, error) &&
	       parser_read_head(&parser, error) && read_body(&parser, error);
	wire_arena_destroy(&parser.head_arena);
	g_free((void *)parser.strings);
	return read ? g_steal_pointer(&profile) : NULL;
}
