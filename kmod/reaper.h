/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROFCTL_REAPER_H
#define PROFCTL_REAPER_H

struct mm_struct;

int profctl_reaper_init(void);
void profctl_reaper_exit(void);

/* As mmput(), but it never tears the address space down itself. It may sleep. */
void profctl_reaper_mmput(struct mm_struct *mm);

#endif
