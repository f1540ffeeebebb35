/* SPDX-License-Identifier: MIT */
/* Runs call frame instructions. It calls no library, so it also serves inside profiled programs. */
#ifndef UNWIND_CFI_ROWS_H
#define UNWIND_CFI_ROWS_H

#include "unwind/entries.h"
#include "unwind/rule.h"

#define CFI_MAX_REMEMBERED 16

struct cfi_state {
	struct profctl_unwind_rule rule;
	/* While all of these are 0, @rule is the whole truth. */
	union {
		struct {
			uint8_t return_place; /* usual: where a rule has it */
			uint8_t return_register;
			uint8_t sp_place; /* usual: it is the CFA */
			uint8_t sp_register;
			uint8_t slots_at_fp; /* a bit for each slot */
			uint8_t plt_push;
			bool signal_frame;
			bool offset_unknown;
		};
		uint64_t unusual;
	};
};

struct cfi_rows {
	const struct eh_frame_cie *cie;
	struct cfi_state initial; /* after the instructions of @cie */
	struct cfi_state state;
	struct cfi_state remembered[CFI_MAX_REMEMBERED];
	unsigned int depth;
};

/* Before an FDE's first row. @cfi->cie must be NULL at first; a repeated CIE is not run again. */
void cfi_rows_start(struct cfi_rows *cfi, const struct eh_frame_fde *fde);

/* Runs instructions up to the end of a row. Returns its length, or 0 if it is the last. */
uint64_t cfi_rows_next(struct cfi_rows *cfi, struct scanner *program);

/* Whether @fde has no instructions, and so has the rule of a leaf throughout. Uses @cfi as above. */
bool cfi_rows_are_empty(struct cfi_rows *cfi, const struct eh_frame_fde *fde);

/* Whether the row has the rule of a function that has not used the stack, or has given it back. */
static inline bool cfi_is_at_call(const struct cfi_state *state)
{
	return !state->unusual && state->rule.kind == PROFCTL_UNWIND_OFFSET &&
	       state->rule.base == ARCH_SP && state->rule.offset == ARCH_HEIGHT_AT_CALL;
}

/* Returns the kind, having completed @rule, a copy of @state->rule, if that kind has a CFA. */
enum profctl_unwind_kind cfi_express(const struct cfi_state *state,
				     struct profctl_unwind_rule *rule);

#endif
