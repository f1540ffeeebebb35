/* SPDX-License-Identifier: MIT */
/* Recognises the few DWARF expressions that call frame information uses in practice. */
#ifndef UNWIND_EXPRESSION_H
#define UNWIND_EXPRESSION_H

#include <linux/profctl_unwind.h>

#include "unwind/scanner.h"

/* Sets all of @rule but its saves. The kind is OFFSET, INDIRECT, INDEXED or UNKNOWN. */
void expression_parse_cfa(struct scanner expression, struct profctl_unwind_rule *rule);

/* Whether it is the frame pointer plus a constant, as for saves in a realigned frame. */
bool expression_parse_from_fp(struct scanner expression, int64_t *distance);

#endif
