/* SPDX-License-Identifier: MIT */
/*
 * Tables that are compiled before a recording starts, because it is all but sure to want them.
 * That keeps the work out of the profile, and spares the first ticks their wait.
 */
#ifndef UNWIND_STOCK_H
#define UNWIND_STOCK_H

#include <stdbool.h>

#include <glib.h>

typedef struct stock Stock;

/*
 * Holds those of the C library and the dynamic linker. With @for_self it adds the code that
 * compiles tables, for a session that samples this process too.
 */
struct stock *stock_new(bool for_self);
void stock_free(struct stock *stock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stock, stock_free)

/* Takes over @table, which may be NULL, for the file that @fd is open on. */
void stock_add(struct stock *stock, int fd, GBytes *table);

/* Hands over the table of the file that @fd is open on, or gives NULL. @stock may be NULL. */
GBytes *stock_take(struct stock *stock, int fd);

#endif
