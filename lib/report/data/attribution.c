// SPDX-License-Identifier: MIT
#include "data/attribution.h"

#include <string.h>

#define NO_ACCESS "[no access]"
#define UNKNOWN "[unknown]"
#define UNCERTAIN "[uncertain]"
#define NO_DEBUG_INFORMATION "[no debug information]"

/* A mapping's debug information. */
struct type_source {
	const struct mapping *mapping;
	struct catalog *catalog;
	GError *lack; /* why it was missing for the hottest function that had none */
	int64_t most_lacking; /* the weight of that */
	struct amount lacking;
};

static void source_free(void *data)
{
	struct type_source *source = data;

	catalog_close(source->catalog);
	g_clear_error(&source->lack);
	g_free(source);
}

static struct type_source *source_of(struct attribution *attribution, const struct mapping *mapping)
{
	struct type_source *source = g_hash_table_lookup(attribution->sources, mapping);
	struct binary *binary;

	if (source)
		return source;
	source = g_new0(struct type_source, 1);
	source->mapping = mapping;
	binary = builds_find(attribution->inquiry->builds, mapping, &source->lack);
	if (binary)
		source->catalog = catalog_open(binary, &source->lack);
	g_hash_table_insert(attribution->sources, (void *)mapping, source);
	return source;
}

struct catalog *attribution_catalog(struct attribution *attribution, const struct mapping *mapping,
				    GError **error)
{
	const struct type_source *source = source_of(attribution, mapping);

	if (!source->catalog)
		error_fail(error, "%s: %s", mapping->name, source->lack->message);
	return source->catalog;
}

static void leave_routine(struct attribution *attribution)
{
	g_clear_pointer(&attribution->accesses, g_ptr_array_unref);
	g_clear_error(&attribution->lack);
	attribution->lacking = 0;
}

/* False if there is no debug information for it. */
static bool enter_routine(struct attribution *attribution, const struct blame *blame)
{
	struct type_source *source = source_of(attribution, blame->mapping);
	const struct routine *routine = blame->routine;

	if (attribution->mapping != blame->mapping || attribution->start != routine->low ||
	    attribution->end != routine->high) {
		leave_routine(attribution);
		attribution->mapping = blame->mapping;
		attribution->start = routine->low;
		attribution->end = routine->high;
		if (source->catalog)
			attribution->accesses = flow_find_accesses(source->catalog, routine,
								   &attribution->lack);
	}
	if (attribution->accesses)
		return true;
	amount_add(&source->lacking, blame->amount);
	attribution->lacking += blame->amount.weight;
	if (attribution->lack && (!source->lack || attribution->lacking > source->most_lacking)) {
		g_clear_error(&source->lack);
		source->lack = g_error_copy(attribution->lack);
		source->most_lacking = attribution->lacking;
	}
	return false;
}

static const struct data_access *access_of(const struct attribution *attribution,
					   const struct blame *blame, unsigned int cause)
{
	static const struct data_access unknown;
	uint32_t index = routine_index_of(blame->routine, blame->causes->pdata[cause]);

	return (index == ROUTINE_NONE ? NULL : attribution->accesses->pdata[index]) ?: &unknown;
}

static const char *type_of_access(const struct data_access *access)
{
	if (access->is_named)
		return access->datum.field.type;
	if (access->datum.storage == STORAGE_STACK)
		return "[stack]";
	return access->datum.storage == STORAGE_GLOBAL ? "[unnamed global]" : UNKNOWN;
}

/* For each struct that all causes go through. */
static void add_hits(struct attribution *attribution, const struct blame *blame)
{
	const struct field *first = &access_of(attribution, blame, 0)->datum.field;

	for (unsigned int depth = 0; depth < first->depth; depth++) {
		struct record_hit hit = { first->levels[depth], blame->amount };

		for (unsigned int i = 1; i < blame->causes->len; i++) {
			const struct field *field = &access_of(attribution, blame, i)->datum.field;
			const struct field_level *level = &field->levels[depth];

			if (depth >= field->depth || level->record != hit.level.record)
				return;
			hit.level.first = MIN(hit.level.first, level->first);
			hit.level.last = MAX(hit.level.last, level->last);
		}
		g_array_append_val(attribution->hits, hit);
	}
}

