// SPDX-License-Identifier: MIT
#include "symbols/debug_search.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <elfutils/libdwelf.h>
#include <zlib.h>

#include "base/progress.h"
#include "base/section.h"
#include "symbols/debuginfod.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct debug_search {
	char **folders;
	GHashTable *added; /* build ID -> GPtrArray of paths */
	GHashTable *added_dwo; /* file name -> GPtrArray of paths */
	GPtrArray *added_packages;
	GError *server_error;
};

static GHashTable *path_table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_ptr_array_unref);
}

static void path_table_add(GHashTable *table, const char *key, const char *path)
{
	GPtrArray *paths = g_hash_table_lookup(table, key);

	if (!paths) {
		paths = g_ptr_array_new_with_free_func(g_free);
		g_hash_table_insert(table, g_strdup(key), paths);
	}
	g_ptr_array_add(paths, g_strdup(path));
}

/* @more may be NULL. */
static void add_copies(GPtrArray *paths, const GPtrArray *more)
{
	for (size_t i = 0; more && i < more->len; i++)
		g_ptr_array_add(paths, g_strdup(more->pdata[i]));
}

struct debug_search *debug_search_new(void)
{
	struct debug_search *search = g_rc_box_new0(struct debug_search);

	search->folders = g_strsplit(g_getenv(DEBUG_FOLDERS_VARIABLE) ?: SYSTEM_DEBUG_FOLDER, ":",
				     0);
	search->added = path_table_new();
	search->added_dwo = path_table_new();
	search->added_packages = g_ptr_array_new_with_free_func(g_free);
	return search;
}

struct debug_search *debug_search_ref(struct debug_search *search)
{
	return g_rc_box_acquire(search);
}

static void clear_search(void *data)
{
	struct debug_search *search = data;

	g_strfreev(search->folders);
	g_hash_table_unref(search->added);
	g_hash_table_unref(search->added_dwo);
	g_ptr_array_unref(search->added_packages);
	g_clear_error(&search->server_error);
}

void debug_search_free(struct debug_search *search)
{
	if (search)
		g_rc_box_release_full(search, clear_search);
}

const GError *debug_search_server_error(const struct debug_search *search)
{
	return search->server_error;
}

static bool add_file(struct debug_search *search, const char *path, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(path, error);
	g_autofree char *name = g_path_get_basename(path);

	if (!file)
		return false;
	if (section_find(file->elf, DWP_INDEX_SECTION, NULL))
		g_ptr_array_add(search->added_packages, g_strdup(path));
	else if (file->build_id)
		path_table_add(search->added, file->build_id, path);
	else if (section_find(file->elf, ".debug_info.dwo", NULL))
		path_table_add(search->added_dwo, name, path);
	else
		return error_fail(error,
				  "%s has no build ID to match it by; link with -Wl,--build-id",
				  path);
	return true;
}

bool debug_search_add_path(struct debug_search *search, const char *path, GError **error)
{
	char *roots[] = { (char *)path, NULL };
	FTSENT *entry;
	FTS *tree;

	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return add_file(search, path, error);
	tree = access(path, R_OK | X_OK) ?
		       NULL :
		       fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	if (!tree)
		return error_fail(error, "cannot read %s: %s", path, g_strerror(errno));
	while ((entry = fts_read(tree))) {
		progress_update("Looking for debug files in %s", path);
		if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
			add_file(search, entry->fts_path, NULL);
	}
	fts_close(tree);
	progress_clear();
	return true;
}

/* A build ID may come from a profile, and it goes into paths and URLs. */
static bool is_build_id(const char *text)
{
	return text && strlen(text) > 2 && !text[strspn(text, "0123456789abcdef")];
}

static GPtrArray *paths_by_build_id(const struct debug_search *search, const char *build_id)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	if (!is_build_id(build_id))
		return paths;
	add_copies(paths, g_hash_table_lookup(search->added, build_id));
	for (char **folder = search->folders; *folder; folder++) {
		char *stem = g_strdup_printf("%s/.build-id/%.2s/%s", *folder, build_id,
					     build_id + 2);

		g_ptr_array_add(paths, g_strconcat(stem, ".debug", NULL));
		g_ptr_array_add(paths, stem);
	}
	return paths;
}

