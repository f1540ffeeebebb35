// SPDX-License-Identifier: MIT
/* Which function of one run is which of another, and which code cannot be matched at all. */
#include <string.h>

#include "diff/parts.h"
#include "profile/hash.h"

/* What compilers append to their copies of a function, with numbers that vary between builds. */
#define COPY_SUFFIX "\\.(?:constprop|isra|part|lto_priv|llvm|__uniq|specialized)\\.\\d+"
#define BUILD_ID_DIGITS 8

/* A name that two functions of a module have within one run. The strings are the diff's. */
struct homonym {
	const char *module;
	const char *path;
	const char *function;
};

struct function_matcher {
	struct diff *diff;
	GRegex *copy_suffix;
	GHashTable *homonyms;
	/* Sets of struct diff_row. */
	GHashTable *rows;
	GHashTable *ambiguous; /* of the homonyms, and without a file */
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

static guint homonym_hash(const void *key)
{
	const struct homonym *homonym = key;

	return hash_pointer(hash_pointer(0, homonym->path), homonym->function);
}

static gboolean homonym_equal(const void *left, const void *right)
{
	return !memcmp(left, right, sizeof(struct homonym));
}

struct function_matcher *function_matcher_new(struct diff *diff)
{
	struct function_matcher *matcher = g_new(struct function_matcher, 1);

	*matcher = (struct function_matcher){
		.diff = diff,
		.copy_suffix = g_regex_new(" \\[clone " COPY_SUFFIX "\\]|" COPY_SUFFIX, G_REGEX_RAW,
					   0, NULL),
		.homonyms = g_hash_table_new_full(homonym_hash, homonym_equal, g_free, NULL),
		.rows = g_hash_table_new(row_hash, row_equal),
		.ambiguous = g_hash_table_new_full(row_hash, row_equal, g_free, NULL),
	};
	return matcher;
}

void function_matcher_free(struct function_matcher *matcher)
{
	g_regex_unref(matcher->copy_suffix);
	g_hash_table_unref(matcher->homonyms);
	g_hash_table_unref(matcher->rows);
	g_hash_table_unref(matcher->ambiguous);
	g_free(matcher);
}

static const char *keep(struct function_matcher *matcher, char *text)
{
	const char *kept = diff_keep(matcher->diff, text);

	g_free(text);
	return kept;
}

static const char *original_name(struct function_matcher *matcher, const char *name)
{
	if (!strchr(name, '.') || !g_regex_match(matcher->copy_suffix, name, 0, NULL))
		return name;
	return keep(matcher,
		    g_regex_replace_literal(matcher->copy_suffix, name, -1, 0, "", 0, NULL));
}

static const char *name_in_build(struct function_matcher *matcher, const struct open_run *run,
				 const struct frame *frame)
{
	const struct module *module = frame->module;

	if (!*module->mapping->build_id || module->several_builds)
		return keep(matcher, g_strdup_printf("%s (%s)", frame->name,
						     diff_side_name(run->run->side)));
	return keep(matcher, g_strdup_printf("%s (build %.*s)", frame->name, BUILD_ID_DIGITS,
					     module->mapping->build_id));
}

static struct diff_row identify(struct function_matcher *matcher, const struct open_run *run,
				const struct frame *frame)
{
	const struct diff_module *module = run->module_of[frame->module->index];
	const struct function *function = frame->function;
	struct diff_row row = { .module = module, .function = frame->name };

	if (frame == frame->module->outside)
		return row;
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

void function_matcher_survey(struct function_matcher *matcher, const struct open_run *run)
{
	/* These have the strings of the run's profile, which also has one copy of each. */
	g_autoptr(GHashTable) seen = g_hash_table_new(homonym_hash, homonym_equal);
	const GPtrArray *frames = run->selection->frames;
	g_autofree struct homonym *keys = g_new(struct homonym, frames->len);

	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = frames->pdata[i];
		struct homonym kept;

		if (!frame->function)
			continue;
		keys[i] = (struct homonym){ frame->module->mapping->name,
					    frame->module->mapping->path, frame->name };
		if (g_hash_table_add(seen, &keys[i]))
			continue;
		kept = (struct homonym){
			diff_keep(matcher->diff, keys[i].module),
			diff_keep(matcher->diff, keys[i].path),
			diff_keep(matcher->diff, original_name(matcher, frame->name)),
		};
		g_hash_table_add(matcher->homonyms, g_memdup2(&kept, sizeof(kept)));
	}
}

void function_matcher_match(struct function_matcher *matcher)
{
	const struct homonym *homonym;
	GHashTableIter homonyms;

	g_hash_table_iter_init(&homonyms, matcher->homonyms);
	while (g_hash_table_iter_next(&homonyms, (void **)&homonym, NULL)) {
		struct diff_row key = {
			.module = module_matcher_find(matcher->diff->module_matcher,
						      homonym->module, homonym->path),
			.function = homonym->function,
		};

		g_hash_table_add(matcher->ambiguous, g_memdup2(&key, sizeof(key)));
	}
}

static struct diff_row *find_row(struct function_matcher *matcher, const struct open_run *run,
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
		row->function = diff_keep(matcher->diff, row->function);
		g_hash_table_add(matcher->rows, row);
		g_ptr_array_add(matcher->diff->function_rows, row);
	}
	return row;
}

void function_matcher_assign(struct function_matcher *matcher, struct open_run *run)
{
	const GPtrArray *frames = run->selection->frames;

	run->row_of = g_new0(struct diff_row *, frames->len);
	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = frames->pdata[i];

		if (!frame->module)
			continue;
		run->row_of[i] = find_row(matcher, run, frame);
		run->row_of[i]->listed |= frame->listed;
		run->row_of[i]->seen[run->run->side] = true;
	}
}

void function_matcher_finish(struct function_matcher *matcher)
{
	const struct diff *diff = matcher->diff;

	/* On a side that lacks names, a function may be unnamed rather than absent. */
	for (unsigned int i = 0; i < diff->function_rows->len; i++) {
		struct diff_row *row = diff->function_rows->pdata[i];

		row->unmatched |= row->module->names_differ && row->module->stripped &&
				  row->seen[BEFORE] != row->seen[AFTER];
	}
}
