/* SPDX-License-Identifier: MIT */
/* The fields of an arm64 instruction, under the names that Arm's manual gives them. For any host. */
#ifndef ARCH_ENCODING_ARM64_H
#define ARCH_ENCODING_ARM64_H

#include <stdbool.h>
#include <stdint.h>

#define ARM64_LENGTH 4
/* As the base of an address, and in a few other places, this register is the stack pointer. */
#define ARM64_ZERO 31

#define ARM64_NOP 0xd503201f
#define ARM64_SVC 0xd4000001

static inline uint32_t arm64_word(const uint8_t *code)
{
	return code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24;
}

static inline uint32_t arm64_bits(uint32_t word, unsigned int high, unsigned int low)
{
	return word << (31 - high) >> (31 - high + low);
}

static inline bool arm64_bit(uint32_t word, unsigned int number)
{
	return word >> number & 1;
}

static inline int64_t arm64_signed_bits(uint32_t word, unsigned int high, unsigned int low)
{
	return (int32_t)(word << (31 - high)) >> (31 - high + low);
}

/* Also Rt, which is loaded or stored. */
static inline unsigned int arm64_rd(uint32_t word)
{
	return arm64_bits(word, 4, 0);
}

static inline unsigned int arm64_rn(uint32_t word)
{
	return arm64_bits(word, 9, 5);
}

/* Also Rs, of exclusive and atomic accesses. */
static inline unsigned int arm64_rm(uint32_t word)
{
	return arm64_bits(word, 20, 16);
}

static inline unsigned int arm64_rt2(uint32_t word)
{
	return arm64_bits(word, 14, 10);
}

/* bl, or blr with or without a signature. */
static inline bool arm64_is_call(uint32_t word)
{
	return (word & 0xfc000000) == 0x94000000 || (word & 0xfeff0000) == 0xd63f0000;
}

/* mov from Rm to Rd, of either width. */
static inline bool arm64_is_move(uint32_t word)
{
	return (word & 0x7fe0ffe0) == 0x2a0003e0;
}

/* A load or a store that adds Rm to its base. */
static inline bool arm64_has_index(uint32_t word)
{
	return (word & 0x3b200c00) == 0x38200800;
}

/* prfm, which has the forms of a load. */
static inline bool arm64_prefetches(uint32_t word)
{
	bool is_atomic = (word & 0x01200c00) == 0x00200000;

	return (word & 0xff000000) == 0xd8000000 ||
	       ((word & 0xfec00000) == 0xf8800000 && !is_atomic);
}

/* adr or adrp. */
static inline bool arm64_takes_address(uint32_t word)
{
	return (word & 0x1f000000) == 0x10000000;
}

/* What such an instruction at @address puts in Rd. adrp counts in 4 kB, whatever the size of a page. */
static inline uint64_t arm64_address_taken(uint32_t word, uint64_t address)
{
	uint64_t distance = arm64_signed_bits(word, 23, 5) * 4 + arm64_bits(word, 30, 29);

	return arm64_bit(word, 31) ? ((address >> 12) + distance) << 12 : address + distance;
}

/* add Xd, Xn, #N, where N is in bits 21 to 10. */
static inline bool arm64_adds_offset(uint32_t word)
{
	return (word & 0xffc00000) == 0x91000000;
}

#endif
