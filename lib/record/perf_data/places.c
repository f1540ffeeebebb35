// SPDX-License-Identifier: MIT
#include "perf_data/places.h"

#include "base/progress.h"

#define GAP_NAME "[missing callers]"

void places_init(struct places *places, struct user_code *user)
{
	*places = (struct places){
		.user = user,
		.mappings = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)code_unref, NULL),
		.to_name = g_ptr_array_new(),
		.scratch = g_new(struct location *, PROFCTL_MAX_DEPTH),
	};
}

void places_destroy(struct places *places)
{
	g_free(places->scratch);
	g_ptr_array_unref(places->to_name);
	g_hash_table_unref(places->mappings);
}

static struct mapping *add_mapping(struct places *places, struct profile *profile,
				   struct code *code)
{
	const struct profctl_module *info = &code->module.info;
	struct mapping *mapping, like = {
		.kind = (enum mapping_kind)info->kind,
		.path = code->module.name,
		.bucket = info->bucket,
		.pid = info->pid,
		.compat = info->flags & PROFCTL_MODULE_COMPAT,
		.generation = code->started,
	};
	unsigned int nr_before = profile->mappings->len;
	g_autofree char *build_id = NULL;

	if (like.kind == MAPPING_FILE || like.kind == MAPPING_VDSO)
		user_code_identify(places->user, code, &like);
	else
		like.length = info->length;
	like.build_id = build_id = code_build_id(&code->module);
	mapping = profile_mapping(profile, &like);
	g_hash_table_insert(places->mappings, code_ref(code), mapping);
	if (profile->mappings->len > nr_before)
		g_ptr_array_add(places->to_name, code);
	return mapping;
}

static struct location *add_gap(struct profile *profile)
{
	struct mapping *mapping = profile_mapping(profile, &(struct mapping){ .path = GAP_NAME });
	struct line line = { .function = profile_function(profile,
							  &(struct function){ .name = GAP_NAME }) };

	return profile_named_location(profile, mapping, LOCATION_TOTAL, 0, &line, 1);
}

static struct location *locate(struct places *places, struct profile *profile,
			       const struct tick_frame *frame)
{
	enum location_kind kind = LOCATION_BUCKET;
	struct mapping *mapping;

	if (!frame->code) {
		places->gap = places->gap ?: add_gap(profile);
		return places->gap;
	}
	mapping = g_hash_table_lookup(places->mappings, frame->code) ?:
			  add_mapping(places, profile, frame->code);
	if (!mapping->bucket)
		return profile_location(profile, mapping, LOCATION_TOTAL, 0);
	if (frame->kind != PROFCTL_NODE_BUCKET)
		kind = frame->kind == PROFCTL_NODE_RETURN ? LOCATION_RETURN : LOCATION_INTERRUPTED;
	return profile_location(profile, mapping, kind, frame->offset);
}

const struct stack *places_stack(struct places *places, struct profile *profile,
				 const struct frames *frames)
{
	const struct tick *tick = &frames->tick;

	if (!tick->nr_frames) {
		places->miss = places->miss ?: profile_nowhere(profile, MAPPING_MISS);
		return profile_stack(profile, &places->miss, 1, STACK_NONE);
	}
	for (uint32_t i = 0; i < tick->nr_frames; i++)
		places->scratch[i] = locate(places, profile, &tick->frames[i]);
	return profile_stack(profile, places->scratch, tick->nr_frames, frames->end);
}

void places_name(struct places *places, struct profile *profile)
{
	g_autoptr(Symbolizer) symbolizer = symbolizer_new(profile);

	for (unsigned int i = 0; i < places->to_name->len; i++) {
		struct code *code = places->to_name->pdata[i];
		struct mapping *mapping = g_hash_table_lookup(places->mappings, code);

		progress_update("Naming code module %u of %u: %s", i + 1, places->to_name->len,
				mapping->name);
		if (mapping->kind == MAPPING_KERNEL_JIT)
			symbolizer_name_kernel_jit(symbolizer, mapping);
		else if (mapping->kind == MAPPING_KERNEL || mapping->kind == MAPPING_KMOD)
			kernel_code_name(places->user->kernel, code, mapping, symbolizer, profile);
		else
			user_code_name(places->user, code, mapping, symbolizer, profile);
	}
	user_code_explain(places->user, profile);
	symbolizer_finish(symbolizer);
}
