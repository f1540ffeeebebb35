// SPDX-License-Identifier: MIT
#include "exports/one_module.h"

#include "profile/program.h"
#include "views/code.h"
#include "views/tally.h"

static bool is_library(const struct module *module)
{
	return !mapping_may_be_program(module->mapping);
}

static int compare_modules(const void *left, const void *right, void *data)
{
	const struct module *a = *(struct module *const *)left, *b = *(struct module *const *)right;
	const struct tally *tallies = data;
	int64_t x = tallies[a->index].self.weight, y = tallies[b->index].self.weight;

	return is_library(a) - is_library(b) ?: (y > x) - (y < x);
}

const struct module *one_module_choose(struct selection *selection, struct document *document,
				       GError **error)
{
	g_autofree struct tally *tallies = code_tally_modules(selection);
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	bool named = selection->options->modules;
	const struct module *first, *second;

	for (unsigned int i = 0; i < selection->modules->len; i++) {
		struct module *module = selection->modules->pdata[i];
		enum mapping_kind kind = module->mapping->kind;

		if (module->listed && tallies[i].last &&
		    (kind == MAPPING_FILE || kind == MAPPING_UNKNOWN))
			g_ptr_array_add(found, module);
	}
	if (!found->len) {
		error_fail(error,
			   "no program or library%s has %s; 'profctl report modules' lists "
			   "the modules",
			   named ? " that --module names" : "", selection->measure.noun);
		return NULL;
	}
	g_ptr_array_sort_with_data(found, compare_modules, tallies);
	first = found->pdata[0];
	second = found->len > 1 ? found->pdata[1] : NULL;
	if (second && named) {
		error_fail(error, "this is for one module, but --module names both %s and %s",
			   first->name, second->name);
		return NULL;
	}
	if (second &&
	    (is_library(first) == is_library(second) || !tallies[first->index].self.value))
		document_warn(document, "this is for %s; choose another, such as %s, with --module",
			      first->name, second->name);
	return first;
}
