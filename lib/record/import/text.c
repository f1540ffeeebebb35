// SPDX-License-Identifier: MIT
#include "import/text.h"

#include <string.h>

#include "formats/display.h"
#include "profile/wire.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define QUOTED_BYTES 40

static size_t size_of_mark(const uint8_t *data, size_t size)
{
	const size_t mark = strlen(BYTE_ORDER_MARK);

	return size >= mark && !memcmp(data, BYTE_ORDER_MARK, mark) ? mark : 0;
}

char *text_of_head(const uint8_t *head, size_t size)
{
	size_t mark = size_of_mark(head, size);

	/* A NUL in what starts as text is damage, which text_read() points out. */
	if (!wire_is_text((struct wire_span){ head, strnlen((const char *)head, size) }))
		return NULL;
	return g_strndup((const char *)head + mark, size - mark);
}

char *text_read(struct stream *stream, size_t limit, GError **error)
{
	g_autoptr(GByteArray) bytes = stream_read_rest(stream, limit, error);
	const uint8_t *nul = bytes ? memchr(bytes->data, 0, bytes->len) : NULL;

	if (nul)
		wire_damaged(error, "its text has a NUL at byte %td", nul - bytes->data);
	if (!bytes || nul)
		return NULL;
	g_byte_array_remove_range(bytes, 0, size_of_mark(bytes->data, bytes->len));
	g_byte_array_append(bytes, (const uint8_t *)"", 1);
	return (char *)g_byte_array_free(g_steal_pointer(&bytes), false);
}

bool text_matches(const char *text, const char *pattern)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

char *text_take_line(struct text_lines *lines)
{
	while (*lines->rest) {
		char *line = lines->rest + strspn(lines->rest, TEXT_BLANKS);
		char *end = line + strcspn(line, "\r\n");

		lines->number++;
		lines->lacks_end = !*end;
		lines->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : !!*end);
		*end = '\0';
		if (*g_strchomp(line))
			return line;
	}
	return NULL;
}

bool text_bad_line(GError **error, unsigned int number, const char *line, const char *fault)
{
	size_t length = strlen(line);
	g_autoptr(GString) quoted = g_string_new(length > QUOTED_BYTES ? "..." : "");

	display_text(quoted, line + length - MIN(length, QUOTED_BYTES));
	return wire_damaged(error, "line %u, '%s', %s", number, quoted->str, fault);
}
