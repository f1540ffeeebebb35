/* SPDX-License-Identifier: MIT */
#ifndef UNWIND_HEIGHT_H
#define UNWIND_HEIGHT_H

#include <stdint.h>

/*
 * How far the CFA is above the stack pointer in the instruction that has the byte at @offset of the
 * file, by its function's code. For where the rule asks for a frame pointer whose value is not to be
 * had. 0 if that is not known, or not constant.
 */
int32_t unwind_find_height(int fd, uint64_t offset);

#endif
