/* SPDX-License-Identifier: MIT */
/*
 * Finds the files that belong to a build. None is returned without its build ID or CRC checked.
 * Those of split DWARF have neither, so for them there are only paths to try.
 */
#ifndef SYMBOLS_DEBUG_SEARCH_H
#define SYMBOLS_DEBUG_SEARCH_H

#include "symbols/elf_file.h"

/* Folders laid out like /usr/lib/debug, with colons between. If set, it replaces that one. */
#define DEBUG_FOLDERS_VARIABLE "PROFCTL_DEBUG_DIRS"

struct debug_search;

struct debug_search *debug_search_new(void);

/* It then takes one more debug_search_free() to end it. */
struct debug_search *debug_search_ref(struct debug_search *search);

/* NULL is fine. */
void debug_search_free(struct debug_search *search);

typedef struct debug_search DebugSearch;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugSearch, debug_search_free)

/* Learns the build ID of this file, or of every file under this folder. */
bool debug_search_add_path(struct debug_search *search, const char *path, GError **error);

/* The file that ran, or a copy. @path is where it once was, or "". */
struct elf_file *debug_search_code(struct debug_search *search, const char *build_id,
				   const char *path);

/*
 * A file with DWARF or, failing that, with a symbol table. @code adds the places that its debuglink
 * names. Either it or @build_id may be NULL.
 */
struct elf_file *debug_search_debug(struct debug_search *search, const char *build_id,
				    const struct elf_file *code);

/* The file that dwz moved the common parts of @debug to, and which @debug calls @name. */
struct elf_file *debug_search_shared(struct debug_search *search, const char *build_id,
				     const struct elf_file *debug, const char *name);

/*
 * The files that exist where the .dwp package of @debug may be, the likeliest first. @code_path is
 * where the file that ran is or was.
 */
GPtrArray *debug_search_packages(const struct debug_search *search, const struct elf_file *debug,
				 const char *code_path);

/* The same for the .dwo file @name, which was compiled in @folder. That may be NULL. */
GPtrArray *debug_search_dwo(const struct debug_search *search, const struct elf_file *debug,
			    const char *code_path, const char *folder, const char *name);

/* The folder in which perf keeps copies of the files that it has recorded, for g_free(). */
char *debug_search_perf_cache(void);

/* Why debuginfod was given up on, or NULL. */
const GError *debug_search_server_error(const struct debug_search *search);

#endif
