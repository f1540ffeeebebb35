// SPDX-License-Identifier: MIT
/*
 * Ways to reach a field. A comment that starts with "=" names a function and all the fields that
 * it accesses, each as TYPE:FIELD. The program is never run.
 */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define CASE __attribute__((noinline))

struct point {
	double x, y;
};

struct node {
	int key;
	struct node *next;
	char name[48];
	long weight;
	struct point at;
	short counts[20];
	struct point *corner;
	double *samples;
	char last;
};

typedef struct {
	long a, b, c, d, e, f, g;
} seven;

struct flags {
	unsigned int ready : 1;
	unsigned int level : 4;
	unsigned int kind : 3;
	unsigned int count : 12;
	char mark;
	uint64_t wide : 40;
};

struct variant {
	char tag;
	union {
		long whole;
		short half;
	} u;
	union {
		int number;
		float real;
	};
};

struct message {
	long length;
	int words[];
};

struct link {
	struct link *after;
};

struct item {
	long price, stock;
	struct link link;
};

struct node nodes[1000], *head;
int evens[4096], odds[4096];
long total;
__thread long per_thread;

/* The compiler must take it that anything may have been read or changed. */
#define ESCAPE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* = chase node:next node:weight */
CASE long chase(const struct node *node)
{
	long sum = 0;

	for (; node; node = node->next)
		sum += node->weight;
	return sum;
}

/* = hop node:next node:corner point:y */
CASE double hop(const struct node *node)
{
	return node->next->next->corner->y;
}

/* = stride node:weight */
CASE long stride(const struct node *array, size_t count)
{
	long sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += array[i].weight;
	return sum;
}

/* = gather seven:f int:order[] */
CASE long gather(const seven *array, const int *order, int count)
{
	long sum = 0;

	for (int i = 0; i < count; i++)
		sum += array[order[i]].f;
	return sum;
}

/* = nested node:at.y node:counts[] */
CASE double nested(const struct node *node, int i)
{
	return node->at.y * node->counts[i];
}

/* = behind node:samples double:node.samples[] */
CASE double behind(const struct node *node, long i)
{
	return node->samples[i];
}

/* = global node:key long:total */
CASE void global(void)
{
	for (int i = 0; i < 1000; i++)
		total += nodes[i].key;
}

/* = indexed int:odds[] node:last */
CASE int indexed(long i)
{
	return odds[i] + nodes[i].last;
}

/* = from_global node*:head node:key */
CASE int from_global(void)
{
	return head->key;
}

/* = local long:per_thread */
CASE long local(void)
{
	return per_thread;
}

/* = on_stack node:weight int:table[] */
CASE long on_stack(int i)
{
	struct node node;
	int table[64];

	ESCAPE(&node);
	ESCAPE(table);
	return node.weight + table[i];
}

/* = aligned point:y */
CASE double aligned(void)
{
	struct point point __attribute__((aligned(128)));

	ESCAPE(&point);
	return point.y;
}

static inline long weigh(const void *opaque)
{
	const struct node *node = opaque;

	return node->weight;
}

/* = inlined node:weight */
CASE long inlined(const void *opaque)
{
	return 3 * weigh(opaque);
}

/* = level flags:level */
CASE int level(const struct flags *flags)
{
	return flags->level;
}

/* = count flags:count */
CASE int count(const struct flags *flags)
{
	return flags->count;
}

/* = in_union variant:u.whole variant:number|real */
CASE long in_union(const struct variant *a, const struct variant *b)
{
	return a->u.whole + b->number;
}

/* = flexible message:words[] */
CASE int flexible(const struct message *message, long i)
{
	return message->words[i + 3];
}

/* = cases node:key node:weight node:last node:next node:at.x node:counts[] */
CASE long cases(const struct node *node, int which)
{
	switch (which) {
	case 0:
		return node->key;
	case 1:
		return node->weight;
	case 2:
		return node->last;
	case 3:
		return (long)node->next;
	case 4:
		return (long)node->at.x;
	case 5:
		return node->counts[7];
	}
	return 0;
}

CASE struct node *find(int key)
{
	ESCAPE(&key);
	return &nodes[key];
}

/* = returned node:weight */
CASE long returned(int key)
{
	return find(key)->weight;
}

/* = allocated node*:head node:weight */
CASE void allocated(long count)
{
	head = calloc(count, sizeof(*head));
	for (long i = 0; i < count; i++)
		head[i].weight = i;
}

/* = either int:chosen[] */
CASE int either(int which, long i)
{
	const int *chosen = which ? evens : odds;

	ESCAPE(find((int)i));
	return chosen[i];
}

/* In the rest, a name would be a guess. */

/* = downcast */
CASE long downcast(const struct link *link)
{
	return ((const struct node *)link)->weight;
}

/* = container */
CASE long container(const struct link *link)
{
	return ((const struct item *)((const char *)link - offsetof(struct item, link)))->stock;
}

/* = untyped */
CASE long untyped(const void *opaque, long offset)
{
	return *(const long *)(opaque + offset);
}

struct item item;

int main(void)
{
	return 0;
}
