// SPDX-License-Identifier: MIT
/* Which function of one run is which of another, and which code cannot be matched at all. */
#include <string.h>

#include "diff/parts.h"
#include "profile/hash.h"

/* What compilers append to their copies of a function, with numbers that vary between builds. */
#define COPY_SUFFIX "\\.(?:constprop|isra|part|lto_priv|llvm|__uniq|specialized)\\.\\d+"
#define BUILD_ID_DIGITS 8

struct matcher {
	struct diff *diff;
	GRegex *copy_suffix;
	/* Sets of struct diff_row. */
	GHashTable *rows;
	GHashTable *ambiguous; /* without a file: names that two functions have within one run */
};

static guint row_hash(const void *key)
{
	const struct diff_row *row = key;

	return hash_pointer(g_str_hash(row->function), row->module);
}

static gboolean row_equal(const void *left, const void *right)
{
	const struct diff_row *a = left, *b = right;

	return a->module == b->module && !strcmp(a->function, b->function) &&
	       !g_strcmp0(a->file, b->file);
}

static const char *keep(struct matcher *matcher, char *text)
{
	const char *kept = g_string_chunk_insert_const(matcher->diff->strings, text);

	g_free(text);
	return kept;
}

static const char *original_name(struct matcher *matcher, const char *name)
{
	if (!strchr(name, '.') || !g_regex_match(matcher->copy_suffix, name, 0, NULL))
		return name;
	return keep(matcher,
		    g_regex_replace_literal(matcher->copy_suffix, name, -1, 0, "", 0, NULL));
}

static const char *name_in_build(struct matcher *matcher, const struct diff_run *run,
				 const struct frame *frame)
{
	const struct module *module = frame->module;

	if (!*module->mapping->build_id || module->several_builds)
		return keep(matcher,
			    g_strdup_printf("%s (%s)", frame->name, diff_side_name(run->side)));
	return keep(matcher, g_strdup_printf("%s (build %.*s)", frame->name, BUILD_ID_DIGITS,
					     module->mapping->build_id));
}

static struct diff_row identify(struct matcher *matcher, const struct diff_run *run,
				const struct frame *frame)
{
	const struct diff_module *module = run->module_of[frame->module->index];
	const struct function *function = frame->function;
	struct diff_row row = { .module = module, .function = frame->name };

	if (!function) {
		/* As one function, all of a module's unnamed code would pass for a hot spot. */
		row.unmatched = frame->module->detail != MODULE_HIDE;
		if (*module->name == '[')
			row.function = module->name;
		else
			row.function = keep(matcher, g_strdup_printf("[%s]", module->name));
	} else if (function->unnamed) {
		row.unmatched = module->several_builds || !module->mappings[BEFORE] ||
				!module->mappings[AFTER];
		if (module->several_builds)
			row.function = name_in_build(matcher, run, frame);
	} else {
		row.unmatched = function->straddles && module->several_builds;
		row.function = original_name(matcher, frame->name);
	}
	return row;
}

static void find_ambiguous_names(struct matcher *matcher, const struct diff_run *run)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(row_hash, row_equal);
	const GPtrArray *frames = run->selection->frames;
	g_autofree struct diff_row *keys = g_new(struct diff_row, frames->len);

	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = frames->pdata[i];

		if (!frame->function)
			continue;
		keys[i] = (struct diff_row){ .module = run->module_of[frame->module->index],
					     .function = frame->name };
		if (g_hash_table_add(seen, &keys[i]))
			continue;
		keys[i] = identify(matcher, run, frame);
		g_hash_table_add(matcher->ambiguous, g_memdup2(&keys[i], sizeof(*keys)));
		keys[i].function = frame->name;
	}
}

static struct diff_row *find_row(struct matcher *matcher, const struct diff_run *run,
				 const struct frame *frame)
{
	struct diff_row key = identify(matcher, run, frame);
	struct diff_row *row;

	/* The folder may vary between builds. */
	if (frame->function && *frame->function->file &&
	    g_hash_table_contains(matcher->ambiguous, &key))
		key.file = keep(matcher, g_path_get_basename(frame->function->file));
	row = g_hash_table_lookup(matcher->rows, &key);
	if (!row) {
		row = g_memdup2(&key, sizeof(key));
		g_hash_table_add(matcher->rows, row);
		g_ptr_array_add(matcher->diff->function_rows, row);
	}
	return row;
}

static void assign_rows(struct matcher *matcher, struct diff_run *run)
{
	const GPtrArray *frames = run->selection->frames;

	run->row_of = g_new0(struct diff_row *, frames->len);
	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = frames->pdata[i];

		if (!frame->module)
			continue;
		run->row_of[i] = find_row(matcher, run, frame);
		run->row_of[i]->listed |= frame->listed;
		run->row_of[i]->seen[run->side] = true;
	}
}

void diff_match_functions(struct diff *diff)
{
	g_autoptr(GRegex) copy_suffix = g_regex_new(" \\[clone " COPY_SUFFIX "\\]|" COPY_SUFFIX,
						    G_REGEX_RAW, 0, NULL);
	g_autoptr(GHashTable) rows = g_hash_table_new(row_hash, row_equal);
	g_autoptr(GHashTable) ambiguous = g_hash_table_new_full(row_hash, row_equal, g_free, NULL);
	struct matcher matcher = { diff, copy_suffix, rows, ambiguous };

	for (unsigned int i = 0; i < diff->runs->len; i++)
		find_ambiguous_names(&matcher, diff_run(diff, i));
	for (unsigned int i = 0; i < diff->runs->len; i++)
		assign_rows(&matcher, diff_run(diff, i));

	/* On a side that lacks names, a function may be unnamed rather than absent. */
	for (unsigned int i = 0; i < diff->function_rows->len; i++) {
		struct diff_row *row = diff->function_rows->pdata[i];

		row->unmatched |= row->module->names_differ && row->module->stripped &&
				  row->seen[BEFORE] != row->seen[AFTER];
	}
}
