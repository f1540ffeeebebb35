// SPDX-License-Identifier: MIT
#include "remarks/choice.h"

#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "input/stream.h"

/* So many files with unrelated names are looked into, if none with a fitting name will do. */
#define MAX_UNRELATED 64
#define MAX_LEVELS_ABOVE 8
/* One run of a compiler finishes its object and its record within this time. */
#define SAME_RUN_NS (NS_PER_SECOND / 10)
#define BITCODE_MAGIC "BC\xc0\xde"

struct reading {
	struct record *record;
	GError *error;
};

struct chooser {
	struct source_files *sources;
	GHashTable *readings; /* by path */
};

enum evidence {
	OBJECT_SILENT,
	OBJECT_AGREES,
	OBJECT_DIFFERS,
	OBJECT_IS_BITCODE, /* so the code was made by the linker */
};

/* A candidate, for one function. */
struct trial {
	const struct candidate *candidate;
	enum evidence evidence;
	bool is_outdated; /* the record of a link, and a source has been compiled since */
};

static void reading_free(void *data)
{
	struct reading *reading = data;

	record_free(reading->record);
	g_clear_error(&reading->error);
	g_free(reading);
}

struct chooser *chooser_new(struct source_files *sources)
{
	struct chooser *chooser = g_new(struct chooser, 1);

	chooser->sources = sources;
	chooser->readings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, reading_free);
	return chooser;
}

void chooser_free(struct chooser *chooser)
{
	if (!chooser)
		return;
	g_hash_table_unref(chooser->readings);
	g_free(chooser);
}

static const struct reading *read_once(struct chooser *chooser, const char *path)
{
	struct reading *reading = g_hash_table_lookup(chooser->readings, path);

	if (!reading) {
		reading = g_new0(struct reading, 1);
		reading->record = record_read(path, &reading->error);
		g_hash_table_insert(chooser->readings, g_strdup(path), reading);
	}
	return reading;
}

const struct record_function *record_function_of(const struct record *record,
						 const struct body *body)
{
	const struct record_function *function = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(body->symbols) && body->symbols[i] && !function; i++)
		function = g_hash_table_lookup(record->functions, body->symbols[i]);
	return function;
}

static bool head_has(const char *path, const char *text, bool at_start)
{
	g_autoptr(Stream) stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
					   stream_open(path, NULL) :
					   NULL;
	const void *found = stream ? memmem(stream->head, stream->head_size, text, strlen(text)) :
				     NULL;

	return found && (!at_start || found == stream->head);
}

/* The linker does not change a function's size, while other options nearly always do. */
static enum evidence examine_object(const char *path, const struct body *body)
{
	g_autoptr(ElfFile) file = path ? elf_file_open(path, NULL) : NULL;
	GElf_Shdr header;
	Elf_Scn *table = file ? elf_file_section_of_type(file, SHT_SYMTAB, &header) : NULL;
	Elf_Data *symbols = table ? elf_getdata(table, NULL) : NULL;
	GElf_Sym symbol;

	if (!symbols)
		return path && head_has(path, BITCODE_MAGIC, true) ? OBJECT_IS_BITCODE :
								     OBJECT_SILENT;
	for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
		if (symbol.st_size == body->size &&
		    !g_strcmp0(elf_strptr(file->elf, header.sh_link, symbol.st_name), body->name))
			return OBJECT_AGREES;
	}
	return OBJECT_DIFFERS;
}

static uint64_t modified_ns(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 :
				     status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
}

static int compare_merits(const struct trial *a, const struct trial *b)
{
	const struct candidate *x = a->candidate, *y = b->candidate;

	return y->is_given - x->is_given					       ?:
		       a->is_outdated - b->is_outdated				       ?:
		       (b->evidence == OBJECT_AGREES) - (a->evidence == OBJECT_AGREES) ?:
		       y->of_link - x->of_link					       ?:
		       (int)y->fit - (int)x->fit				       ?:
		       (int)y->nearness - (int)x->nearness;
}

