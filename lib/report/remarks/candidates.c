// SPDX-License-Identifier: MIT
/*
 * Where the compilers put the record of src/x.c:
 *
 *				GCC (.opt-record.json.gz)	Clang (.opt.yaml)
 *	-o bin/app		bin/app-x.c			x
 *	-c -o obj/y.o		obj/y.c				obj/y
 *	-flto -o bin/app	bin/app.ltransN.ltrans		bin/app.opt.ld.yaml[.thin.N.yaml]
 */
#include "remarks/candidates.h"

#include <string.h>
#include <sys/stat.h>

#define OPTION "-fsave-optimization-record"

static GHashTable *path_set_new(void)
{
	return g_hash_table_new(g_str_hash, g_str_equal);
}

struct record_search *record_search_new(char *const *paths, const struct source_files *sources)
{
	struct record_search *search = g_new(struct record_search, 1);

	*search = (struct record_search){
		.folders = folders_new(),
		.sources = sources,
		.given = path_set_new(),
		.given_files = g_ptr_array_new_with_free_func(g_free),
	};
	for (; paths && *paths; paths++) {
		g_autofree char *path = g_canonicalize_filename(*paths, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
			folders_search_all(search->folders, path, search->given);
		} else {
			g_hash_table_add(search->given, path);
			g_ptr_array_add(search->given_files, g_steal_pointer(&path));
		}
	}
	return search;
}

void record_search_free(struct record_search *search)
{
	if (!search)
		return;
	g_hash_table_unref(search->given);
	g_ptr_array_unref(search->given_files);
	folders_free(search->folders);
	g_free(search);
}

/* Where a file or folder that DWARF names is now, as an absolute path. */
static char *locate(const struct record_search *search, const char *recorded)
{
	g_autofree char *path = source_files_locate(search->sources, recorded);

	return g_canonicalize_filename(path, NULL);
}

static char *folder_of(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);

	return g_canonicalize_filename(folder, NULL);
}

static void search_beside(struct record_search *search, const char *binary, const char *source,
			  GHashTable *found)
{
	g_autofree char *located = locate(search, source);
	g_autofree char *source_folder = folder_of(located);
	g_autofree char *binary_folder = folder_of(binary);

	folders_search_one(search->folders, source_folder, found);
	folders_search_near(search->folders, binary_folder, located, found);
}

bool record_search_has_any(struct record_search *search, const char *binary, const char *source)
{
	g_autoptr(GHashTable) found = path_set_new();
	g_autofree char *binary_folder = folder_of(binary);

	search_beside(search, binary, source, found);
	/* The compiler tends to run in the folder above "bin". */
	search_beside(search, binary_folder, source, found);
	return g_hash_table_size(found) || g_hash_table_size(search->given);
}

bool origin_has_options(const struct origin *origin)
{
	return origin->unit.producer && strstr(origin->unit.producer, " -");
}

bool origin_lacks_record(const struct origin *origin)
{
	return origin_has_options(origin) && !strstr(origin->unit.producer, OPTION) &&
	       !strstr(origin->unit.producer, "-foptimization-record");
}

static enum compiler compiler_of(const char *producer)
{
	if (producer && strstr(producer, "clang") && !g_str_has_prefix(producer, "GNU "))
		return COMPILER_CLANG;
	if (producer && g_str_has_prefix(producer, "GNU ") && !g_str_has_prefix(producer, "GNU AS"))
		return COMPILER_GCC;
	return COMPILER_OTHER;
}

/* The last part of @path, without what follows its last dot. */
static char *stem_of(const char *path)
{
	char *name = g_path_get_basename(path), *dot = strrchr(name, '.');

	if (dot && dot > name)
		*dot = '\0';
	return name;
}

/* Where the source's stem is in a record's, as in "x.c", "app-x.c", "libz_la-x" and "src_x.c". */
static const char *find_stem(const char *stem, const char *source)
{
	g_autofree char *wanted = stem_of(source);
	size_t length = strlen(wanted);

	for (const char *at = stem; length && (at = strstr(at, wanted)); at++) {
		if ((at == stem || strchr("-_", at[-1])) && (!at[length] || at[length] == '.'))
			return at;
	}
	return NULL;
}

/* GCC takes "a" for a.out, and leaves out ".exe". */
static bool names_binary(const struct origin *origin, const char *name)
{
	g_autofree char *own = g_path_get_basename(origin->binary->path);
	g_autofree char *own_stem = stem_of(own);

	return !strcmp(name, own) || (!strcmp(name, own_stem) && (g_str_has_suffix(own, ".out") ||
								  g_str_has_suffix(own, ".exe")));
}

static bool is_other_binary(const struct origin *origin, const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, strcmp(name, "a") ? name : "a.out", NULL);
	g_autoptr(ElfFile) file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
					  elf_file_open(path, NULL) :
					  NULL;

	return file && g_strcmp0(file->build_id, origin->binary->build_id);
}

