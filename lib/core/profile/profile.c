// SPDX-License-Identifier: MIT
#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "profile/ranks.h"
#include "profile/stats.h"
#include "profile/store.h"
#include "profile/timeline.h"
#include "profile/timers.h"

struct profile *profile_new(const char *kind, const struct value_type *types, size_t nr_types)
{
	struct profile *profile = g_new0(struct profile, 1);
	const char *empty;

	g_assert(nr_types <= PROFILE_MAX_VALUES);
	profile->store = store_new();
	profile->kind = profile_string(profile, kind);
	profile->nr_values = nr_types;
	for (size_t i = 0; i < nr_types; i++) {
		profile->value_types[i].name = profile_string(profile, types[i].name);
		profile->value_types[i].unit = profile_string(profile, types[i].unit);
	}

	empty = profile_string(profile, "");
	profile->event = empty;
	profile->engine = empty;
	profile->scope = empty;
	profile->command = empty;
	profile->program = empty;
	profile->host = empty;
	profile->kernel_release = empty;
	profile->recordings = 1;

	profile->ledger = g_array_new(false, false, sizeof(struct counter));
	profile->notes = g_array_new(false, false, sizeof(struct note));
	profile->stats = g_array_new(false, false, sizeof(struct stats));
	profile->mappings = g_ptr_array_new();
	profile->functions = g_ptr_array_new();
	profile->locations = g_ptr_array_new();
	profile->stacks = g_ptr_array_new();
	profile->label_sets = g_ptr_array_new();
	profile->samples = g_ptr_array_new();
	profile->call_costs = g_ptr_array_new_with_free_func(g_free);
	profile->timer_trees = g_ptr_array_new_with_free_func(timers_free_tree);
	profile->ranks = g_ptr_array_new_with_free_func(ranks_free_rank);
	return profile;
}

struct profile *profile_new_ticks(const char *event, uint64_t period)
{
	/* "samples" and "cpu" are the names by which other tools know a CPU profile. */
	struct value_type types[] = { { "samples", "count" }, { event, "count" } };
	struct profile *profile;

	if (!strcmp(event, PROFILE_EVENT_CPU_TIME))
		types[1] = (struct value_type){ "cpu", "nanoseconds" };
	else if (!strcmp(event, PROFILE_EVENT_WALL_TIME))
		types[1] = (struct value_type){ "wall", "nanoseconds" };
	else if (!strcmp(event, PROFILE_EVENT_OFF_CPU_TIME))
		types[1].unit = "nanoseconds";

	profile = profile_new(PROFILE_KIND_TICKS, types, G_N_ELEMENTS(types));
	profile->event = profile_string(profile, event);
	profile->period = period;
	profile->default_value = 1;
	return profile;
}

void profile_free(struct profile *profile)
{
	if (!profile)
		return;
	g_array_unref(profile->ledger);
	g_array_unref(profile->notes);
	g_array_unref(profile->stats);
	g_ptr_array_unref(profile->mappings);
	g_ptr_array_unref(profile->functions);
	g_ptr_array_unref(profile->locations);
	g_ptr_array_unref(profile->stacks);
	g_ptr_array_unref(profile->label_sets);
	g_ptr_array_unref(profile->samples);
	g_ptr_array_unref(profile->call_costs);
	g_ptr_array_unref(profile->timer_trees);
	g_ptr_array_unref(profile->ranks);
	timeline_free(profile->timeline);
	store_free(profile->store);
	g_free(profile);
}

bool profile_measures_time(const struct profile *profile)
{
	return !strcmp(profile->kind, PROFILE_KIND_TICKS) &&
	       !strcmp(profile->value_types[1].unit, "nanoseconds");
}

bool profile_is_imported(const struct profile *profile)
{
	return *profile->engine && !g_str_has_prefix(profile->engine, PROFILE_ENGINE_MODULE) &&
	       strcmp(profile->engine, PROFILE_ENGINE_PERF) != 0;
}

