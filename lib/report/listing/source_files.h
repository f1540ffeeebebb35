/* SPDX-License-Identifier: MIT */
/* The source files that a profile names, read from where they are now. */
#ifndef LISTING_SOURCE_FILES_H
#define LISTING_SOURCE_FILES_H

#include <stdint.h>

#include "base/error.h"

struct source_file {
	char *path; /* where it was looked for */
	GError *error; /* why it could not be read; it then has no lines */
	uint64_t modified_ns;
	char *text;
	GPtrArray *lines; /* into @text */
};

struct source_files;

/* Each of @maps, which may be NULL and must outlive the result, is "OLD=NEW". */
struct source_files *source_files_new(char *const *maps);

/* NULL is fine. */
void source_files_free(struct source_files *files);

/* Where a file or folder is now, if it is anywhere. The caller frees it. */
char *source_files_locate(const struct source_files *files, const char *recorded_path);

/* Never NULL. It lasts as long as @files. */
const struct source_file *source_files_get(struct source_files *files, const char *recorded_path);

/* Whether it was read, and is named like source code once links have been followed. */
bool source_file_is_code(const struct source_file *file);

/* Line @number, from 1, with tabs expanded. NULL if there is none. The caller frees it. */
char *source_file_line(const struct source_file *file, uint32_t number);

#endif
