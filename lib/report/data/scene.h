/* SPDX-License-Identifier: MIT */
/* What addresses mean at one instruction: which field each names, and what two have in common. */
#ifndef DATA_SCENE_H
#define DATA_SCENE_H

#include "arch/isa_operation.h"
#include "data/content.h"
#include "data/fields.h"

struct scene {
	struct catalog *catalog;
	uint64_t address; /* of the instruction */
	/* Both may be NULL, for no stack. The ranges are of the struct variable_place in memory. */
	const GArray *places;
	const struct content *registers;
};

enum storage {
	STORAGE_GLOBAL = 1,
	STORAGE_STACK = 2,
	STORAGE_POINTER = 4, /* as a rule on the heap, but code cannot tell */
};

struct datum {
	struct field field;
	enum storage storage;
	bool is_home; /* of a variable on the stack, which others may have a pointer to */
};

/* What an access of @size bytes at @address is of. @mask is as in struct field_query. */
bool scene_find(const struct scene *scene, const struct content *address, uint32_t size,
		uint64_t mask, struct datum *datum);

/* What reading the whole of @datum gives. */
struct content scene_read(const struct scene *scene, const struct datum *datum);

/* What holds of a register that is one or the other. With @is_step, @other is from a later round. */
struct content scene_join(const struct scene *scene, const struct content *content,
			  const struct content *other, bool is_step);

/* The most that can be said of a register that is both. @stated is a pointer, from the compiler. */
struct content scene_combine(const struct scene *scene, const struct content *content,
			     const struct content *stated);

#endif
