// SPDX-License-Identifier: MIT
#include "listing/source_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"

#define MAX_FILE_MIB 256
#define MAX_LINE_CHARACTERS 1000
#define TAB_WIDTH 8
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source_files {
	char *const *maps;
	GHashTable *by_recorded_path;
};

static void source_file_free(void *data)
{
	struct source_file *file = data;

	g_ptr_array_unref(file->lines);
	g_clear_error(&file->error);
	g_free(file->text);
	g_free(file->path);
	g_free(file);
}

struct source_files *source_files_new(char *const *maps)
{
	struct source_files *files = g_new(struct source_files, 1);

	files->maps = maps;
	files->by_recorded_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							source_file_free);
	return files;
}

void source_files_free(struct source_files *files)
{
	if (!files)
		return;
	g_hash_table_unref(files->by_recorded_path);
	g_free(files);
}

/* NULL unless OLD is @path or a folder that it is in. "." has every relative path in it. */
static char *apply_map(const char *map, const char *path)
{
	const char *new = strchr(map, '=') + 1;
	size_t length = new - 1 - map;

	while (length && map[length - 1] == '/')
		length--;
	if (*map == '=' || (length == 1 && *map == '.'))
		return g_path_is_absolute(path) ? NULL : g_build_filename(new, path, NULL);
	if (strncmp(path, map, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return g_build_filename(*new ? new : ".", path + length, NULL);
}

/* The first map that leads to a file wins. One that applies rules out the recorded path. */
char *source_files_locate(const struct source_files *files, const char *recorded_path)
{
	g_autofree char *first = NULL;

	for (char *const *map = files->maps; map && *map; map++) {
		g_autofree char *path = apply_map(*map, recorded_path);

		if (path && g_file_test(path, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&path);
		if (!first)
			first = g_steal_pointer(&path);
	}
	return g_strdup(first ?: recorded_path);
}

/* Compilers count LF, CR LF and a lone CR as one line's end each. */
static void split_lines(struct source_file *file)
{
	char *line = file->text;

	if (g_str_has_prefix(line, BYTE_ORDER_MARK))
		line += strlen(BYTE_ORDER_MARK);
	while (*line) {
		char *end = line + strcspn(line, "\r\n");

		g_ptr_array_add(file->lines, line);
		line = end + (g_str_has_prefix(end, "\r\n") ? 2 : *end != '\0');
		*end = '\0';
	}
}

static bool read_file(struct source_file *file, GError **error)
{
	struct stat status;
	size_t size;

	if (stat(file->path, &status))
		return error_fail(error,
				  "cannot read %s: %s; say where it is with --source-map OLD=NEW",
				  file->path, g_strerror(errno));
	/* The path comes from a profile, and files of /proc pass for regular but empty ones. */
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return error_fail(error, "%s is empty, or not a regular file", file->path);
	if (status.st_size > (off_t)MAX_FILE_MIB << 20)
		return error_fail(error, "%s is over the limit of %d MiB for a source file",
				  file->path, MAX_FILE_MIB);
	if (!g_file_get_contents(file->path, &file->text, &size, error))
		return false;
	if (strlen(file->text) != size)
		return error_fail(error, "%s has zero bytes in it, so it is not text in UTF-8",
				  file->path);
	file->modified_ns = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
	split_lines(file);
	return true;
}

const struct source_file *source_files_get(struct source_files *files, const char *recorded_path)
{
	struct source_file *file = g_hash_table_lookup(files->by_recorded_path, recorded_path);

	if (file)
		return file;
	file = g_new0(struct source_file, 1);
	file->path = source_files_locate(files, recorded_path);
	file->lines = g_ptr_array_new();
	read_file(file, &file->error);
	g_hash_table_insert(files->by_recorded_path, g_strdup(recorded_path), file);
	return file;
}

bool source_file_is_code(const struct source_file *file)
{
	static const char pattern[] =
		"\\.(c|h|[ch](c|h|pp|xx|\\+\\+)|[it]pp|tcc|inl|inc|def|cuh?|mm?|s|asm|rs|go|zig|d|"
		"swift|f|f[0-9]{2}|ad[bs]|pas|nim|ml|hs|pyx|l|y|java|kt|scala)$";
	g_autofree char *real = file->error ? NULL : realpath(file->path, NULL);

	return real && g_regex_match_simple(pattern, real, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

char *source_file_line(const struct source_file *file, uint32_t number)
{
	g_autofree char *valid = NULL;
	unsigned int column = 0;
	GString *shown;

	if (!number || number > file->lines->len)
		return NULL;
	valid = g_utf8_make_valid(file->lines->pdata[number - 1], -1);
	shown = g_string_new(NULL);
	for (const char *next = g_strchomp(valid); *next; next = g_utf8_next_char(next)) {
		unsigned int width = *next == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;

		if (column >= MAX_LINE_CHARACTERS) {
			g_string_append(shown, "...");
			break;
		}
		if (*next == '\t')
			g_string_append_printf(shown, "%*s", (int)width, "");
		else
			g_string_append_unichar(shown, g_utf8_get_char(next));
		column += width;
	}
	return g_string_free(shown, false);
}
