/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The mappings that a CPU's last ticks fell in. While the address space has not been locked for
 * writing since, they spare a tick the search of its tree, and threads the sharing of its lock.
 */
#ifndef PROFCTL_RECENT_H
#define PROFCTL_RECENT_H

#include "arch.h"
#include "code.h"

#define PROFCTL_RECENT_MAPPINGS 8

/* Executable addresses of one code module. An address less @bias is its offset. */
struct profctl_mapping {
	unsigned long start;
	unsigned long length;
	unsigned long bias;
	struct profctl_code *code;
};

static inline bool profctl_mapping_holds(const struct profctl_mapping *mapping,
					 unsigned long address)
{
	return address - mapping->start < mapping->length;
}

/**
 * struct profctl_recent - touched only by its own CPU's ticks, which do not nest
 * @mm_id: the address space
 * @version: of its mappings
 * @added: mappings added since any of the three changed
 * @epoch: of the table that they were looked up for, which keeps their code modules alive
 * @described: the process that has been in that time, or 0; several can share an address space
 * @mappings: the oldest is replaced
 */
struct profctl_recent {
	u64 mm_id;
	unsigned int version;
	unsigned int added;
	u64 epoch;
	pid_t described;
	struct profctl_mapping mappings[PROFCTL_RECENT_MAPPINGS];
};

/* What is known serves the rest of this tick, and no other. */
static inline void profctl_recent_expire(struct profctl_recent *recent)
{
	recent->epoch = 0;
}

/* Forgets what does not hold for @mm and @table. Without a version, that is all of earlier ticks. */
static inline struct profctl_recent *profctl_recent_open(struct profctl_recent __percpu *all,
							 struct mm_struct *mm,
							 const struct profctl_table *table)
{
	struct profctl_recent *recent = this_cpu_ptr(all);
	unsigned int version;

	if (!profctl_mm_version(mm, &version)) {
		profctl_recent_expire(recent);
		recent->added = 0;
		recent->described = 0;
	} else if (recent->mm_id != profctl_arch_mm_id(mm) || recent->version != version ||
		   recent->epoch != table->epoch) {
		recent->mm_id = profctl_arch_mm_id(mm);
		recent->version = version;
		recent->epoch = table->epoch;
		recent->added = 0;
		recent->described = 0;
	}
	return recent;
}

static __always_inline const struct profctl_mapping *profctl_recent_find(
	struct profctl_recent *recent, unsigned long address)
{
	const struct profctl_mapping *mapping = recent->mappings;

	for (u32 left = min_t(u32, recent->added, PROFCTL_RECENT_MAPPINGS); left; left--) {
		if (profctl_mapping_holds(mapping, address)) {
			if (likely(profctl_code_is_untouched(mapping->code)))
				return mapping;
			recent->added = 0;
			break;
		}
		mapping++;
	}
	return NULL;
}

static inline const struct profctl_mapping *profctl_recent_add(
	struct profctl_recent *recent, const struct profctl_mapping *mapping)
{
	struct profctl_mapping *place =
		&recent->mappings[recent->added++ % PROFCTL_RECENT_MAPPINGS];

	*place = *mapping;
	return place;
}

#endif
