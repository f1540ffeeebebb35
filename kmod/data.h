/* SPDX-License-Identifier: GPL-2.0-only */
/* The labels that tell which data a tick was at. */
#ifndef PROFCTL_DATA_H
#define PROFCTL_DATA_H

#include <linux/types.h>

struct profctl_sample;
struct profctl_space;

bool profctl_operands_validate(const void *table, size_t size);
bool profctl_data_label(struct profctl_sample *sample, struct profctl_space *space);

#endif
