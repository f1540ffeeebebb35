// SPDX-License-Identifier: MIT
#include "views/folding.h"

#include "profile/scripts.h"

struct folding {
	size_t sample_size;
	/* By the index of the original, which a copy has too. */
	const struct stack **stacks;
	GPtrArray *copies;
};

struct folding *folding_new(const struct profile *profile)
{
	struct folding *folding;

	if (!profile_has_scripts(profile))
		return NULL;
	folding = g_new(struct folding, 1);
	*folding = (struct folding){
		.sample_size = sizeof(struct sample) + profile->nr_values * sizeof(int64_t),
		.stacks = g_new0(const struct stack *, profile->stacks->len),
		.copies = g_ptr_array_new_with_free_func(g_free),
	};
	return folding;
}

void folding_free(struct folding *folding)
{
	if (!folding)
		return;
	g_free((void *)folding->stacks);
	g_ptr_array_unref(folding->copies);
	g_free(folding);
}

static const struct stack *fold_stack(struct folding *folding, const struct stack *stack)
{
	struct stack *copy;

	if (!stack_has_script(stack))
		return stack;
	copy = g_memdup2(stack, sizeof(*stack) + stack->depth * sizeof(struct location *));
	copy->depth = 0;
	for (uint32_t i = 0; i < stack->depth; i++) {
		if (!stack->locations[i]->is_machinery)
			copy->locations[copy->depth++] = stack->locations[i];
	}
	g_ptr_array_add(folding->copies, copy);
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
	copy = g_memdup2(sample, folding->sample_size);
	copy->stack = *folded;
	g_ptr_array_add(folding->copies, copy);
	return copy;
}
