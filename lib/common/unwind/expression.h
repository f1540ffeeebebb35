/* SPDX-License-Identifier: MIT */
/* Recognises the few DWARF expressions that call frame information uses in practice. */
#ifndef UNWIND_EXPRESSION_H
#define UNWIND_EXPRESSION_H

#include <linux/profctl_unwind.h>

#include "unwind/reader.h"

/* Sets all of @rule but its saves. The kind is OFFSET, INDIRECT, INDEXED or UNKNOWN. */
void expression_parse_cfa(struct reader expression, struct profctl_unwind_rule *rule);

/*
 * The CFA in a PLT of 16-byte stubs is rsp + 8, and rsp + 16 from some byte of each stub on.
 * Returns that byte's position, or 0 for any other expression.
 */
unsigned int expression_parse_plt(struct reader expression);

/* Whether it is rbp plus a constant, as for registers saved in a realigned frame. */
bool expression_parse_from_bp(struct reader expression, int64_t *distance);

#endif
