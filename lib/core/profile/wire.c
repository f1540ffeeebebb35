// SPDX-License-Identifier: MIT
#include "profile/wire.h"

#define MAX_VARINT_SIZE 10
#define TEXT_SAMPLE_SIZE 256
/* Any bytes may pass for a field or two by chance. */
#define CONVINCING_FIELDS 3

enum outcome {
	FIELD_WHOLE,
	FIELD_CUT,
	FIELD_MALFORMED
};

struct field {
	enum wire_field kind;
	bool known;
	struct wire_span whole;
	struct wire_span payload;
};

static const struct {
	const char *things;
	size_t most;
} limits[NR_WIRE_FIELDS] = {
	[WIRE_HEAD] = { "fields in its head", WIRE_MAX_HEAD_FIELDS },
	[WIRE_SAMPLES] = { "samples", WIRE_MAX_SAMPLES },
	[WIRE_MAPPINGS] = { "mappings", WIRE_MAX_MAPPINGS },
	[WIRE_LOCATIONS] = { "locations", WIRE_MAX_LOCATIONS },
	[WIRE_FUNCTIONS] = { "functions", WIRE_MAX_FUNCTIONS },
	[WIRE_STRINGS] = { "strings", WIRE_MAX_STRINGS },
};

bool wire_damaged(GError **error, const char *format, ...)
{
	g_autofree char *detail = NULL;
	va_list args;

	va_start(args, format);
	detail = g_strdup_vprintf(format, args);
	va_end(args);
	return error_fail(error, "the file is damaged (%s); copy or record it again", detail);
}

bool wire_cut_short(GError **error)
{
	return error_fail(error, "the file is cut short; copy or record it again");
}

bool wire_too_large(GError **error, size_t limit, const char *things)
{
	return error_fail(error,
			  "the profile is too large: the limit is %zu %s; record for less time or "
			  "with fewer labels",
			  limit, things);
}

static void skip(struct wire_span *span, size_t size)
{
	span->data += size;
	span->size -= size;
}

static enum outcome take_varint(struct wire_span *rest, uint64_t *value)
{
	*value = 0;
	for (size_t i = 0; i < MAX_VARINT_SIZE; i++) {
		if (i == rest->size)
			return FIELD_CUT;
		*value |= (uint64_t)(rest->data[i] & 0x7f) << (7 * i);
		if (!(rest->data[i] & 0x80)) {
			skip(rest, i + 1);
			return FIELD_WHOLE;
		}
	}
	return FIELD_MALFORMED;
}

static enum outcome take_payload_size(struct wire_span *rest, unsigned int type, uint64_t *size)
{
	uint64_t value;

	*size = 0;
	switch (type) {
	case PROTOBUF_C_WIRE_TYPE_VARINT:
		return take_varint(rest, &value);
	case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
		return take_varint(rest, size);
	case PROTOBUF_C_WIRE_TYPE_64BIT:
		*size = sizeof(uint64_t);
		return FIELD_WHOLE;
	case PROTOBUF_C_WIRE_TYPE_32BIT:
		*size = sizeof(uint32_t);
		return FIELD_WHOLE;
	default:
		return FIELD_MALFORMED;
	}
}

static enum outcome take_field(struct wire_span *rest, struct field *field)
{
	const uint8_t *start = rest->data;
	uint64_t tag, size, number;
	enum outcome outcome = take_varint(rest, &tag);

	if (outcome != FIELD_WHOLE)
		return outcome;
	number = tag >> 3;
	field->kind = number >= WIRE_SAMPLES && number <= WIRE_STRINGS ? number : WIRE_HEAD;
	if (!number || tag > UINT32_MAX ||
	    (field->kind != WIRE_HEAD && (tag & 7) != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED))
		return FIELD_MALFORMED;
	field->known = field->kind != WIRE_HEAD ||
		       protobuf_c_message_descriptor_get_field(&wire__profile__descriptor, number);

	outcome = take_payload_size(rest, tag & 7, &size);
	if (outcome != FIELD_WHOLE)
		return outcome;
	if (size > rest->size)
		return FIELD_CUT;
	field->payload = (struct wire_span){ rest->data, size };
	skip(rest, size);
	field->whole = (struct wire_span){ start, rest->data - start };
	return FIELD_WHOLE;
}

