// SPDX-License-Identifier: MIT
#include "views/frames.h"

#include <string.h>

#include "profile/hash.h"

struct frame_table {
	struct module **module_of; /* by mapping */
	struct frame_lists recorded;
	struct frame_lists shown; /* the same arrays, unless frames are left out */
	struct frame *marks[STACK_UNKNOWN + 1];
	GStringChunk *mark_names;
	const struct frame **stack; /* the result of selection_stack() */
	size_t stack_capacity;
};

/* A frame, and what tells it from others of its name in its module. */
struct keyed_frame {
	struct frame frame;
	const char *origin;
};

static struct frame *add_frame(struct selection *selection, const struct keyed_frame *like)
{
	struct keyed_frame *added = g_memdup2(like, sizeof(*like));

	added->frame.index = selection->frames->len;
	g_ptr_array_add(selection->frames, added);
	return &added->frame;
}

static struct frame *add_plain_frame(struct selection *selection, const struct module *module,
				     const char *name)
{
	return add_frame(selection,
			 &(struct keyed_frame){ { .name = name, .module = module }, "" });
}

struct frame *frames_add_mark(struct selection *selection, const char *name)
{
	return add_plain_frame(selection, NULL,
			       g_string_chunk_insert(selection->table->mark_names, name));
}

static guint module_hash(const void *key)
{
	const struct mapping *mapping = key;

	return hash_pointer(hash_pointer(0, mapping->name), mapping->path);
}

static gboolean module_equal(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return a->name == b->name && a->path == b->path && a->stale == b->stale;
}

static void group_mappings(struct selection *selection)
{
	g_autoptr(GHashTable) modules = g_hash_table_new(module_hash, module_equal);
	const GPtrArray *mappings = selection->profile->mappings;
	struct frame_table *table = selection->table;

	table->module_of = g_new(struct module *, mappings->len);
	for (unsigned int i = 0; i < mappings->len; i++) {
		struct mapping *mapping = mappings->pdata[i];
		struct module *module = g_hash_table_lookup(modules, mapping);

		if (!module) {
			module = g_new0(struct module, 1);
			module->index = selection->modules->len;
			module->name = mapping->name;
			module->mapping = mapping;
			g_ptr_array_add(selection->modules, module);
			g_hash_table_insert(modules, mapping, module);
		}
		table->module_of[i] = module;
		module->several_builds |= !mapping_same_build(mapping, module->mapping);
	}
}

static void name_modules(struct selection *selection)
{
	g_autoptr(GHashTable) path_of = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) ambiguous = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < selection->modules->len; i++) {
		const struct module *module = selection->modules->pdata[i];
		const char *other = g_hash_table_lookup(path_of, module->name);

		if (other && other != module->mapping->path)
			g_hash_table_add(ambiguous, (char *)module->name);
		g_hash_table_insert(path_of, (char *)module->name, (char *)module->mapping->path);
	}
	for (unsigned int i = 0; i < selection->modules->len; i++) {
		struct module *module = selection->modules->pdata[i];

		if (g_hash_table_contains(ambiguous, module->name) && *module->mapping->path)
			module->name = module->mapping->path;
		module->whole = add_plain_frame(selection, module, module->mapping->stand_in);
		if (selection->options->charge.own)
			module->outside = add_plain_frame(selection, module, "[outside own code]");
	}
}

static guint name_hash(const void *key)
{
	const struct frame *frame = key;

	return hash_pointer(hash_pointer(0, frame->module), frame->name);
}

static gboolean name_equal(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	return a->module == b->module && a->name == b->name;
}

static guint origin_hash(const void *key)
{
	return name_hash(key) ^ g_str_hash(((const struct keyed_frame *)key)->origin);
}

static gboolean origin_equal(const void *left, const void *right)
{
	const struct keyed_frame *a = left, *b = right;

	return name_equal(a, b) && !strcmp(a->origin, b->origin);
}

/*
 * Two static functions of one name differ by their file, whose folder may vary between builds.
 * A made-up name holds within one build only. Other tools give the file of the line rather than
 * of the function, which tells nothing.
 */
static const char *function_origin(const struct function *function, const struct mapping *mapping)
{
	const char *slash = strrchr(function->file, '/');

	if (function->unnamed)
		return mapping->build;
	if (mapping->kind == MAPPING_UNKNOWN)
		return "";
	return slash ? slash + 1 : function->file;
}

struct frame_index {
	GHashTable *by_name; /* the first frame of each name */
	GHashTable *by_origin; /* the later ones */
};

static struct frame *find_frame(struct selection *selection, const struct frame_index *index,
				const struct mapping *mapping, const struct function *function)
{
	struct module *module = selection->table->module_of[mapping->index];
	struct keyed_frame key = {
		{ .name = function->name, .module = module, .function = function },
		function_origin(function, mapping),
	};
	struct keyed_frame *first;
	struct frame *frame;

	if (!*function->name || function->name == mapping->stand_in)
		return module->whole;

	first = g_hash_table_lookup(index->by_name, &key);
	if (!first) {
		frame = add_frame(selection, &key);
		g_hash_table_add(index->by_name, frame);
		return frame;
	}
	/* Parts of a function may lack debug information, and so a file. */
	if (!*first->origin && *key.origin) {
		first->origin = key.origin;
		first->frame.function = function;
	}
	if (!*key.origin || !strcmp(first->origin, key.origin))
		return &first->frame;

	frame = g_hash_table_lookup(index->by_origin, &key);
	if (!frame) {
		frame = add_frame(selection, &key);
		g_hash_table_add(index->by_origin, frame);
	}
	return frame;
}

