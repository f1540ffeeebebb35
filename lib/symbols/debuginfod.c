// SPDX-License-Identifier: MIT
/* libdebuginfod brings thirty libraries with it, so it is loaded only when there is a use for it. */
#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <elfutils/debuginfod.h>

#include "base/progress.h"

#define DECLARE_FROM(library, name) typeof(debuginfod_##name) *name = dlsym(library, "debuginfod_" #name)

static int show_progress(debuginfod_client *client, long done, long total)
{
	progress_update("Fetching debug information: %ld MiB", done >> 20);
	return 0;
}

/* Returns a descriptor or a negative errno. */
static int fetch(void *library, const char *build_id, enum debug_want want, char **path)
{
	DECLARE_FROM(library, begin);
	DECLARE_FROM(library, set_progressfn);
	DECLARE_FROM(library, find_debuginfo);
	DECLARE_FROM(library, find_executable);
	DECLARE_FROM(library, end);
	debuginfod_client *client = begin();
	int fd;

	if (!client)
		return -ENOMEM;
	set_progressfn(client, show_progress);
	if (want == WANT_CODE)
		fd = find_executable(client, (const unsigned char *)build_id, 0, path);
	else
		fd = find_debuginfo(client, (const unsigned char *)build_id, 0, path);
	end(client);
	return fd;
}

char *debuginfod_fetch(const char *build_id, enum debug_want want, GError **error)
{
	const char *urls = g_getenv(DEBUGINFOD_URLS_ENV_VAR);
	char *path = NULL;
	void *library;
	int fd;

	if (!urls || !urls[strspn(urls, " ")])
		return NULL;
	library = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY | RTLD_NODELETE);
	if (!library) {
		error_fail(error, "%s; install libdebuginfod", dlerror());
		return NULL;
	}
	fd = fetch(library, build_id, want, &path);
	dlclose(library);
	if (fd >= 0) {
		close(fd);
		return path;
	}
	if (fd != -ENOENT)
		error_fail(error, "%s; check " DEBUGINFOD_URLS_ENV_VAR, g_strerror(-fd));
	return NULL;
}
