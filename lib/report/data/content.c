// SPDX-License-Identifier: MIT
#include "data/content.h"

#include <string.h>

#include "base/divisor.h"

static uint64_t magnitude(int64_t number)
{
	return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

static uint64_t times(uint64_t stride, int64_t factor)
{
	return g_uint64_checked_mul(&stride, stride, magnitude(factor)) ? stride : 1;
}

struct content content_pointer(struct data_type *target, const char *name)
{
	/* These are the names of a library's insides. */
	bool is_telling = name && !g_str_has_prefix(name, "__") && strcmp(name, "this") != 0;

	if (!target || target->kind == TYPE_OPAQUE || !target->size)
		return content_unknown();
	return (struct content){ CONTENT_POINTER, .in_array = target->kind != TYPE_RECORD,
				 .type = target, .name = is_telling ? name : NULL };
}

static void add_stride(struct content *content, uint64_t stride)
{
	content->stride = common_divisor(content->stride, stride);
	if (content->kind == CONTENT_POINTER && stride && stride % content->type->size == 0)
		content->in_array = true;
}

static uint64_t widest_of(const struct content *content)
{
	return MAX(content->widest, content->stride);
}

static struct content multiply(struct content number, int64_t scale)
{
	number.offset = (int64_t)((uint64_t)number.offset * scale);
	number.factor = (int64_t)((uint64_t)number.factor * scale);
	number.stride = times(number.stride, scale);
	number.widest = times(number.widest, scale);
	return number;
}

struct content content_add(struct content base, struct content index, int64_t scale)
{
	const struct content distance = { .kind = CONTENT_DISTANCE };
	struct content sum;

	if (base.kind == CONTENT_DEAD)
		base = content_unknown();
	if (index.kind == CONTENT_DEAD)
		index = content_unknown();
	if (base.kind == CONTENT_DISTANCE || index.kind == CONTENT_DISTANCE)
		return distance;
	if (content_is_address(&index))
		return scale == 1 && !content_is_address(&base) ? content_add(index, base, 1) :
								  distance;
	/* What is subtracted may be a pointer whose type is not known. */
	if (content_is_address(&base) && scale < 0 && index.stride == 1 && index.is_loose)
		return distance;

	index = multiply(index, scale);
	sum = content_is_exact(&base, CONTENT_NUMBER) ? index : base;
	sum.offset = offset_plus(base.offset, index.offset);
	sum.is_loose = base.is_loose || index.is_loose;
	if (base.symbol && base.symbol == index.symbol) {
		sum.factor = offset_plus(base.factor, index.factor);
		sum.stride = times(sum.unit, sum.factor);
		sum.widest = 0;
	} else if (index.stride && !content_is_exact(&base, CONTENT_NUMBER)) {
		sum.symbol = 0;
		sum.widest = MAX(widest_of(&base), widest_of(&index));
		add_stride(&sum, index.stride);
	}
	return sum;
}

struct content content_mask(int64_t mask)
{
	struct content content = content_unknown();

	content.stride = (uint64_t)mask & -(uint64_t)mask;
	return content;
}

void content_widen(struct content *content, const struct content *other)
{
	content->is_loose |= other->is_loose;
	content->in_array |= other->in_array;
	content->widest = MAX(content->widest, other->widest);
	add_stride(content, other->stride);
	add_stride(content, magnitude(offset_minus(content->offset, other->offset)));
	if (g_strcmp0(content->name, other->name))
		content->name = NULL;
	if (!content->alias) {
		content->alias = other->alias;
		content->alias_shift = other->alias_shift;
	}
}

bool content_equal(const struct content *a, const struct content *b)
{
	return a->kind == b->kind && a->is_loose == b->is_loose && a->in_array == b->in_array &&
	       a->offset == b->offset && a->stride == b->stride && a->widest == b->widest &&
	       a->type == b->type && a->name == b->name && a->alias == b->alias &&
	       a->alias_shift == b->alias_shift;
}
