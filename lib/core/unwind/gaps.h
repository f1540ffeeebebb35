/* SPDX-License-Identifier: MIT */
/* Rules for the code of a file that no FDE covers. */
#ifndef UNWIND_GAPS_H
#define UNWIND_GAPS_H

#include "unwind/builder.h"

/* How much of one file is followed. The rest gets @gaps_rule_over_budget. */
#define GAPS_BUDGET (512 << 20)

/* Of kind PROFCTL_UNWIND_UNKNOWN, and used for nothing else. */
extern const struct profctl_unwind_rule gaps_rule_over_budget;

typedef struct gaps Gaps;

/* @fd must outlive the result. @entry is the file's entry address. */
struct gaps *gaps_new(int fd, uint64_t entry);
void gaps_free(struct gaps *gaps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gaps, gaps_free)

/*
 * All gaps are noted, in rising order of their virtual addresses, from @start up to @end. Then they
 * are followed, and then each is compiled, in the same order. @offset is that of @start in the file.
 */
void gaps_note(struct gaps *gaps, uint64_t start, uint64_t end, uint64_t offset);
bool gaps_follow(struct gaps *gaps, GError **error);
void gaps_compile(struct gaps *gaps, struct builder *builder, uint64_t end);

#endif
