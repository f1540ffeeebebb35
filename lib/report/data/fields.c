// SPDX-License-Identifier: MIT
#include "data/fields.h"

#include <string.h>

#define MAX_NAMES 3
#define MAX_PATH 512
#define MAX_STEPS 256
/* An unknown index must start within this part of its array, and have room for so many steps. */
#define LOOSE_ONE_IN 4
#define LOOSE_STEPS 16

/* On the way down through a type. It is copied to try the members of a union. */
struct descent {
	struct catalog *catalog;
	const struct field_query *query;
	unsigned int *steps;
	uint64_t stride; /* 0 once an array accounts for it */
	uint64_t widest; /* likewise */
	bool is_exact; /* the access is of whole fields */
	char path[MAX_PATH];
	struct field field;
};

static bool descend(struct descent *descent, struct data_type *type, uint64_t offset);

void field_join_names(GString *names, const char *path)
{
	g_auto(GStrv) added = g_strsplit(path, "|", 0);

	for (char **name = added; *name && strcmp(names->str, FIELD_SEVERAL) != 0; name++) {
		g_auto(GStrv) known = g_strsplit(names->str, "|", 0);

		if (g_strv_contains((const char *const *)known, *name))
			continue;
		if (g_strv_length(known) == MAX_NAMES || !strcmp(*name, FIELD_SEVERAL))
			g_string_assign(names, FIELD_SEVERAL);
		else
			g_string_append_printf(names, "%s%s", names->len ? "|" : "", *name);
	}
}

/* The insides of std::atomic or std::vector say less than the name of the variable. */
static bool is_of_library(const struct data_type *type)
{
	return g_str_has_prefix(type->name, "std::") || g_str_has_prefix(type->name, "__gnu_cxx::");
}

static void add_to_path(char *path, const struct data_type *record, const char *name)
{
	if (*path && is_of_library(record) && (*name == '_' || strstr(name, "::")))
		return;
	if (*path)
		g_strlcat(path, ".", MAX_PATH);
	g_strlcat(path, name, MAX_PATH);
}

/* A struct of the program's gives its name to a row, in whatever variable or array it lies. */
static void start_object(struct descent *descent, const struct data_type *type)
{
	bool is_record = type->kind == TYPE_RECORD;

	if (is_record && (!*descent->path || !(type->is_anonymous || is_of_library(type)))) {
		*descent->path = 0;
		descent->field.is_member = true;
		descent->field.is_element = false;
	}
	if (!descent->field.is_member || !*descent->path)
		descent->field.type = type->name;
}

/*
 * Compilers fold the 1 of b[i - 1] into the address, which then lies in whatever comes before b.
 * Such an address is late in that array, or has a stride that does not suit it.
 */
static bool stays_in_array(const struct descent *descent, uint64_t element_size, uint64_t length,
			   uint64_t offset)
{
	uint64_t stride = MAX(descent->stride, descent->widest);

	if (descent->stride >= length)
		return false;
	if (!descent->query->is_loose)
		return true;
	if (offset >= MAX(element_size, length / LOOSE_ONE_IN))
		return false;
	return stride <= element_size || stride <= length / LOOSE_STEPS ||
	       (stride < length && length % stride == 0 && offset < stride);
}

static bool descend_array(struct descent *descent, struct data_type *element, uint64_t length,
			  uint64_t offset)
{
	uint64_t size = element->size;

	if (!size)
		return false;
	if (length && descent->stride && !stays_in_array(descent, size, length, offset))
		return false;
	if (descent->widest % size == 0)
		descent->widest = 0;
	if (descent->stride % size == 0 || element->kind == TYPE_SCALAR ||
	    element->kind == TYPE_POINTER)
		descent->stride = 0;
	if (*descent->path)
		g_strlcat(descent->path, "[]", MAX_PATH);
	descent->field.is_raw = size == 1;
	start_object(descent, element);
	descent->field.is_element = true;
	return descend(descent, element, offset % size);
}

