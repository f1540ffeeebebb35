// SPDX-License-Identifier: MIT
#include "perf/code.h"

#include <fcntl.h>
#include <string.h>

#include "libprofctl/fail.h"
#include "perf/kallsyms.h"
#include "perf/procfs.h"
#include "symbols/symbols.h"
#include "unwind/compile.h"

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
	*codes = (struct codes){ .config = config,
				 .files = g_hash_table_new(hash_identity, is_same_identity) };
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
}

struct code *code_new(struct codes *codes, enum profctl_module_kind kind, const char *name,
		      const char *label)
{
	struct code *code = g_rc_box_new(struct code);

	*code = (struct code){
		.module.info = { .size = sizeof(code->module.info),
				 .id = ++codes->last_id,
				 .kind = kind,
				 .bucket = codes->config->bucket },
		.module.name = g_strdup(name),
		.codes = codes,
		.measured = perf_config_measures(codes->config, label ?: name),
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
	g_autofree char *folder = g_strdup_printf("/proc/%d/root/tmp", pid);
	struct profctl_module *info = &code->module.info;

	info->pid = pid;
	info->inner_pid = pid;
	info->uid = geteuid();
	info->ctime_ns = perf_realtime(started);
	procfs_describe_process(info);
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
	if (code->pin >= 0) {
		close(code->pin);
		code->codes->nr_pins--;
	}
	kallsyms_free(code->symbols);
	g_bytes_unref(code->table);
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
	if (codes->config->flags & PROFCTL_NO_PIN || codes->nr_pins == PROFCTL_MAX_PINS) {
		close(fd);
		return;
	}
	code->pin = fd;
	code->module.info.flags |= PROFCTL_MODULE_PINNED;
	codes->nr_pins++;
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

static int open_for_reading(struct code *code)
{
	const struct code_source source = { .open = open_for_source, .data = code };

	if (code->module.info.kind != PROFCTL_MODULE_FILE)
		return -1;
	return code_open_file(&source, &code->module);
}

void code_identify(struct code *code)
{
	struct profctl_module *info = &code->module.info;
	g_autofree char *digits = NULL;
	int fd;

	fd = open_for_reading(code);
	if (fd < 0)
		return;
	digits = build_id_read(fd);
	close(fd);
	if (!digits || strlen(digits) > 2 * sizeof(info->build_id))
		return;
	for (const char *pair = digits; *pair; pair += 2)
		info->build_id[info->build_id_size++] = g_ascii_xdigit_value(pair[0]) << 4 |
							g_ascii_xdigit_value(pair[1]);
}

static GBytes *compile(struct code *code)
{
	GBytes *table;
	int fd;

	if (code == code->codes->vdsos[false])
		return unwind_compile_vdso(NULL);
	fd = open_for_reading(code);
	if (fd < 0)
		return NULL;
	table = unwind_compile_file(fd, NULL);
	close(fd);
	return table;
}

const void *code_unwind_table(struct code *code)
{
	if (!code->has_table_compiled)
		code->table = compile(code);
	code->has_table_compiled = true;
	return code->table ? g_bytes_get_data(code->table, NULL) : NULL;
}
