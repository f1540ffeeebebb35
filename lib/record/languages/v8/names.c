// SPDX-License-Identifier: MIT
/* V8 knows places in a script by their offsets alone, so lines come from the file, if that still fits. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/code.h"
#include "languages/v8/v8.h"

#define MAX_SCRIPT_SIZE (64 << 20)
#define MAX_INLINED 256
#define MAX_PARTS 32
#define INLINING_SIZE 16

/* A place in the source has a flag, and then its offset and the number of its inlining, each plus one. */
#define PLACE_IS_FOREIGN(place) ((place)&1)
#define PLACE_OFFSET(place) ((int64_t)((place) >> 1 & ((1 << 30) - 1)) - 1)
#define PLACE_INLINING(place) ((int64_t)((place) >> 31 & 0xffff) - 1)

/* Offsets in UTF-16 units, as uint32_t: where each line after the first starts, and then the file's end. */
static GBytes *index_script(const char *path)
{
	g_autoptr(GByteArray) starts = g_byte_array_new();
	struct stat status;
	int fd = *path == '/' ? code_open_regular(path, &status) : -1;
	uint8_t bytes[BUFSIZ];
	uint32_t offset = 0;
	ssize_t count;

	/* Files of the kernel's have no size, and to read some of them is to take from them. */
	while (fd >= 0 && status.st_size && offset < MAX_SCRIPT_SIZE &&
	       (count = read(fd, bytes, sizeof(bytes))) > 0) {
		for (ssize_t i = 0; i < count; i++) {
			offset += ((bytes[i] & 0xc0) != 0x80) + (bytes[i] >= 0xf0);
			if (bytes[i] == '\n')
				g_byte_array_append(starts, (guint8 *)&offset, sizeof(offset));
		}
	}
	if (fd >= 0)
		close(fd);
	g_byte_array_append(starts, (guint8 *)&offset, sizeof(offset));
	return g_byte_array_free_to_bytes(g_steal_pointer(&starts));
}

static int64_t find_line(struct language_namer *namer, const char *path, uint64_t source_length,
			 int64_t offset)
{
	GBytes *index = g_hash_table_lookup(namer->cache, path);
	size_t size, low = 0, high;
	const uint32_t *starts;

	if (!index) {
		index = index_script(path);
		g_hash_table_insert(namer->cache, (void *)path, index);
	}
	starts = g_bytes_get_data(index, &size);
	high = size / sizeof(*starts) - 1;
	if (starts[high] != source_length || (uint64_t)offset >= source_length)
		return 0;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (starts[middle] <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return (int64_t)low + 1;
}

static char *read_string(const struct language_namer *namer, uint64_t excerpt, uint64_t width)
{
	struct v8_link link = { .next = excerpt };
	g_autoptr(GString) text = NULL;

	if (width != V8_IN_PARTS)
		return namer_text(namer, excerpt, width == 1 ? "ISO-8859-1" : "UTF-16LE");
	text = g_string_new(NULL);
	for (int i = 0; i < MAX_PARTS && namer_words(namer, link.next, &link, sizeof(link)); i++) {
		g_autofree char *part = namer_text(namer, link.item, "ISO-8859-1");

		g_string_prepend(text, part ?: "");
	}
	return text->len && !link.next ? g_strdup(text->str) : NULL;
}

/* @offset is -1 if it is not known. */
static bool add_function(struct language_namer *namer, uint64_t excerpt, int64_t offset)
{
	g_autofree char *name = NULL, *script = NULL, *local = NULL;
	struct v8_function function;
	struct function like = {};

	if (!namer_words(namer, excerpt, &function, sizeof(function)))
		return false;
	script = read_string(namer, function.script, function.script_width);
	local = script ? g_filename_from_uri(script, NULL, NULL) : NULL;
	like.file = profile_string(namer->profile, local ?: script);
	like.start_line = find_line(namer, like.file, function.source_length,
				    (int64_t)function.start);
	name = read_string(namer, function.name, function.name_width);
	/* A script has many of them. */
	if (!name && like.start_line)
		name = g_strdup_printf("(anonymous:%u)", like.start_line);
	like.name = name ?: "(anonymous)";
	namer_add(namer, &like, find_line(namer, like.file, function.source_length, offset));
	return true;
}

static int64_t read_change(struct scanner *table)
{
	uint64_t value = scanner_uleb128(table);

	return (int64_t)(value >> 1 ^ -(value & 1));
}

/* That of the last entry at or before @offset, or 0. False if the table was too long to keep. */
static bool find_place(struct scanner table, uint64_t offset, uint64_t *place)
{
	bool is_cut = scanner_left(&table) == PROFCTL_MAX_EXCERPT;
	uint64_t at = -1;

	for (*place = 0; scanner_left(&table); *place += read_change(&table)) {
		int64_t change = read_change(&table);

		/* The sign tells statements from expressions. */
		at += change < 0 ? ~change : change;
		if ((int64_t)at > (int64_t)offset)
			return true;
	}
	return !is_cut;
}

static uint64_t inlined_function(const struct language_namer *namer, uint64_t list, uint32_t number)
{
	struct v8_link link = { .next = list };

	for (uint32_t i = 0; i <= number; i++) {
		if (i == MAX_INLINED || !namer_words(namer, link.next, &link, sizeof(link)))
			return 0;
	}
	return link.item;
}

static bool add_code(struct language_namer *namer, const struct v8_code *code, uint64_t offset)
{
	uint64_t place;

	if (!find_place(namer_bytes(namer, code->positions), offset, &place))
		return false;
	while (PLACE_INLINING(place) >= 0) {
		struct scanner inlining = namer_bytes(namer, code->inlinings);
		uint64_t outer;
		uint32_t number;

		scanner_take(&inlining, PLACE_INLINING(place) * INLINING_SIZE);
		outer = scanner_unsigned(&inlining, sizeof(outer));
		number = scanner_unsigned(&inlining, sizeof(number));
		/* A function that is inlined into itself has the number -1. */
		if (scanner_failed(&inlining) || namer->lines->len == MAX_INLINED ||
		    !add_function(namer,
				  number == UINT32_MAX ?
					  code->function :
					  inlined_function(namer, code->inlined, number),
				  PLACE_IS_FOREIGN(place) ? -1 : PLACE_OFFSET(place)))
			return false;
		place = outer;
	}
	return add_function(namer, code->function,
			    PLACE_IS_FOREIGN(place) ? -1 : PLACE_OFFSET(place));
}

bool v8_name_frame(struct language_namer *namer, uint64_t excerpt, uint64_t value)
{
	struct v8_code code;

	if (namer_words(namer, excerpt, &code, sizeof(code)))
		return add_code(namer, &code, value);
	return add_function(namer, excerpt, -1);
}
