// SPDX-License-Identifier: MIT
#include <string.h>

#include "jvm/signature.h"
#include "languages/hotspot/hotspot.h"

#define MAX_INLINED 256

/* In a line table, a byte has a step in the bytecode and one in lines, or is one of these. */
#define TABLE_END 0
#define LONG_STEPS 0xff
#define LINE_BITS 3

static int64_t read_signed(struct scanner *table, uint64_t base)
{
	uint32_t value = 0;

	for (int i = 0; i < HOTSPOT_NUMBER_MAX_BYTES; i++) {
		uint8_t byte = scanner_byte(table);

		value += (uint32_t)(byte - base) << HOTSPOT_NUMBER_BITS * i;
		if (byte < HOTSPOT_NUMBER_LAST_BELOW)
			break;
	}
	return (int32_t)(value >> 1 ^ -(value & 1));
}

/* That of the nearest entry at or before @bytecode. They are in no order, so all must be there. */
static int64_t find_line(struct scanner table, uint64_t base, int64_t bytecode)
{
	int64_t at = 0, line = 0, best_at = -1, best = 0;

	for (uint8_t byte; (byte = scanner_byte(&table)) != TABLE_END;) {
		at += byte == LONG_STEPS ? read_signed(&table, base) : byte >> LINE_BITS;
		line += byte == LONG_STEPS ? read_signed(&table, base) : byte % (1 << LINE_BITS);
		if (at <= bytecode && at >= best_at) {
			best_at = at;
			best = line;
		}
	}
	return scanner_failed(&table) ? 0 : best;
}

static char *read_symbol(const struct language_namer *namer, uint64_t excerpt)
{
	struct scanner bytes = namer_bytes(namer, excerpt);

	return scanner_failed(&bytes) ? NULL :
					g_strndup((const char *)bytes.next, scanner_left(&bytes));
}

/* A class knows only its file's name, and that lies in the folder of its package. */
static char *find_path(const char *class_name, const char *file)
{
	const char *slash = strrchr(class_name, '/');

	return file ? g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - class_name) : 0,
				      class_name, file) :
		      NULL;
}

static bool add_method(struct language_namer *namer, uint64_t excerpt, uint64_t bytecode)
{
	g_autofree char *class_name = NULL, *name = NULL, *signature = NULL, *file = NULL;
	g_autofree char *type = NULL, *path = NULL;
	struct hotspot_method method;
	struct scanner lines;
	char text[NAME_SIZE];

	if (!namer_words(namer, excerpt, &method, sizeof(method)))
		return false;
	class_name = read_symbol(namer, method.class_name);
	name = read_symbol(namer, method.name);
	signature = read_symbol(namer, method.signature);
	if (!class_name || !name || !signature)
		return false;
	type = g_strconcat("L", class_name, ";", NULL);
	signature_class(text, type);
	signature_add_method(text, name, signature);
	file = read_symbol(namer, method.file);
	path = find_path(class_name, file);
	lines = namer_bytes(namer, method.line_table);
	/* Compiled code has -1 for a method's entry. */
	namer_add(namer,
		  &(struct function){ .name = text,
				      .file = path,
				      .start_line = find_line(lines, method.number_base, 0) },
		  bytecode == UINT32_MAX ?
			  0 :
			  find_line(lines, method.number_base, MAX((int64_t)bytecode, 0)));
	return true;
}

bool hotspot_name_frame(struct language_namer *namer, uint64_t excerpt, uint64_t value)
{
	struct hotspot_scope scopes[MAX_INLINED];
	unsigned int count = 0;

	while (count < MAX_INLINED && namer_words(namer, excerpt, &scopes[count], sizeof(*scopes)))
		excerpt = scopes[count++].inner;
	if (!count)
		return add_method(namer, excerpt, value);
	while (!excerpt && count--) {
		if (!add_method(namer, scopes[count].method, scopes[count].bytecode))
			return false;
	}
	return !excerpt;
}