char *debug_search_perf_cache(void)
{
	const char *chosen = g_getenv("PERF_BUILDID_DIR");

	return chosen && *chosen ? g_strdup(chosen) :
				   g_build_filename(g_get_home_dir(), ".debug", NULL);
}

/* perf has a folder for each build. Before Linux 4.8, it had just the file there. */
static void add_perf_cache_paths(const char *build_id, GPtrArray *paths)
{
	static const char *const names[] = { "/elf", "/debug", "/vdso", "" };
	g_autofree char *cache = debug_search_perf_cache();

	for (size_t i = 0; is_build_id(build_id) && i < G_N_ELEMENTS(names); i++)
		g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%.2s/%s%s", cache, build_id,
						       build_id + 2, names[i]));
}

static struct elf_file *open_build(const char *path, const char *build_id)
{
	g_autoptr(ElfFile) file = elf_file_open(path, NULL);

	return file && !g_strcmp0(file->build_id, build_id) ? g_steal_pointer(&file) : NULL;
}

static struct elf_file *fetch(struct debug_search *search, const char *build_id,
			      enum debug_want want)
{
	g_autofree char *path = NULL;

	/* A server that does not answer would cost its timeout for every code module. */
	if (!is_build_id(build_id) || search->server_error)
		return NULL;
	path = debuginfod_fetch(build_id, want, &search->server_error);
	return path ? open_build(path, build_id) : NULL;
}

struct elf_file *debug_search_code(struct debug_search *search, const char *build_id,
				   const char *path)
{
	g_autoptr(GPtrArray) paths = paths_by_build_id(search, build_id);

	g_ptr_array_add(paths, g_strdup(path));
	add_perf_cache_paths(build_id, paths);
	for (size_t i = 0; i < paths->len; i++) {
		g_autoptr(ElfFile) file = open_build(paths->pdata[i], build_id);

		if (file && elf_file_has_code(file))
			return g_steal_pointer(&file);
	}
	return fetch(search, build_id, WANT_CODE);
}

static bool has_crc(const struct elf_file *file, GElf_Word wanted)
{
	unsigned char block[1 << 16];
	unsigned long crc = 0;
	off_t offset = 0;
	ssize_t size;

	while ((size = pread(file->fd, block, sizeof(block), offset)) > 0) {
		crc = crc32(crc, block, size);
		offset += size;
	}
	return !size && crc == wanted;
}

static void add_debuglink_paths(const struct debug_search *search, const char *code_path,
				const char *name, GPtrArray *paths)
{
	g_autofree char *home = g_path_get_dirname(code_path);

	g_ptr_array_add(paths, g_build_filename(home, name, NULL));
	g_ptr_array_add(paths, g_build_filename(home, ".debug", name, NULL));
	for (char **folder = search->folders; *folder; folder++) {
		g_ptr_array_add(paths, g_build_filename(*folder, home, name, NULL));
		/* Where /lib is a link to /usr/lib, a package may know only the shorter path. */
		if (g_str_has_prefix(home, "/usr/"))
			g_ptr_array_add(paths, g_build_filename(*folder, home + strlen("/usr"),
								name, NULL));
	}
}

struct elf_file *debug_search_debug(struct debug_search *search, const char *build_id,
				    const struct elf_file *code)
{
	g_autoptr(GPtrArray) paths = paths_by_build_id(search, build_id);
	g_autoptr(ElfFile) symbols_only = NULL;
	GElf_Word crc = 0;
	const char *link = code ? dwelf_elf_gnu_debuglink(code->elf, &crc) : NULL;

	if (link)
		add_debuglink_paths(search, code->path, link, paths);
	add_perf_cache_paths(build_id, paths);
	for (size_t i = 0; i < paths->len; i++) {
		g_autoptr(ElfFile) file = open_build(paths->pdata[i], build_id);

		if (!file || (!build_id && !has_crc(file, crc)))
			continue;
		if (elf_file_has_dwarf(file))
			return g_steal_pointer(&file);
		if (!symbols_only && elf_file_has_symbols(file))
			symbols_only = g_steal_pointer(&file);
	}
	return fetch(search, build_id, WANT_DEBUG_INFO) ?: g_steal_pointer(&symbols_only);
}