struct frame_lists frame_lists_new(const struct profile *profile)
{
	return (struct frame_lists){ g_ptr_array_sized_new(profile->locations->len),
				     g_new0(unsigned int, profile->locations->len + 1) };
}

static void frame_lists_clear(struct frame_lists *lists)
{
	g_ptr_array_unref(lists->frames);
	g_free(lists->first);
}

static struct frames frame_lists_get(const struct frame_lists *lists,
				     const struct location *location)
{
	const unsigned int *first = &lists->first[location->index];

	return (struct frames){ (const struct frame *const *)&lists->frames->pdata[*first],
				first[1] - first[0] };
}

static void name_locations(struct selection *selection)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(name_hash, name_equal);
	g_autoptr(GHashTable) by_origin = g_hash_table_new(origin_hash, origin_equal);
	const struct frame_index index = { by_name, by_origin };
	const GPtrArray *locations = selection->profile->locations;
	struct frame_table *table = selection->table;

	table->shown = table->recorded = frame_lists_new(selection->profile);
	for (unsigned int i = 0; i < locations->len; i++) {
		const struct location *location = locations->pdata[i];

		for (uint32_t line = 0; line < location->nr_lines; line++)
			g_ptr_array_add(table->recorded.frames,
					find_frame(selection, &index, location->mapping,
						   location->lines[line].function));
		if (!location->nr_lines)
			g_ptr_array_add(table->recorded.frames,
					table->module_of[location->mapping->index]->whole);
		table->recorded.first[i + 1] = table->recorded.frames->len;
	}
}

void frames_build(struct selection *selection)
{
	struct frame_table *table = g_new0(struct frame_table, 1);

	selection->table = table;
	table->mark_names = g_string_chunk_new(256);
	selection->modules = g_ptr_array_new_with_free_func(g_free);
	selection->frames = g_ptr_array_new_with_free_func(g_free);
	table->marks[STACK_CUT] = frames_add_mark(selection, "[stack cut]");
	table->marks[STACK_BROKEN] = frames_add_mark(selection, "[stack broken]");
	table->marks[STACK_LOST] = frames_add_mark(selection, "[stack lost]");
	group_mappings(selection);
	name_modules(selection);
	name_locations(selection);
}

void frames_free(struct selection *selection)
{
	struct frame_table *table = selection->table;

	g_ptr_array_unref(selection->modules);
	g_ptr_array_unref(selection->frames);
	if (table->shown.frames != table->recorded.frames)
		frame_lists_clear(&table->shown);
	frame_lists_clear(&table->recorded);
	g_string_chunk_free(table->mark_names);
	g_free(table->module_of);
	g_free(table->stack);
	g_free(table);
}

const struct module *selection_module(const struct selection *selection,
				      const struct mapping *mapping)
{
	return selection->table->module_of[mapping->index];
}

void frames_show(struct selection *selection, struct frame_lists lists)
{
	selection->table->shown = lists;
}

struct frames frames_recorded(const struct selection *selection, const struct location *location)
{
	return frame_lists_get(&selection->table->recorded, location);
}

struct frames selection_location(const struct selection *selection, const struct location *location)
{
	return frame_lists_get(&selection->table->shown, location);
}

static void push_frame(struct frame_table *table, unsigned int *depth, const struct frame *frame)
{
	if (*depth == table->stack_capacity) {
		table->stack_capacity = 2 * table->stack_capacity + 1;
		table->stack = g_renew(const struct frame *, table->stack, table->stack_capacity);
	}
	table->stack[(*depth)++] = frame;
}

struct frames selection_stack(struct selection *selection, const struct sample *sample)
{
	const struct stack *stack = sample->stack;
	bool may_be_whole = stack->end == STACK_COMPLETE || stack->end == STACK_UNKNOWN;
	struct frame_table *table = selection->table;
	const struct module *module = NULL;
	unsigned int depth = 0;

	/* A large profile's locations are not in the cache. This way their misses overlap. */
	for (uint32_t i = 0; i < stack->depth; i++)
		__builtin_prefetch(&table->shown.first[stack->locations[i]->index]);
	for (uint32_t i = 0; i < stack->depth; i++)
		__builtin_prefetch(selection_location(selection, stack->locations[i]).frames[0]);
	for (uint32_t i = 0; i < stack->depth; i++) {
		struct frames own = selection_location(selection, stack->locations[i]);
		const struct frame *outermost = own.frames[own.depth - 1];
		bool same_visit = i && outermost->module->index == module->index;

		module = outermost->module;
		if (module->detail == MODULE_SHOW) {
			for (unsigned int line = 0; line < own.depth; line++)
				push_frame(table, &depth, own.frames[line]);
			continue;
		}
		depth -= same_visit;
		push_frame(table, &depth, module->detail == MODULE_API ? outermost : module->whole);
	}
	/* Where the stack gives out, there is no telling how the module was entered. */
	if (module && module->detail == MODULE_API && !may_be_whole)
		table->stack[depth - 1] = module->whole;
	if (table->marks[stack->end])
		push_frame(table, &depth, table->marks[stack->end]);
	return (struct frames){ table->stack, depth };
}
