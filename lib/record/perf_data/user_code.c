// SPDX-License-Identifier: MIT
/*
 * A file is known by the build ID in its mapping's record, else by the one that perf read at its
 * path when the recording had ended, and else by its inode, if that has not changed since.
 */
#include "perf_data/user_code.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/fs.h>

#include "base/clock.h"
#include "capture/table_cache.h"
#include "libprofctl/fail.h"
#include "perf/file.h"
#include "perf/procfs.h"
#include "perf_data/origin.h"
#include "symbols/debug_search.h"
#include "unwind/compile.h"

#define MAX_LISTED 3
/* How long perf may take from its last sample to closing the file. */
#define MAX_CLOSING_NS (60 * NS_PER_SECOND)

enum proof {
	PROOF_NOT_SOUGHT,
	PROOF_BUILD_ID,
	/* Of a file that has no build ID, which its code module then describes. */
	PROOF_INODE,
	/* The rest say why there is none. */
	PROOF_OTHER_HOST,
	PROOF_GONE,
	PROOF_CHANGED,
	NR_PROOFS,
};

struct recorded_file {
	struct code *code;
	struct record_map map;
	/* When it was first mapped, or 0 for before the recording. */
	uint64_t time;
	enum proof proof;
};

static void free_file(void *data)
{
	struct recorded_file *file = data;

	code_unref(file->code);
	g_free((char *)file->map.path);
	g_free(file);
}

static struct code *code_of_map(const struct record_map *map, uint64_t time, void *data)
{
	struct user_code *user = data;
	bool is_vdso = *map->path == '[', compat = is_vdso && map->start <= UINT32_MAX;
	g_autofree char *build_id = build_id_format(map->build_id, map->build_id_size);
	g_autofree char *key = g_strdup_printf("%" PRIx64 " %" PRIx64 " %" PRIx64 " %d %s %s",
					       map->device, map->inode, map->generation, compat,
					       build_id, map->path);
	struct recorded_file *file = g_hash_table_lookup(user->files, key);

	if (file)
		return code_ref(file->code);
	file = g_new(struct recorded_file, 1);
	*file = (struct recorded_file){ .map = *map, .time = time };
	file->map.path = g_strdup(map->path);
	file->code = is_vdso ? code_new(user->codes, PROFCTL_MODULE_VDSO, "", NULL) :
			       code_of_path(user->codes, map);
	file->code->module.info.flags |= compat ? PROFCTL_MODULE_COMPAT : 0;
	code_set_build_id(file->code, build_id);
	g_hash_table_insert(user->files, g_steal_pointer(&key), file);
	g_hash_table_insert(user->files_by_code, file->code, file);
	return code_ref(file->code);
}

static uint64_t date_of(struct timespec time)
{
	return time.tv_sec * (uint64_t)NS_PER_SECOND + time.tv_nsec;
}

/* An inode's number is soon used again, but with a new generation. */
static bool is_mapped_inode(int fd, const struct stat *status, const struct record_map *map)
{
	long generation = 0;

	return map->inode && file_is_inode_of(fd, status, map) &&
	       (!map->generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
		(uint32_t)generation == (uint32_t)map->generation);
}

/* perf puts files into its cache by a hard link, which moves their change time too. */
static uint64_t last_change(const struct stat *status)
{
	return date_of(status->st_nlink > 1 ? status->st_mtim : status->st_ctim);
}

/* Whether perf, when it read the build ID at the end, met another file than the one that ran. */
static bool changed_while_recorded(const struct recording *recording,
				   const struct recorded_file *file, int fd,
				   const struct stat *status)
{
	uint64_t mapped = origin_latest_date(recording, file->time);
	uint64_t closed = recording->written ?: origin_latest_date(recording, recording->last_time);

	if (is_mapped_inode(fd, status, &file->map))
		return mapped < date_of(status->st_mtim) && date_of(status->st_mtim) <= closed;
	return status->st_dev == file->map.device && date_of(status->st_ctim) <= closed &&
	       mapped < date_of(status->st_ctim) + MAX_CLOSING_NS;
}

static enum proof prove_by_inode(const struct recording *recording, struct recorded_file *file,
				 int fd, const struct stat *status)
{
	struct profctl_module *info = &file->code->module.info;

	if (!is_mapped_inode(fd, status, &file->map) ||
	    last_change(status) > origin_latest_date(recording, file->time))
		return PROOF_CHANGED;
	info->inode = status->st_ino;
	info->length = status->st_size;
	info->mtime_ns = date_of(status->st_mtim);
	info->ctime_ns = date_of(status->st_ctim);
	code_identify(file->code);
	return info->build_id_size ? PROOF_BUILD_ID : PROOF_INODE;
}

