/* SPDX-License-Identifier: MIT */
/* A file's code as a row of instructions, and the places in it that control can jump to. */
#ifndef OPERANDS_TEXT_H
#define OPERANDS_TEXT_H

#include <glib.h>

#include "operands/step.h"

/* Where an instruction is. */
struct text_place {
	uint64_t address;
	uint64_t offset;
	bool is_entry; /* it may be reached from elsewhere than the instruction before */
};

typedef void text_visit_fn(const struct step *step, const struct text_place *place, void *data);

/* Visits each instruction in order. False if @fd is no program or library for this CPU. */
bool text_visit(int fd, text_visit_fn *visit, void *data);

#endif
