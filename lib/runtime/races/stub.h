/* SPDX-License-Identifier: MIT */
/* Turning a function that does nothing into a jump. A port adds stub_NAME.c. */
#ifndef RACES_STUB_H
#define RACES_STUB_H

#include <stdbool.h>

/* Whether @code only returns, nothing or its second argument, and has room for the jump. */
bool stub_is_replaceable(const void *code);

/* The jump never crosses into another page, and that page must be writable. */
void stub_replace(void *code, const void *target);

#endif
