/* SPDX-License-Identifier: MIT */
/* Rules for the code that no FDE covers: linkers' stubs, start-up code, assembly. */
#ifndef UNWIND_GAPS_H
#define UNWIND_GAPS_H

#include <libelf.h>

#include "unwind/builder.h"

typedef struct gaps Gaps;

/* @elf and @builder must outlive the result. @entry is the file's entry address. */
struct gaps *gaps_new(Elf *elf, uint64_t entry, struct builder *builder);
void gaps_free(struct gaps *gaps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gaps, gaps_free)

/* Adds rows for the virtual addresses from @start up to @end. */
void gaps_compile(struct gaps *gaps, uint64_t start, uint64_t end);

#endif
