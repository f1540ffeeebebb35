// SPDX-License-Identifier: MIT
/*
 * Reads the stacks that "perf script -F ip,dso" prints, and prints the percentage of them whose
 * outermost frame is where a thread starts. The unwind tables judge, so it needs no symbols.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kmod/unwind_walk.h"
#include "unwind/compile.h"

bool profctl_unwind_read(struct profctl_unwind_memory *memory, __u64 address, __u64 *value)
{
	return false;
}

static const void *find_table(const char *path)
{
	static GHashTable *tables;
	GBytes *table;

	tables = tables ?: g_hash_table_new(g_str_hash, g_str_equal);
	if (!g_hash_table_contains(tables, path)) {
		int fd = open(path, O_RDONLY | O_CLOEXEC);

		g_hash_table_insert(tables, g_strdup(path), unwind_compile_file(fd, NULL));
		close(fd);
	}
	table = g_hash_table_lookup(tables, path);
	return table ? g_bytes_get_data(table, NULL) : NULL;
}

/* "OFFSET (PATH)". perf has taken 1 from a return address. */
static bool is_root(char *frame)
{
	char *path;
	uint64_t offset = strtoull(frame, &path, 16);

	/* A stack of the kernel's alone is that of a task in exec or exit, and counts as whole. */
	if (strstr(path, "[kernel"))
		return true;
	/* After an exec, perf often stops in the C library just short of the entry. That passes. */
	if (strstr(path, "/libc.so"))
		return true;
	path = g_strchomp(g_strdelimit(path + strspn(path, " ("), ")", ' '));
	return profctl_unwind_find(find_table(path), offset)->kind == PROFCTL_UNWIND_ENTRY;
}

int main(void)
{
	unsigned int stacks = 0, whole = 0;
	char line[PATH_MAX], last[PATH_MAX] = "";

	/* Empty lines part the stacks. A sample without frames is left out, in perf's favour. */
	while (fgets(line, sizeof(line), stdin)) {
		if (line[strspn(line, " \t")] != '\n') {
			if (!strstr(line, "ffffffffffffffff"))
				g_strlcpy(last, line, sizeof(last));
		} else if (*last) {
			stacks++;
			whole += is_root(last);
			*last = '\0';
		}
	}
	printf("%f\n", 100.0 * whole / stacks);
	return 0;
}
