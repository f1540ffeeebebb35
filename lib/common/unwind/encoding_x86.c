// SPDX-License-Identifier: MIT
/*
 * A disassembler does not serve here: this also runs inside profiled programs, over megabytes, and
 * over vector instructions that are newer than any library. Those are passed over by the shape of
 * their encoding, which is the same for all.
 */
#include "unwind/encoding_x86.h"

#include <string.h>

#define MAX_LENGTH 15
/* So that an instruction can be read first, and its length be checked afterwards. */
#define READ_AHEAD 32

/*
 * What follows each opcode:
 *   .  nothing	      m  a ModRM byte, with its SIB byte and displacement
 *   b  1 byte	      B  ModRM and 1 byte
 *   z  2 or 4 bytes  Z  ModRM and 2 or 4 bytes
 *   w  2 bytes	      d  4 bytes	e  3 bytes	v  2, 4 or 8 bytes	o  an address
 *   t  ModRM, and an operand if it is TEST	p  it is a prefix	x  no program has it
 */
static const char one_byte_shapes[] = "mmmmbzxxmmmmbzxx" /* 00 */
				      "mmmmbzxxmmmmbzxx" /* 10 */
				      "mmmmbzpxmmmmbzpx" /* 20 */
				      "mmmmbzpxmmmmbzpx" /* 30 */
				      "pppppppppppppppp" /* 40 */
				      "................" /* 50 */
				      "xxxmppppzZbBxxxx" /* 60 */
				      "bbbbbbbbbbbbbbbb" /* 70 */
				      "BZxBmmmmmmmmmmmm" /* 80 */
				      "..........x....." /* 90 */
				      "oooo....bz......" /* a0 */
				      "bbbbbbbbvvvvvvvv" /* b0 */
				      "BBw.xxBZe.xx.bxx" /* c0 */
				      "mmmmxxx.mmmmmmmm" /* d0 */
				      "bbbbbbbbddxb...." /* e0 */
				      "pxpp..tt......mm"; /* f0 */

static const char two_byte_shapes[] = "mmmmx.xxxxx.xm.B" /* 00 */
				      "mmmmmmmmmmmmmmmm" /* 10 */
				      "xxxxxxxxmmmmmmmm" /* 20 */
				      "x.x..xxxxxxxxxxx" /* 30 */
				      "mmmmmmmmmmmmmmmm" /* 40 */
				      "mmmmmmmmmmmmmmmm" /* 50 */
				      "mmmmmmmmmmmmmmmm" /* 60 */
				      "BBBBmmm.mmmmmmmm" /* 70 */
				      "dddddddddddddddd" /* 80 */
				      "mmmmmmmmmmmmmmmm" /* 90 */
				      "...mBmmm..xmBmmm" /* a0 */
				      "mmmmmmmmmmBmmmmm" /* b0 */
				      "mmBmBBBm........" /* c0 */
				      "mmmmmmmmmmmmmmmm" /* d0 */
				      "mmmmmmmmmmmmmmmm" /* e0 */
				      "mmmmmmmmmmmmmmmm"; /* f0 */

static int32_t take_number(struct encoding *encoding, size_t size)
{
	int32_t number = 0;

	if (size == 1)
		number = (int32_t)(int8_t)*encoding->next;
	else if (size == sizeof(uint16_t))
		number = encoding->next[0] | encoding->next[1] << 8;
	else if (size == sizeof(number))
		memcpy(&number, encoding->next, sizeof(number));
	encoding->next += size;
	return number;
}

static void read_prefixes(struct encoding *encoding)
{
	for (int i = 0; i < MAX_LENGTH && one_byte_shapes[*encoding->next] == 'p'; i++) {
		uint8_t prefix = *encoding->next++;

		/* REX counts only as the last. */
		encoding->rex = (prefix & 0xf0) == REX ? prefix : 0;
		encoding->has_short_operand |= prefix == 0x66;
		encoding->has_short_address |= prefix == 0x67;
		encoding->has_segment |= prefix == 0x64 || prefix == 0x65;
		if (prefix == 0xf2 || prefix == 0xf3)
			encoding->repeat = prefix;
	}
}

/* These hold the bits of REX, inverted, and stand for a prefix and the escape to a map. */
static void read_vector_prefix(struct encoding *encoding, uint8_t kind)
{
	static const uint8_t repeats[] = { 0, 0, 0xf3, 0xf2 };
	uint8_t first = *encoding->next++, last = first;

	if (kind == 0xc5) {
		encoding->rex = REX | (first & 0x80 ? 0 : REX_R);
		encoding->map = MAP_0F;
	} else {
		last = *encoding->next++;
		encoding->rex = REX | ((first >> 5) ^ 7) | (last & 0x80 ? REX_W : 0);
		encoding->map = first & (kind == 0x62 ? 0x07 : 0x1f);
		encoding->next += kind == 0x62;
	}
	encoding->is_vector = true;
	encoding->is_evex = kind == 0x62;
	encoding->extra_reg = (last >> 3 & 15) ^ 15;
	encoding->repeat = repeats[last & 3];
}