static bool descend_member(struct descent *descent, struct data_type *record,
			   const struct data_member *member, uint64_t offset)
{
	uint64_t start = member->first_bit / 8;

	add_to_path(descent->path, record, member->name);
	if (member->is_bit_field) {
		descent->is_exact = true;
		return !descent->stride;
	}
	if (offset < start)
		return false;
	if (member->is_flexible)
		return descend_array(descent, member->type->element, 0, offset - start);
	return descend(descent, member->type, offset - start);
}

static bool is_touched(const struct descent *descent, const struct data_member *member,
		       uint64_t offset)
{
	const struct field_query *query = descent->query;
	uint64_t low = 8 * offset, high = low + 8 * (descent->stride ? 1 : query->size);
	uint64_t end = member->is_flexible ? UINT64_MAX : member->first_bit + member->bits;

	if (member->first_bit >= high || end <= low)
		return false;
	if (!query->mask || descent->stride || query->size > sizeof(query->mask))
		return true;
	for (uint64_t bit = MAX(low, member->first_bit); bit < MIN(high, end); bit++) {
		if (query->mask >> (bit - low) & 1)
			return true;
	}
	return false;
}

static void join_member(GString *names, const struct descent *descent,
			const struct data_type *record, const struct data_member *member)
{
	char path[MAX_PATH];

	g_strlcpy(path, descent->path, MAX_PATH);
	add_to_path(path, record, member->name);
	field_join_names(names, path);
}

static bool end_with_several(struct descent *descent, const GString *names)
{
	/* What has too many parts to list may still have a name as a whole. */
	if (!*descent->path || strcmp(names->str, FIELD_SEVERAL) != 0) {
		g_strlcpy(descent->path, names->str, MAX_PATH);
		descent->field.is_several = strchr(names->str, '|') || *names->str == '[';
	}
	return true;
}

/* One wide access to members that lie side by side. */
static bool cover_members(struct descent *descent, struct data_type *record,
			  const GPtrArray *members, uint64_t offset)
{
	g_autoptr(GString) names = g_string_new(NULL);
	uint64_t low = 8 * offset, high = low + 8 * descent->query->size;

	for (unsigned int i = 0; i < members->len; i++) {
		const struct data_member *member = members->pdata[i];

		if (!member->is_bit_field && member->type->kind < TYPE_ARRAY &&
		    (member->first_bit < low || member->first_bit + member->bits > high))
			return false;
		join_member(names, descent, record, member);
	}
	descent->is_exact = true;
	if (offset + descent->query->size > record->size)
		g_string_assign(names, FIELD_SEVERAL);
	return !descent->stride && end_with_several(descent, names);
}

/* Members that share their bytes. Any may be meant, but one of just that size is likelier. */
static bool choose_member(struct descent *descent, struct data_type *record,
			  const GPtrArray *members, uint64_t offset)
{
	g_autoptr(GString) names = g_string_new(NULL);
	const struct data_member *chosen = NULL;
	struct data_type *target = NULL;
	bool targets_differ = false;
	struct descent best = {};
	unsigned int count = 0;

	for (unsigned int i = 0; i < members->len; i++) {
		const struct data_member *member = members->pdata[i];
		struct descent trial = *descent;

		if (!descend_member(&trial, record, member, offset) ||
		    trial.is_exact < best.is_exact)
			continue;
		if (trial.is_exact > best.is_exact) {
			g_string_truncate(names, 0);
			count = 0;
		}
		/* The path of an array's element starts anew, and does not fit this type. */
		if (trial.field.type != descent->field.type)
			join_member(names, descent, record, member);
		else
			field_join_names(names, trial.path);
		targets_differ |= target && trial.field.target &&
				  !data_type_equal(target, trial.field.target);
		target = target ?: trial.field.target;
		best = trial;
		chosen = member;
		count++;
	}
	if (count == 1) {
		if (descent->field.depth &&
		    descent->field.levels[descent->field.depth - 1].record == record)
			best.field.levels[descent->field.depth - 1] =
				(struct field_level){ record, chosen, chosen };
		*descent = best;
		return true;
	}
	descent->is_exact = best.is_exact;
	descent->field.target = targets_differ ? NULL : target;
	/* A union that has a name is itself the field. */
	if (count && *descent->path && !offset && descent->query->size == record->size)
		return true;
	return count && end_with_several(descent, names);
}

