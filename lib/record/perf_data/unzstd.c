// SPDX-License-Identifier: MIT
/* libzstd is loaded only for a file that needs it. */
#include "perf_data/unzstd.h"

#include <dlfcn.h>

#include <zstd.h>

#include "profile/wire.h"

#define ZSTD_SONAME "libzstd.so." G_STRINGIFY(ZSTD_VERSION_MAJOR)
#define CALL(unzstd, name, ...) (((typeof(name) *)dlsym((unzstd)->library, #name))(__VA_ARGS__))

struct unzstd {
	void *library;
	ZSTD_DStream *stream;
};

struct unzstd *unzstd_new(GError **error)
{
	struct unzstd unzstd = { .library = dlopen(ZSTD_SONAME, RTLD_LAZY | RTLD_NODELETE) };

	if (!unzstd.library) {
		error_fail(error, "it is compressed, and libzstd is not installed (%s)", dlerror());
		return NULL;
	}
	unzstd.stream = CALL(&unzstd, ZSTD_createDStream);
	if (unzstd.stream)
		return g_memdup2(&unzstd, sizeof(unzstd));
	dlclose(unzstd.library);
	error_fail(error, "out of memory");
	return NULL;
}

void unzstd_free(struct unzstd *unzstd)
{
	if (!unzstd)
		return;
	CALL(unzstd, ZSTD_freeDStream, unzstd->stream);
	dlclose(unzstd->library);
	g_free(unzstd);
}

ssize_t unzstd_run(struct unzstd *unzstd, struct cursor *piece, void *room, size_t size,
		   GError **error)
{
	ZSTD_inBuffer in = { .src = piece->at, .size = piece->left };
	ZSTD_outBuffer out = { .dst = room, .size = size };

	do {
		size_t result = CALL(unzstd, ZSTD_decompressStream, unzstd->stream, &out, &in);

		if (CALL(unzstd, ZSTD_isError, result)) {
			wire_damaged(error, "zstd: %s", CALL(unzstd, ZSTD_getErrorName, result));
			return -1;
		}
	} while (!out.pos && in.pos < in.size);
	cursor_take(piece, in.pos, 1);
	return (ssize_t)out.pos;
}
