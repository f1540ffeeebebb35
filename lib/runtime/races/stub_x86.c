// SPDX-License-Identifier: MIT
#include "races/stub.h"

#include <stddef.h>
#include <stdint.h>

#define FUNCTION_ALIGNMENT 16
#define RET 0xc3

struct jump {
	uint8_t load[2]; /* movabs $target, %rax */
	const void *target;
	uint8_t go[2]; /* jmp *%rax */
} __attribute__((packed));

/* What compilers put before the return. Each list ends with NULL, and no code has a zero byte. */
static const char *const harmless[] = {
	"\xf3\x0f\x1e\xfa", /* endbr64 */
	"\x55", /* push %rbp */
	"\x48\x89\xe5", /* mov %rsp, %rbp */
	"\x5d", /* pop %rbp */
	"\x89\xf0", /* mov %esi, %eax */
	NULL,
};

/* How int3 and the no-ops of every length start. No function does. */
static const char *const padding[] = { "\xcc",	   "\x90",	   "\x66\x90", "\x66\x66",
				       "\x66\x2e", "\x66\x0f\x1f", "\x0f\x1f", NULL };

/* The length of the one among @choices that @code starts with, or 0. */
static size_t match(const uint8_t *code, const char *const *choices)
{
	for (; *choices; choices++) {
		const uint8_t *choice = (const uint8_t *)*choices;
		size_t length = 0;

		while (choice[length] && choice[length] == code[length])
			length++;
		if (!choice[length])
			return length;
	}
	return 0;
}

bool stub_is_replaceable(const void *code)
{
	const uint8_t *next = code, *end = next + sizeof(struct jump);
	size_t length;

	if ((uintptr_t)code % FUNCTION_ALIGNMENT)
		return false;
	while (next < end && (length = match(next, harmless)))
		next += length;
	return *next == RET && (next + 1 >= end || match(next + 1, padding));
}

bool stub_replace(void *code, const void *target)
{
	*(struct jump *)code = (struct jump){ { 0x48, 0xb8 }, target, { 0xff, 0xe0 } };
	return true;
}
