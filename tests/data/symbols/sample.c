// SPDX-License-Identifier: MIT
/* Built in many ways by the tests of names, which find lines by the words in the comments. */
#include <stdlib.h>
#include <string.h>

volatile long sink;

/* The label gives the tests an address in the middle of the inlined code. */
static inline __attribute__((always_inline)) void inner(void)
{
	__asm__ volatile("in_inner: nop; nop; nop; nop; nop; nop; nop; nop"); /* inner's line */
}

static inline __attribute__((always_inline)) void middle(void)
{
	sink++;
	inner(); /* middle's line */
	sink++;
}

__attribute__((noinline)) void outer(void)
{
	sink--;
	middle(); /* outer's line */
	sink--;
}

int tiny_exported(void)
{
	return 1;
}

__attribute__((noinline, visibility("hidden"))) void hidden(void)
{
	for (int i = 0; i < 1000; i++)
		sink += i;
}

int main(int argc, char **argv)
{
	outer();
	hidden();
	if (strlen(argv[0]) > 4096)
		abort();
	return getenv("SAMPLE") != NULL;
}
