// SPDX-License-Identifier: MIT
/* Reads any bytes as an optimisation record, of GCC or of Clang. GCC's need not be compressed. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "remarks/record.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Listings take a newline for the start of another remark. */
static void check_remarks(const GPtrArray *remarks)
{
	for (unsigned int i = 0; i < remarks->len; i++) {
		const struct remark *remark = remarks->pdata[i];

		if (!remark->at.line || (remark->kind == REMARK_INLINE && !remark->callee) ||
		    (remark->detail &&
		     (strchr(remark->detail, '\n') || !g_utf8_validate(remark->detail, -1, NULL))))
			abort();
		if (!record_path_fits(remark->at.file, remark->at.file))
			abort();
	}
}

static void check_function(void *symbol, void *function, void *unused)
{
	check_remarks(((struct record_function *)function)->remarks);
}

static void check_calls(void *line, void *calls, void *unused)
{
	check_remarks(calls);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("record", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autoptr(GError) error = NULL;
	g_autoptr(Record) record = NULL;

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	record = record_read(path, &error);
	close(fd);
	if (!record == !error)
		abort();
	if (record) {
		g_hash_table_foreach(record->functions, check_function, NULL);
		g_hash_table_foreach(record->calls, check_calls, NULL);
	}
	return 0;
}
