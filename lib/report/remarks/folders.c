// SPDX-License-Identifier: MIT
#include "remarks/folders.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/progress.h"

#define NEAR_LEVELS 2
#define MAX_NEAR_FOLDERS 500
#define GCC_ENDING ".opt-record.json"

struct folder {
	GPtrArray *records; /* both are of paths */
	GPtrArray *children;
};

struct folders {
	GHashTable *by_path;
};

struct step {
	const char *path;
	unsigned int level;
};

bool record_name_parse(const char *name, struct record_name *parsed)
{
	static const struct {
		const char *mark; /* where the stem ends */
		const char *ending;
		struct record_name name;
	} forms[] = {
		{ ".ltrans", GCC_ENDING ".gz", { COMPILER_GCC, .of_link = true } },
		{ GCC_ENDING, GCC_ENDING ".gz", { .compiler = COMPILER_GCC } },
		{ GCC_ENDING, GCC_ENDING, { .compiler = COMPILER_GCC } },
		{ ".opt.ld.", ".yaml", { COMPILER_CLANG, .of_link = true } },
		{ ".opt.ld.", ".bitstream", { COMPILER_CLANG, .of_link = true } },
		{ ".opt.yaml", ".opt.yaml", { .compiler = COMPILER_CLANG } },
		{ ".opt.bitstream", ".opt.bitstream", { .compiler = COMPILER_CLANG } },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		const char *mark = strstr(name, forms[i].mark);

		if (mark && g_str_has_suffix(name, forms[i].ending)) {
			*parsed = forms[i].name;
			parsed->stem_length = mark - name;
			return true;
		}
	}
	return false;
}

static void folder_free(void *data)
{
	struct folder *folder = data;

	g_ptr_array_unref(folder->records);
	g_ptr_array_unref(folder->children);
	g_free(folder);
}

struct folders *folders_new(void)
{
	struct folders *folders = g_new(struct folders, 1);

	folders->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, folder_free);
	return folders;
}

void folders_free(struct folders *folders)
{
	if (!folders)
		return;
	g_hash_table_unref(folders->by_path);
	g_free(folders);
}

/* Links are not followed, so there are no cycles. libtool hides its objects in .libs. */
static bool is_child(DIR *stream, const struct dirent *entry)
{
	struct stat status;

	if (entry->d_name[0] == '.' && strcmp(entry->d_name, ".libs") != 0)
		return false;
	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	return !fstatat(dirfd(stream), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
	       S_ISDIR(status.st_mode);
}

static const struct folder *read_folder(struct folders *folders, const char *path)
{
	struct folder *folder = g_hash_table_lookup(folders->by_path, path);
	const struct dirent *entry;
	struct record_name name;
	DIR *stream;

	if (folder)
		return folder;
	folder = g_new(struct folder, 1);
	folder->records = g_ptr_array_new_with_free_func(g_free);
	folder->children = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_insert(folders->by_path, g_strdup(path), folder);
	progress_update("Looking for optimisation records in %s", path);
	stream = opendir(path);
	if (!stream)
		return folder;
	while ((entry = readdir(stream))) {
		bool is_folder = is_child(stream, entry);

		if (is_folder || record_name_parse(entry->d_name, &name))
			g_ptr_array_add(is_folder ? folder->children : folder->records,
					g_build_filename(path, entry->d_name, NULL));
	}
	closedir(stream);
	return folder;
}

/* CMake and Meson have a folder for each target, and mirror the source's folders in it. */
static bool leads_to_object(const char *path, const char *source)
{
	const char *name = strrchr(path, '/');
	g_autofree char *part = g_strconcat(name, "/", NULL);

	return strstr(source, part) || g_str_has_suffix(name, ".dir") ||
	       g_str_has_suffix(name, ".p") || !strcmp(name, "/CMakeFiles") ||
	       !strcmp(name, "/__") || !strcmp(name, "/.libs");
}

static void search(struct folders *folders, const char *root, const char *source,
		   unsigned int most_folders, GHashTable *found)
{
	g_autoptr(GArray) queue = g_array_new(false, false, sizeof(struct step));
	struct step step = { root, 0 };

	g_array_append_val(queue, step);
	for (unsigned int i = 0; i < queue->len && i < most_folders; i++) {
		const struct folder *folder;

		step = g_array_index(queue, struct step, i);
		folder = read_folder(folders, step.path);
		for (unsigned int j = 0; j < folder->records->len; j++)
			g_hash_table_add(found, folder->records->pdata[j]);
		for (unsigned int j = 0; j < folder->children->len; j++) {
			struct step child = { folder->children->pdata[j], step.level + 1 };

			if (source && leads_to_object(child.path, source))
				g_array_insert_val(queue, i + 1, child);
			else if (!source || child.level <= NEAR_LEVELS)
				g_array_append_val(queue, child);
		}
	}
}

void folders_search_all(struct folders *folders, const char *root, GHashTable *found)
{
	search(folders, root, NULL, UINT_MAX, found);
}

void folders_search_one(struct folders *folders, const char *root, GHashTable *found)
{
	search(folders, root, NULL, 1, found);
}

void folders_search_near(struct folders *folders, const char *root, const char *source,
			 GHashTable *found)
{
	search(folders, root, source, strcmp(root, "/") ? MAX_NEAR_FOLDERS : 1, found);
}
