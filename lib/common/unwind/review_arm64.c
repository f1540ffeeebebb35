// SPDX-License-Identifier: MIT
#include "unwind/review.h"

#include "unwind/flow.h"
#include "unwind/frame_arm64.h"

/* add or sub x29, sp, #N */
#define SETS_FP(code) (((code)&0xbf8003ff) == 0x910003fd)
/* A load or a store whose first register is number 29. */
#define TRANSFERS_FP(code) (((code)&0x0e00001f) == 0x0800001d)
#define CODE_BTI_C 0xd503245f
#define WRAPPER_SIZE (2UL * ARM64_LENGTH)

/* Without frame pointers Clang saves x29 beside x30 all the same, and no FDE shows the difference. */
static bool lacks_record(const struct flow_code *function)
{
	bool saves_fp = false;

	for (size_t at = 0; at + ARM64_LENGTH <= function->size; at += ARM64_LENGTH) {
		uint32_t code = arm64_word(function->bytes + at);

		if (SETS_FP(code))
			return false;
		saves_fp |= TRANSFERS_FP(code);
	}
	return saves_fp;
}

/* glibc's _start ends in __wrap_main, which is called and jumps to main(), within the same FDE. */
static bool ends_in_wrapper(const struct eh_frame_fde *fde, const struct flow_code *function)
{
	const uint8_t *wrapper;
	int64_t distance;

	if (!arch_starts_late(fde->instructions.next, scanner_left(&fde->instructions)) ||
	    function->size < WRAPPER_SIZE + ARM64_LENGTH)
		return false;
	wrapper = function->bytes + function->size - WRAPPER_SIZE;
	return arm64_is_call(arm64_word(wrapper - ARM64_LENGTH)) &&
	       (arm64_word(wrapper) == ARM64_NOP || arm64_word(wrapper) == CODE_BTI_C) &&
	       arm64_flow_of(arm64_word(wrapper + ARM64_LENGTH), &distance) == FLOW_JUMP;
}

/*
 * Whether the FDE opens a frame and never closes it. Clang up to 14 describes a prologue only once
 * it is over, and no epilogue, and much assembly does the same.
 */
static bool holds_only_at_calls(struct cfi_rows *cfi, const struct eh_frame_fde *fde)
{
	struct scanner program = fde->instructions;
	bool has_frame = false;
	uint64_t length;

	cfi_rows_start(cfi, fde);
	length = cfi_rows_next(cfi, &program);
	if (!cfi_is_at_call(&cfi->state))
		return false;
	while (length) {
		length = cfi_rows_next(cfi, &program);
		if (cfi->state.unusual || (has_frame && cfi_is_at_call(&cfi->state)))
			return false;
		has_frame = !cfi_is_at_call(&cfi->state);
	}
	return has_frame;
}

/* If memory runs out, the FDE stands. */
static void find_rows(struct vector *rows, struct cfi_rows *cfi, const struct eh_frame_fde *fde,
		      const struct flow_code *function)
{
	if (ends_in_wrapper(fde, function)) {
		struct flow_row *row = vector_append(rows, sizeof(*row));

		if (row)
			*row = (struct flow_row){ fde->end - WRAPPER_SIZE, unwind_rule_at_call };
	} else if (holds_only_at_calls(cfi, fde) && !flow_trace_function(function, rows)) {
		vector_free(rows);
	}
}

bool review_start(struct review *review, struct cfi_rows *cfi, const struct eh_frame_fde *fde,
		  const uint8_t *code, bool only_calls)
{
	const struct flow_code function = { code, fde->start, fde->end - fde->start };

	*review = (struct review){ .lacks_record = lacks_record(&function) };
	if (!only_calls)
		find_rows(&review->rows, cfi, fde, &function);
	return review->lacks_record || review->rows.count;
}

uint64_t review_correct(struct review *review, uint64_t address, struct profctl_unwind_rule *rule)
{
	const struct flow_row *rows = review->rows.items;

	while (review->next < review->rows.count && rows[review->next].address <= address)
		review->next++;
	if (review->next && rows[review->next - 1].rule.kind != PROFCTL_UNWIND_UNKNOWN)
		*rule = rows[review->next - 1].rule;
	else if (review->lacks_record && rule->kind == PROFCTL_UNWIND_OFFSET)
		rule->other = ARCH_FP;
	return review->next < review->rows.count ? rows[review->next].address : UINT64_MAX;
}
