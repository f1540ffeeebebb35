// SPDX-License-Identifier: MIT
/*
 * Which code module of one run is which of another. Files match by name, wherever they lie. One
 * that only one side has may be the other side's under a new name, as ./old is ./new.
 */
#include <string.h>

#include "diff/parts.h"

/* The modules of one name, in all runs. */
struct group {
	const char *name;
	const struct mapping *mappings[NR_SIDES];
	bool is_command; /* the program that a run's command line starts */
	GHashTable *functions; /* their names; filled in for candidates only */
	struct group *partner;
	struct diff_module *module;
};

struct matcher {
	struct diff *diff;
	GHashTable *ambiguous; /* names that two files have within one run */
	GHashTable *by_name;
	GPtrArray *groups;
};

bool diff_same_build(const struct mapping *a, const struct mapping *b)
{
	if (*a->build_id || *b->build_id)
		return !strcmp(a->build_id, b->build_id);
	return !strcmp(a->path, b->path) && a->generation == b->generation &&
	       a->length == b->length && a->pid == b->pid;
}

static void group_free(void *data)
{
	struct group *group = data;

	g_hash_table_unref(group->functions);
	g_free(group);
}

static struct group *find_group(struct matcher *matcher, const struct mapping *mapping)
{
	bool by_path = *mapping->path && g_hash_table_contains(matcher->ambiguous, mapping->name);
	const char *name = by_path ? mapping->path : mapping->name;
	struct group *group = g_hash_table_lookup(matcher->by_name, name);

	if (!group) {
		group = g_new0(struct group, 1);
		group->name = name;
		group->functions = g_hash_table_new(g_str_hash, g_str_equal);
		g_hash_table_insert(matcher->by_name, (char *)name, group);
		g_ptr_array_add(matcher->groups, group);
	}
	return group;
}

static void find_ambiguous_names(struct matcher *matcher, const struct diff_run *run)
{
	for (unsigned int i = 0; i < run->selection->modules->len; i++) {
		const struct module *module = run->selection->modules->pdata[i];

		if (module->name != module->mapping->name)
			g_hash_table_add(matcher->ambiguous, (char *)module->mapping->name);
	}
}

static void group_modules(struct matcher *matcher, const struct diff_run *run)
{
	const char *command = run->profile->command;
	g_autofree char *word = g_strndup(command, strcspn(command, " "));
	g_autofree char *program = g_path_get_basename(word);

	for (unsigned int i = 0; i < run->selection->modules->len; i++) {
		const struct module *module = run->selection->modules->pdata[i];
		struct group *group = find_group(matcher, module->mapping);

		group->mappings[run->side] = group->mappings[run->side] ?: module->mapping;
		group->is_command |= !strcmp(program, module->mapping->name);
	}
}

static bool is_candidate(const struct group *group, enum side side)
{
	const struct mapping *mapping = group->mappings[side];

	return mapping && !group->mappings[side == BEFORE ? AFTER : BEFORE] && !group->partner &&
	       (mapping->kind == MAPPING_FILE || mapping->kind == MAPPING_UNKNOWN);
}

static void list_functions(struct matcher *matcher, const struct diff_run *run)
{
	for (unsigned int i = 0; i < run->selection->frames->len; i++) {
		const struct frame *frame = run->selection->frames->pdata[i];
		struct group *group;

		if (!frame->function || frame->function->unnamed)
			continue;
		group = find_group(matcher, frame->module->mapping);
		if (is_candidate(group, run->side))
			g_hash_table_add(group->functions, (char *)frame->name);
	}
}

static bool same_build_id(const struct group *before, const struct group *after)
{
	return *before->mappings[BEFORE]->build_id &&
	       diff_same_build(before->mappings[BEFORE], after->mappings[AFTER]);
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

static enum mapping_names names_of(const struct mapping *mapping)
{
	return mapping->stale ? NAMES_NONE : mapping->names;
}

static void assign_modules(struct matcher *matcher, struct diff_run *run)
{
	run->module_of = g_new(struct diff_module *, run->selection->modules->len);
	for (unsigned int i = 0; i < run->selection->modules->len; i++) {
		const struct module *own = run->selection->modules->pdata[i];
		struct diff_module *module = module_of_group(matcher->diff,
							     find_group(matcher, own->mapping));
		const struct mapping *first;

		module->mappings[run->side] = module->mappings[run->side] ?: own->mapping;
		first = module->mappings[run->side == BEFORE ? AFTER : BEFORE] ?:
				module->mappings[run->side];
		module->several_builds |=
			own->several_builds || !diff_same_build(first, own->mapping) ||
			!diff_same_build(module->mappings[run->side], own->mapping);
		module->names_differ |= names_of(first) != names_of(own->mapping);
		module->stripped |= names_of(own->mapping) < NAMES_SYMBOLS;
		module->row->listed |= own->listed;
		run->module_of[i] = module;
	}
}

void diff_match_modules(struct diff *diff)
{
	g_autoptr(GHashTable) ambiguous = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
	struct matcher matcher = { diff, ambiguous, by_name, groups };

	for (unsigned int i = 0; i < diff->runs->len; i++)
		find_ambiguous_names(&matcher, diff_run(diff, i));
	for (unsigned int i = 0; i < diff->runs->len; i++)
		group_modules(&matcher, diff_run(diff, i));
	for (unsigned int i = 0; i < diff->runs->len; i++)
		list_functions(&matcher, diff_run(diff, i));

	pair_groups(groups, same_build_id);
	pair_groups(groups, both_commands);
	pair_groups(groups, same_but_for_version);
	pair_groups(groups, same_functions);
	for (unsigned int i = 0; i < diff->runs->len; i++)
		assign_modules(&matcher, diff_run(diff, i));
}
