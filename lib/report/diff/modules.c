// SPDX-License-Identifier: MIT
/*
 * Which code module of one run is which of another. Files match by name, wherever they lie. One
 * that only one side has may be the other side's under a new name, as ./old is ./new.
 */
#include <string.h>

#include "diff/parts.h"
#include "profile/hash.h"

/* One build of a module, however many runs of a side have it. */
struct sighting {
	struct mapping mapping;
	enum side side;
	bool several_builds; /* within a run */
	bool listed;
	bool is_command; /* the program that a run's command line starts */
	GHashTable *functions; /* a set of the matcher's */
};

/* The modules of one name, in all runs. */
struct group {
	const char *name;
	const struct mapping *mappings[NR_SIDES];
	bool is_command;
	GHashTable *functions; /* their names; filled in for candidates only */
	struct group *partner;
	struct diff_module *module;
};

/* Its strings are the diff's, so that equal ones have one address. */
struct module_matcher {
	struct diff *diff;
	GHashTable *ambiguous; /* names that two files have within one run */
	GPtrArray *sightings;
	GHashTable *known_sightings;
	/* By the name that a module has in its run, the set of its functions' names. */
	GHashTable *functions[NR_SIDES];
	GHashTable *by_name;
	GPtrArray *groups;
};

static enum mapping_names names_of(const struct mapping *mapping)
{
	return mapping->stale ? NAMES_NONE : mapping->names;
}

static guint sighting_hash(const void *key)
{
	const struct mapping *mapping = &((const struct sighting *)key)->mapping;

	return hash_pointer(hash_pointer(0, mapping->path), mapping->build);
}

static gboolean sighting_equal(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return a->side == b->side && a->functions == b->functions &&
	       a->mapping.path == b->mapping.path && a->mapping.build == b->mapping.build &&
	       names_of(&a->mapping) == names_of(&b->mapping);
}

static void group_free(void *data)
{
	struct group *group = data;

	g_hash_table_unref(group->functions);
	g_free(group);
}

struct module_matcher *module_matcher_new(struct diff *diff)
{
	struct module_matcher *matcher = g_new(struct module_matcher, 1);

	*matcher = (struct module_matcher){
		.diff = diff,
		.ambiguous = g_hash_table_new(g_str_hash, g_str_equal),
		.sightings = g_ptr_array_new_with_free_func(g_free),
		.known_sightings = g_hash_table_new(sighting_hash, sighting_equal),
		.by_name = g_hash_table_new(g_str_hash, g_str_equal),
		.groups = g_ptr_array_new_with_free_func(group_free),
	};
	for (enum side side = BEFORE; side < NR_SIDES; side++)
		matcher->functions[side] =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
	return matcher;
}

void module_matcher_free(struct module_matcher *matcher)
{
	g_hash_table_unref(matcher->ambiguous);
	g_hash_table_unref(matcher->known_sightings);
	g_ptr_array_unref(matcher->sightings);
	g_hash_table_unref(matcher->functions[BEFORE]);
	g_hash_table_unref(matcher->functions[AFTER]);
	g_hash_table_unref(matcher->by_name);
	g_ptr_array_unref(matcher->groups);
	g_free(matcher);
}

static GHashTable *function_set(struct module_matcher *matcher, enum side side, const char *module)
{
	char *name = (char *)diff_keep(matcher->diff, module);

	if (!g_hash_table_contains(matcher->functions[side], name))
		g_hash_table_insert(matcher->functions[side], name, g_hash_table_new(NULL, NULL));
	return g_hash_table_lookup(matcher->functions[side], name);
}

static struct sighting *find_sighting(struct module_matcher *matcher, enum side side,
				      const struct module *module)
{
	struct sighting key = { .mapping = *module->mapping,
				.side = side,
				.functions = function_set(matcher, side, module->name) };
	const char **texts[] = { &key.mapping.path, &key.mapping.build_id, &key.mapping.name,
				 &key.mapping.stand_in, &key.mapping.build };
	struct sighting *sighting;

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		*texts[i] = diff_keep(matcher->diff, *texts[i]);
	sighting = g_hash_table_lookup(matcher->known_sightings, &key);
	if (!sighting) {
		sighting = g_memdup2(&key, sizeof(key));
		g_hash_table_add(matcher->known_sightings, sighting);
		g_ptr_array_add(matcher->sightings, sighting);
	}
	return sighting;
}

void module_matcher_survey(struct module_matcher *matcher, const struct open_run *run)
{
	const struct selection *selection = run->selection;
	const char *command = run->run->command;
	g_autofree char *word = g_strndup(command, strcspn(command, " "));
	g_autofree char *program = g_path_get_basename(word);
	g_autofree GHashTable **functions_of = g_new(GHashTable *, selection->modules->len);

	for (unsigned int i = 0; i < selection->modules->len; i++) {
		const struct module *module = selection->modules->pdata[i];
		struct sighting *sighting = find_sighting(matcher, run->run->side, module);

		if (module->name != module->mapping->name)
			g_hash_table_add(matcher->ambiguous, (char *)sighting->mapping.name);
		sighting->several_builds |= module->several_builds;
		sighting->listed |= module->listed;
		sighting->is_command |= !strcmp(program, module->mapping->name);
		functions_of[i] = sighting->functions;
	}
	for (unsigned int i = 0; i < selection->frames->len; i++) {
		const struct frame *frame = selection->frames->pdata[i];

		if (frame->function && !frame->function->unnamed)
			g_hash_table_add(functions_of[frame->module->index],
					 (char *)diff_keep(matcher->diff, frame->name));
	}
}

