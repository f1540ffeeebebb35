// SPDX-License-Identifier: MIT
/* libzstd is loaded only for a file that needs it. liblzma is there anyway, for libdw. */
#include "base/decompress.h"

#include <dlfcn.h>

#include <lzma.h>
#include <zstd.h>

#define MAX_SIZE (4ULL << 30)
/* zlib cannot shrink data by much more than this, and real debug information is far from it. */
#define MAX_RATIO 1000
#define SIZE_AT_ANY_RATIO (16ULL << 20)
/* "xz -9" makes streams that need 65 MiB. */
#define MAX_XZ_MEMORY (128 << 20)
#define FIRST_XZ_ROOM (64 << 10)

#define ZSTD_SONAME "libzstd.so." G_STRINGIFY(ZSTD_VERSION_MAJOR)
#define IMPORT(library, name) ((typeof(name) *)dlsym(library, #name))

static uint64_t size_limit(size_t compressed_size)
{
	return CLAMP((uint64_t)compressed_size * MAX_RATIO, SIZE_AT_ANY_RATIO, MAX_SIZE);
}

bool decompress_check_size(uint64_t size, size_t compressed_size, GError **error)
{
	return size <= size_limit(compressed_size) ||
	       error_fail(error, "would grow past the limit of %u MiB for its %zu compressed bytes",
			  (unsigned int)(size_limit(compressed_size) >> 20), compressed_size);
}

static bool fail_for_memory(GError **error)
{
	return error_fail(error, "does not fit in memory");
}

static bool run_zstd(const void *data, size_t compressed_size, void *to, size_t size,
		     GError **error)
{
	void *library = dlopen(ZSTD_SONAME, RTLD_LAZY | RTLD_NODELETE);
	size_t result;

	if (!library)
		return error_fail(error, "needs libzstd, which is not installed (%s)", dlerror());
	result = IMPORT(library, ZSTD_decompress)(to, size, data, compressed_size);
	if (result != size)
		error_fail(error, "is damaged (zstd: %s)",
			   IMPORT(library, ZSTD_isError)(result) ?
				   IMPORT(library, ZSTD_getErrorName)(result) :
				   "it is shorter than its header says");
	dlclose(library);
	return result == size;
}

GBytes *decompress_zstd(const void *data, size_t compressed_size, uint64_t size, GError **error)
{
	g_autofree void *bytes = NULL;

	if (!decompress_check_size(size, compressed_size, error))
		return NULL;
	bytes = g_try_malloc(MAX(size, 1));
	if (!bytes) {
		fail_for_memory(error);
		return NULL;
	}
	if (!run_zstd(data, compressed_size, bytes, size, error))
		return NULL;
	return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

/* A stream tells its size only at its end, so the room is doubled, up to a byte past the limit. */
static bool run_xz(lzma_stream *stream, uint8_t **bytes, GError **error)
{
	size_t compressed_size = stream->avail_in;
	lzma_ret result = lzma_stream_decoder(stream, MAX_XZ_MEMORY, LZMA_CONCATENATED);

	while (result == LZMA_OK) {
		size_t room = CLAMP(2 * stream->total_out, FIRST_XZ_ROOM,
				    size_limit(compressed_size) + 1);
		uint8_t *larger = g_try_realloc(*bytes, room);

		if (!larger)
			return fail_for_memory(error);
		*bytes = larger;
		stream->next_out = larger + stream->total_out;
		stream->avail_out = room - stream->total_out;
		result = lzma_code(stream, LZMA_FINISH);
		if (!decompress_check_size(stream->total_out, compressed_size, error))
			return false;
	}
	if (result == LZMA_MEM_ERROR)
		return fail_for_memory(error);
	if (result == LZMA_MEMLIMIT_ERROR)
		return error_fail(error, "has an xz dictionary past the limit of %u MiB",
				  MAX_XZ_MEMORY >> 20);
	return result == LZMA_STREAM_END ||
	       error_fail(error, "is damaged (it is no whole xz stream)");
}

GBytes *decompress_xz(const void *data, size_t compressed_size, GError **error)
{
	lzma_stream stream = { .next_in = data, .avail_in = compressed_size };
	g_autofree uint8_t *bytes = NULL;
	bool done = run_xz(&stream, &bytes, error);
	size_t size = stream.total_out;

	lzma_end(&stream);
	return done ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}
