/* SPDX-License-Identifier: MIT */
/* Turning a function that does nothing into a jump. A port adds stub_NAME.c. */
#ifndef RACES_STUB_H
#define RACES_STUB_H

#include <stdbool.h>

#include "arch/cpu.h"

/* Stubs are replaced before libc is ready. */
#define SYSTEM_CALL(number, ...) \
	arch_system_call(number, (const long[ARCH_SYSTEM_CALL_ARGUMENTS]){ __VA_ARGS__ })

#define SMALLEST_PAGE 0x1000
#define LARGEST_PAGE 0x10000

/* Whether @code only returns, nothing or its second argument, and has room for the jump. */
bool stub_is_replaceable(const void *code);

/* Writes only to the page that @code starts in, which must be writable. False if nothing has changed. */
bool stub_replace(void *code, const void *target);

#endif
