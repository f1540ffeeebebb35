// SPDX-License-Identifier: MIT
#include "symbols/binary_cache.h"

#include <sys/stat.h>

struct cached_binary {
	struct binary *binary;
	unsigned int idle_rounds;
};

/* By identify(). NULL while the cache is off. */
static GHashTable *cache;

static void cached_binary_free(void *data)
{
	binary_free(((struct cached_binary *)data)->binary);
	g_free(data);
}

void binary_cache_start(void)
{
	cache = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, cached_binary_free);
}

/* A build ID would not do: a stripped copy has the same, and some files have none. */
static char *identify(const struct elf_file *file)
{
	struct stat status;

	if (fstat(file->fd, &status))
		return NULL;
	return g_strdup_printf("%lx %lx %lx %lx.%lx %s", status.st_dev, status.st_ino,
			       status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
			       file->build_id ?: "");
}

struct binary *binary_cache_get(struct elf_file *file, struct debug_search *search)
{
	g_autofree char *key = cache ? identify(file) : NULL;
	struct cached_binary *cached;

	if (!key)
		return binary_new(file, search);
	cached = g_hash_table_lookup(cache, key);
	if (cached) {
		elf_file_close(file);
	} else {
		cached = g_new(struct cached_binary, 1);
		cached->binary = binary_new(file, search);
		g_hash_table_insert(cache, g_steal_pointer(&key), cached);
	}
	cached->idle_rounds = 0;
	return binary_ref(cached->binary);
}

static gboolean has_expired(void *key, void *cached, void *rounds)
{
	return ((struct cached_binary *)cached)->idle_rounds++ >= *(unsigned int *)rounds;
}

void binary_cache_sweep(unsigned int rounds)
{
	if (cache)
		g_hash_table_foreach_remove(cache, has_expired, &rounds);
}

void binary_cache_stop(void)
{
	g_clear_pointer(&cache, g_hash_table_unref);
}
