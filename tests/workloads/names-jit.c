// SPDX-License-Identifier: MIT
/*
 * Usage: names-jit NAME [shared]
 *
 * Spins for 0.4 s in anonymous memory, which its perf map calls NAME. Prints the map's path.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "workloads/spin.h"

int main(int argc, char **argv)
{
	void *code = mmap(NULL, sizeof(count_down_code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  (argc > 2 ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS, -1, 0);
	void (*run)(unsigned int count) = code;
	char path[64];
	FILE *map;

	if (argc < 2 || code == MAP_FAILED)
		return 2;
	copy_code(code, count_down_code, sizeof(count_down_code));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map)
		err(1, "%s", path);
	fprintf(map, "%lx %zx %s\n", (unsigned long)code, sizeof(count_down_code), argv[1]);
	fclose(map);
	puts(path);
	SPIN_ON(argv[1], 400, run(2 * ROUNDS_PER_LAP));
	return 0;
}
