/* SPDX-License-Identifier: MIT */
/* Takes the fields of a record in turn. One that is past the end reads as 0, and is remembered. */
#ifndef PERF_CURSOR_H
#define PERF_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <linux/perf_event.h>

struct cursor {
	const char *at;
	size_t left;
	bool has_overrun;
};

static inline struct cursor cursor_of_record(const struct perf_event_header *header)
{
	return (struct cursor){ .at = (const char *)(header + 1),
				.left = header->size - sizeof(*header) };
}

/* The next @count items of @size bytes, which may be unaligned; or NULL. */
static inline const char *cursor_take(struct cursor *cursor, uint64_t count, size_t size)
{
	const char *start = cursor->at;
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > cursor->left) {
		cursor->left = 0;
		cursor->has_overrun = true;
		return NULL;
	}
	cursor->at += total;
	cursor->left -= total;
	return start;
}

static inline void cursor_copy(struct cursor *cursor, void *to, size_t size)
{
	const char *from = cursor_take(cursor, 1, size);

	if (from)
		memcpy(to, from, size);
	else
		memset(to, 0, size);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	uint64_t value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	uint32_t value;

	cursor_copy(cursor, &value, sizeof(value));
	return value;
}

/* A text in the next @room bytes, with its closing zero among them; or else "". */
static inline const char *cursor_text(struct cursor *cursor, size_t room)
{
	const char *text = cursor_take(cursor, room, 1);

	if (text && memchr(text, '\0', room))
		return text;
	cursor->has_overrun = true;
	return "";
}

#endif
