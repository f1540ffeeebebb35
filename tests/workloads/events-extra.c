// SPDX-License-Identifier: MIT
/* A program with an allocator of its own or, with PLUGIN defined, a library that leaks. */
#include <stdlib.h>
#include <string.h>

static void *volatile sink;

#ifdef PLUGIN

static __attribute__((noipa)) void PLUGIN(void)
{
	sink = malloc(SIZE);
}

void run(void)
{
	PLUGIN();
}

#else

static char pool[1 << 20] __attribute__((aligned(16)));
static size_t used;

void *malloc(size_t size)
{
	void *block = pool + used;

	used += (size + 15) / 16 * 16;
	return used <= sizeof(pool) ? block : NULL;
}

void free(void *ptr)
{
}

int main(void)
{
	sink = strdup("text");
	return !sink;
}

#endif
