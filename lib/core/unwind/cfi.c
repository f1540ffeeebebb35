// SPDX-License-Identifier: MIT
#include "unwind/cfi.h"

#include "unwind/cfi_rows.h"
#include "unwind/flow.h"
#include "unwind/review.h"

struct cfi {
	struct builder *builder;
	struct cfi_rows rows;
};

struct cfi *cfi_new(struct builder *builder)
{
	struct cfi *cfi = g_new0(struct cfi, 1);

	cfi->builder = builder;
	return cfi;
}

void cfi_free(struct cfi *cfi)
{
	g_free(cfi);
}

static void add_plt(struct builder *builder, uint64_t start, uint64_t end, unsigned int push)
{
	for (uint64_t address = start, length; address < end; address += MIN(length, end - address))
		builder_add_height(builder, address, arch_plt_height(address, push, &length));
}

static void add_rule(struct builder *builder, uint64_t address,
		     const struct profctl_unwind_rule *rule)
{
	if (rule->kind >= PROFCTL_UNWIND_SIGNAL)
		builder_add_kind(builder, address, rule->kind);
	else
		builder_add(builder, address, rule);
}

static G_GNUC_NO_INLINE void add_unusual(struct cfi *cfi, uint64_t start, uint64_t end)
{
	struct profctl_unwind_rule rule = cfi->rows.state.rule;

	if (cfi->rows.state.plt_push) {
		add_plt(cfi->builder, start, end, cfi->rows.state.plt_push);
		return;
	}
	rule.kind = cfi_express(&cfi->rows.state, &rule);
	add_rule(cfi->builder, start, &rule);
}

static void add_corrected(struct cfi *cfi, struct review *review, uint64_t start, uint64_t end)
{
	for (uint64_t next; start < end; start = next) {
		struct profctl_unwind_rule rule = cfi->rows.state.rule;

		rule.kind = cfi_express(&cfi->rows.state, &rule);
		next = review_correct(review, start, &rule);
		add_rule(cfi->builder, start, &rule);
	}
}

bool cfi_is_missing(struct cfi *cfi, const struct eh_frame_fde *fde, const uint8_t *code)
{
	return cfi_rows_are_empty(&cfi->rows, fde) && flow_uses_stack(code, fde->end - fde->start);
}

static void mend_final_return(struct cfi *cfi, const struct eh_frame_fde *fde, const uint8_t *code)
{
	uint64_t address = fde->start + flow_find_final_return(code, fde->end - fde->start);

	if (address < fde->end)
		builder_add(cfi->builder, address, &unwind_rule_at_call);
}

/* @review is NULL if there is nothing to correct. Returns false if the FDE is malformed. */
static inline bool add_rows(struct cfi *cfi, const struct eh_frame_fde *fde, uint64_t end,
			    struct review *review)
{
	struct scanner program = fde->instructions;

	cfi_rows_start(&cfi->rows, fde);
	for (uint64_t address = fde->start, length; address < end; address += length) {
		length = cfi_rows_next(&cfi->rows, &program);
		if (scanner_failed(&program)) {
			builder_add_kind(cfi->builder, address, PROFCTL_UNWIND_UNKNOWN);
			return false;
		}
		if (!length || length > end - address)
			length = end - address;
		if (review)
			add_corrected(cfi, review, address, address + length);
		else if (cfi->rows.state.unusual ||
			 cfi->rows.state.rule.kind == PROFCTL_UNWIND_UNKNOWN)
			add_unusual(cfi, address, address + length);
		else
			builder_add(cfi->builder, address, &cfi->rows.state.rule);
	}
	return true;
}

void cfi_compile(struct cfi *cfi, const struct eh_frame_fde *fde, uint64_t end, const uint8_t *code)
{
	struct review review;
	bool is_faulty = code && review_start(&review, &cfi->rows, fde, code, false);
	bool is_read = add_rows(cfi, fde, end, is_faulty ? &review : NULL);

	if (is_faulty)
		review_finish(&review);
	if (is_read && code && end == fde->end && !cfi->rows.state.unusual &&
	    !cfi_is_at_call(&cfi->rows.state))
		mend_final_return(cfi, fde, code);
}
