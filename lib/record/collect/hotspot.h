/* SPDX-License-Identifier: MIT */
/* A running HotSpot JVM, and its attach mechanism. It may be another user's, or in a container. */
#ifndef COLLECT_HOTSPOT_H
#define COLLECT_HOTSPOT_H

#include <sys/types.h>

#include "base/error.h"

/* HotSpot ignores TMPDIR. */
#define HOTSPOT_TMP "/tmp"

struct hotspot;

/* On its command line or in its environment. An option in a file is not seen. */
bool hotspot_was_given(pid_t pid, const char *option);

/* Fails unless @pid is such a JVM and will take an agent. It does nothing to the process. */
struct hotspot *hotspot_open(pid_t pid, GError **error);
void hotspot_close(struct hotspot *jvm);

typedef struct hotspot Hotspot;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Hotspot, hotspot_close)

/* A new file in its HOTSPOT_TMP, for its user alone, until hotspot_close(). -1 on failure. */
int hotspot_create_file(struct hotspot *jvm, const char *name, GError **error);

/* Has it load the library at its own @path. Returns its answer, for g_free(), or NULL. */
char *hotspot_load_agent(struct hotspot *jvm, const char *path, const char *options,
			 GError **error);

#endif
