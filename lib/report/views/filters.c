// SPDX-License-Identifier: MIT
#include "views/filters.h"

#include <string.h>

#include "profile/timers.h"
#include "views/label_keys.h"
#include "views/pattern.h"
#include "views/regions.h"

bool *filters_pick(struct selection *selection, const struct choice *choice, char *const *patterns,
		   bool otherwise)
{
	bool *picked = g_new0(bool, choice->count + 1);

	if (!patterns)
		return memset(picked, otherwise, choice->count);
	for (; *patterns; patterns++) {
		if (!pattern_pick(*patterns, choice->stem_ends, selection->options->whole_names,
				  choice->candidates, choice->count, picked))
			g_ptr_array_add(selection->unmatched,
					g_strdup_printf("no %s matches '%s'", choice->noun,
							*patterns));
	}
	return picked;
}

struct candidate filters_module_candidate(const struct module *module)
{
	const struct mapping *mapping = module->mapping;

	/* The path of anonymous code is a process name, and so often a program's too. */
	return (struct candidate){ mapping->name,
				   .alias = mapping->kind == MAPPING_ANON ? NULL : mapping->path };
}

static void mark_modules(struct selection *selection)
{
	const struct report_options *options = selection->options;
	size_t count = selection->modules->len;
	g_autofree struct candidate *candidates = g_new0(struct candidate, count);
	struct choice choice = { "module", STEM_OF_MODULE, candidates, count };
	g_autofree bool *listed = NULL, *show = NULL, *hide = NULL, *api = NULL;

	for (size_t i = 0; i < count; i++)
		candidates[i] = filters_module_candidate(selection->modules->pdata[i]);
	listed = filters_pick(selection, &choice, options->modules, true);
	show = filters_pick(selection, &choice, options->show, false);
	hide = filters_pick(selection, &choice, options->hide, false);
	api = filters_pick(selection, &choice, options->api, false);

	for (size_t i = 0; i < count; i++) {
		struct module *module = selection->modules->pdata[i];

		module->listed = listed[i];
		if (!show[i] && (api[i] || hide[i]))
			module->detail = api[i] ? MODULE_API : MODULE_HIDE;
	}
}

static struct candidate *frame_candidates(const GPtrArray *frames)
{
	struct candidate *candidates = g_new0(struct candidate, frames->len);

	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame = frames->pdata[i];

		if (frame->module && frame->module->listed)
			candidates[i].name = frame->name;
		if (frame->function && *frame->function->linkage_name)
			candidates[i].alias = frame->function->linkage_name;
	}
	return candidates;
}

static void mark_frames(struct selection *selection)
{
	const GPtrArray *frames = selection->frames;
	g_autofree struct candidate *candidates = frame_candidates(frames);
	bool timers = profile_is_timers(selection->profile);
	struct choice choice = { timers ? "timer" : "function",
				 timers ? STEM_NONE : STEM_OF_FUNCTION, candidates, frames->len };
	char **regions = timers ? selection->options->regions : NULL;
	g_autofree bool *listed = filters_pick(selection, &choice,
					       regions ?: selection->options->functions, true);

	for (unsigned int i = 0; i < frames->len; i++) {
		struct frame *frame = frames->pdata[i];

		frame->listed = listed[i] && candidates[i].name;
	}
}

void filters_mark_code(struct selection *selection)
{
	mark_modules(selection);
	mark_frames(selection);
}

GPtrArray *selection_find_frames(const struct selection *selection, const char *pattern)
{
	const GPtrArray *frames = selection->frames;
	g_autofree struct candidate *candidates = frame_candidates(frames);
	g_autofree bool *picked = g_new0(bool, frames->len);
	GPtrArray *found = g_ptr_array_new();

	if (selection->subject)
		picked[selection->subject->index] = true;
	else
		pattern_pick(pattern, STEM_OF_FUNCTION, false, candidates, frames->len, picked);
	for (unsigned int i = 0; i < frames->len; i++) {
		if (picked[i])
			g_ptr_array_add(found, frames->pdata[i]);
	}
	return found;
}

struct label_filter {
	const char *name_key;
	const char *id_key;
};