static int compare_trials(const void *left, const void *right)
{
	const struct trial *a = left, *b = right;

	return compare_merits(a, b) ?: strcmp(a->candidate->path, b->candidate->path);
}

static bool is_related(const struct candidate *candidate)
{
	return candidate->fit || candidate->of_link || candidate->is_given_itself;
}

static bool may_be_despite_name(const struct origin *origin, const struct trial *trial)
{
	g_autofree char *source = g_path_get_basename(origin->unit.file);

	return trial->evidence == OBJECT_AGREES ||
	       (trial->evidence == OBJECT_SILENT &&
		head_has(trial->candidate->path, source, false));
}

/* Clang writes no object when it also links, so the one that is there may be left over. */
static enum evidence weigh_object(const struct candidate *candidate, const struct body *body)
{
	enum evidence evidence = examine_object(candidate->object, body);

	return evidence == OBJECT_DIFFERS && modified_ns(candidate->object) + SAME_RUN_NS <
						     modified_ns(candidate->path) ?
		       OBJECT_SILENT :
		       evidence;
}

/* The likeliest first. */
static GArray *find_trials(const struct origin *origin, const struct body *body, bool related)
{
	GArray *trials = g_array_new(false, false, sizeof(struct trial));
	unsigned int examined = 0;
	uint64_t compiled = 0;

	for (unsigned int i = 0; i < origin->candidates->len; i++) {
		struct trial trial = { .candidate = &g_array_index(origin->candidates,
								   struct candidate, i) };

		if (is_related(trial.candidate) != related ||
		    (!related && ++examined > MAX_UNRELATED))
			continue;
		trial.evidence = weigh_object(trial.candidate, body);
		if (trial.evidence == OBJECT_DIFFERS ||
		    (!related && !may_be_despite_name(origin, &trial)))
			continue;
		g_array_append_val(trials, trial);
		if (!trial.candidate->of_link)
			compiled = MAX(compiled, modified_ns(trial.candidate->path));
	}
	for (unsigned int i = 0; i < trials->len; i++) {
		struct trial *trial = &g_array_index(trials, struct trial, i);

		trial->is_outdated = trial->candidate->of_link &&
				     modified_ns(trial->candidate->path) < compiled;
	}
	g_array_sort(trials, compare_trials);
	return trials;
}

static bool have_same_content(const char *path, const char *other_path)
{
	g_autoptr(GMappedFile) one = g_mapped_file_new(path, false, NULL);
	g_autoptr(GMappedFile) other = g_mapped_file_new(other_path, false, NULL);
	g_autoptr(GBytes) bytes = one ? g_mapped_file_get_bytes(one) : NULL;
	g_autoptr(GBytes) other_bytes = other ? g_mapped_file_get_bytes(other) : NULL;

	return bytes && other_bytes && g_bytes_equal(bytes, other_bytes);
}

/*
 * The compiler ran in the record's folder or, as a rule, in one above it. If the path that it was
 * given leads from there to another file than @source, the record is that file's.
 */
static bool leads_elsewhere(const struct record *record, const char *spelled, const char *source)
{
	g_autofree char *folder = g_path_get_dirname(record->path);

	if (g_path_is_absolute(spelled) || !g_file_test(source, G_FILE_TEST_IS_REGULAR))
		return false;
	for (unsigned int level = 0; level < MAX_LEVELS_ABOVE; level++) {
		g_autofree char *path = g_build_filename(folder, spelled, NULL);
		char *above;

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			return !have_same_content(path, source);
		above = g_path_get_dirname(folder);
		g_free(folder);
		folder = above;
	}
	return false;
}

enum mention {
	MENTION_NONE,
	MENTION_NAMESAKE,
	MENTION_SOURCE,
};

