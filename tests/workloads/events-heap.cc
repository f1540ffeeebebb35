// SPDX-License-Identifier: MIT
/* Allocates known amounts: events-heap SCENE [ARGUMENT...] */
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <new>
#include <thread>
#include <vector>

#define KEPT extern "C" __attribute__((noipa))

static void *volatile sink;

struct alignas(64) line {
	char bytes[64];
};

KEPT void leak_malloc(void)
{
	for (int i = 0; i < 10; i++)
		sink = malloc(100);
}

KEPT void leak_calloc(void)
{
	sink = calloc(7, 300);
}

KEPT void leak_realloc(void)
{
	sink = malloc(10);
	sink = realloc(sink, 500000);
	sink = reallocarray(sink, 3, 1000);
}

KEPT void leak_aligned(void)
{
	void *block;

	if (!posix_memalign(&block, 64, 1000))
		sink = block;
	sink = aligned_alloc(256, 512);
	sink = memalign(32, 30);
	sink = valloc(4);
}

KEPT void leak_new(void)
{
	sink = new int[1000];
	sink = new long;
	sink = new (std::nothrow) char[50];
	sink = new line;
}

KEPT void tidy(void)
{
	for (int i = 0; i < 1000; i++) {
		sink = malloc(64);
		free(sink);
	}
}

KEPT void fail_to_grow(void)
{
	volatile size_t too_much = PTRDIFF_MAX;

	sink = malloc(77);
	if (realloc(sink, too_much))
		abort();
	try {
		sink = new char[too_much];
	} catch (const std::bad_alloc &) {
		puts("bad_alloc");
	}
}

KEPT void *take(size_t size)
{
	void *volatile block = malloc(size);

	return block;
}

KEPT void before_peak(void)
{
	sink = malloc(3000000);
	free(sink);
}

KEPT void at_peak(void)
{
	sink = malloc(4000000);
	free(sink);
}

KEPT void after_peak(void)
{
	sink = malloc(2000000);
	free(sink);
}

/* Frees in another order than it allocates, with many blocks live. */
KEPT void churn(long rounds, size_t live)
{
	std::vector<void *> blocks(live);
	uint64_t random = 1;

	for (long i = 0; i < rounds; i++) {
		random = random * 6364136223846793005 + 1;
		void *&slot = blocks[(random >> 33) % live];

		free(slot);
		slot = take(16 + i % 5 * 8);
	}
	for (void *block : blocks)
		free(block);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[1], "leak")) {
		leak_malloc();
		leak_calloc();
		leak_realloc();
		leak_aligned();
		leak_new();
		tidy();
		printf("stdio keeps a buffer\n");
	} else if (!strcmp(argv[1], "fail")) {
		fail_to_grow();
	} else if (!strcmp(argv[1], "peak")) {
		before_peak();
		void *held = take(1000000);

		at_peak();
		after_peak();
		free(held);
	} else if (!strcmp(argv[1], "churn")) {
		std::vector<std::thread> threads;

		for (int i = 0; i < atoi(argv[2]); i++)
			threads.emplace_back(churn, atol(argv[3]), atol(argv[4]));
		for (std::thread &thread : threads)
			thread.join();
	}
	return 0;
}
