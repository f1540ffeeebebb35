/* SPDX-License-Identifier: MIT */
/* The table behind a switch statement on arm64. */
#ifndef OPERANDS_TABLE_ARM64_H
#define OPERANDS_TABLE_ARM64_H

#include "operands/step.h"

/* That of the br at @code, if it has one. The other arguments are those of step_decode(). */
struct step_table arm64_find_table(const uint8_t *code, size_t before, uint64_t address);

#endif
