/* SPDX-License-Identifier: MIT */
/* Compiles a file's code into an array of struct profctl_operand. */
#ifndef OPERANDS_OPERANDS_H
#define OPERANDS_OPERANDS_H

#include <glib.h>

/*
 * A tick belongs to the access that has just been made. After any other instruction it belongs to one
 * that is sure to come within so many more.
 */
#define OPERANDS_LOOK_AHEAD 4

/* NULL if the file has none, or more than PROFCTL_MAX_TABLE_SIZE bytes of them. */
GBytes *operands_compile(int fd);

#endif