static void read_opcode(struct encoding *encoding)
{
	uint8_t first = *encoding->next, second = encoding->next[1];

	if (first == 0xc4 || first == 0xc5 || first == 0x62 ||
	    (first == 0x8f && (second & 0x1f) >= MAP_XOP_8)) {
		encoding->next++;
		read_vector_prefix(encoding, first);
	} else if (first == 0x0f) {
		encoding->map = second == 0x38 ? MAP_0F38 : second == 0x3a ? MAP_0F3A : MAP_0F;
		encoding->next += encoding->map == MAP_0F ? 1 : 2;
	}
	encoding->opcode = *encoding->next++;
}

static char shape_of(const struct encoding *encoding)
{
	switch (encoding->map) {
	case MAP_ONE_BYTE:
		return encoding->is_vector ? 'x' : one_byte_shapes[encoding->opcode];
	case MAP_0F:
		return two_byte_shapes[encoding->opcode];
	case MAP_0F3A:
	case MAP_XOP_8:
		return 'B';
	case MAP_XOP_10:
		return 'Z';
	default:
		return encoding->map < MAP_XOP_10 ? 'm' : 'x';
	}
}

static void read_modrm(struct encoding *encoding)
{
	uint8_t modrm = *encoding->next++, mode = modrm >> 6, base = modrm & 7, index = SP;

	encoding->reg = (modrm >> 3 & 7) | (encoding->rex & REX_R ? 8 : 0);
	if (mode == 3) {
		encoding->rm = base | (encoding->rex & REX_B ? 8 : 0);
		return;
	}
	encoding->memory.is_present = true;
	encoding->memory.is_relative = !mode && base == BP;
	if (base == SP) {
		uint8_t sib = *encoding->next++;

		index = (sib >> 3 & 7) | (encoding->rex & REX_X ? 8 : 0);
		encoding->memory.shift = sib >> 6;
		base = sib & 7;
	}
	encoding->memory.index = index == SP ? NO_REGISTER : index;
	if (!mode && base == BP) {
		encoding->memory.base = NO_REGISTER;
		encoding->displacement = take_number(encoding, 4);
		return;
	}
	encoding->memory.base = base | (encoding->rex & REX_B ? 8 : 0);
	encoding->displacement = take_number(encoding, mode == 2 ? 4 : mode);
	encoding->memory.is_scaled = encoding->is_evex && mode == 1;
	if (index == SP && !encoding->has_short_address && !encoding->has_segment)
		encoding->base = encoding->memory.base;
}

static size_t immediate_size(const struct encoding *encoding, char shape)
{
	size_t word = encoding->has_short_operand && !(encoding->rex & REX_W) ? 2 : 4;

	switch (shape) {
	case 'b':
	case 'B':
		return 1;
	case 'w':
		return 2;
	case 'e':
		return 3;
	case 'd':
		return 4;
	case 'z':
	case 'Z':
		return word;
	case 'v':
		return encoding->rex & REX_W ? 8 : word;
	case 'o':
		return encoding->has_short_address ? 4 : 8;
	case 't':
		return operation(encoding) > 1 ? 0 : encoding->opcode & 1 ? word : 1;
	default:
		return 0;
	}
}

void x86_read_encoding(struct encoding *encoding, const uint8_t *code, size_t size)
{
	uint8_t padded[READ_AHEAD];
	size_t length;
	char shape;

	if (size < sizeof(padded)) {
		memset(padded, 0, sizeof(padded));
		code = memcpy(padded, code, size);
	}
	*encoding = (struct encoding){ .next = code, .rm = NO_REGISTER, .base = NO_REGISTER };
	read_prefixes(encoding);
	read_opcode(encoding);
	shape = shape_of(encoding);
	if (shape == 'm' || shape == 'B' || shape == 'Z' || shape == 't')
		read_modrm(encoding);
	encoding->immediate = take_number(encoding, immediate_size(encoding, shape));
	length = encoding->next - code;
	encoding->next = NULL;

	/* Zeros fill the space between sections; no real code adds al to (rax). */
	if (shape != 'x' && length <= MAX_LENGTH && length <= size && (code[0] || code[1]))
		encoding->length = length;
}