static enum mention find_mention(const struct chooser *chooser, const struct record *record,
				 GHashTable *files, const char *source)
{
	g_autofree char *located = source_files_locate(chooser->sources, source);
	g_autofree char *name = g_path_get_basename(source);
	enum mention mention = MENTION_NONE;
	GHashTableIter next;
	void *spelled;

	for (g_hash_table_iter_init(&next, files); g_hash_table_iter_next(&next, &spelled, NULL);) {
		if (!record_path_fits(name, spelled))
			continue;
		if ((record_path_fits(spelled, source) || record_path_fits(spelled, located)) &&
		    !leads_elsewhere(record, spelled, located))
			return MENTION_SOURCE;
		mention = MENTION_NAMESAKE;
	}
	return mention;
}

static bool is_of_function(const struct chooser *chooser, const struct origin *origin,
			   const struct body *body, const struct trial *trial,
			   const struct record *record)
{
	const struct record_function *function = record_function_of(record, body);
	enum mention mention = MENTION_NONE;

	if (record->compiler != origin->compiler ||
	    (record->version && !strstr(origin->unit.producer, record->version)) ||
	    (record->reaches_code && !function))
		return false;
	if (trial->evidence == OBJECT_AGREES)
		return true;
	if (!trial->candidate->of_link)
		mention = find_mention(chooser, record, record->files, origin->unit.file);
	if (mention || !function)
		return mention == MENTION_SOURCE;
	/* The record is of many sources, or all that it says is of headers. */
	mention = body->file ? find_mention(chooser, record, function->files, body->file) :
			       MENTION_NONE;
	return mention == MENTION_SOURCE || (!mention && trial->candidate->fit == NAME_OF_BINARY);
}

/* Clang also writes a record before the link, whose verdicts the linker may overturn. */
static bool is_provisional(const GArray *trials, const struct trial *trial,
			   const struct record *record)
{
	bool has_link = false;

	for (unsigned int i = 0; i < trials->len; i++)
		has_link |= g_array_index(trials, struct trial, i).candidate->of_link;
	return record->compiler == COMPILER_CLANG && !record->reaches_code &&
	       !trial->candidate->of_link && (has_link || trial->evidence == OBJECT_IS_BITCODE);
}

/* Whether no other candidate can cast doubt on it. */
static bool is_certain(const struct trial *trial)
{
	return trial->evidence == OBJECT_AGREES || trial->candidate->of_link;
}

static const struct record *try_each(struct chooser *chooser, const struct origin *origin,
				     const struct body *body, bool related, GError **error)
{
	g_autoptr(GArray) trials = find_trials(origin, body, related);
	const struct record *record = NULL;
	const struct trial *best = NULL;

	for (unsigned int i = 0; i < trials->len; i++) {
		const struct trial *trial = &g_array_index(trials, struct trial, i);
		const struct reading *reading;

		if (best && (is_certain(best) || compare_merits(best, trial)))
			break;
		reading = read_once(chooser, trial->candidate->path);
		if (reading->error && !best) {
			g_propagate_error(error, g_error_copy(reading->error));
			return NULL;
		}
		if (reading->error || is_provisional(trials, trial, reading->record) ||
		    !is_of_function(chooser, origin, body, trial, reading->record))
			continue;
		if (best && !have_same_content(record->path, reading->record->path)) {
			error_fail(error,
				   "either %s or %s may be the record of %s; name the right one "
				   "with --remarks",
				   record->path, reading->record->path, origin->unit.file);
			return NULL;
		}
		best = trial;
		record = reading->record;
	}
	return record;
}

const struct record *chooser_pick(struct chooser *chooser, const struct origin *origin,
				  const struct body *body, GError **error)
{
	g_autoptr(GError) trouble = NULL;
	const struct record *record = try_each(chooser, origin, body, true, &trouble);

	if (!record && !trouble)
		return try_each(chooser, origin, body, false, error);
	if (trouble)
		g_propagate_error(error, g_steal_pointer(&trouble));
	return record;
}
