/* SPDX-License-Identifier: MIT */
/* An array that grows without malloc(), so that it serves inside malloc() and signal handlers. */
#ifndef UNWIND_VECTOR_H
#define UNWIND_VECTOR_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as zeros. The items move as it grows. */
struct vector {
	void *items;
	size_t count;
	size_t size; /* of the mapping */
};

bool vector_grow(struct vector *vector);
void vector_free(struct vector *vector);

/* Room for one more item, with anything in it; or NULL. */
static inline void *vector_append(struct vector *vector, size_t item_size)
{
	if ((vector->count + 1) * item_size > vector->size && !vector_grow(vector))
		return NULL;
	return (char *)vector->items + vector->count++ * item_size;
}

#endif
