/* SPDX-License-Identifier: GPL-2.0-only */
/* Text that a process has replaced by a copy, usually to have it on huge pages. */
#ifndef PROFCTL_MOVED_H
#define PROFCTL_MOVED_H

#include <linux/mm.h>

struct profctl_mapping;
struct profctl_session;
struct profctl_verdict;

/* What scouts have found out about copies. @verdicts has 1 << @bits, of which any may be lost. */
struct profctl_moved {
	struct profctl_verdict *verdicts;
	unsigned int bits;
	u64 seed;
};

int profctl_moved_init(struct profctl_session *session);
void profctl_moved_destroy(struct profctl_session *session);

/*
 * Both need mmap_lock. If @address is in a copy of a file's text, they set the bounds and the bias
 * of @mapping for that file, and return it. Else they return NULL, and may narrow @mapping.
 *
 * The first is for the tick, and gives ERR_PTR(-EAGAIN) where it takes a scout to tell. The second
 * is for kernel threads, which count their work for one tick in @comparisons.
 */
struct file *profctl_moved_recall(struct profctl_moved *moved, const struct vm_area_struct *vma,
				  unsigned long address, struct profctl_mapping *mapping);
struct file *profctl_moved_examine(struct profctl_moved *moved, const struct vm_area_struct *vma,
				   unsigned long address, struct profctl_mapping *mapping,
				   unsigned int *comparisons);

/* With mmap_lock. Whether either of those could ever find a copy in @vma. */
bool profctl_moved_is_suspect(const struct vm_area_struct *vma);

/* Copies are in anonymous memory, in a file without a name such as a memfd, or on hugetlbfs. */
static inline bool profctl_may_be_copy(const struct vm_area_struct *vma)
{
	return !vma->vm_file || !file_inode(vma->vm_file)->i_nlink || vma->vm_flags & VM_HUGETLB;
}

#endif
