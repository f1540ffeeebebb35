// SPDX-License-Identifier: MIT
#include "operands/operands.h"
#include "perf/code.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "capture/table_cache.h"
#include "kmod/policy.h"
#include "languages/languages.h"
#include "libprofctl/fail.h"
#include "perf/kallsyms.h"
#include "perf/procfs.h"
#include "symbols/symbols.h"
#include "unwind/compile.h"
#include "unwind/height.h"

#define MAX_COPIED_BYTES (64 << 20)

static guint hash_identity(const void *key)
{
	const uint64_t *identity = key;

	return identity[0] * 31 + identity[1];
}

static gboolean is_same_identity(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(((struct code *)NULL)->identity));
}

void codes_init(struct codes *codes, const struct perf_config *config)
{
	*codes = (struct codes){
		.config = config,
		.pinned = g_hash_table_new(NULL, NULL),
		.room_for_copies = MIN(config->memory / 2, MAX_COPIED_BYTES),
		.files = g_hash_table_new(hash_identity, is_same_identity),
	};
	g_mutex_init(&codes->pin_lock);
	for (uint32_t i = 0; i < config->options->init.nr_ranges; i++) {
		const struct profctl_range *range = &config->options->ranges[i];
		struct code *code = code_new(codes, PROFCTL_MODULE_RANGE, "", NULL);

		code->measured = true;
		code->module.info.low = range->low;
		code->module.info.length = range->high - range->low;
		code->module.info.bucket = range->bucket ?: config->bucket;
		codes->ranges[i] = code;
	}
}

