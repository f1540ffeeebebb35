/* SPDX-License-Identifier: MIT */
/*
 * Holds an FDE against its function's code. Where a call pushes nothing, an FDE that serves for
 * exceptions can still give a walk from any instruction a false caller. It calls no library.
 */
#ifndef UNWIND_REVIEW_H
#define UNWIND_REVIEW_H

#include "unwind/cfi_rows.h"
#include "unwind/vector.h"

struct review {
	struct vector rows; /* struct flow_row; where the kind is unknown, the FDE stands */
	size_t next; /* the first of them that has not been passed */
	bool lacks_record;
};

#if ARCH_CALLS_BY_LINK_REGISTER
/*
 * Returns whether there is anything to correct, and only then needs review_finish(). @code is all
 * that @fde covers. @only_calls spares the work that no return address needs. Uses @cfi as
 * cfi_rows_start() does.
 */
bool review_start(struct review *review, struct cfi_rows *cfi, const struct eh_frame_fde *fde,
		  const uint8_t *code, bool only_calls);

/* Takes the FDE's @rule for @address, which must not fall. Returns where the correction ends. */
uint64_t review_correct(struct review *review, uint64_t address, struct profctl_unwind_rule *rule);
#else
static inline bool review_start(struct review *review, struct cfi_rows *cfi,
				const struct eh_frame_fde *fde, const uint8_t *code,
				bool only_calls)
{
	return false;
}

static inline uint64_t review_correct(struct review *review, uint64_t address,
				      struct profctl_unwind_rule *rule)
{
	return UINT64_MAX;
}
#endif

static inline void review_finish(struct review *review)
{
	vector_free(&review->rows);
}

#endif