/* Returns false if the name shows that it is of another program. */
static bool judge_name(const struct origin *origin, struct candidate *candidate, const char *folder,
		       const char *stem)
{
	const char *source = candidate->of_link ? NULL : find_stem(stem, origin->unit.file);
	g_autofree char *program = NULL;

	if (candidate->of_link)
		program = g_strdup(stem);
	else if (source && source > stem && source[-1] == '-' && origin->compiler == COMPILER_GCC)
		program = g_strndup(stem, source - 1 - stem);

	if (program && is_other_binary(origin, folder, program))
		return false;
	if (program && names_binary(origin, program))
		candidate->fit = NAME_OF_BINARY;
	else if (source)
		candidate->fit = NAME_OF_SOURCE;
	return !candidate->of_link || candidate->fit || candidate->is_given;
}

/* GCC puts the source's ending in the place of the object's, and Clang puts nothing. */
static char *find_object(const struct origin *origin, const char *folder, const char *stem)
{
	g_autofree char *bare = origin->compiler == COMPILER_GCC ? stem_of(stem) : g_strdup(stem);
	g_autofree char *path = g_strconcat(folder, "/", bare, ".o", NULL);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static bool is_within(const char *path, const char *folder)
{
	return g_str_has_prefix(path, folder) && path[strlen(folder)] == '/';
}

/* Each sign outweighs all that follow it. */
static unsigned int nearness_of(const struct origin *origin, const char *path, const char *build)
{
	g_autofree char *folder = folder_of(path);
	g_autofree char *binary_folder = folder_of(origin->binary->path);
	g_autofree char *source_folder = folder_of(origin->unit.file);
	g_autofree char *binary = g_path_get_basename(origin->binary->path);
	g_autofree char *target = g_strconcat("/", binary, ".", NULL);
	const bool signs[] = {
		is_within(path, build),
		is_within(path, binary_folder),
		strstr(folder, target) != NULL,
		!strcmp(folder, binary_folder),
		!strcmp(folder, build),
		!strcmp(strrchr(folder, '/'), strrchr(source_folder, '/')),
	};
	unsigned int nearness = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		nearness = nearness * 2 + signs[i];
	return nearness;
}

static bool fits_compiler(const struct origin *origin, const struct record_name *name)
{
	/* After link-time optimisation, GCC's units are of its own language. */
	return name->compiler == origin->compiler &&
	       (origin->compiler != COMPILER_GCC ||
		name->of_link == g_str_has_prefix(origin->unit.producer, "GNU GIMPLE"));
}

static void consider(const struct record_search *search, struct origin *origin, const char *path,
		     const char *build)
{
	const char *file_name = strrchr(path, '/') + 1;
	struct record_name name = { .stem_length = strlen(file_name) };
	struct candidate candidate = {
		.path = path,
		.is_given = g_hash_table_contains(search->given, path),
		.is_given_itself = g_ptr_array_find_with_equal_func(search->given_files, path,
								    g_str_equal, NULL),
	};
	g_autofree char *folder = NULL, *stem = NULL;

	if (record_name_parse(file_name, &name) && !fits_compiler(origin, &name))
		return;
	folder = folder_of(path);
	stem = g_strndup(file_name, name.stem_length);
	candidate.of_link = name.of_link;
	if (!judge_name(origin, &candidate, folder, stem))
		return;
	candidate.nearness = nearness_of(origin, path, build);
	candidate.object = name.of_link ? NULL : find_object(origin, folder, stem);
	g_array_append_val(origin->candidates, candidate);
}

static void candidate_clear(void *candidate)
{
	g_free(((struct candidate *)candidate)->object);
}

struct origin *origin_new(struct record_search *search, const struct elf_file *binary,
			  const struct source_unit *unit)
{
	struct origin *origin = g_new(struct origin, 1);
	g_autofree char *build = locate(search, unit->folder ?: ".");
	g_autoptr(GHashTable) found = path_set_new();
	GHashTableIter next;
	void *path;

	*origin = (struct origin){ binary, *unit, compiler_of(unit->producer),
				   g_array_new(false, false, sizeof(struct candidate)) };
	g_array_set_clear_func(origin->candidates, candidate_clear);
	if (origin->compiler == COMPILER_OTHER)
		return origin;
	/* Any record that lies near such a unit is left over from another build. */
	if (!origin_lacks_record(origin)) {
		search_beside(search, binary->path, unit->file, found);
		folders_search_near(search->folders, build, unit->file, found);
	}
	for (g_hash_table_iter_init(&next, search->given);
	     g_hash_table_iter_next(&next, &path, NULL);)
		g_hash_table_add(found, path);
	for (g_hash_table_iter_init(&next, found); g_hash_table_iter_next(&next, &path, NULL);)
		consider(search, origin, path, build);
	return origin;
}

void origin_free(struct origin *origin)
{
	g_array_unref(origin->candidates);
	g_free(origin);
}