void codes_destroy(struct codes *codes)
{
	for (size_t i = 0; i < G_N_ELEMENTS(codes->ranges); i++)
		code_unref(codes->ranges[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(codes->vdsos); i++)
		code_unref(codes->vdsos[i]);
	g_hash_table_unref(codes->files);
	g_hash_table_unref(codes->pinned);
	g_mutex_clear(&codes->pin_lock);
}

struct code *code_new(struct codes *codes, enum profctl_module_kind kind, const char *name,
		      const char *label)
{
	const struct profctl_options *options = codes->config->options;
	struct code *code = g_rc_box_new(struct code);

	*code = (struct code){
		.module.info = { .size = sizeof(code->module.info),
				 .id = ++codes->last_id,
				 .kind = kind,
				 .bucket = codes->config->bucket },
		.module.name = g_strdup(name),
		.codes = codes,
		.measured = profctl_policy_measures(options->only, options->init.only_size,
						    label ?: name),
		.pin = -1,
	};
	return code;
}

struct code *code_of_vdso(struct codes *codes, bool compat)
{
	struct code **vdso = &codes->vdsos[compat];

	if (!*vdso) {
		*vdso = code_new(codes, PROFCTL_MODULE_VDSO, "", "[vdso]");
		(*vdso)->module.info.flags = compat ? PROFCTL_MODULE_COMPAT : 0;
	}
	return code_ref(*vdso);
}

struct code *code_of_anonymous(struct codes *codes, pid_t pid, const char *comm, uint64_t started)
{
	struct code *code = code_new(codes, PROFCTL_MODULE_ANON, comm, "[anon]");
	struct profctl_module *info = &code->module.info;
	g_autofree char *folder = NULL;

	info->pid = pid;
	info->inner_pid = pid;
	info->uid = geteuid();
	code->started = started;
	if (codes->history)
		return code;
	info->ctime_ns = clock_convert(started, CLOCK_MONOTONIC, CLOCK_REALTIME);
	procfs_describe_process(info);
	folder = g_strdup_printf("/proc/%d/root/tmp", pid);
	code_pin(code, open(folder, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	return code;
}

struct code *code_ref(struct code *code)
{
	return g_rc_box_acquire(code);
}

static void clear(void *data)
{
	struct code *code = data;

	if (g_hash_table_lookup(code->codes->files, code->identity) == code)
		g_hash_table_remove(code->codes->files, code->identity);
	if (g_hash_table_remove(code->codes->pinned, code))
		close(code->pin);
	if (code->is_copied)
		code->codes->room_for_copies += code->module.info.length;
	g_clear_pointer(&code->heights, g_hash_table_unref);
	kallsyms_free(code->symbols);
	g_bytes_unref(code->table);
	g_bytes_unref(code->recipe);
	g_bytes_unref(code->operands);
	g_free((char *)code->module.name);
}

void code_unref(struct code *code)
{
	if (code)
		g_rc_box_release_full(code, clear);
}

void code_pin(struct code *code, int fd)
{
	struct codes *codes = code->codes;

	if (fd < 0)
		return;
	if (codes->config->flags & PROFCTL_NO_PIN ||
	    g_hash_table_size(codes->pinned) == PROFCTL_MAX_PINS) {
		close(fd);
		return;
	}
	code->pin = fd;
	code->module.info.flags |= PROFCTL_MODULE_PINNED;
	g_hash_table_add(codes->pinned, code);
}

int code_open(const struct code *code)
{
	g_autofree char *map = NULL;

	if (code->pin < 0)
		return fail_with(ENODATA);
	if (code->module.info.kind == PROFCTL_MODULE_FILE)
		return fcntl(code->pin, F_DUPFD_CLOEXEC, 0);
	map = g_strdup_printf("perf-%u.map", code->module.info.inner_pid);
	return openat(code->pin, map, O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

static int open_for_source(uint32_t module, void *data)
{
	return code_open(data);
}

int code_open_for_reading(struct code *code)
{
	const struct code_source source = { .open = open_for_source, .data = code };

	if (code->module.info.kind != PROFCTL_MODULE_FILE)
		return -1;
	return code_open_file(&source, &code->module);
}

/* Without a build ID, code_open_file() knows a file by its inode and time, so these must agree. */
static bool adopt_copy(struct code *code, int file, int copy)
{
	struct stat status;

	if (fstat(file, &status) ||
	    futimens(copy, (struct timespec[]){ status.st_atim, status.st_mtim }) ||
	    fstat(copy, &status))
		return false;
	code->module.info.inode = status.st_ino;
	return true;
}

/* Returns a descriptor of the copy, or -1. */
static int copy_to_memory(struct code *code)
{
	uint64_t left = code->module.info.length;
	struct rlimit limit;
	ssize_t count = 1;
	int file, copy;

	/* Even in memory, a file that passes ulimit -f raises SIGXFSZ. */
	if (left > code->codes->room_for_copies || getrlimit(RLIMIT_FSIZE, &limit) ||
	    left > limit.rlim_cur)
		return -1;
	file = code_open_for_reading(code);
	if (file < 0)
		return -1;
	copy = memfd_create("profctl-copy", MFD_CLOEXEC);
	while (left && count > 0) {
		count = sendfile(copy, file, NULL, left);
		left -= MAX(count, 0);
	}
	if (left || !adopt_copy(code, file, copy)) {
		close(copy);
		copy = -1;
	}
	close(file);
	return copy;
}

static bool is_on_mount_of(const struct statx *file, const char *path)
{
	struct statx other;

	return !statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_MNT_ID, &other) &&
	       other.stx_mask & STATX_MNT_ID && other.stx_mnt_id == file->stx_mnt_id;
}

/* This process keeps the mounts of its root and its working folder busy in any case. */
static bool pin_does_harm(const struct code *code)
{
	struct statx file;

	return statx(code->pin, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_NLINK | STATX_MNT_ID,
		     &file) ||
	       !file.stx_nlink || !(is_on_mount_of(&file, "/") || is_on_mount_of(&file, "."));
}

/* Returns whether the code module is left without a pin. */
static gboolean release_pin(void *key, void *value, void *unused)
{
	struct code *code = key;
	int copy;

	if (code->module.info.kind != PROFCTL_MODULE_FILE || code->nr_regions || code->is_copied ||
	    !pin_does_harm(code))
		return false;
	copy = copy_to_memory(code);
	close(code->pin);
	code->pin = copy;
	if (copy < 0)
		return true;
	code->is_copied = true;
	code->codes->room_for_copies -= code->module.info.length;
	return false;
}

void codes_release_pins(struct codes *codes)
{
	if (!g_mutex_trylock(&codes->pin_lock))
		return;
	g_hash_table_foreach_remove(codes->pinned, release_pin, NULL);
	g_mutex_unlock(&codes->pin_lock);
}

void code_set_build_id(struct code *code, const char *digits)
{
	struct profctl_module *info = &code->module.info;

	info->build_id_size = 0;
	if (!digits || strlen(digits) > 2 * sizeof(info->build_id))
		return;
	for (const char *pair = digits; *pair; pair += 2)
		info->build_id[info->build_id_size++] = g_ascii_xdigit_value(pair[0]) << 4 |
							g_ascii_xdigit_value(pair[1]);
}

void code_identify(struct code *code)
{
	int fd = code_open_for_reading(code);
	g_autofree char *digits = NULL;

	if (fd < 0)
		return;
	digits = build_id_read(fd);
	close(fd);
	code_set_build_id(code, digits);
}

bool code_is_runtime(struct code *code)
{
	int fd = code->has_been_examined ? -1 : code_open_for_reading(code);

	code->has_been_examined = true;
	if (fd >= 0) {
		code->is_runtime = languages_recognize(fd, NULL);
		close(fd);
	}
	return code->is_runtime;
}

static void compile(struct code *code)
{
	bool takes_recipes = code->codes->config->flags & PROFCTL_RECIPES;
	const struct code_history *history = code->codes->history;
	int fd;

	if (history) {
		code->table = history->unwind_table(code, history->data);
		return;
	}
	if (code == code->codes->vdsos[false])
		code->table = unwind_compile_vdso(NULL);
	if (code->module.info.kind == PROFCTL_MODULE_ANON && takes_recipes)
		code->recipe = languages_recipe_of_process((pid_t)code->module.info.pid);
	fd = code_open_for_reading(code);
	if (fd < 0)
		return;
	code->table = table_cache_get(fd);
	if (takes_recipes)
		code->recipe = languages_recipe_of_file(fd);
	close(fd);
}

const void *code_unwind_table(struct code *code)
{
	if (!g_atomic_int_get(&code->has_table_compiled)) {
		compile(code);
		g_atomic_int_set(&code->has_table_compiled, true);
	}
	return code->table ? g_bytes_get_data(code->table, NULL) : NULL;
}

GBytes *code_operands(struct code *code)
{
	int fd = code->operands ? -1 : code_open_for_reading(code);

	if (fd >= 0) {
		code->operands = operands_compile(fd);
		close(fd);
	}
	code->operands = code->operands ?: g_bytes_new(NULL, 0);
	return code->operands;
}

int32_t code_frame_height(struct code *code, uint64_t offset)
{
	void *height = NULL;
	int fd;

	code->heights = code->heights ?: g_hash_table_new(NULL, NULL);
	if (g_hash_table_lookup_extended(code->heights, GSIZE_TO_POINTER(offset), NULL, &height))
		return GPOINTER_TO_INT(height);
	fd = code_open_for_reading(code);
	if (fd >= 0) {
		height = GINT_TO_POINTER(unwind_find_height(fd, offset));
		close(fd);
	}
	g_hash_table_insert(code->heights, GSIZE_TO_POINTER(offset), height);
	return GPOINTER_TO_INT(height);
}
