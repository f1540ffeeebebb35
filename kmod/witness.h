/* SPDX-License-Identifier: GPL-2.0-only */
/* What the page tables and the page cache say of user memory. Asking them takes no lock. */
#ifndef PROFCTL_WITNESS_H
#define PROFCTL_WITNESS_H

#include <linux/mm_types.h>

/*
 * All zero if no page was there. Inodes are freed through RCU, so @inode may be followed until
 * interrupts are on again, and after that only compared.
 */
struct profctl_witness {
	const struct inode *inode;
	pgoff_t index;
	bool anonymous;
};

void profctl_witness_take(struct profctl_witness *witness, unsigned long address);
void profctl_witness_take_own(struct profctl_witness *witness, unsigned long address);
bool profctl_witness_agrees(const struct profctl_witness *witness, struct mm_struct *mm,
			    unsigned long address);
bool profctl_witness_read_file(struct address_space *file, u64 offset, void *to, size_t size);
void profctl_witnesses_put_folios(unsigned int cpu);

#endif