static enum proof prove_file(const struct recording *recording, struct recorded_file *file)
{
	const char *noted = recording_build_id(recording, file->map.path);
	bool is_here = origin_may_be_this_host(recording);
	enum proof proof = is_here ? PROOF_GONE : PROOF_OTHER_HOST;
	struct stat status;
	int fd = is_here ? code_open_regular(file->code->module.name, &status) : -1;

	if (noted && (fd < 0 || !changed_while_recorded(recording, file, fd, &status))) {
		code_set_build_id(file->code, noted);
		proof = PROOF_BUILD_ID;
	} else if (fd >= 0) {
		proof = prove_by_inode(recording, file, fd, &status);
	}
	if (fd >= 0)
		close(fd);
	return proof;
}

static enum proof prove_vdso(struct user_code *user, struct code *code)
{
	bool compat = code->module.info.flags & PROFCTL_MODULE_COMPAT;
	const char *noted = recording_build_id(user->recording, compat ? "[vdso32]" : "[vdso]");
	g_autoptr(ElfFile) ours = NULL;

	if (!noted && !compat && kernel_code_has_our_vdso(user->kernel))
		ours = elf_file_open_vdso();
	code_set_build_id(code, ours ? ours->build_id : noted);
	return code->module.info.build_id_size ? PROOF_BUILD_ID : PROOF_GONE;
}

/* Not before it is needed: most files have no sample, and a pipe tells build IDs late. */
static enum proof prove(struct user_code *user, struct code *code)
{
	struct recorded_file *file = g_hash_table_lookup(user->files_by_code, code);

	if (file->proof != PROOF_NOT_SOUGHT)
		return file->proof;
	if (code->module.info.build_id_size)
		file->proof = PROOF_BUILD_ID;
	else if (code->module.info.kind == PROFCTL_MODULE_VDSO)
		file->proof = prove_vdso(user, code);
	else
		file->proof = prove_file(user->recording, file);
	return file->proof;
}

static GBytes *table_of_build(struct user_code *user, const struct code *code)
{
	g_autofree char *build_id = code_build_id(&code->module);
	g_autoptr(ElfFile) file = NULL;

	if (code->module.info.kind == PROFCTL_MODULE_VDSO) {
		g_autoptr(ElfFile) ours = elf_file_open_vdso();

		if (ours && !g_strcmp0(ours->build_id, build_id))
			return unwind_compile_vdso(NULL);
	}
	file = debug_search_code(user->search, build_id, code->module.name);
	return file ? table_cache_get(file->fd) : NULL;
}

static GBytes *unwind_table(struct code *code, void *user)
{
	GBytes *table;
	int fd;

	if (code->module.info.kind == PROFCTL_MODULE_ANON)
		return NULL;
	if (prove(user, code) == PROOF_BUILD_ID)
		return table_of_build(user, code);
	fd = prove(user, code) == PROOF_INODE ? code_open_for_reading(code) : -1;
	if (fd < 0)
		return NULL;
	table = table_cache_get(fd);
	close(fd);
	return table;
}

void user_code_init(struct user_code *user, struct kernel_code *kernel)
{
	*user = (struct user_code){
		.recording = kernel->recording,
		.codes = kernel->codes,
		.kernel = kernel,
		.history = { code_of_map, unwind_table, user },
		.search = debug_search_new(),
		.files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file),
		.files_by_code = g_hash_table_new(NULL, NULL),
	};
	user->codes->history = &user->history;
}

void user_code_destroy(struct user_code *user)
{
	g_hash_table_unref(user->files_by_code);
	g_hash_table_unref(user->files);
	debug_search_free(user->search);
}

void user_code_identify(struct user_code *user, struct code *code, struct mapping *like)
{
	const struct recorded_file *file = g_hash_table_lookup(user->files_by_code, code);
	const struct profctl_module *info = &code->module.info;

	if (prove(user, code) == PROOF_BUILD_ID)
		return;
	/* As in a recording of our own, so that listings find the file. */
	like->length = info->length;
	like->generation = (info->mtime_ns ?: ~file->map.generation) ^ info->inode << 32;
}

static int open_no_pin(uint32_t module, void *data)
{
	return fail_with(ENODATA);
}

