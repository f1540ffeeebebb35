/* SPDX-License-Identifier: MIT */
/* Types as they lie in memory: without qualifiers and typedefs, and with inherited members. */
#ifndef DATA_TYPES_H
#define DATA_TYPES_H

#include "data/catalog.h"

enum type_kind {
	TYPE_OPAQUE, /* void, a function, or a struct that is defined nowhere */
	TYPE_SCALAR,
	TYPE_POINTER, /* or a reference */
	TYPE_ARRAY,
	TYPE_RECORD, /* a struct, class or union */
};

struct data_type {
	enum type_kind kind;
	const char *name; /* the catalog's copy */
	uint64_t size; /* 0 for an array of unknown length */
	bool is_anonymous;
	struct data_type *element; /* of an array */

	/* Private. */
	struct catalog *catalog;
	Dwarf_Die die;
	struct data_type *target;
	GArray *members, *bases;
};

struct data_member {
	const char *name;
	struct data_type *type;
	const struct data_type *base; /* that it is inherited from, or NULL */
	uint64_t first_bit, bits;
	bool is_bit_field;
	bool is_flexible; /* an array at the end, which may go on beyond it */
	Dwarf_Die die;
};

/* Of a variable or member, or what a function returns. Never NULL; it ends with the catalog. */
struct data_type *data_type_of(struct catalog *catalog, Dwarf_Die *holder);

/* The type that @die itself is. */
struct data_type *data_type_at(struct catalog *catalog, Dwarf_Die *die);

void data_type_free(struct data_type *type);

/* What a pointer points to. */
struct data_type *data_type_target(struct data_type *pointer);

/* The struct data_member by offset, with those of base classes and of members without a name. */
const GArray *data_type_members(struct data_type *record);

/* Each unit has a copy of its types, and so has each binary. */
bool data_type_equal(const struct data_type *a, const struct data_type *b);

/* Whether @base is @record or one of its base classes, and where in it. */
bool data_type_find_base(struct data_type *record, const struct data_type *base, uint64_t *offset);

/* Whether an @inner starts @offset bytes into @outer. */
bool data_type_holds(struct data_type *outer, uint64_t offset, const struct data_type *inner);

/* The type of a variable or member as it was declared, with its typedefs. For g_free(). */
char *data_type_spell(struct catalog *catalog, Dwarf_Die *holder);

#endif
