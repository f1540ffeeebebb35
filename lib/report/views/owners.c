// SPDX-License-Identifier: MIT
#include "views/owners.h"

#include <string.h>

#include "profile/timers.h"
#include "views/filters.h"
#include "views/pattern.h"

/* A stem may be a module's, a namespace, a package or a folder. */
#define STEM_OF_CODE STEM_OF_MODULE "(/"

/*
 * Whether the patterns name each module, and after those each frame, by its function or its source
 * file. The three are picked among together, so that a whole name of one kind keeps a pattern from
 * matching parts of the others.
 */
static bool *pick_code(struct selection *selection, char *const *patterns)
{
	size_t nr_modules = selection->modules->len, nr_frames = selection->frames->len;
	size_t count = nr_modules + 2 * nr_frames;
	g_autofree struct candidate *modules = g_new0(struct candidate, count);
	struct candidate *functions = modules + nr_modules, *files = functions + nr_frames;
	struct choice choice = { "module, function or source file", STEM_OF_CODE, modules, count };
	bool *picked;

	for (size_t i = 0; i < nr_modules; i++)
		modules[i] = filters_module_candidate(selection->modules->pdata[i]);
	for (size_t i = 0; i < nr_frames; i++) {
		const struct function *function =
			((struct frame *)selection->frames->pdata[i])->function;
		const char *slash = function ? strrchr(function->file, '/') : NULL;

		if (function)
			functions[i] = (struct candidate){ function->name,
							   .alias = function->linkage_name };
		if (function && *function->file)
			files[i] = (struct candidate){ function->file,
						       .alias = slash ? slash + 1 : NULL };
	}
	picked = filters_pick(selection, &choice, patterns, false);
	for (size_t i = nr_modules; i < nr_modules + nr_frames; i++)
		picked[i] |= picked[i + nr_frames];
	return picked;
}

static void apply_patterns(struct selection *selection)
{
	const struct charge_options *options = &selection->options->charge;
	g_autofree bool *library = pick_code(selection, options->library_code);
	g_autofree bool *own = pick_code(selection, options->own_code);
	size_t nr_modules = selection->modules->len;

	for (size_t i = 0; i < selection->frames->len; i++) {
		const struct frame *frame = selection->frames->pdata[i];
		const struct module *module = frame->module;

		if (!module || !module_is_code(module))
			continue;
		/* In a standard library, the rule would still disown each function by its name. */
		if (own[nr_modules + i] || (own[module->index] && module->owner == OWNER_STANDARD))
			selection->owners[i] = OWNER_USER;
		/* A pattern such as '*' has named the module too, and --own-code overrides it. */
		else if (library[nr_modules + i] && !(own[module->index] && library[module->index]))
			selection->owners[i] = MIN(code_owner(module->mapping, frame->function),
						   OWNER_LIBRARY);
	}
	for (size_t i = 0; i < nr_modules; i++) {
		struct module *module = selection->modules->pdata[i];

		if (own[i] && module_is_code(module))
			module->owner = OWNER_USER;
		else if (library[i])
			module->owner = MIN(module->owner, OWNER_LIBRARY);
	}
}

void owners_mark(struct selection *selection)
{
	const struct charge_options *options = &selection->options->charge;

	selection->owners = g_new0(uint8_t, selection->frames->len);
	/* The program names its timers, whatever they may sound like. */
	if (profile_is_timers(selection->profile))
		memset(selection->owners, OWNER_USER, selection->frames->len);
	for (unsigned int i = 0; i < selection->modules->len; i++) {
		struct module *module = selection->modules->pdata[i];

		module->owner = module_is_code(module) ? mapping_owner(module->mapping) :
							 OWNER_STANDARD;
	}
	if (options->own_code || options->library_code)
		apply_patterns(selection);
}

/* The rule is applied when a frame is first asked about, which most never are. */
enum code_owner owners_of(const struct selection *selection, const struct frame *frame)
{
	uint8_t *owner = &selection->owners[frame->index];

	if (frame == frame->module->outside)
		return OWNER_STANDARD;
	if (!*owner) {
		*owner = frame->function ? function_owner(frame->function) : OWNER_USER;
		*owner = MIN(*owner, frame->module->owner);
	}
	return *owner;
}

const struct frame *owners_nearest(const struct selection *selection, struct frames stack)
{
	if (!module_is_code(stack.frames[0]->module))
		return NULL;
	for (unsigned int level = 0; level < stack.depth && stack.frames[level]->module; level++) {
		if (owners_of(selection, stack.frames[level]) == OWNER_USER)
			return stack.frames[level];
	}
	return NULL;
}
