// SPDX-License-Identifier: MIT
#include "import/json_file.h"

#include <math.h>
#include <string.h>

#include "base/progress.h"
#include "import/text.h"
#include "profile/wire.h"

/* Parsed, a number takes ten times the room of its text, and an empty object a hundred times. */
#define MAX_JSON_SIZE (256U << 20)
#define MAX_CONTAINERS 8000000

bool json_file_has(const uint8_t *head, size_t size, const char *pattern)
{
	g_autofree char *text = text_of_head(head, size);

	return text && *g_strchug(text) == '{' && text_matches(text, pattern);
}

static bool has_too_many_containers(const char *text)
{
	size_t count = 0;

	for (; *text && count <= MAX_CONTAINERS; text++)
		count += *text == '{' || *text == '[';
	return count > MAX_CONTAINERS;
}

json_t *json_file_read(struct stream *stream, GError **error)
{
	g_autofree char *text = text_read(stream, MAX_JSON_SIZE, error);
	json_error_t fault;
	json_t *root;

	if (!text)
		return NULL;
	if (has_too_many_containers(text)) {
		wire_too_large(error, MAX_CONTAINERS, "objects and arrays");
		return NULL;
	}
	progress_update("Parsing %s", stream->path);
	root = json_loads(text, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &fault);
	if (!root && json_error_code(&fault) == json_error_premature_end_of_input)
		wire_cut_short(error);
	else if (!root)
		wire_damaged(error, "line %d, column %d: %s", fault.line, fault.column,
			     g_strcanon(fault.text,
					G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " '\"\\{}[]:,.+-",
					'?'));
	return root;
}

const char *json_file_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

int64_t json_file_index(const json_t *value)
{
	double number = json_number_value(value);

	if (!json_is_number(value) || number < 0 || number > UINT32_MAX || number != floor(number))
		return -1;
	return (int64_t)number;
}
