// SPDX-License-Identifier: MIT
#include "data/scene.h"

#include <dwarf.h>
#include <string.h>

#include "data/variables.h"
#include "symbols/debug_sections.h"

/* Further apart, two numbers are an address and something else. */
#define MAX_STEP 65536
/* In the name of a pointer, a longer type goes without the arguments of its template. */
#define LONGEST_OWNER 100

/* GCC also says that a variable is wherever its value happens to be, as in a field of another. */
static bool is_better_place(const struct variable_place *place, const struct variable_place *best)
{
	if (!best || place->is_home != best->is_home)
		return !best || place->is_home;
	return place->part_size > best->part_size;
}

static const struct variable_place *find_on_stack(const struct scene *scene, int64_t offset,
						  struct field_query *query)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	const struct variable_place *best = NULL;

	if (scene->places)
		range_table_find(scene->places, scene->address, scene->address + 1, found);
	for (unsigned int i = 0; i < found->len; i++) {
		const struct variable_place *place = ((struct range *)found->pdata[i])->item;
		struct content base = place->reg == PLACE_FRAME ? content_exact(CONTENT_STACK, 0) :
								  scene->registers[place->reg];
		uint64_t within = offset_minus(offset, offset_plus(base.offset, place->offset));

		if (!content_is_exact(&base, CONTENT_STACK) || within >= place->part_size ||
		    !is_better_place(place, best))
			continue;
		best = place;
		query->type = place->type;
		query->name = place->name;
		query->offset = (int64_t)(place->part_offset + within);
	}
	return best;
}

/* Finds the object that @address is in. */
static bool locate(const struct scene *scene, const struct content *address,
		   struct field_query *query, struct datum *datum)
{
	const struct variable_place *place;
	Dwarf_Die variable;
	uint64_t start;

	*query = (struct field_query){ address->type,
				       address->name,
				       .is_variable = address->kind != CONTENT_POINTER,
				       .in_array = address->in_array,
				       .is_loose = address->is_loose,
				       .offset = address->offset,
				       .stride = address->stride,
				       .widest = address->widest };
	*datum = (struct datum){ .storage = STORAGE_POINTER };
	if (address->kind == CONTENT_POINTER)
		return true;
	if (address->kind == CONTENT_STACK) {
		place = find_on_stack(scene, address->offset, query);
		datum->storage = STORAGE_STACK;
		datum->is_home = place && place->is_home;
		return place;
	}
	if ((address->kind != CONTENT_GLOBAL &&
	     (address->kind != CONTENT_NUMBER || !catalog_has_fixed_addresses(scene->catalog))) ||
	    !catalog_find_global(scene->catalog, address->offset, &variable, &start))
		return false;
	datum->storage = STORAGE_GLOBAL;
	query->type = data_type_of(scene->catalog, &variable);
	query->name = die_string(&variable, DW_AT_name);
	query->offset = offset_minus(address->offset, (int64_t)start);
	return true;
}

static const char *last_name(const char *path)
{
	return strrchr(path, '.') ? strrchr(path, '.') + 1 : path;
}

bool scene_find(const struct scene *scene, const struct content *address, uint32_t size,
		uint64_t mask, struct datum *datum)
{
	struct field_query query;
	struct field other;
	bool fits;

	if (!locate(scene, address, &query, datum))
		return false;
	query.size = size;
	query.mask = mask;
	fits = field_find(scene->catalog, &query, &datum->field);
	if (!address->alias)
		return fits;

	/* After a cast, either type may be the one in use. */
	query.type = address->alias;
	query.offset = offset_plus(query.offset, address->alias_shift);
	query.in_array = false;
	if (!field_find(scene->catalog, &query, &other))
		return fits;
	if (!fits || query.type->size > address->type->size) {
		struct field first = datum->field;

		datum->field = other;
		other = first;
	}
	return !fits || !strcmp(last_name(datum->field.path), last_name(other.path));
}

struct content scene_read(const struct scene *scene, const struct datum *datum)
{
	const struct field *field = &datum->field;
	g_autoptr(GString) name = NULL;

	if (!field->target || field->is_several || !*field->path)
		return content_pointer(field->target, NULL);
	if (!field->is_member)
		return content_pointer(field->target, field->path);
	name = g_string_new(field->type);
	if (name->len > LONGEST_OWNER && strchr(name->str, '<'))
		g_string_append(g_string_truncate(name, strcspn(name->str, "<")), "<...>");
	g_string_append_printf(name, ".%s", field->path);
	return content_pointer(field->target, catalog_keep(scene->catalog, name->str));
}

