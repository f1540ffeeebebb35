// SPDX-License-Identifier: MIT
#include "symbols/perf_map.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct map_reader {
	perf_map_fn visit;
	void *data;
	struct perf_map_damage *damage;
	uint64_t line_number;
};

/* Takes a number and the blanks that must follow it. */
static bool take_number(char **text, uint64_t *number)
{
	char *end;

	if (!g_ascii_isxdigit(**text))
		return false;
	errno = 0;
	*number = g_ascii_strtoull(*text, &end, 16);
	*text = end + strspn(end, BLANKS);
	return !errno && *text != end;
}

static bool parse_entry(char *text, struct perf_map_entry *entry)
{
	if (!take_number(&text, &entry->start) || !take_number(&text, &entry->size))
		return false;
	entry->name = text;
	return entry->size <= UINT64_MAX - entry->start;
}

/* @line has room for a NUL after its @length. */
static bool read_line(struct map_reader *reader, char *line, size_t length, GError **error)
{
	bool is_text = !memchr(line, '\0', length);
	struct perf_map_entry entry;

	line[length] = '\0';
	if (!reader->line_number++ && g_str_has_prefix(line, BYTE_ORDER_MARK))
		line += strlen(BYTE_ORDER_MARK);
	g_strstrip(line);
	if (is_text && !line[0])
		return true;
	if (is_text && parse_entry(line, &entry))
		return reader->visit(&entry, reader->data, error);
	if (!reader->damage->lines++)
		reader->damage->first_line = reader->line_number;
	if (reader->damage->lines > PERF_MAP_MAX_BAD_LINES)
		return error_fail(error, "more than %d of its lines are not \"START SIZE NAME\"",
				  PERF_MAP_MAX_BAD_LINES);
	return true;
}

bool perf_map_read(int fd, perf_map_fn visit, void *data, struct perf_map_damage *damage,
		   GError **error)
{
	struct map_reader reader = { .visit = visit, .data = data, .damage = damage };
	g_autofree char *buffer = g_malloc(PERF_MAP_MAX_LINE + 1);
	struct stat status;
	off_t offset = 0;

	*damage = (struct perf_map_damage){ 0 };
	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return error_fail(error, "it is not a regular file");
	if ((uint64_t)status.st_size > PERF_MAP_MAX_SIZE)
		return error_fail(error, "it is larger than %llu GiB", PERF_MAP_MAX_SIZE >> 30);
	/* Each read starts at a line, so the unfinished line at a buffer's end is read again. */
	while (offset < status.st_size) {
		ssize_t size = pread(fd, buffer, PERF_MAP_MAX_LINE + 1, offset);
		char *line = buffer, *newline;

		if (size < 0)
			return error_fail(error, "%s", g_strerror(errno));
		for (; (newline = memchr(line, '\n', buffer + size - line)); line = newline + 1) {
			if (!read_line(&reader, line, newline - line, error))
				return false;
		}
		if (size <= PERF_MAP_MAX_LINE)
			return read_line(&reader, line, buffer + size - line, error);
		if (line == buffer)
			return error_fail(error,
					  "line %" G_GUINT64_FORMAT " is longer than %d bytes",
					  reader.line_number + 1, PERF_MAP_MAX_LINE);
		offset += line - buffer;
	}
	return true;
}
