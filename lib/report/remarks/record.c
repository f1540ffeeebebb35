// SPDX-License-Identifier: MIT
#include "remarks/reader.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/progress.h"

#define MAX_GIB 4
#define MAX_ITEMS 2000000
#define MAX_SENTENCE_CHARACTERS 240
#define BUFFER_SIZE (128 << 10)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BITSTREAM_MAGIC "RMRK"
#define REMEDY "compile its source again"

bool record_damaged(GError **error, const char *format, ...)
{
	g_autofree char *detail = NULL;
	va_list args;

	va_start(args, format);
	detail = g_strdup_vprintf(format, args);
	va_end(args);
	return error_fail(error, "is damaged (%s); " REMEDY, detail);
}

bool record_cut_short(GError **error)
{
	return error_fail(error, "is cut short; " REMEDY);
}

bool record_check_input(const struct record *record, gzFile file, GError **error)
{
	int cause = errno, status;

	gzerror(file, &status);
	if (status == Z_ERRNO)
		return error_fail(error, "cannot be read: %s", g_strerror(cause));
	if (status == Z_BUF_ERROR)
		return record_cut_short(error);
	if (status != Z_OK)
		return record_damaged(error, "its compressed data is not valid");
	if (gztell(file) > (z_off_t)MAX_GIB << 30 || record->nr_items > MAX_ITEMS)
		return error_fail(error, "is over the limit of %d GiB or %d remarks", MAX_GIB,
				  MAX_ITEMS);
	return true;
}

const char *record_string(struct record *record, const char *text)
{
	return text ? g_string_chunk_insert_const(record->strings, text) : NULL;
}

const char *record_sentence(struct record *record, const char *text)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	for (const char *next = g_strstrip(valid); *next; next++) {
		if (!g_ascii_isspace(*next))
			g_string_append_c(line, *next);
		else if (!g_ascii_isspace(next[1]))
			g_string_append_c(line, ' ');
	}
	while (line->len && strchr(".;: ", line->str[line->len - 1]))
		g_string_truncate(line, line->len - 1);
	if (g_utf8_strlen(line->str, -1) > MAX_SENTENCE_CHARACTERS) {
		g_string_truncate(line,
				  g_utf8_offset_to_pointer(line->str, MAX_SENTENCE_CHARACTERS) -
					  line->str);
		g_string_append(line, "...");
	}
	return line->len ? record_string(record, line->str) : NULL;
}

static void function_free(void *data)
{
	struct record_function *function = data;

	g_ptr_array_unref(function->remarks);
	g_hash_table_unref(function->files);
	g_free(function);
}

static struct record_function *function_of(struct record *record, const char *symbol)
{
	struct record_function *function = g_hash_table_lookup(record->functions, symbol);

	if (function)
		return function;
	function = g_new(struct record_function, 1);
	function->remarks = g_ptr_array_new_with_free_func(g_free);
	function->files = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(record->functions, (char *)record_string(record, symbol), function);
	record->nr_items++;
	return function;
}

void record_mention(struct record *record, const char *symbol, const char *file)
{
	struct record_function *function = symbol ? function_of(record, symbol) : NULL;
	char *kept = (char *)record_string(record, file);

	if (kept)
		record->nr_items += g_hash_table_add(record->files, kept);
	if (kept && function)
		g_hash_table_add(function->files, kept);
}

static GPtrArray *calls_at(struct record *record, uint32_t line)
{
	GPtrArray *calls = g_hash_table_lookup(record->calls, GUINT_TO_POINTER(line));

	if (!calls) {
		calls = g_ptr_array_new_with_free_func(g_free);
		g_hash_table_insert(record->calls, GUINT_TO_POINTER(line), calls);
	}
	return calls;
}

void record_add(struct record *record, const struct remark *remark)
{
	bool is_call = remark->kind == REMARK_INLINE;

	if (!remark->at.file || !remark->at.line || !(is_call ? remark->callee : remark->symbol))
		return;
	g_ptr_array_add(is_call ? calls_at(record, remark->at.line) :
				  function_of(record, remark->symbol)->remarks,
			g_memdup2(remark, sizeof(*remark)));
	record->nr_items++;
}

static bool read_by_content(struct record *record, gzFile file, GError **error)
{
	char head[64] = {};
	int size = gzread(file, head, sizeof(head) - 1);
	const char *start = head;

	if (!record_check_input(record, file, error))
		return false;
	/* Clang leaves the file empty if it has nothing to say. */
	if (!size)
		return !g_str_has_suffix(record->path, ".gz") || record_cut_short(error);
	if (g_str_has_prefix(head, BITSTREAM_MAGIC))
		return error_fail(error, "is in Clang's bitstream format, which is not read; build "
					 "with -fsave-optimization-record=yaml");
	if (g_str_has_prefix(head, BYTE_ORDER_MARK))
		start += strlen(BYTE_ORDER_MARK);
	start += strspn(start, " \t\r\n");
	if (gzseek(file, start - head, SEEK_SET) < 0)
		return record_check_input(record, file, error) && record_cut_short(error);
	if (*start == '[')
		return gcc_record_read(record, file, error);
	if (g_str_has_prefix(start, "--- !"))
		return clang_record_read(record, file, error);
	return error_fail(error, "is no optimisation record of GCC or Clang, which "
				 "-fsave-optimization-record writes");
}

static bool read_file(struct record *record, GError **error)
{
	struct stat status;
	gzFile file;
	bool is_read;

	if (stat(record->path, &status))
		return error_fail(error, "cannot be read: %s", g_strerror(errno));
	if (!S_ISREG(status.st_mode))
		return error_fail(error, "is not a regular file");
	record->modified_ns = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
	file = gzopen(record->path, "rbe");
	if (!file)
		return error_fail(error, "cannot be read: %s", g_strerror(errno));
	gzbuffer(file, BUFFER_SIZE);
	progress_update("Reading %s", record->path);
	is_read = read_by_content(record, file, error);
	gzclose(file);
	return is_read;
}

struct record *record_read(const char *path, GError **error)
{
	g_autoptr(Record) record = g_new(struct record, 1);

	*record = (struct record){
		.path = g_strdup(path),
		.functions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, function_free),
		.files = g_hash_table_new(NULL, NULL),
		.calls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
		.strings = g_string_chunk_new(4096),
	};
	if (read_file(record, error))
		return g_steal_pointer(&record);
	g_prefix_error(error, "%s ", path);
	return NULL;
}

void record_free(struct record *record)
{
	if (!record)
		return;
	g_hash_table_unref(record->functions);
	g_hash_table_unref(record->files);
	g_hash_table_unref(record->calls);
	g_string_chunk_free(record->strings);
	g_free(record->path);
	g_free(record);
}

/* With a "/" before it, and without the ".." that it may start with. Readers keep only UTF-8. */
static char *path_tail(const char *path)
{
	g_autofree char *valid = g_utf8_make_valid(path, -1);

	return g_canonicalize_filename(valid, "/");
}

bool record_path_fits(const char *spelled, const char *path)
{
	g_autofree char *tail = path_tail(spelled);
	g_autofree char *whole = path_tail(path);

	return !strcmp(tail, whole) ||
	       (!g_path_is_absolute(spelled) && g_str_has_suffix(whole, tail)) ||
	       (!g_path_is_absolute(path) && g_str_has_suffix(tail, whole));
}
