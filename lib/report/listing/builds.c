// SPDX-License-Identifier: MIT
#include "listing/builds.h"

#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "symbols/binary_cache.h"

struct builds {
	struct debug_search *search;
	GHashTable *binaries; /* mapping -> binary, or NULL if the search was in vain */
};

struct builds *builds_new(char *const *debug_paths, GError **error)
{
	g_autoptr(Builds) builds = g_new(struct builds, 1);

	builds->search = debug_search_new();
	builds->binaries = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)binary_free);
	for (; debug_paths && *debug_paths; debug_paths++) {
		if (!debug_search_add_path(builds->search, *debug_paths, error))
			return NULL;
	}
	return g_steal_pointer(&builds);
}

void builds_free(struct builds *builds)
{
	if (!builds)
		return;
	g_hash_table_unref(builds->binaries);
	debug_search_free(builds->search);
	g_free(builds);
}

static uint64_t modified_ns(const struct elf_file *file)
{
	struct stat status;

	if (fstat(file->fd, &status))
		return 0;
	return status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
}

/* The upper half of a generation has the inode's number mixed in, which a copy does not keep. */
static bool is_build(const struct elf_file *file, const struct mapping *mapping)
{
	struct stat status;

	if (mapping->unidentified)
		return true;
	if (*mapping->build_id || file->build_id)
		return !g_strcmp0(file->build_id, mapping->build_id);
	return !mapping->stale && !fstat(file->fd, &status) &&
	       (uint64_t)status.st_size == mapping->length &&
	       (uint32_t)modified_ns(file) == (uint32_t)mapping->generation;
}

static struct elf_file *open_in_place(const struct mapping *mapping, GError **error)
{
	struct elf_file *vdso;

	if (mapping->kind != MAPPING_VDSO)
		return elf_file_open(mapping->path, error);
	vdso = elf_file_open_vdso();
	if (!vdso)
		error_fail(error, "this kernel has no vDSO");
	return vdso;
}

static bool refuse_other_build(const struct elf_file *file, const struct mapping *mapping,
			       GError **error)
{
	if (!*mapping->build_id && mapping->kind == MAPPING_VDSO)
		return error_fail(error, "%s has no build ID to find it by", mapping->name);
	if (!*mapping->build_id)
		return error_fail(error,
				  "%s has changed since it ran, when it had no build ID to find it "
				  "by; record it again",
				  mapping->path);
	return error_fail(error,
			  "%s is another build: its build ID is %s, and %s was recorded; give that "
			  "one with --debug PATH, or record again",
			  *file->path ? file->path : mapping->name, file->build_id ?: "missing",
			  mapping->build_id);
}

static void explain_absence(const struct mapping *mapping, GError **error)
{
	g_autoptr(GError) cause = NULL;
	g_autoptr(ElfFile) file = open_in_place(mapping, &cause);

	if (!file)
		error_fail(error, "%s%s", cause->message,
			   *mapping->build_id ? "; give a copy of it with --debug PATH" : "");
	else if (is_build(file, mapping))
		error_fail(error, "%s is a debug file; give the binary with --debug PATH",
			   mapping->path);
	else
		refuse_other_build(file, mapping, error);
}

static struct binary *search(struct builds *builds, const struct mapping *mapping)
{
	struct elf_file *file = open_in_place(mapping, NULL);

	if (file && !(is_build(file, mapping) && elf_file_has_code(file)))
		g_clear_pointer(&file, elf_file_close);
	if (!file && *mapping->build_id)
		file = debug_search_code(builds->search, mapping->build_id, "");
	return file ? binary_cache_get(file, builds->search) : NULL;
}

struct binary *builds_find(struct builds *builds, const struct mapping *mapping, GError **error)
{
	struct binary *binary;

	if (mapping->kind == MAPPING_SCRIPT) {
		error_fail(error, "it is of a script; 'report source' lists its lines");
		return NULL;
	}
	if (mapping->unidentified && (!*mapping->path || mapping->bucket != 1)) {
		error_fail(error, "the file has no counts for its instructions%s",
			   *mapping->path ? ", as callgrind --dump-instr=yes gives them" :
					    ", or does not say which binary they are in");
		return NULL;
	}
	if (mapping->kind != MAPPING_FILE && mapping->kind != MAPPING_VDSO) {
		error_fail(error, "%s; 'report pcs' has its offsets",
			   mapping->kind == MAPPING_UNKNOWN ?
				   "a profile of another tool does not say where its code is" :
				   "the code of the kernel and of JIT compilers is not kept");
		return NULL;
	}
	if (!g_hash_table_contains(builds->binaries, mapping))
		g_hash_table_insert(builds->binaries, (void *)mapping, search(builds, mapping));
	binary = g_hash_table_lookup(builds->binaries, mapping);
	if (!binary)
		explain_absence(mapping, error);
	return binary;
}

bool builds_date(struct builds *builds, const struct mapping *mapping, uint64_t *ns, GError **error)
{
	g_autoptr(ElfFile) file = mapping->kind == MAPPING_FILE ? open_in_place(mapping, NULL) :
								  NULL;
	struct binary *binary;

	*ns = 0;
	if (!file)
		return true;
	if (is_build(file, mapping)) {
		*ns = modified_ns(file);
		return true;
	}
	binary = builds_find(builds, mapping, error);
	if (binary)
		*ns = modified_ns(binary_file(binary));
	return binary;
}