/* A relative name counts from the file itself, not from a link to it under .build-id. */
static char *real_path(const struct elf_file *file)
{
	return realpath(file->path, NULL) ?: g_canonicalize_filename(file->path, "/");
}

struct elf_file *debug_search_shared(struct debug_search *search, const char *build_id,
				     const struct elf_file *debug, const char *name)
{
	g_autoptr(GPtrArray) paths = paths_by_build_id(search, build_id);
	g_autofree char *real = real_path(debug);
	g_autofree char *home = g_path_get_dirname(real);

	g_ptr_array_add(paths, g_canonicalize_filename(name, home));
	if (g_str_has_prefix(name, SYSTEM_DEBUG_FOLDER "/")) {
		const char *inside = name + strlen(SYSTEM_DEBUG_FOLDER);

		for (char **folder = search->folders; *folder; folder++)
			g_ptr_array_add(paths, g_build_filename(*folder, inside, NULL));
	}
	for (size_t i = 0; i < paths->len; i++) {
		struct elf_file *file = open_build(paths->pdata[i], build_id);

		if (file)
			return file;
	}
	return fetch(search, build_id, WANT_DEBUG_INFO);
}

static GPtrArray *keep_existing(GPtrArray *paths)
{
	for (guint i = paths->len; i--;) {
		if (access(paths->pdata[i], F_OK))
			g_ptr_array_remove_index(paths, i);
	}
	return paths;
}

/* For "app.debug", both "app.debug.dwp" and "app.dwp". */
static void add_package_paths(const char *debug_path, GPtrArray *paths)
{
	int stem = (int)(strlen(debug_path) - strlen(".debug"));

	g_ptr_array_add(paths, g_strconcat(debug_path, ".dwp", NULL));
	if (g_str_has_suffix(debug_path, ".debug"))
		g_ptr_array_add(paths, g_strdup_printf("%.*s.dwp", stem, debug_path));
}

GPtrArray *debug_search_packages(const struct debug_search *search, const struct elf_file *debug,
				 const char *code_path)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *program = g_path_get_basename(code_path);
	g_autofree char *name = g_strconcat(program, ".dwp", NULL);
	g_autofree char *real = real_path(debug);

	add_debuglink_paths(search, code_path, name, paths);
	add_package_paths(debug->path, paths);
	add_package_paths(real, paths);
	for (char **folder = search->folders; *folder; folder++) {
		g_ptr_array_add(paths, g_build_filename(*folder, name, NULL));
		if (debug->build_id)
			g_ptr_array_add(paths,
					g_strdup_printf("%s/.build-id/%.2s/%s.dwp", *folder,
							debug->build_id, debug->build_id + 2));
	}
	add_copies(paths, search->added_packages);
	return keep_existing(paths);
}

GPtrArray *debug_search_dwo(const struct debug_search *search, const struct elf_file *debug,
			    const char *code_path, const char *folder, const char *name)
{
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *file_name = g_path_get_basename(name);
	g_autofree char *real = real_path(debug);
	const char *neighbours[] = { real, code_path };

	for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++) {
		g_autofree char *path = g_canonicalize_filename(neighbours[i], NULL);
		g_autofree char *home = g_path_get_dirname(path);
		g_autofree char *built = g_canonicalize_filename(folder ?: ".", home);

		g_ptr_array_add(paths, g_canonicalize_filename(name, built));
		g_ptr_array_add(paths, g_canonicalize_filename(name, home));
		g_ptr_array_add(paths, g_build_filename(home, file_name, NULL));
	}
	add_copies(paths, g_hash_table_lookup(search->added_dwo, file_name));
	return keep_existing(paths);
}
