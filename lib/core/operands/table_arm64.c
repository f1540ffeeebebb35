// SPDX-License-Identifier: MIT
/*
 * GCC and Clang both build a switch from these, though not in this order nor always side by side:
 *
 *	cmp	w1, #last
 *	adrp	x0, table
 *	add	x0, x0, :lo12:table
 *	ldrb	w0, [x0, w1, uxtw]
 *	adr	x1, origin
 *	add	x0, x1, w0, sxtb #2
 *	br	x0
 *
 * So each register is traced back from the jump, in the order of the file.
 */
#include "operands/table_arm64.h"

#include "arch/encoding_arm64.h"

/* In instructions. Only the table's address is moved far, out of a loop. */
#define NEAR 12
#define FAR 4096

struct place {
	const uint8_t *code;
	size_t before;
	uint64_t address;
	uint32_t word;
};

static bool step_back(struct place *place)
{
	if (place->before < ARM64_LENGTH)
		return false;
	place->code -= ARM64_LENGTH;
	place->before -= ARM64_LENGTH;
	place->address -= ARM64_LENGTH;
	place->word = arm64_word(place->code);
	return true;
}

/* Moves @place to the nearest instruction of a kind that has @number as its Rd. */
static bool trace(struct place *place, unsigned int number, bool (*is_kind)(uint32_t word),
		  unsigned int reach)
{
	while (reach-- && step_back(place)) {
		if (arm64_rd(place->word) == number && is_kind(place->word))
			return true;
	}
	return false;
}

static bool adds_register(uint32_t word)
{
	return (word & 0xffc00000) == 0x8b000000;
}

static bool loads_by_index(uint32_t word)
{
	return arm64_has_index(word) && !arm64_bit(word, 26) && arm64_bits(word, 23, 22);
}

static bool compares_with_constant(uint32_t word)
{
	return (word & 0x7fc00000) == 0x71000000;
}

/* Other paths may lie between, and use the register for something else. But that is rarely an address. */
static uint64_t find_address(struct place place, unsigned int number)
{
	uint32_t offset;

	if (!trace(&place, number, arm64_adds_offset, FAR))
		return 0;
	offset = arm64_bits(place.word, 21, 10);
	return trace(&place, arm64_rn(place.word), arm64_takes_address, FAR) ?
		       arm64_address_taken(place.word, place.address) + offset :
		       0;
}

/* A default case is reached by a branch on that comparison. */
static uint32_t count_cases(struct place load)
{
	struct place test = load;

	return trace(&test, ARM64_ZERO, compares_with_constant, NEAR) &&
			       arm64_rn(test.word) == arm64_rm(load.word) ?
		       arm64_bits(test.word, 21, 10) + 1 :
		       0;
}

struct step_table arm64_find_table(const uint8_t *code, size_t before, uint64_t address)
{
	struct place sum = { code, before, address, arm64_word(code) }, origin, load;
	bool extends;

	if (!trace(&sum, arm64_rn(sum.word), adds_register, NEAR))
		return (struct step_table){};
	origin = load = sum;
	if (!trace(&origin, arm64_rn(sum.word), arm64_takes_address, NEAR) ||
	    !trace(&load, arm64_rm(sum.word), loads_by_index, NEAR))
		return (struct step_table){};
	extends = arm64_bit(sum.word, 21);
	return (struct step_table){
		.address = find_address(load, arm64_rn(load.word)),
		.origin = arm64_address_taken(origin.word, origin.address),
		.count = count_cases(load),
		.width = 1 << arm64_bits(load.word, 31, 30),
		.shift = arm64_bits(sum.word, extends ? 12 : 15, 10),
		.is_signed = arm64_bit(load.word, 23) || (extends && arm64_bit(sum.word, 15)),
	};
}
