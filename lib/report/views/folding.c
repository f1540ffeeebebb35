// SPDX-License-Identifier: MIT
#include "views/folding.h"

#include <string.h>

#include "profile/arena.h"
#include "profile/scripts.h"
#include "views/frames.h"
#include "views/owners.h"

struct folded_location {
	struct location *shown; /* with the lines of the frames that are left */
	bool has_none; /* so it is shown only where its whole stack has none */
};

struct folding {
	size_t sample_size;
	bool of_machinery;
	/* Both are by index. Without --no-inline and --own, there are no @locations. */
	struct folded_location *locations;
	const struct stack **stacks;
	struct obstack arena;
};

static void *copy_of(struct folding *folding, const void *original, size_t size)
{
	return memcpy(arena_take(&folding->arena, size), original, size);
}

static bool is_own(const struct selection *selection, const struct frame *frame)
{
	return owners_of(selection, frame) == OWNER_USER || !module_is_code(frame->module);
}

static bool is_shown(const struct selection *selection, struct frames all, unsigned int line)
{
	const struct report_options *options = selection->options;
	unsigned int holder = all.depth - 1;

	if (options->charge.no_inline && line != holder)
		return false;
	if (!options->charge.own)
		return true;
	/* Instructions are listed under the function that holds them, so that one must be shown. */
	return is_own(selection, all.frames[line]) &&
	       (!options->of_machine_code || is_own(selection, all.frames[holder]));
}

/* Appends the frames that are left of it to @frames. */
static struct folded_location fold_location(struct folding *folding,
					    const struct selection *selection,
					    struct location *location, GPtrArray *frames)
{
	struct frames all = frames_recorded(selection, location);
	unsigned int first = frames->len;
	struct location *copy;
	struct line *lines;

	for (unsigned int i = 0; i < all.depth; i++) {
		if (is_shown(selection, all, i))
			g_ptr_array_add(frames, (void *)all.frames[i]);
	}
	if (frames->len - first == all.depth)
		return (struct folded_location){ location, false };

	copy = copy_of(folding, location, sizeof(*location));
	if (frames->len == first) {
		*copy = (struct location){ location->index, LOCATION_TOTAL,
					   .mapping = location->mapping };
		g_ptr_array_add(frames, all.frames[0]->module->outside);
		return (struct folded_location){ copy, true };
	}
	copy->lines = lines = arena_take(&folding->arena, (frames->len - first) * sizeof(*lines));
	copy->nr_lines = 0;
	for (unsigned int i = 0; i < all.depth; i++) {
		if (is_shown(selection, all, i))
			lines[copy->nr_lines++] = location->lines[i];
	}
	return (struct folded_location){ copy, false };
}

static void fold_locations(struct folding *folding, struct selection *selection)
{
	const GPtrArray *locations = selection->profile->locations;
	struct frame_lists shown = frame_lists_new(selection->profile);

	folding->locations = g_new(struct folded_location, locations->len);
	for (unsigned int i = 0; i < locations->len; i++) {
		folding->locations[i] = fold_location(folding, selection, locations->pdata[i],
						      shown.frames);
		shown.first[i + 1] = shown.frames->len;
	}
	frames_show(selection, shown);
}

struct folding *folding_new(struct selection *selection)
{
	const struct report_options *options = selection->options;
	const struct profile *profile = selection->profile;
	bool of_machinery = profile_has_scripts(profile) &&
			    (options->charge.own || !(options->unfold || options->of_machine_code));
	bool of_locations = options->charge.own || options->charge.no_inline;
	struct folding *folding;

	if (!of_machinery && !of_locations)
		return NULL;
	folding = g_new(struct folding, 1);
	*folding = (struct folding){
		.sample_size = sizeof(struct sample) + profile->nr_values * sizeof(int64_t),
		.of_machinery = of_machinery,
		.stacks = g_new0(const struct stack *, profile->stacks->len),
	};
	arena_init(&folding->arena);
	if (of_locations)
		fold_locations(folding, selection);
	return folding;
}

void folding_free(struct folding *folding)
{
	if (!folding)
		return;
	g_free(folding->locations);
	g_free((void *)folding->stacks);
	obstack_free(&folding->arena, NULL);
	g_free(folding);
}

static struct folded_location folded_location(const struct folding *folding,
					      struct location *location)
{
	return folding->locations ? folding->locations[location->index] :
				    (struct folded_location){ location, false };
}

static const struct stack *fold_stack(struct folding *folding, const struct stack *stack)
{
	bool of_machinery = folding->of_machinery && stack_has_script(stack);
	struct location *leaf = NULL;
	struct stack *copy;

	if (!of_machinery && !folding->locations)
		return stack;
	copy = copy_of(folding, stack, sizeof(*stack) + stack->depth * sizeof(struct location *));
	copy->depth = 0;
	for (uint32_t i = 0; i < stack->depth; i++) {
		struct folded_location folded = folded_location(folding, stack->locations[i]);

		if (of_machinery && stack->locations[i]->is_machinery)
			continue;
		leaf = leaf ?: folded.shown;
		if (!folded.has_none)
			copy->locations[copy->depth++] = folded.shown;
	}
	if (!copy->depth)
		copy->locations[copy->depth++] = leaf;
	return copy;
}

struct sample *folding_apply(struct folding *folding, struct sample *sample)
{
	const struct stack **folded;
	struct sample *copy;

	if (!folding)
		return sample;
	folded = &folding->stacks[sample->stack->index];
	*folded = *folded ?: fold_stack(folding, sample->stack);
	if (*folded == sample->stack)
		return sample;
	copy = copy_of(folding, sample, folding->sample_size);
	copy->stack = *folded;
	return copy;
}