/* Whether the object that @pointer counts from is a part of what @outer is in. */
static bool is_around(const struct scene *scene, const struct content *outer,
		      const struct content *pointer)
{
	struct content start = *outer;
	struct field_query query;
	struct datum datum;

	start.offset = offset_minus(outer->offset, pointer->offset);
	if (pointer->kind != CONTENT_POINTER || !scene_find(scene, &start, 1, 0, &datum) ||
	    !locate(scene, &start, &query, &datum))
		return false;
	if (query.in_array) {
		int64_t size = (int64_t)query.type->size;

		if (data_type_holds(query.type, (query.offset % size + size) % size, pointer->type))
			return true;
	}
	return query.offset >= 0 && data_type_holds(query.type, query.offset, pointer->type);
}

/* Whether one stride may stand for both. It may not if they are in two arrays, say. */
static bool are_in_step(const struct scene *scene, const struct content *a, const struct content *b,
			bool is_step)
{
	int64_t distance = offset_minus(a->offset, b->offset);
	struct content first = *a, second = *b;
	bool has_first, has_second;
	struct datum x, y;

	if (!distance || (a->kind == CONTENT_POINTER && distance % (int64_t)a->type->size == 0))
		return true;
	first.stride = second.stride = 0;
	has_first = scene_find(scene, &first, 1, 0, &x);
	has_second = scene_find(scene, &second, 1, 0, &y);
	if (has_first && has_second && x.field.type == y.field.type && x.field.path == y.field.path)
		return true;
	if (a->kind == CONTENT_NUMBER && !has_first && !has_second)
		return true;
	/* A pointer that steps through an array may start a little before it. */
	return is_step && distance >= -MAX_STEP && distance <= MAX_STEP &&
	       (!has_first || !has_second || !x.field.is_element || !y.field.is_element);
}

static bool is_null(const struct content *content)
{
	return content_is_exact(content, CONTENT_NUMBER) && !content->offset;
}

struct content scene_join(const struct scene *scene, const struct content *content,
			  const struct content *other, bool is_step)
{
	struct content joined = *content;

	if (content->kind == CONTENT_DISTANCE || other->kind == CONTENT_DISTANCE)
		return content_exact(CONTENT_DISTANCE, 0);
	if (content->kind == CONTENT_DEAD || (is_null(content) && content_is_address(other)))
		return *other;
	if (other->kind == CONTENT_DEAD || (is_null(other) && content_is_address(content)) ||
	    content_equal(content, other))
		return joined;
	if (content->kind == other->kind &&
	    (content->kind != CONTENT_POINTER || data_type_equal(content->type, other->type))) {
		if (!are_in_step(scene, content, other, is_step))
			return content_unknown();
		content_widen(&joined, other);
		return joined;
	}
	if (is_around(scene, content, other))
		joined = *other;
	else if (!is_around(scene, other, content))
		return content_unknown();
	joined.name = NULL;
	return joined;
}

static struct content combine_alike(const struct content *content, const struct content *stated)
{
	int64_t shift = offset_minus(content->offset, stated->offset);
	struct content combined = *stated;

	if (shift % (int64_t)stated->type->size)
		return combined;
	combined.in_array |= content->in_array || shift;
	combined.name = content->name ?: stated->name;
	if (!shift && !stated->alias) {
		combined.alias = content->alias;
		combined.alias_shift = content->alias_shift;
	}
	return combined;
}

struct content scene_combine(const struct scene *scene, const struct content *content,
			     const struct content *stated)
{
	bool is_pointer = content->kind == CONTENT_POINTER;
	struct content combined = *stated;
	struct datum datum;

	if (is_pointer && data_type_equal(content->type, stated->type))
		return combine_alike(content, stated);
	if (is_around(scene, content, stated))
		return *content;
	if (is_around(scene, stated, content))
		return combined;
	/* A variable that is only worked out from the register says little of the register. */
	if (stated->offset && content_is_address(content))
		return *content;
	if (!scene_find(scene, content, 1, 0, &datum))
		return combined;
	if (stated->type->kind != TYPE_RECORD)
		return stated->type->size == 1 || datum.field.depth ? *content : combined;
	if (is_pointer && content->type->kind == TYPE_RECORD && !datum.field.is_raw &&
	    !combined.alias) {
		combined.alias = content->type;
		combined.alias_shift = offset_minus(content->offset, stated->offset);
	}
	return combined;
}
