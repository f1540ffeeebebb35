/* SPDX-License-Identifier: MIT */
/* Bounded reading of DWARF's little-endian numbers, which libdw does not export. */
#ifndef UNWIND_READER_H
#define UNWIND_READER_H

#include <dwarf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define READER_ENCODING_FORMAT 0x0f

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

/* A number in one of .eh_frame's DW_EH_PE_* formats, without what it is relative to. */
static inline uint64_t reader_encoded(struct reader *reader, uint8_t encoding, bool is_32_bit)
{
	switch (encoding & READER_ENCODING_FORMAT) {
	case DW_EH_PE_absptr:
		return is_32_bit ? reader_unsigned(reader, 4) : reader_unsigned(reader, 8);
	case DW_EH_PE_uleb128:
		return reader_uleb128(reader);
	case DW_EH_PE_sleb128:
		return reader_sleb128(reader);
	case DW_EH_PE_udata2:
		return reader_unsigned(reader, 2);
	case DW_EH_PE_sdata2:
		return (int16_t)reader_unsigned(reader, 2);
	case DW_EH_PE_udata4:
		return reader_unsigned(reader, 4);
	case DW_EH_PE_sdata4:
		return (int32_t)reader_unsigned(reader, 4);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return reader_unsigned(reader, 8);
	default:
		reader_fail(reader);
		return 0;
	}
}

#endif
