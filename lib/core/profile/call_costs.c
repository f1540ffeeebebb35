// SPDX-License-Identifier: MIT
#include "profile/call_costs.h"

#include <string.h>

void call_costs_add(struct profile *profile, const struct stack *stack,
		    const struct label_set *labels, const int64_t *values)
{
	size_t size = profile->nr_values * sizeof(*values);
	struct sample *cost = g_malloc(sizeof(*cost) + size);

	cost->stack = stack;
	cost->labels = labels;
	memcpy(cost->values, values, size);
	g_ptr_array_add(profile->call_costs, cost);
}

void call_costs_drop(struct profile *profile)
{
	g_ptr_array_set_size(profile->call_costs, 0);
	profile_remove_notes(profile, NOTE_TOPIC_CALL_COSTS);
}

GPtrArray *call_costs_select(const struct profile *profile, const GPtrArray *samples,
			     unsigned int value_index, uint32_t depth)
{
	GPtrArray *selected = g_ptr_array_new();
	g_autofree bool *is_wanted = NULL;

	if (!profile->call_costs->len)
		return selected;
	is_wanted = g_new0(bool, profile->label_sets->len);
	for (unsigned int i = 0; i < samples->len; i++)
		is_wanted[((const struct sample *)samples->pdata[i])->labels->index] = true;
	for (unsigned int i = 0; i < profile->call_costs->len; i++) {
		struct sample *cost = profile->call_costs->pdata[i];

		if (cost->stack->depth == depth && cost->values[value_index] &&
		    is_wanted[cost->labels->index])
			g_ptr_array_add(selected, cost);
	}
	return selected;
}
