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
#include "symbols/debuginfod.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

struct debug_search {
	char **folders;
	GHashTable *added; /* build ID -> GPtrArray of paths */
	GError *server_error;
};

struct debug_search *debug_search_new(void)
{
	struct debug_search *search = g_new0(struct debug_search, 1);

	search->folders = g_strsplit(g_getenv(DEBUG_FOLDERS_VARIABLE) ?: SYSTEM_DEBUG_FOLDER, ":",
				     0);
	search->added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					      (GDestroyNotify)g_ptr_array_unref);
	return search;
}

void debug_search_free(struct debug_search *search)
{
	if (!search)
		return;
	g_strfreev(search->folders);
	g_hash_table_unref(search->added);
	g_clear_error(&search->server_error);
	g_free(search);
}

const GError *debug_search_server_error(const struct debug_search *search)
{
	return search->server_error;
}

static bool add_file(struct debug_search *search, const char *path, GError **error)
{
	g_autoptr(ElfFile) file = elf_file_open(path, error);
	GPtrArray *paths;

	if (!file)
		return false;
	if (!file->build_id)
		return error_fail(error,
				  "%s has no build ID to match it by; link with -Wl,--build-id",
				  path);
	paths = g_hash_table_lookup(search->added, file->build_id);
	if (!paths) {
		paths = g_ptr_array_new_with_free_func(g_free);
		g_hash_table_insert(search->added, g_strdup(file->build_id), paths);
	}
	g_ptr_array_add(paths, g_strdup(path));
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
	GPtrArray *added;

	if (!is_build_id(build_id))
		return paths;
	added = g_hash_table_lookup(search->added, build_id);
	for (size_t i = 0; added && i < added->len; i++)
		g_ptr_array_add(paths, g_strdup(added->pdata[i]));
	for (char **folder = search->folders; *folder; folder++) {
		char *stem = g_strdup_printf("%s/.build-id/%.2s/%s", *folder, build_id,
					     build_id + 2);

		g_ptr_array_add(paths, g_strconcat(stem, ".debug", NULL));
		g_ptr_array_add(paths, stem);
	}
	return paths;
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

static void add_debuglink_paths(const struct debug_search *search, const struct elf_file *code,
				const char *name, GPtrArray *paths)
{
	g_autofree char *home = g_path_get_dirname(code->path);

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
		add_debuglink_paths(search, code, link, paths);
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

struct elf_file *debug_search_shared(struct debug_search *search, const char *build_id,
				     const struct elf_file *debug, const char *name)
{
	g_autoptr(GPtrArray) paths = paths_by_build_id(search, build_id);
	/* A relative name counts from the file itself, not from a link to it under .build-id. */
	g_autofree char *real = realpath(debug->path, NULL);
	g_autofree char *home = g_path_get_dirname(real ?: debug->path);

	g_ptr_array_add(paths, g_canonicalize_filename(name, real ? home : "/"));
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
