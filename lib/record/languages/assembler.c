// SPDX-License-Identifier: MIT
#include "languages/assembler.h"

#include <string.h>

#define UNPLACED UINT16_MAX

void as_init(struct assembler *as)
{
	*as = (struct assembler){
		.header = { PROFCTL_RECIPE_MAGIC, PROFCTL_RECIPE_VERSION },
		.ops = g_array_new(FALSE, TRUE, sizeof(struct profctl_recipe_op)),
		.places = g_array_new(FALSE, FALSE, sizeof(uint16_t)),
	};
	as->on_fault = as_here(as);
	as_end(as, PROFCTL_RECIPE_BROKEN);
}

static uint16_t place_of(const struct assembler *as, unsigned int mark)
{
	uint16_t place = g_array_index(as->places, uint16_t, mark);

	g_assert(place < as->ops->len);
	return place;
}

GBytes *as_finish(struct assembler *as)
{
	g_autoptr(GByteArray) recipe = g_byte_array_new();

	for (guint i = 0; i < as->ops->len; i++) {
		struct profctl_recipe_op *op = &g_array_index(as->ops, struct profctl_recipe_op, i);

		op->target = place_of(as, op->target);
	}
	for (guint i = 0; i < as->header.nr_ranges; i++)
		as->header.ranges[i].entry = place_of(as, as->header.ranges[i].entry);
	as->header.nr_ops = 1U << g_bit_storage(as->ops->len - 1);
	g_array_set_size(as->ops, as->header.nr_ops);

	g_byte_array_append(recipe, (const guint8 *)&as->header, sizeof(as->header));
	g_byte_array_append(recipe, (const guint8 *)as->ops->data,
			    as->ops->len * sizeof(struct profctl_recipe_op));
	g_array_unref(as->ops);
	g_array_unref(as->places);
	return as->header.nr_ranges ? g_byte_array_free_to_bytes(g_steal_pointer(&recipe)) : NULL;
}

struct mark as_mark(struct assembler *as)
{
	uint16_t place = UNPLACED;

	g_array_append_val(as->places, place);
	return (struct mark){ as->places->len - 1 };
}

void as_place(struct assembler *as, struct mark mark)
{
	g_array_index(as->places, uint16_t, mark.number) = as->ops->len;
}

struct mark as_here(struct assembler *as)
{
	struct mark mark = as_mark(as);

	as_place(as, mark);
	return mark;
}

bool as_range(struct assembler *as, uint64_t start, uint64_t end, struct mark entry, uint32_t flags)
{
	if (as->header.nr_ranges == PROFCTL_RECIPE_MAX_RANGES || end <= start)
		return false;
	as->header.ranges[as->header.nr_ranges++] =
		(struct profctl_recipe_range){ start, end - start, entry.number, flags };
	return true;
}

bool as_file_range(struct assembler *as, Elf *elf, uint64_t start, uint64_t end, struct mark entry,
		   uint32_t flags)
{
	uint64_t offset;

	return image_offset_of(elf, start, &offset) &&
	       as_range(as, offset, offset + (end - start), entry, flags);
}

static struct profctl_recipe_op *last_op(struct assembler *as)
{
	return &g_array_index(as->ops, struct profctl_recipe_op, as->ops->len - 1);
}

void as_op(struct assembler *as, enum profctl_recipe_code code, int a, int c, struct operand x)
{
	struct profctl_recipe_op op = { code, a, x.base, c, as->on_fault.number, 0, x.value };

	g_array_append_val(as->ops, op);
}

void as_if(struct assembler *as, int a, enum comparison comparison, struct operand x,
	   struct mark target)
{
	as_op(as, (enum profctl_recipe_code)comparison, a, 0, x);
	last_op(as)->target = target.number;
}

void as_load(struct assembler *as, int a, struct operand x, unsigned int size)
{
	if (size == sizeof(uint64_t))
		as_op(as, PROFCTL_OP_LOAD, a, 0, x);
	else
		as_op(as, PROFCTL_OP_LOAD_PART, a, (int)size, x);
}

void as_load_signed(struct assembler *as, int a, struct operand x, unsigned int size)
{
	as_load(as, a, x, size);
	as_left(as, a, a, NUM(64 - 8 * size));
	as_op(as, PROFCTL_OP_SHIFT_SIGNED, a, a, NUM(64 - 8 * size));
}

void as_mix_string(struct assembler *as, int a, struct operand pointer, int length_at, int bytes_at)
{
	as_op(as, PROFCTL_OP_MIX_STRING, a, length_at, pointer);
	last_op(as)->extra = bytes_at;
}

void as_recall(struct assembler *as, int a, struct operand key, struct mark if_new)
{
	as_op(as, PROFCTL_OP_RECALL, a, 0, key);
	last_op(as)->target = if_new.number;
}

void as_unless_memory(struct assembler *as, int scratch, struct operand x, const char *bytes,
		      size_t size, struct mark target)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size);
	as_load(as, scratch, x, size);
	as_if(as, scratch, UNEQUAL, NUM(value), target);
}