static bool descend_record(struct descent *descent, struct data_type *record, uint64_t offset)
{
	const GArray *members = data_type_members(record);
	g_autoptr(GPtrArray) touched = g_ptr_array_new();
	struct field *field = &descent->field;
	bool overlap = false;
	uint64_t end = 0;

	for (unsigned int i = 0; i < members->len; i++) {
		struct data_member *member = &g_array_index(members, struct data_member, i);

		if (!is_touched(descent, member, offset))
			continue;
		overlap |= member->first_bit < end;
		end = MAX(end, member->first_bit + member->bits);
		g_ptr_array_add(touched, member);
	}
	if (!touched->len)
		return false;
	if (field->depth < FIELD_MAX_LEVELS)
		field->levels[field->depth++] = (struct field_level){
			record, touched->pdata[0], touched->pdata[touched->len - 1]
		};
	if (overlap)
		return choose_member(descent, record, touched, offset);
	if (touched->len > 1 || (members->len > 1 && offset + descent->query->size > record->size &&
				 !((struct data_member *)touched->pdata[0])->is_flexible))
		return cover_members(descent, record, touched, offset);
	return descend_member(descent, record, touched->pdata[0], offset);
}

static bool descend(struct descent *descent, struct data_type *type, uint64_t offset)
{
	uint32_t size = descent->query->size;

	if (++*descent->steps > MAX_STEPS || type->kind == TYPE_OPAQUE)
		return false;
	if (type->kind == TYPE_ARRAY)
		return descend_array(descent, type->element, type->size, offset);
	if (type->kind == TYPE_RECORD)
		return descend_record(descent, type, offset);
	descent->is_exact = !offset && size == type->size;
	if (descent->is_exact && type->kind == TYPE_POINTER)
		descent->field.target = data_type_target(type);
	/* A vector spans elements, and a wide load may take padding along. */
	return !descent->stride &&
	       (offset + size <= type->size ||
		(!offset && (descent->field.is_element || descent->field.depth)));
}

static bool ends_flexibly_before(struct data_type *record, int64_t offset)
{
	const GArray *members = data_type_members(record);
	const struct data_member *last =
		members->len ? &g_array_index(members, struct data_member, members->len - 1) : NULL;

	return last && last->is_flexible && offset >= (int64_t)(last->first_bit / 8);
}

/*
 * Beyond a struct may lie another of its kind, or the rest of a larger one that it was cast to. So
 * it takes evidence of an array to go there. A pointer to anything else is taken to be into one.
 */
static bool descend_pointer(struct descent *descent)
{
	const struct field_query *query = descent->query;
	struct data_type *type = query->type;
	int64_t size = (int64_t)type->size, within;

	if (!size)
		return false;
	within = (query->offset % size + size) % size;
	if (type->kind != TYPE_RECORD)
		return (query->in_array || (within == query->offset && !query->stride)) &&
		       descend_array(descent, type, 0, within);
	if (ends_flexibly_before(type, query->offset))
		within = query->offset;
	else if (query->in_array)
		return descend_array(descent, type, 0, within);
	start_object(descent, type);
	return within == query->offset && descend(descent, type, within);
}

bool field_find(struct catalog *catalog, const struct field_query *query, struct field *field)
{
	unsigned int steps = 0;
	struct descent descent = { catalog, query, &steps, .stride = query->stride,
				   .widest = query->widest };
	bool fits;

	g_strlcpy(descent.path, query->name ?: "", MAX_PATH);
	if (query->is_variable) {
		start_object(&descent, query->type);
		fits = descend(&descent, query->type, query->offset);
	} else {
		fits = descend_pointer(&descent);
	}
	/* A name that was cut short could be that of another field. */
	if (!fits || strlen(descent.path) == MAX_PATH - 1)
		return false;
	*field = descent.field;
	field->path = catalog_keep(catalog, descent.path);
	return true;
}
