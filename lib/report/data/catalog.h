/* SPDX-License-Identifier: MIT */
/*
 * Finds functions, global variables and types in a binary's DWARF. A unit is read when something in
 * it is first asked for, and all of them only when that is not enough.
 */
#ifndef DATA_CATALOG_H
#define DATA_CATALOG_H

#include <elfutils/libdw.h>

#include "symbols/binary.h"

/* Thread-local variables are given addresses around this one, which stands for the thread pointer. */
#define CATALOG_THREAD_POINTER (UINT64_C(1) << 62)

struct catalog;

/* Fails with what to build or install. @binary must outlive the result. */
struct catalog *catalog_open(struct binary *binary, GError **error);

/* NULL is fine. */
void catalog_close(struct catalog *catalog);

/* The catalog's one copy of @text. */
const char *catalog_keep(struct catalog *catalog, const char *text);

/* Whether the file is loaded at its own addresses, so that a plain number may be one. */
bool catalog_has_fixed_addresses(const struct catalog *catalog);

/* Fails with what to build or install. */
bool catalog_find_function(struct catalog *catalog, uint64_t address, Dwarf_Die *function,
			   GError **error);

/* The variable that has this byte, and the address where it starts. */
bool catalog_find_global(struct catalog *catalog, uint64_t address, Dwarf_Die *variable,
			 uint64_t *start);

/* The address that the dynamic linker puts at @slot of the GOT, if it is in this file; or 0. */
uint64_t catalog_read_got(struct catalog *catalog, uint64_t slot);

/* Sets the canonical frame address at @address as a register and what is added to it. */
bool catalog_find_frame(struct catalog *catalog, uint64_t address, unsigned int *reg,
			int64_t *offset);

/* Of a struct, union, enum or typedef, with its namespaces and classes. NULL if it has none. */
const char *catalog_name_of(struct catalog *catalog, Dwarf_Die *type);

/* Each name of a struct, union or typedef -> a GArray of the Dwarf_Die that define it differently. */
GHashTable *catalog_definitions(struct catalog *catalog);

/* For "data/types.c": a DIE's address -> its struct data_type, which ends with the catalog. */
GHashTable *catalog_types(struct catalog *catalog);

#endif
