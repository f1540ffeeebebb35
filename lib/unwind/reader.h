/* SPDX-License-Identifier: MIT */
/* Bounded reading of DWARF's little-endian numbers, which libdw does not export. */
#ifndef UNWIND_READER_H
#define UNWIND_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reading past the end gives zeros, and sets @next to NULL for reader_failed() to see. */
struct reader {
	const uint8_t *next;
	const uint8_t *end;
};

static inline size_t reader_left(const struct reader *reader)
{
	return (uintptr_t)reader->end - (uintptr_t)reader->next;
}

static inline void reader_fail(struct reader *reader)
{
	*reader = (struct reader){ 0 };
}

static inline bool reader_failed(const struct reader *reader)
{
	return !reader->next;
}

static inline uint8_t reader_byte(struct reader *reader)
{
	if (reader->next != reader->end)
		return *reader->next++;
	reader_fail(reader);
	return 0;
}

/* Splits off the next @size bytes. */
static inline struct reader reader_take(struct reader *reader, uint64_t size)
{
	const uint8_t *start = reader->next;

	if (!start || size > reader_left(reader)) {
		reader_fail(reader);
		return *reader;
	}
	reader->next += size;
	return (struct reader){ start, reader->next };
}

static inline uint64_t reader_unsigned(struct reader *reader, unsigned int size)
{
	struct reader bytes = reader_take(reader, size);
	uint64_t value = 0;

	if (!reader_failed(&bytes))
		__builtin_memcpy(&value, bytes.next, size);
	return value;
}

static inline uint64_t reader_leb128(struct reader *reader, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		uint8_t byte = reader_byte(reader);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 ? value | ~0x7fULL << shift : value;
	}
	reader_fail(reader);
	return 0;
}

static inline uint64_t reader_uleb128(struct reader *reader)
{
	if (reader->next != reader->end && *reader->next < 0x80)
		return *reader->next++;
	return reader_leb128(reader, false);
}

/* In two's complement, so that arithmetic on hostile numbers wraps. */
static inline uint64_t reader_sleb128(struct reader *reader)
{
	return reader_leb128(reader, true);
}

#endif
