// SPDX-License-Identifier: MIT
/* libdebuginfod brings thirty libraries with it, so it is loaded only when there is a use for it. */
#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <elfutils/debuginfod.h>

#include "base/progress.h"

#define IMPORT(library, name) ((typeof(name) *)dlsym(library, #name))

static int show_progress(debuginfod_client *client, long done, long total)
{
	progress_update("Fetching debug information: %ld MiB", done >> 20);
	return progress_is_cancelled();
}

/* Returns a descriptor or a negative errno. */
static int fetch(void *library, const char *build_id, enum debug_want want, char **path)
{
	debuginfod_client *client = IMPORT(library, debuginfod_begin)();
	const unsigned char *text = (const unsigned char *)build_id;
	int fd;

	if (!client)
		return -ENOMEM;
	IMPORT(library, debuginfod_set_progressfn)(client, show_progress);
	if (want == WANT_CODE)
		fd = IMPORT(library, debuginfod_find_executable)(client, text, 0, path);
	else
		fd = IMPORT(library, debuginfod_find_debuginfo)(client, text, 0, path);
	IMPORT(library, debuginfod_end)(client);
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
	if (progress_is_cancelled())
		error_fail(error, "interrupted; 'profctl symbolize' tries again");
	else if (fd != -ENOENT)
		error_fail(error, "%s; check " DEBUGINFOD_URLS_ENV_VAR, g_strerror(-fd));
	return NULL;
}
