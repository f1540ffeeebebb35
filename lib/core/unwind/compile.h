/* SPDX-License-Identifier: MIT */
/* Compiles a file's call frame information into a table as in <linux/profctl_unwind.h>. */
#ifndef UNWIND_COMPILE_H
#define UNWIND_COMPILE_H

#include <stdbool.h>

#include <glib.h>

/*
 * The table is keyed by file offset. @fd must be open for reading, not O_PATH; its position stays.
 * These fail if the file is no ELF program or library for this CPU, or the table would exceed
 * PROFCTL_MAX_TABLE_SIZE: load an empty table then. They may run in several threads at once.
 */
GBytes *unwind_compile_file(int fd, GError **error);
/* This process's vDSO, which is that of every 64-bit process, keyed by offset in the image. */
GBytes *unwind_compile_vdso(GError **error);

/* Whether the file of @table has more code without FDEs than GAPS_BUDGET. */
bool unwind_is_over_budget(GBytes *table);

#endif
