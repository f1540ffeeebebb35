/* SPDX-License-Identifier: MIT */
/* Bounded reading of DWARF's little-endian numbers, which libdw does not export. */
#ifndef UNWIND_SCANNER_H
#define UNWIND_SCANNER_H

#include <dwarf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SCANNER_ENCODING_FORMAT 0x0f

/* Reading past the end gives zeros, and sets @next to NULL for scanner_failed() to see. */
struct scanner {
	const uint8_t *next;
	const uint8_t *end;
};

static inline size_t scanner_left(const struct scanner *scanner)
{
	return (uintptr_t)scanner->end - (uintptr_t)scanner->next;
}

static inline void scanner_fail(struct scanner *scanner)
{
	*scanner = (struct scanner){ 0 };
}

static inline bool scanner_failed(const struct scanner *scanner)
{
	return !scanner->next;
}

static inline uint8_t scanner_byte(struct scanner *scanner)
{
	if (scanner->next != scanner->end)
		return *scanner->next++;
	scanner_fail(scanner);
	return 0;
}

/* Splits off the next @size bytes. */
static inline struct scanner scanner_take(struct scanner *scanner, uint64_t size)
{
	const uint8_t *start = scanner->next;

	if (!start || size > scanner_left(scanner)) {
		scanner_fail(scanner);
		return *scanner;
	}
	scanner->next += size;
	return (struct scanner){ start, scanner->next };
}

static inline uint64_t scanner_unsigned(struct scanner *scanner, unsigned int size)
{
	struct scanner bytes = scanner_take(scanner, size);
	uint64_t value = 0;

	if (!scanner_failed(&bytes))
		__builtin_memcpy(&value, bytes.next, size);
	return value;
}

static inline uint64_t scanner_leb128(struct scanner *scanner, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64; shift += 7) {
		uint8_t byte = scanner_byte(scanner);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 ? value | ~0x7fULL << shift : value;
	}
	scanner_fail(scanner);
	return 0;
}

static inline uint64_t scanner_uleb128(struct scanner *scanner)
{
	if (scanner->next != scanner->end && *scanner->next < 0x80)
		return *scanner->next++;
	return scanner_leb128(scanner, false);
}

/* In two's complement, so that arithmetic on hostile numbers wraps. */
static inline uint64_t scanner_sleb128(struct scanner *scanner)
{
	return scanner_leb128(scanner, true);
}

/* A number in one of .eh_frame's DW_EH_PE_* formats, without what it is relative to. */
static inline uint64_t scanner_encoded(struct scanner *scanner, uint8_t encoding, bool is_32_bit)
{
	switch (encoding & SCANNER_ENCODING_FORMAT) {
	case DW_EH_PE_absptr:
		return is_32_bit ? scanner_unsigned(scanner, 4) : scanner_unsigned(scanner, 8);
	case DW_EH_PE_uleb128:
		return scanner_uleb128(scanner);
	case DW_EH_PE_sleb128:
		return scanner_sleb128(scanner);
	case DW_EH_PE_udata2:
		return scanner_unsigned(scanner, 2);
	case DW_EH_PE_sdata2:
		return (int16_t)scanner_unsigned(scanner, 2);
	case DW_EH_PE_udata4:
		return scanner_unsigned(scanner, 4);
	case DW_EH_PE_sdata4:
		return (int32_t)scanner_unsigned(scanner, 4);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return scanner_unsigned(scanner, 8);
	default:
		scanner_fail(scanner);
		return 0;
	}
}

#endif
