// SPDX-License-Identifier: MIT
/* The samples of --jvm=alloc and --jvm=fields. */
#include "collect/calls.h"
#include "collect/jvm.h"
#include "jvm/format.h"
#include "profile/tracing.h"

static struct location *place_location(struct journal_reader *journal, struct profile *profile,
				       GHashTable *known, uint32_t ref)
{
	struct location *location = g_hash_table_lookup(known, GUINT_TO_POINTER(ref));
	const struct jvm_place *place;

	if (location)
		return location;
	place = reader_at(journal, ref, JVM_PLACE, sizeof(*place));
	location = calls_method_location(journal, profile, place ? place->method : 0,
					 place ? place->line : 0);
	g_hash_table_insert(known, GUINT_TO_POINTER(ref), location);
	return location;
}

static const struct stack *site_stack(struct journal_reader *journal, struct profile *profile,
				      GHashTable *known, uint32_t ref)
{
	const struct jvm_stack *stack = reader_at(journal, ref, JVM_STACK, sizeof(*stack));
	struct location *locations[JVM_STACK_DEPTH];

	if (!stack || !stack->depth || stack->depth > JVM_STACK_DEPTH ||
	    stack->depth > (stack->record.size - sizeof(*stack)) / sizeof(*stack->places))
		return jvm_subject(profile, "[no Java caller]");
	for (size_t i = 0; i < stack->depth; i++)
		locations[i] = place_location(journal, profile, known, stack->places[i]);
	return profile_stack(profile, locations, stack->depth,
			     stack->is_cut ? STACK_CUT : STACK_COMPLETE);
}

void jvm_read_allocations(struct journal_reader *journal, struct profile *profile)
{
	static const struct value_type types[] = {
		{ VALUE_JVM_ALLOC_OBJECTS, "count" },
		{ VALUE_JVM_ALLOC_SPACE, "bytes" },
		{ VALUE_JVM_FREED_OBJECTS, "count" },
		{ VALUE_JVM_FREED_SPACE, "bytes" },
	};
	g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
	const struct jvm_site *site;

	reader_for_each(journal, site, JVM_SITE) {
		struct label class = { LABEL_CLASS,
				       .text = reader_text(journal, site->key.class_name) };
		const int64_t values[] = { site->allocated.count, site->allocated.bytes,
					   site->freed.count, site->freed.bytes };

		reader_add(journal, site_stack(journal, profile, locations, site->key.stack),
			   reader_labels(journal, site->key.thread, &class, 1), types, values,
			   G_N_ELEMENTS(types));
	}
}

static void add_live(struct journal_reader *journal, struct profile *profile,
		     const struct jvm_live *live)
{
	static const struct value_type types[] = { { VALUE_JVM_LIVE_OBJECTS, "count" },
						   { VALUE_JVM_LIVE_SPACE, "bytes" } };
	struct label class = { LABEL_CLASS, .text = reader_text(journal, live->class_name) };

	reader_add(journal, jvm_subject(profile, class.text), reader_labels(journal, 0, &class, 1),
		   types, (int64_t[]){ live->objects.count, live->objects.bytes },
		   G_N_ELEMENTS(types));
}

static void add_holding(struct journal_reader *journal, struct profile *profile,
			const struct jvm_holding *holding)
{
	static const struct value_type types[] = { { VALUE_JVM_REFERENCES, "count" },
						   { VALUE_JVM_HELD_SPACE, "bytes" } };
	const struct label labels[] = {
		{ LABEL_CLASS, .text = reader_text(journal, holding->class_name) },
		{ LABEL_HOLDER, .text = reader_text(journal, holding->holder) },
		{ LABEL_HOLDER_KIND, .text = reader_text(journal, holding->holder_kind) },
	};
	/* The holder stands as the caller of the class, which gives trees and flame graphs. */
	struct location *locations[] = { jvm_subject(profile, labels[0].text)->locations[0],
					 jvm_subject(profile, labels[1].text)->locations[0] };

	reader_add(journal,
		   profile_stack(profile, locations, G_N_ELEMENTS(locations), STACK_COMPLETE),
		   reader_labels(journal, 0, labels, G_N_ELEMENTS(labels)), types,
		   (int64_t[]){ holding->references.count, holding->references.bytes },
		   G_N_ELEMENTS(types));
}

void jvm_read_live_objects(struct journal_reader *journal, struct profile *profile)
{
	const struct jvm_holding *holding;
	const struct jvm_live *live;

	reader_for_each(journal, live, JVM_LIVE)
		add_live(journal, profile, live);
	reader_for_each(journal, holding, JVM_HOLDING)
		add_holding(journal, profile, holding);
}