/* A map has nothing to tie it to a process but its owner and its times. Returns -1 with errno. */
static int open_perf_map(const struct recording *recording, const struct code *code)
{
	uint64_t end = origin_latest_date(recording, recording->last_time);
	struct code_module module = code->module;
	struct statx status;
	int fd;

	if (!recording->host || !origin_may_be_this_boot(recording))
		return fail_with(ENOENT);
	module.info.uid = recording->owner;
	procfs_describe_process(&module.info);
	/* Unless the process that has the number now is older than the samples, it is another. */
	if (!module.info.ctime_ns || module.info.ctime_ns > end) {
		module.info = code->module.info;
		module.info.uid = recording->owner;
		module.info.ctime_ns = origin_earliest_date(recording, code->started);
	}
	fd = code_open_perf_map(&(struct code_source){ .open = open_no_pin }, &module);
	if (fd < 0 || statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) ||
	    !(status.stx_mask & STATX_BTIME) ||
	    (uint64_t)status.stx_btime.tv_sec * NS_PER_SECOND <= end + MAX_CLOSING_NS)
		return fd;
	close(fd);
	return fail_with(ESTALE);
}

static void name_anonymous(const struct recording *recording, const struct code *code,
			   struct mapping *mapping, struct symbolizer *symbolizer,
			   struct profile *profile)
{
	int fd = open_perf_map(recording, code);

	if (fd >= 0) {
		symbolizer_name_perf_map(symbolizer, mapping, fd);
		close(fd);
	} else if (errno == ESTALE) {
		profile_add_note(profile, NOTE_WARNING, NOTE_TOPIC_NAMES,
				 "/tmp/perf-%u.map was not used: it is not from the time of the "
				 "recording, or belongs to neither root nor the recording's owner.",
				 mapping->pid);
	}
}

void user_code_name(struct user_code *user, struct code *code, struct mapping *mapping,
		    struct symbolizer *symbolizer, struct profile *profile)
{
	int fd;

	if (mapping->kind == MAPPING_ANON) {
		name_anonymous(user->recording, code, mapping, symbolizer, profile);
		return;
	}
	if (prove(user, code) > PROOF_INODE)
		return;
	fd = code_open_for_reading(code);
	if (fd >= 0) {
		symbolizer_name_file(symbolizer, mapping, fd);
		close(fd);
	} else if (mapping->kind == MAPPING_VDSO) {
		symbolizer_name_vdso(symbolizer, mapping);
	} else {
		symbolizer_name_build_id(symbolizer, mapping);
	}
}

/* "a, b, c and 2 more", or NULL if no file has that reason. */
static char *list_files(const struct user_code *user, enum proof proof)
{
	g_autoptr(GList) files = g_hash_table_get_values(user->files);
	g_autoptr(GList) paths = NULL;
	unsigned int count = 0;
	GString *text;

	for (const GList *link = files; link; link = link->next) {
		const struct recorded_file *file = link->data;

		if (file->proof == proof && file->code->module.info.kind == PROFCTL_MODULE_FILE)
			paths = g_list_prepend(paths, (char *)file->code->module.name);
	}
	if (!paths)
		return NULL;
	paths = g_list_sort(paths, (GCompareFunc)strcmp);
	text = g_string_new(NULL);
	for (const GList *link = paths; link; link = link->next) {
		if (link->prev && !strcmp(link->data, link->prev->data))
			continue;
		if (count++ < MAX_LISTED)
			g_string_append_printf(text, "%s%s", text->len ? ", " : "",
					       (char *)link->data);
	}
	if (count > MAX_LISTED)
		g_string_append_printf(text, " and %u more", count - MAX_LISTED);
	return g_string_free(text, FALSE);
}

void user_code_explain(const struct user_code *user, struct profile *profile)
{
	static const char *const reasons[NR_PROOFS] = {
		[PROOF_OTHER_HOST] = "the recording is from another host",
		[PROOF_GONE] = "nothing can be read at that path now",
		[PROOF_CHANGED] = "the file at that path is another now, or has changed",
	};

	for (enum proof proof = PROOF_OTHER_HOST; proof < NR_PROOFS; proof++) {
		g_autofree char *list = list_files(user, proof);

		if (list)
			profile_add_note(
				profile, NOTE_WARNING, NULL,
				"Code in %s has no names: perf kept no build ID of what ran, "
				"and %s. Record with 'perf record --buildid-mmap'.",
				list, reasons[proof]);
	}
}