int profile_find_value(const struct profile *profile, const char *name)
{
	for (uint32_t i = 0; i < profile->nr_values; i++) {
		if (!g_ascii_strcasecmp(profile->value_types[i].name, name))
			return (int)i;
	}
	return -1;
}

static void widen_samples(struct profile *profile, uint32_t nr_values)
{
	size_t size = sizeof(struct sample) + profile->nr_values * sizeof(int64_t);
	size_t wider = sizeof(struct sample) + nr_values * sizeof(int64_t);

	g_hash_table_remove_all(profile->store->sets[STORE_SAMPLES]);
	for (unsigned int i = 0; i < profile->samples->len; i++) {
		void *draft = memset(store_draft(profile->store, wider), 0, wider);

		memcpy(draft, profile->samples->pdata[i], size);
		profile->samples->pdata[i] = store_intern(profile->store, STORE_SAMPLES, draft);
	}
}

int profile_add_value_type(struct profile *profile, const struct value_type *type)
{
	int index = profile_find_value(profile, type->name);

	if (index >= 0 || profile->nr_values == PROFILE_MAX_VALUES)
		return index;
	g_assert(!profile->call_costs->len);
	widen_samples(profile, profile->nr_values + 1);
	profile->value_types[profile->nr_values] = (struct value_type){
		profile_string(profile, type->name),
		profile_string(profile, type->unit),
	};
	return (int)profile->nr_values++;
}

const char *profile_string(struct profile *profile, const char *text)
{
	return g_string_chunk_insert_const(profile->store->strings, text ?: "");
}

/* A draft that stays goes at the end of @list, so its index is the list's length beforehand. */
static void *intern(struct profile *profile, enum store_set set, GPtrArray *list, void *draft)
{
	void *object = store_intern(profile->store, set, draft);

	if (object == draft)
		g_ptr_array_add(list, object);
	return object;
}

/* The kernel calls a BPF program bpf_prog_TAG_NAME, or bpf_prog_TAG if it was given no name. */
static char *kernel_jit_name(const char *symbol)
{
	const char *name = NULL;

	if (!g_str_has_prefix(symbol, "bpf_"))
		return g_strdup_printf("[%s]", *symbol ? symbol : "kernel-jit");
	if (g_str_has_prefix(symbol, "bpf_prog_"))
		name = strchr(symbol + strlen("bpf_prog_"), '_');
	return g_strdup_printf("[bpf:%s]", name ? name + 1 : symbol + strlen("bpf_"));
}

static char *mapping_name(const struct mapping *mapping)
{
	switch (mapping->kind) {
	case MAPPING_KERNEL:
		return g_strdup("[kernel]");
	case MAPPING_KMOD:
	case MAPPING_SCRIPT:
		return g_strdup_printf("[%s]", mapping->path);
	case MAPPING_KERNEL_JIT:
		return kernel_jit_name(mapping->path);
	case MAPPING_VDSO:
		return g_strdup(mapping->compat ? "[vdso32]" : "[vdso]");
	case MAPPING_ANON:
		return *mapping->path ? g_strdup_printf("[anon:%s]", mapping->path) :
					g_strdup("[anon]");
	case MAPPING_RANGE:
		return g_strdup_printf("[range:0x%" PRIx64 "-0x%" PRIx64 "]", mapping->low,
				       mapping->low + mapping->length);
	case MAPPING_MISS:
		return g_strdup("[miss]");
	case MAPPING_DROPPED:
		return g_strdup("[dropped]");
	default:
		return *mapping->path ? g_path_get_basename(mapping->path) : g_strdup("[unknown]");
	}
}

static char *mapping_build(const struct mapping *mapping)
{
	if (*mapping->build_id)
		return g_strdup(mapping->build_id);
	return g_strdup_printf("%" PRIx64 " %" PRIx64 " %" PRIx64 " %u %s", mapping->generation,
			       mapping->length, mapping->low, mapping->pid, mapping->path);
}

bool mapping_same_build(const struct mapping *a, const struct mapping *b)
{
	return !strcmp(a->build, b->build);
}

