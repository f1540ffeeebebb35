/* SPDX-License-Identifier: MIT */
/* Reaching the code that ran, and making sure that it is still that code. */
#ifndef CAPTURE_CODE_H
#define CAPTURE_CODE_H

#include <sys/stat.h>

#include "capture/dump.h"

/* What a source of ticks can tell about its code modules, beyond the dump. */
struct code_source {
	/* As PROFCTL_IOC_OPEN_MODULE. After -1 the file is looked for by its path. */
	int (*open)(uint32_t module, void *data);
	/* As PROFCTL_IOC_SYMBOL. */
	bool (*symbol)(struct profctl_symbol *symbol, void *data);
	void *data;
};

/*
 * Both return a descriptor for reading, or -1 with errno. ESTALE: the file is no longer the one
 * that ran, or the map is not that process's own.
 */
int code_open_file(const struct code_source *source, const struct code_module *module);
int code_open_perf_map(const struct code_source *source, const struct code_module *module);

/* In lower-case hexadecimal, for g_free(). NULL if none was recorded. */
char *code_build_id(const struct code_module *module);

/* For a path that a profiled program chose: -1 unless it is a regular file. */
int code_open_regular(const char *path, struct stat *status);

#endif
