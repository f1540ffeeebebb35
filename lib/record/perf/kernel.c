// SPDX-License-Identifier: MIT
/* No record tells of a kernel module's loading, so the list is read again after its ticks. */
#include "perf/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "perf/kallsyms.h"

/* NAME SIZE USERS HOLDERS STATE ADDRESS */
enum {
	FIELD_NAME = 0,
	FIELD_SIZE = 1,
	FIELD_ADDRESS = 5
};

struct kernel_module {
	struct code *code;
	/* Of its folder in /sys/module, which tells one loading from the next. */
	ino_t inode;
	/* It was certainly loaded between these two times. */
	uint64_t since, until;
	bool has_symbols;
};

static void free_module(void *data)
{
	struct kernel_module *module = data;

	code_unref(module->code);
	g_free(module);
}

static void note_module(struct kernel *kernel, char **fields, uint64_t now)
{
	g_autofree char *folder = g_strconcat("/sys/module/", fields[FIELD_NAME], NULL);
	uint64_t base = strtoull(fields[FIELD_ADDRESS], NULL, 16);
	struct kernel_module *module;
	struct stat status;

	if (!base || stat(folder, &status))
		return;
	for (size_t i = 0; i < kernel->modules->len; i++) {
		module = kernel->modules->pdata[i];
		if (module->inode == status.st_ino && module->code->symbols->base == base) {
			module->until = now;
			return;
		}
	}
	module = g_new(struct kernel_module, 1);
	*module = (struct kernel_module){
		.code = code_new(kernel->codes, PROFCTL_MODULE_KMOD, fields[FIELD_NAME], NULL),
		.inode = status.st_ino,
		.since = clock_ns(CLOCK_MONOTONIC),
		.until = now,
	};
	module->code->symbols = kallsyms_new(base, strtoul(fields[FIELD_SIZE], NULL, 10));
	g_ptr_array_add(kernel->modules, module);
}

/* A module that came and went between two listings has still sent its uevents. */
static void count_uevents(struct kernel *kernel)
{
	g_autofree char *text = NULL;
	uint64_t count = 0;

	if (g_file_get_contents("/sys/kernel/uevent_seqnum", &text, NULL, NULL))
		count = strtoull(text, NULL, 10);
	if (count != kernel->uevents)
		kernel->quiet_since = clock_ns(CLOCK_MONOTONIC);
	kernel->uevents = count;
}

static void list_modules(struct kernel *kernel)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;

	/* Those that were gone last time can have no more ticks on their way. */
	for (guint i = kernel->modules->len; i--;) {
		if (((struct kernel_module *)kernel->modules->pdata[i])->until < kernel->listed)
			g_ptr_array_remove_index_fast(kernel->modules, i);
	}
	kernel->listed = clock_ns(CLOCK_MONOTONIC);
	count_uevents(kernel);
	if (!g_file_get_contents("/proc/modules", &text, NULL, NULL))
		return;
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, " ", -1);

		if (g_strv_length(fields) > FIELD_ADDRESS)
			note_module(kernel, fields, kernel->listed);
	}
}

void kernel_init(struct kernel *kernel, struct codes *codes)
{
	*kernel = (struct kernel){
		.codes = codes,
		.unnamed = code_new(codes, PROFCTL_MODULE_KERNEL_JIT, "", "[kernel]"),
		.addresses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.modules = g_ptr_array_new_with_free_func(free_module),
	};
	kernel->unnamed->module.info.bucket = 0;
	list_modules(kernel);
}

void kernel_destroy(struct kernel *kernel)
{
	g_hash_table_unref(kernel->addresses);
	g_ptr_array_unref(kernel->modules);
	kernel_jit_destroy(&kernel->jit);
	code_unref(kernel->unnamed);
	code_unref(kernel->image);
}

struct code *kernel_image(struct kernel *kernel)
{
	if (!kernel->image) {
		kernel->image = code_new(kernel->codes, PROFCTL_MODULE_KERNEL, "", "[kernel]");
		kernel->image->symbols = kallsyms_read_image(KALLSYMS_PATH);
		if (!kernel->image->symbols)
			kernel->image->module.info.bucket = 0;
	}
	return kernel->image;
}

bool kernel_has_symbols(struct kernel *kernel)
{
	return kernel_image(kernel)->symbols;
}

/* The file is long, so one reading serves all modules. */
static void read_module_symbols(struct kernel *kernel)
{
	g_autoptr(GHashTable) tables = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < kernel->modules->len; i++) {
		struct kernel_module *module = kernel->modules->pdata[i];

		if (!module->has_symbols && module->until == kernel->listed)
			g_hash_table_insert(tables, (char *)module->code->module.name,
					    module->code->symbols);
		module->has_symbols = true;
	}
	kallsyms_read_modules(tables);
}

struct code *kernel_find(struct kernel *kernel, uint64_t address, uint64_t time)
{
	struct code *generated;

	if (!kernel_has_symbols(kernel) || kallsyms_holds(kernel->image->symbols, address))
		return kernel->image;
	generated = kernel_jit_find(&kernel->jit, address, time);
	if (generated)
		return generated;
	if (time > kernel->listed)
		list_modules(kernel);
	for (size_t i = 0; i < kernel->modules->len; i++) {
		struct kernel_module *module = kernel->modules->pdata[i];

		/* Until its symbols are read, a module's size includes its data. */
		if (!module->has_symbols && kallsyms_holds(module->code->symbols, address))
			read_module_symbols(kernel);
		if (kallsyms_holds(module->code->symbols, address) && module->since <= time &&
		    time <= module->until)
			return module->code;
	}
	kernel_jit_complete(&kernel->jit);
	return time >= kernel->quiet_since ? kernel->unnamed : NULL;
}

const struct kallsyms *kernel_symbols_of(struct kernel *kernel, const char *module_name)
{
	if (!*module_name)
		return kernel_image(kernel)->symbols;
	for (size_t i = 0; i < kernel->modules->len; i++) {
		struct kernel_module *module = kernel->modules->pdata[i];

		if (module->until != kernel->listed ||
		    strcmp(module->code->module.name, module_name))
			continue;
		if (!module->has_symbols)
			read_module_symbols(kernel);
		return module->code->symbols;
	}
	return NULL;
}

uint64_t kernel_address_of(struct kernel *kernel, const char *symbol)
{
	char name[PROFCTL_SYMBOL_SIZE], module_name[PROFCTL_SYMBOL_SIZE] = "";
	void *known = g_hash_table_lookup(kernel->addresses, symbol);
	const struct kallsyms *symbols;
	unsigned int offset, size;
	uint64_t start;

	if (known)
		return (uintptr_t)known;
	/* NOLINTNEXTLINE(cert-err34-c) */
	if (sscanf(symbol, "%511[^+]+%x/%x [%511[^]]", name, &offset, &size, module_name) < 3)
		return 0;
	symbols = kernel_symbols_of(kernel, module_name);
	start = symbols ? kallsyms_address_of(symbols, name, size) : 0;
	if (!start)
		return 0;
	/* A module may be loaded anew. */
	if (!*module_name)
		g_hash_table_insert(kernel->addresses, g_strdup(symbol),
				    GSIZE_TO_POINTER(start + offset));
	return start + offset;
}