struct mapping *profile_mapping(struct profile *profile, const struct mapping *like)
{
	struct mapping *draft = store_draft(profile->store, sizeof(*draft));
	g_autofree char *name = NULL, *bracketed = NULL, *build = NULL;

	*draft = *like;
	draft->index = profile->mappings->len;
	draft->path = profile_string(profile, like->path);
	draft->build_id = profile_string(profile, like->build_id);
	name = mapping_name(draft);
	bracketed = g_strdup_printf("[%s]", name);
	draft->name = profile_string(profile, name);
	draft->stand_in = profile_string(profile, *name == '[' ? name : bracketed);
	build = mapping_build(draft);
	draft->build = profile_string(profile, build);
	return intern(profile, STORE_MAPPINGS, profile->mappings, draft);
}

const struct function *profile_function(struct profile *profile, const struct function *like)
{
	struct function *draft = store_draft(profile->store, sizeof(*draft));
	bool mangled = g_strcmp0(like->linkage_name, like->name) != 0;

	*draft = *like;
	draft->index = profile->functions->len;
	draft->name = profile_string(profile, like->name);
	draft->linkage_name = profile_string(profile, mangled ? like->linkage_name : "");
	draft->file = profile_string(profile, like->file);
	return intern(profile, STORE_FUNCTIONS, profile->functions, draft);
}

static const struct line_list *intern_lines(struct profile *profile, const struct line *lines,
					    size_t count)
{
	struct line_list *draft = store_draft(profile->store,
					      sizeof(*draft) + count * sizeof(*lines));

	draft->count = count;
	for (size_t i = 0; i < count; i++) {
		const char *file = lines[i].file;

		draft->lines[i] = lines[i];
		if (file && *file && file != lines[i].function->file)
			draft->lines[i].file = profile_string(profile, file);
		else
			draft->lines[i].file = lines[i].function->file;
	}
	return store_intern(profile->store, STORE_LINE_LISTS, draft);
}

static struct location *intern_location(struct profile *profile, struct mapping *mapping,
					enum location_kind kind, uint64_t offset,
					const struct line_list *lines, bool is_alias)
{
	struct stored_location *draft = store_draft(profile->store, sizeof(*draft));

	draft->alias = is_alias ? lines : NULL;
	draft->location = (struct location){
		.index = profile->locations->len,
		.kind = kind,
		.mapping = mapping,
		.offset = offset,
		.lines = lines ? lines->lines : NULL,
		.nr_lines = lines ? lines->count : 0,
	};
	return intern(profile, STORE_LOCATIONS, profile->locations, draft);
}

struct location *profile_location(struct profile *profile, struct mapping *mapping,
				  enum location_kind kind, uint64_t offset)
{
	return intern_location(profile, mapping, kind, offset, NULL, false);
}

struct location *profile_named_location(struct profile *profile, struct mapping *mapping,
					enum location_kind kind, uint64_t offset,
					const struct line *lines, size_t nr_lines)
{
	const struct line_list *list = intern_lines(profile, lines, nr_lines);
	struct location *first = intern_location(profile, mapping, kind, offset, list, false);

	if (first->lines == list->lines || (!first->nr_lines && !nr_lines))
		return first;
	return intern_location(profile, mapping, kind, offset, list, true);
}

void profile_set_lines(struct profile *profile, struct location *location, const struct line *lines,
		       size_t nr_lines)
{
	location->lines = intern_lines(profile, lines, nr_lines)->lines;
	location->nr_lines = nr_lines;
}

const struct stack *profile_stack(struct profile *profile, struct location *const *locations,
				  size_t depth, enum stack_end end)
{
	size_t size = depth * sizeof(struct location *);
	struct stack *draft = store_draft(profile->store, sizeof(*draft) + size);

	g_assert(depth >= 1);
	draft->index = profile->stacks->len;
	draft->end = end;
	draft->depth = depth;
	memcpy(draft->locations, locations, size);
	return intern(profile, STORE_STACKS, profile->stacks, draft);
}

