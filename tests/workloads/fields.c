// SPDX-License-Identifier: MIT
/*
 * Usage: fields SECONDS LOOP...
 *
 * Runs each loop for that much CPU time. All but the last two wait for one field of data that is
 * too large for the caches.
 */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT (1 << 19)
#define STEPS 100000
#define LOOP __attribute__((noinline))

struct node {
	long key;
	char name[56];
	struct node *next;
	long spare[7];
};

struct account {
	long id;
	char owner[64];
	long balance;
	long limit;
};

static struct node *nodes, *cursor;
static struct account accounts[COUNT];
static volatile unsigned long sink = 7;
static atomic_long counter;

static unsigned long after(unsigned long index)
{
	return (index * 1664525 + 1013904223) % COUNT;
}

static LOOP void chase(void)
{
	struct node *node = cursor;

	for (int i = 0; i < STEPS; i++)
		node = node->next;
	cursor = node;
}

static LOOP void lookup(void)
{
	unsigned long index = sink % COUNT;

	for (int i = 0; i < STEPS; i++)
		index = accounts[index].balance;
	sink = index;
}

static LOOP void divide(void)
{
	unsigned long number = sink | 1;

	for (int i = 0; i < STEPS; i++)
		number = -1UL / number | 1;
	sink = number;
}

static LOOP void count(void)
{
	for (int i = 0; i < STEPS; i++)
		atomic_fetch_add(&counter, 1);
}

static const struct {
	const char *name;
	void (*run)(void);
} loops[] = { { "chase", chase }, { "lookup", lookup }, { "divide", divide }, { "count", count } };

int main(int argc, char **argv)
{
	cursor = nodes = calloc(COUNT, sizeof(*nodes));
	if (argc < 3 || !nodes)
		return 2;
	for (unsigned long i = 0; i < COUNT; i++) {
		nodes[i].next = &nodes[after(i)];
		accounts[i].balance = (long)after(i);
	}
	for (int i = 2; i < argc; i++) {
		clock_t end = clock() + (clock_t)(atof(argv[1]) * CLOCKS_PER_SEC);

		for (size_t loop = 0; loop < sizeof(loops) / sizeof(*loops); loop++) {
			while (!strcmp(argv[i], loops[loop].name) && clock() < end)
				loops[loop].run();
		}
	}
	return 0;
}
