/* SPDX-License-Identifier: MIT */
/*
 * Gives names to the locations of a profile, one mapping at a time. Each call fills in the lines,
 * address and function bounds of all the mapping's locations, and raises mapping->names.
 *
 * None of them fails: code that cannot be named stays as it was, and where the user can do
 * something about that, the profile gets a note. Descriptors stay the caller's, and must be open
 * for reading (not O_PATH).
 */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "profile/profile.h"

struct symbolizer;

/* Make it once the profile has all its locations: later ones are not named. */
struct symbolizer *symbolizer_new(struct profile *profile);

/* NULL is fine. */
void symbolizer_free(struct symbolizer *symbolizer);

typedef struct symbolizer Symbolizer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbolizer, symbolizer_free)

/* Those that are somewhere in particular, by offset. NULL if there are none. */
GPtrArray *symbolizer_locations(struct symbolizer *symbolizer, const struct mapping *mapping);

/* Also looks in this file, or anywhere under this folder, for files with the right build ID. */
bool symbolizer_add_debug_path(struct symbolizer *symbolizer, const char *path, GError **error);

/*
 * From the file that ran, and its debug file. If the mapping has a build ID and the file has
 * another, the file is not used, and this is symbolizer_name_build_id().
 */
void symbolizer_name_file(struct symbolizer *symbolizer, struct mapping *mapping, int fd);

/*
 * For a file that is stale or out of reach: from whatever has the mapping's build ID, at its path,
 * in the debug folders or on a debuginfod server. Also for a vDSO that is not this process's.
 */
void symbolizer_name_build_id(struct symbolizer *symbolizer, struct mapping *mapping);

/* From this process's vDSO. The one of 32-bit programs (mapping->compat) is left alone. */
void symbolizer_name_vdso(struct symbolizer *symbolizer, struct mapping *mapping);

/* From a /tmp/perf-PID.map. That it is this process's own is for the caller to check. */
void symbolizer_name_perf_map(struct symbolizer *symbolizer, struct mapping *mapping, int fd);

/* As PROFCTL_IOC_SYMBOL: takes @symbol->offset; sets it, @length and @name. False if none. */
typedef bool (*kernel_symbol_fn)(struct profctl_symbol *symbol, void *data);

/* For the kernel or a kernel module. @lookup is called about once for each function. */
void symbolizer_name_kernel(struct symbolizer *symbolizer, struct mapping *mapping,
			    kernel_symbol_fn lookup, void *data);

/* For code that the kernel generated, which is all one function: that of the mapping's path. */
void symbolizer_name_kernel_jit(struct symbolizer *symbolizer, struct mapping *mapping);

/* Call it last. Adds the hints on how to get the names that are still missing. */
void symbolizer_finish(struct symbolizer *symbolizer);

/* In lower-case hexadecimal, for g_free(). NULL if the file has none, or is not ELF. */
char *build_id_read(int fd);

#endif