static const char *group_name(const struct module_matcher *matcher, const char *name,
			      const char *path)
{
	return *path && g_hash_table_contains(matcher->ambiguous, name) ? path : name;
}

static struct group *find_group(struct module_matcher *matcher, const struct sighting *sighting)
{
	const char *name = group_name(matcher, sighting->mapping.name, sighting->mapping.path);
	struct group *group = g_hash_table_lookup(matcher->by_name, name);

	if (!group) {
		group = g_new0(struct group, 1);
		group->name = name;
		group->functions = g_hash_table_new(NULL, NULL);
		g_hash_table_insert(matcher->by_name, (char *)name, group);
		g_ptr_array_add(matcher->groups, group);
	}
	return group;
}

static void join_group(void *data, void *matcher)
{
	const struct sighting *sighting = data;
	struct group *group = find_group(matcher, sighting);

	group->mappings[sighting->side] = group->mappings[sighting->side] ?: &sighting->mapping;
	group->is_command |= sighting->is_command;
}

static bool is_candidate(const struct group *group, enum side side)
{
	const struct mapping *mapping = group->mappings[side];

	return mapping && !group->mappings[side == BEFORE ? AFTER : BEFORE] && !group->partner &&
	       (mapping->kind == MAPPING_FILE || mapping->kind == MAPPING_UNKNOWN);
}

static void list_functions(void *data, void *matcher)
{
	const struct sighting *sighting = data;
	struct group *group = find_group(matcher, sighting);
	GHashTableIter names;
	void *name;

	if (!is_candidate(group, sighting->side))
		return;
	g_hash_table_iter_init(&names, sighting->functions);
	while (g_hash_table_iter_next(&names, &name, NULL))
		g_hash_table_add(group->functions, name);
}

static bool same_build_id(const struct group *before, const struct group *after)
{
	return *before->mappings[BEFORE]->build_id &&
	       mapping_same_build(before->mappings[BEFORE], after->mappings[AFTER]);
}

static bool both_commands(const struct group *before, const struct group *after)
{
	return before->is_command && after->is_command;
}

/* As libz.so.1.2 and libz.so.1.3 are. */
static bool same_but_for_version(const struct group *before, const struct group *after)
{
	const char *old = before->mappings[BEFORE]->name, *new = after->mappings[AFTER]->name;
	const char *ending = strstr(old, ".so");

	return !strncmp(old, new, ending ? ending - old + strlen(".so") : strlen(old) + 1);
}

static bool same_functions(const struct group *before, const struct group *after)
{
	unsigned int shared = 0;
	GHashTableIter names;
	void *name;

	g_hash_table_iter_init(&names, before->functions);
	while (g_hash_table_iter_next(&names, &name, NULL))
		shared += g_hash_table_contains(after->functions, name);
	return shared && 2 * shared >= MAX(g_hash_table_size(before->functions),
					   g_hash_table_size(after->functions));
}

static void pair_groups(const GPtrArray *groups,
			bool (*alike)(const struct group *before, const struct group *after))
{
	for (unsigned int i = 0; i < groups->len; i++) {
		struct group *before = groups->pdata[i];

		for (unsigned int j = 0; j < groups->len && is_candidate(before, BEFORE); j++) {
			struct group *after = groups->pdata[j];

			if (is_candidate(after, AFTER) && alike(before, after)) {
				before->partner = after;
				after->partner = before;
			}
		}
	}
}

static struct diff_module *module_of_group(struct diff *diff, struct group *group)
{
	struct group *partner = group->partner;
	struct diff_module *module;

	if (group->module)
		return group->module;
	module = group->module = g_new0(struct diff_module, 1);
	module->name = group->name;
	if (partner) {
		bool is_before = group->mappings[BEFORE];
		g_autofree char *name = g_strjoin(" -> ", (is_before ? group : partner)->name,
						  (is_before ? partner : group)->name, NULL);

		module->name = g_string_chunk_insert(diff->strings, name);
		partner->module = module;
	}
	module->row = g_new0(struct diff_row, 1);
	module->row->module = module;
	g_ptr_array_add(diff->modules, module);
	g_ptr_array_add(diff->module_rows, module->row);
	return module;
}

static void join_module(void *data, void *owner)
{
	struct module_matcher *matcher = owner;
	const struct sighting *sighting = data;
	const struct mapping *own = &sighting->mapping, *first;
	struct diff_module *module = module_of_group(matcher->diff, find_group(matcher, sighting));

	module->mappings[sighting->side] = module->mappings[sighting->side] ?: own;
	first = module->mappings[sighting->side == BEFORE ? AFTER : BEFORE] ?:
			module->mappings[sighting->side];
	module->several_builds |= sighting->several_builds || !mapping_same_build(first, own) ||
				  !mapping_same_build(module->mappings[sighting->side], own);
	module->names_differ |= names_of(first) != names_of(own);
	module->stripped |= names_of(own) < NAMES_SYMBOLS;
	module->row->listed |= sighting->listed;
}

void module_matcher_match(struct module_matcher *matcher)
{
	g_ptr_array_foreach(matcher->sightings, join_group, matcher);
	g_ptr_array_foreach(matcher->sightings, list_functions, matcher);
	pair_groups(matcher->groups, same_build_id);
	pair_groups(matcher->groups, both_commands);
	pair_groups(matcher->groups, same_but_for_version);
	pair_groups(matcher->groups, same_functions);
	g_ptr_array_foreach(matcher->sightings, join_module, matcher);
}

struct diff_module *module_matcher_find(const struct module_matcher *matcher, const char *name,
					const char *path)
{
	const struct group *group = g_hash_table_lookup(matcher->by_name,
							group_name(matcher, name, path));

	return group ? group->module : NULL;
}