static int compare_labels(const void *left, const void *right)
{
	const struct label *a = left, *b = right;

	return strcmp(a->key, b->key)		   ?:
		       g_strcmp0(a->text, b->text) ?:
		       (a->number > b->number) - (a->number < b->number);
}

/* pprof drops a number that is zero unless it has a unit, so each gets one. */
static const char *label_unit(const struct label *label)
{
	if (label->text)
		return "";
	if (label->unit && *label->unit)
		return label->unit;
	return g_strcmp0(label->key, LABEL_TIME) ? "id" : "nanoseconds";
}

const struct label_set *profile_labels(struct profile *profile, const struct label *labels,
				       size_t count)
{
	struct label_set *draft = store_draft(profile->store,
					      sizeof(*draft) + count * sizeof(*labels));

	draft->index = profile->label_sets->len;
	draft->count = count;
	for (size_t i = 0; i < count; i++) {
		draft->labels[i] = (struct label){
			.key = profile_string(profile, labels[i].key),
			.text = labels[i].text ? profile_string(profile, labels[i].text) : NULL,
			.number = labels[i].text ? 0 : labels[i].number,
			.unit = profile_string(profile, label_unit(&labels[i])),
		};
	}
	qsort(draft->labels, count, sizeof(*labels), compare_labels);
	return intern(profile, STORE_LABEL_SETS, profile->label_sets, draft);
}

void profile_name_label(struct profile *profile, const struct label_set *set, const char *key,
			const char *text)
{
	struct label *label = (struct label *)label_set_find(set, key);
	GHashTable *sets = profile->store->sets[STORE_LABEL_SETS];

	g_hash_table_remove(sets, set);
	*label = (struct label){ .key = label->key,
				 .text = profile_string(profile, text),
				 .unit = profile_string(profile, "") };
	g_hash_table_add(sets, (void *)set);
}

const struct label *label_set_find(const struct label_set *set, const char *key)
{
	for (uint32_t i = 0; i < set->count; i++) {
		if (!strcmp(set->labels[i].key, key))
			return &set->labels[i];
	}
	return NULL;
}

const char *label_set_text(const struct label_set *set, const char *key)
{
	const struct label *label = label_set_find(set, key);

	return label ? label->text : NULL;
}

int64_t label_set_number(const struct label_set *set, const char *key)
{
	const struct label *label = label_set_find(set, key);

	return label && !label->text ? label->number : 0;
}

void profile_add(struct profile *profile, const struct stack *stack, const struct label_set *labels,
		 const int64_t *values)
{
	size_t size = profile->nr_values * sizeof(*values);
	struct sample *sample;

	if (!labels)
		labels = profile_labels(profile, NULL, 0);
	sample = store_draft(profile->store, sizeof(*sample) + size);
	sample->stack = stack;
	sample->labels = labels;
	memset(sample->values, 0, size);
	sample = intern(profile, STORE_SAMPLES, profile->samples, sample);
	for (uint32_t i = 0; i < profile->nr_values; i++)
		sample->values[i] += values[i];
}

void profile_add_ticks(struct profile *profile, const struct stack *stack,
		       const struct label_set *labels, uint64_t ticks)
{
	int64_t values[PROFILE_MAX_VALUES] = { (int64_t)ticks, (int64_t)(ticks * profile->period) };

	profile_add(profile, stack, labels, values);
}

uint64_t profile_length_ns(const struct profile *profile)
{
	const uint64_t most = INT64_MAX / 4;
	uint64_t last = 0;
	bool has_times = false;

	for (unsigned int i = 0; i < profile->label_sets->len; i++) {
		const struct label *time = label_set_find(profile->label_sets->pdata[i],
							  LABEL_TIME);

		if (!time || time->text || time->number < 0)
			continue;
		last = MAX(last, (uint64_t)time->number);
		has_times = true;
	}
	/* The durations of a merge add up, though its recordings may have run at once. */
	if (!has_times || (last < profile->duration_ns && profile->recordings == 1))
		return MIN(profile->duration_ns, most);
	return MIN(last, most) + MIN(profile->slice_ns, most);
}
