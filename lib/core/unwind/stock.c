// SPDX-License-Identifier: MIT
#include "unwind/stock.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unwind/compile.h"

struct stock {
	GHashTable *tables; /* by identify() */
};

struct search {
	const char *prefix;
	const char *path;
};

/* A file that has been written since is another. */
static char *identify(int fd)
{
	struct stat status;

	if (fstat(fd, &status))
		return NULL;
	return g_strdup_printf("%lx:%lx:%lx:%lx.%lx", status.st_dev, status.st_ino, status.st_size,
			       status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

void stock_add(struct stock *stock, int fd, GBytes *table)
{
	char *identity = table ? identify(fd) : NULL;

	if (identity)
		g_hash_table_insert(stock->tables, identity, table);
	else
		g_bytes_unref(table);
}

static void add_file(struct stock *stock, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	stock_add(stock, fd, unwind_compile_file(fd, NULL));
	close(fd);
}

static int match_library(struct dl_phdr_info *library, size_t size, void *data)
{
	const char *slash = strrchr(library->dlpi_name, '/');
	struct search *search = data;

	search->path = library->dlpi_name;
	return slash && g_str_has_prefix(slash + 1, search->prefix);
}

static void add_library(struct stock *stock, const char *prefix)
{
	struct search search = { .prefix = prefix };

	if (dl_iterate_phdr(match_library, &search))
		add_file(stock, search.path);
}

struct stock *stock_new(bool for_self)
{
	struct stock *stock = g_new(struct stock, 1);

	stock->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					      (GDestroyNotify)g_bytes_unref);
	add_library(stock, "libc.so");
	add_library(stock, "ld-linux");
	if (for_self) {
		add_file(stock, "/proc/self/exe");
		add_library(stock, "libglib-");
		add_library(stock, "libelf.");
		add_library(stock, "libdw.");
	}
	return stock;
}

void stock_free(struct stock *stock)
{
	if (!stock)
		return;
	g_hash_table_unref(stock->tables);
	g_free(stock);
}

GBytes *stock_take(struct stock *stock, int fd)
{
	g_autofree char *identity = stock ? identify(fd) : NULL;
	g_autofree void *key = NULL;
	void *table = NULL;

	if (identity)
		g_hash_table_steal_extended(stock->tables, identity, &key, &table);
	return table;
}