bool wire_is_text(struct wire_span start)
{
	for (size_t i = 0; i < MIN(start.size, TEXT_SAMPLE_SIZE); i++) {
		if (g_ascii_iscntrl(start.data[i]) && !g_ascii_isspace(start.data[i]) &&
		    start.data[i] != '\033')
			return false;
	}
	return true;
}

static bool not_a_profile(struct wire_span start, GError **error)
{
	const char *verdict = "is not protobuf with the fields of pprof";

	if (!start.size)
		verdict = "is empty";
	else if (wire_is_text(start))
		verdict =
			"is text, but neither folded stacks nor a file of callgrind, speedscope or V8; "
			"to save a profile, use -o NAME.pprof";
	return error_fail(error, "not a profile: the file %s", verdict);
}

bool wire_check_start(struct wire_span start, GError **error)
{
	enum outcome outcome = FIELD_WHOLE;
	struct wire_span rest = start;
	struct field field;

	for (int i = 0; i < CONVINCING_FIELDS && outcome == FIELD_WHOLE; i++)
		outcome = take_field(&rest, &field);
	return outcome != FIELD_MALFORMED || not_a_profile(start, error);
}

static bool add_to_index(struct wire_index *index, const struct field *field, GError **error)
{
	struct wire_span *extent = &index->extents[field->kind];

	if (++index->counts[field->kind] > limits[field->kind].most)
		return wire_too_large(error, limits[field->kind].most, limits[field->kind].things);
	if (field->kind != WIRE_HEAD && field->kind != WIRE_STRINGS &&
	    field->payload.size > WIRE_MAX_MESSAGE_SIZE)
		return wire_too_large(error, WIRE_MAX_MESSAGE_SIZE,
				      "bytes for one sample, mapping, location or function");
	if (!extent->data)
		extent->data = field->whole.data;
	extent->size = field->whole.data + field->whole.size - extent->data;
	return true;
}

bool wire_scan(struct wire_span file, struct wire_index *index, GError **error)
{
	enum outcome outcome = FIELD_WHOLE;
	struct wire_span rest = file;
	size_t known = 0;
	struct field field;

	*index = (struct wire_index){};
	while (rest.size && (outcome = take_field(&rest, &field)) == FIELD_WHOLE) {
		known += field.known;
		if (!add_to_index(index, &field, error))
			return false;
	}
	if (outcome == FIELD_WHOLE && index->counts[WIRE_STRINGS])
		return true;
	if (known < CONVINCING_FIELDS || wire_is_text(file))
		return not_a_profile(file, error);
	if (outcome == FIELD_MALFORMED)
		return wire_damaged(error, "no valid field at byte %zu", file.size - rest.size);
	return wire_cut_short(error);
}

bool wire_next(struct wire_span *extent, enum wire_field kind, struct wire_span *content)
{
	struct field field;

	while (extent->size && take_field(extent, &field) == FIELD_WHOLE) {
		if (field.kind == kind) {
			*content = kind == WIRE_HEAD ? field.whole : field.payload;
			return true;
		}
	}
	return false;
}

void wire_arena_init(struct wire_arena *arena)
{
	arena_init(&arena->stack);
	arena->bottom = arena_take(&arena->stack, 0);
	arena->used = 0;
}

void wire_arena_empty(struct wire_arena *arena)
{
	obstack_free(&arena->stack, arena->bottom);
	arena->used = 0;
}

void wire_arena_destroy(struct wire_arena *arena)
{
	obstack_free(&arena->stack, NULL);
}

static void *arena_allocate(void *data, size_t size)
{
	struct wire_arena *arena = data;

	arena->used += size;
	return arena->used > WIRE_MAX_UNPACKED_SIZE ? NULL : arena_take(&arena->stack, size);
}

static void arena_keep(void *data, void *pointer)
{
}

void *wire_unpack(struct wire_arena *arena, const ProtobufCMessageDescriptor *type,
		  struct wire_span content, GError **error)
{
	ProtobufCAllocator allocator = { arena_allocate, arena_keep, arena };
	void *message = protobuf_c_message_unpack(type, &allocator, content.size, content.data);

	if (!message && arena->used > WIRE_MAX_UNPACKED_SIZE)
		wire_too_large(error, WIRE_MAX_UNPACKED_SIZE, "bytes of memory for its head");
	else if (!message)
		wire_damaged(error, "a malformed %s", type->short_name);
	return message;
}
