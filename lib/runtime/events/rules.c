// SPDX-License-Identifier: MIT
#include "events/rules.h"

#include "events/readable.h"
#include "unwind/flow.h"
#include "unwind/review.h"

static bool find_fde(const struct loaded_file *file, uint64_t address, struct found_fde *found)
{
	uint32_t next = fdes_search(file, address);

	return (next && fdes_read(file, next - 1, found) && address < found->fde.end) ||
	       fdes_find_in_debug_frame(file, address, found);
}

static bool is_final_return(const struct eh_frame_fde *fde, uint64_t address)
{
	/* No return is longer, whatever its prefixes. */
	return fde->end - address <= sizeof(uint32_t) && bytes_are_readable(address, fde->end) &&
	       !flow_find_final_return((const uint8_t *)(uintptr_t)address, fde->end - address);
}

static void correct(struct cfi_rows *rows, const struct eh_frame_fde *fde, uint64_t address,
		    bool is_exact, struct profctl_unwind_rule *rule)
{
	struct review review;

	if (!ARCH_CALLS_BY_LINK_REGISTER || !bytes_are_readable(fde->start, fde->end) ||
	    !review_start(&review, rows, fde, (const uint8_t *)(uintptr_t)fde->start, !is_exact))
		return;
	review_correct(&review, address, rule);
	review_finish(&review);
}

struct profctl_unwind_rule rule_find(const struct loaded_file *file, uint64_t address,
				     bool is_exact)
{
	struct profctl_unwind_rule rule;
	struct cfi_rows rows = {};
	struct found_fde found;
	struct scanner program;
	uint64_t row, length;

	if (!find_fde(file, address, &found))
		return windows_find_rule(file, address);
	cfi_rows_start(&rows, &found.fde);
	program = found.fde.instructions;
	row = found.fde.start;
	do {
		length = cfi_rows_next(&rows, &program);
		row += length;
	} while (length && row <= address);

	if (is_exact && !rows.state.unusual && !cfi_is_at_call(&rows.state) &&
	    is_final_return(&found.fde, address))
		return unwind_rule_at_call;
	rule = rows.state.rule;
	if (rows.state.plt_push) {
		rule = unwind_rule_at_call;
		rule.offset = arch_plt_height(address, rows.state.plt_push, &length);
	} else {
		rule.kind = cfi_express(&rows.state, &rule);
	}
	if (scanner_failed(&program))
		rule.kind = PROFCTL_UNWIND_UNKNOWN;
	else
		correct(&rows, &found.fde, address, is_exact, &rule);
	return rule;
}

enum profctl_unwind_result rule_step(struct profctl_unwind_cursor *cursor,
				     const struct profctl_unwind_rule *rule,
				     struct profctl_unwind_memory *memory)
{
	/* A table that has this rule for all offsets in its only block. */
	const struct {
		struct profctl_unwind_header header;
		__u32 index[2];
		__u32 row;
		struct profctl_unwind_rule rule;
	} table = { .header = { .nr_blocks = 1, .nr_rows = 1 }, .index = { 1, 1 }, .rule = *rule };

	return profctl_unwind_step(cursor, &table, 1, memory);
}
