/* SPDX-License-Identifier: MIT */
/* The samples of a recording with --data in the order of their addresses, and who shares what. */
#ifndef VIEWS_MEMORY_TOUCHES_H
#define VIEWS_MEMORY_TOUCHES_H

#include "views/selection.h"

#define CACHE_LINE_BYTES 64

/* A sample. Texts are the profile's, and NULL where it has none. */
struct touch {
	int64_t pid, tid;
	uint64_t address; /* 0 if it has none */
	const char *mapping, *variable, *thread;
	bool writes;
	int64_t time; /* 0 without time slices */
	int64_t ticks;
	struct amount amount;
	const struct frame *frame;
	const struct line *line;
};

struct touches {
	const struct touch *first, *end;
};

/* An array of struct touch, by process, address and thread. */
GArray *touches_gather(struct selection *selection);

typedef bool touches_alike_fn(const struct touch *a, const struct touch *b);

/* Takes from the start of @rest those that are like its first. False once it is empty. */
bool touches_take(struct touches *rest, touches_alike_fn *alike, struct touches *taken);

bool touches_share_line(const struct touch *a, const struct touch *b);
/* One thread at one address. */
bool touches_share_use(const struct touch *a, const struct touch *b);

enum sharing {
	SHARING_NONE, /* between a writer and another thread, as far as the ticks tell */
	SHARING_TRUE, /* they use the same address */
	SHARING_FALSE, /* each has its own */
};

/* @line holds all touches of one cache line. */
enum sharing touches_sharing(struct touches line);

#endif