/* All causes access memory. Fills in @pair, whose name may be left in @names. */
static void name_accesses(struct attribution *attribution, const struct blame *blame,
			  struct ranked_pair *pair, GString *names)
{
	const struct data_access *first = access_of(attribution, blame, 0);

	pair->group = type_of_access(first);
	for (unsigned int i = 0; i < blame->causes->len; i++) {
		const struct data_access *access = access_of(attribution, blame, i);

		if (strcmp(type_of_access(access), pair->group) != 0) {
			*pair = (struct ranked_pair){ UNCERTAIN, "", .amount = blame->amount };
			return;
		}
		if (!access->is_named)
			continue;
		field_join_names(names, access->datum.field.path);
		pair->flags |= access->datum.storage;
	}
	if (!first->is_named)
		return;
	pair->name = names->str;
	amount_add(strchr(names->str, '|') || !strcmp(names->str, FIELD_SEVERAL) ?
			   &attribution->narrowed :
			   &attribution->named,
		   blame->amount);
	add_hits(attribution, blame);
}

static void add_blame(const struct blame *blame, void *data)
{
	struct ranked_pair pair = { blame->excuse, "", .amount = blame->amount };
	g_autoptr(GString) names = g_string_new(NULL);
	struct attribution *attribution = data;
	unsigned int accesses = 0;

	if (blame->excuse) {
		ranking_add(attribution->fields, &pair);
		return;
	}
	if (attribution->inquiry->skid == SKID_BLOCK)
		causes_keep_slowest(blame->routine, blame->causes);
	for (unsigned int i = 0; i < blame->causes->len; i++) {
		const struct operation *cause = blame->causes->pdata[i];

		accesses += cause->memory_size || cause == &blame->routine->elsewhere;
	}
	if (accesses)
		amount_add(&attribution->in_memory, blame->amount);
	if (!accesses)
		pair.group = NO_ACCESS;
	else if (!enter_routine(attribution, blame))
		pair.group = NO_DEBUG_INFORMATION;
	else if (accesses < blame->causes->len)
		pair.group = UNCERTAIN;
	else
		name_accesses(attribution, blame, &pair, names);
	ranking_add(attribution->fields, &pair);
}

static void warn_of_lacks(const struct attribution *attribution)
{
	const struct inquiry *inquiry = attribution->inquiry;
	const GPtrArray *mappings = inquiry->selection->profile->mappings;

	for (unsigned int i = 0; i < mappings->len; i++) {
		const struct type_source *source = g_hash_table_lookup(attribution->sources,
								       mappings->pdata[i]);

		if (source && inquiry_minds(inquiry, source->lacking))
			document_warn(inquiry->document, "%s has no types for %s of the %s: %s",
				      source->mapping->name,
				      inquiry_percent(inquiry, source->lacking),
				      inquiry->selection->measure.noun, source->lack->message);
	}
}

struct attribution *attribution_new(struct inquiry *inquiry, GError **error)
{
	g_autoptr(Attribution) attribution = g_new(struct attribution, 1);

	*attribution = (struct attribution){
		.inquiry = inquiry,
		.fields = ranking_new(),
		.hits = g_array_new(false, false, sizeof(struct record_hit)),
		.sources = g_hash_table_new_full(NULL, NULL, NULL, source_free),
	};
	if (!inquiry_run(inquiry, add_blame, attribution, error))
		return NULL;
	warn_of_lacks(attribution);
	return g_steal_pointer(&attribution);
}

void attribution_free(struct attribution *attribution)
{
	if (!attribution)
		return;
	leave_routine(attribution);
	g_hash_table_unref(attribution->sources);
	g_array_unref(attribution->hits);
	ranking_free(attribution->fields);
	g_free(attribution);
}