static bool narrow_by_label(struct selection *selection, const struct label_filter *filter,
			    char *const *patterns, bool *passes, GError **error)
{
	const GPtrArray *sets = selection->profile->label_sets;
	g_autofree struct candidate *candidates = g_new0(struct candidate, sets->len);
	struct choice choice = { filter->name_key, STEM_NONE, candidates, sets->len };
	g_autofree bool *picked = NULL;
	bool labelled = false;

	if (!patterns)
		return true;
	for (unsigned int i = 0; i < sets->len; i++) {
		const struct label *name = label_set_find(sets->pdata[i], filter->name_key);
		const struct label *id = label_set_find(sets->pdata[i], filter->id_key);

		candidates[i].name = name ? name->text : NULL;
		candidates[i].has_id = id && !id->text;
		candidates[i].id = id ? id->number : 0;
		labelled |= name || id;
	}
	if (!labelled &&
	    !label_keys_check(selection->profile, filter->name_key, "filter by", error))
		return false;

	picked = filters_pick(selection, &choice, patterns, true);
	for (unsigned int i = 0; i < sets->len; i++)
		passes[i] &= picked[i];
	return true;
}

/* Patterns for one key are alternatives, and each key narrows further. */
static bool narrow_by_any_labels(struct selection *selection, bool *passes, GError **error)
{
	char *const *given = selection->options->labels;
	g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (; given && *given; given++) {
		size_t length = strcspn(*given, "=");
		g_autofree char *key = g_strndup(*given, length);
		g_autoptr(GPtrArray) patterns = g_ptr_array_new();
		struct label_filter filter = { key, key };

		if (!(*given)[length])
			return error_usage(error, "--label takes KEY=PATTERN, not '%s'", *given);
		if (!g_hash_table_add(done, g_strdup(key)))
			continue;
		for (char *const *same = given; *same; same++) {
			if (!strncmp(*same, *given, length + 1))
				g_ptr_array_add(patterns, *same + length + 1);
		}
		g_ptr_array_add(patterns, NULL);
		if (!narrow_by_label(selection, &filter, (char **)patterns->pdata, passes, error))
			return false;
	}
	return true;
}

bool filters_place_span(const struct profile *profile, uint64_t slice_ns,
			struct report_options *options, GError **error)
{
	const struct span span = options->span;
	struct period recording = { .start = (int64_t)MIN(profile->start_ns, INT64_MAX / 4) },
		      place;
	int64_t length = (int64_t)profile_length_ns(profile);
	int64_t slice = (int64_t)MIN(slice_ns, (uint64_t)length);

	options->span = (struct span){};
	if (!span_is_given(&span))
		return true;
	if (span_counts_from_start(&span)) {
		options->from_ns = span.from.ns;
		options->to_ns = span.to.ns;
		return true;
	}
	recording.end = recording.start + length;
	if (!span_place(&span, recording, &place, error))
		return false;
	place = period_of_middles((struct period){ place.start, MIN(place.end, recording.end) },
				  slice);
	options->from_ns = MAX(place.start - slice / 2 - recording.start, 0);
	if (span.to.kind && place.end < recording.end)
		options->to_ns = MAX(place.end - slice / 2 - recording.start, 1);
	options->needs_times = true;
	return true;
}

/* A slice belongs to the span in which it starts, so adjoining spans share no tick. */
static bool narrow_by_time(struct selection *selection, bool *passes, GError **error)
{
	const struct report_options *options = selection->options;
	const GPtrArray *sets = selection->profile->label_sets;
	bool labelled = false;

	if (!options->from_ns && !options->to_ns && !options->needs_times)
		return true;
	for (unsigned int i = 0; i < sets->len; i++) {
		const struct label *time = label_set_find(sets->pdata[i], LABEL_TIME);
		uint64_t start = time ? MAX(time->number, 0) : 0;

		labelled |= time != NULL;
		passes[i] &= time && start >= options->from_ns &&
			     (!options->to_ns || start < options->to_ns);
	}
	return labelled || error_fail(error, "the profile has no times for --last, --from and --to "
					     "to select by; " FILTERS_HOW_TO_GET_TIMES);
}

bool *filters_pick_labels(struct selection *selection, GError **error)
{
	static const struct label_filter process = { LABEL_PROCESS, LABEL_PID };
	static const struct label_filter thread = { LABEL_THREAD, LABEL_TID };
	const struct report_options *options = selection->options;
	size_t count = selection->profile->label_sets->len;
	g_autofree bool *passes = g_new(bool, count + 1);

	memset(passes, true, count);
	/* An empty profile lacks labels for no fault of how it was recorded. */
	if (!count ||
	    (narrow_by_label(selection, &process, options->processes, passes, error) &&
	     narrow_by_label(selection, &thread, options->threads, passes, error) &&
	     narrow_by_any_labels(selection, passes, error) &&
	     regions_narrow(selection, passes, error) && narrow_by_time(selection, passes, error)))
		return g_steal_pointer(&passes);
	return NULL;
}
