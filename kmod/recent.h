/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The mappings that a CPU's last ticks fell in. While the address space has not been locked for
 * writing since, they spare a tick the search of its tree, and threads the sharing of its lock.
 */
#ifndef PROFCTL_RECENT_H
#define PROFCTL_RECENT_H

#include "arch.h"
#include "code.h"

#define PROFCTL_RECENT_MAPPINGS 4

/* Executable addresses of one code module. An address less @bias is its offset. */
struct profctl_mapping {
	unsigned long start;
	unsigned long length;
	unsigned long bias;
	struct profctl_code *code;
};

/**
 * struct profctl_recent - touched only by its own CPU's ticks, which do not nest
 * @mm_id: the address space
 * @version: of its mappings
 * @added: mappings added since any of the three changed
 * @epoch: of the table that they were looked up for, which keeps their code modules alive
 * @mappings: each of a pinned file; the oldest is replaced
 */
struct profctl_recent {
	u64 mm_id;
	unsigned int version;
	unsigned int added;
	u64 epoch;
	struct profctl_mapping mappings[PROFCTL_RECENT_MAPPINGS];
};

/* Forgets what does not hold for @mm and @table. Returns NULL if nothing can be remembered now. */
static inline struct profctl_recent *profctl_recent_open(struct profctl_recent __percpu *all,
							 struct mm_struct *mm,
							 const struct profctl_table *table)
{
	struct profctl_recent *recent = this_cpu_ptr(all);
	unsigned int version;

	if (!profctl_mm_version(mm, &version))
		return NULL;
	if (recent->mm_id != profctl_arch_mm_id(mm) || recent->version != version ||
	    recent->epoch != table->epoch) {
		recent->mm_id = profctl_arch_mm_id(mm);
		recent->version = version;
		recent->epoch = table->epoch;
		recent->added = 0;
	}
	return recent;
}

static inline const struct profctl_mapping *profctl_recent_find(struct profctl_recent *recent,
								unsigned long address)
{
	const struct profctl_mapping *mapping = recent->mappings;

	for (u32 left = min_t(u32, recent->added, PROFCTL_RECENT_MAPPINGS); left; left--) {
		if (address - mapping->start < mapping->length) {
			if (likely(profctl_code_is_untouched(mapping->code)))
				return mapping;
			recent->added = 0;
			break;
		}
		mapping++;
	}
	return NULL;
}

/* A file can change while its mapping does not, and only a pinned one can be checked for that. */
static inline void profctl_recent_add(struct profctl_recent *recent,
				      const struct profctl_mapping *mapping)
{
	if (mapping->code->inode)
		recent->mappings[recent->added++ % PROFCTL_RECENT_MAPPINGS] = *mapping;
}

#endif
