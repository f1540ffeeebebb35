/* SPDX-License-Identifier: MIT */
/* Turns the call frame instructions of an FDE into rows. */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include "unwind/builder.h"
#include "unwind/eh_frame.h"

typedef struct cfi Cfi;

/* @builder, and the CIEs of all FDEs given to it, must outlive the result. */
struct cfi *cfi_new(struct builder *builder);
void cfi_free(struct cfi *cfi);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cfi, cfi_free)

/* Whether @fde leaves out what its function, which is @code, does to the stack. */
bool cfi_is_missing(struct cfi *cfi, const struct eh_frame_fde *fde, const uint8_t *code);

/*
 * Adds rows from fde->start up to @end. What it cannot express becomes PROFCTL_UNWIND_UNKNOWN.
 * If there is the function's @code, the rules are checked against that.
 */
void cfi_compile(struct cfi *cfi, const struct eh_frame_fde *fde, uint64_t end,
		 const uint8_t *code);

#endif
