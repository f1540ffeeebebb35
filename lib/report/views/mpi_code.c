// SPDX-License-Identifier: MIT
/* Samples added up by function and rank. */
#include "views/frames.h"
#include "views/mpi.h"
#include "views/owners.h"

static void free_function(void *function)
{
	g_hash_table_unref(((struct mpi_function *)function)->weights);
	g_free(function);
}

/* The function through which the sample's stack went into MPI, or NULL. */
static const struct frame *entry_to_mpi(const struct selection *selection,
					const struct sample *sample)
{
	const struct stack *stack = selection_recorded_stack(selection, sample);

	for (uint32_t i = stack->depth; i--;) {
		if (mapping_is_mpi(stack->locations[i]->mapping)) {
			struct frames all = frames_recorded(selection, stack->locations[i]);

			return all.frames[all.depth - 1];
		}
	}
	return NULL;
}

static const struct frame *charged_frame(struct selection *selection, const struct sample *sample,
					 bool by_own_code)
{
	struct frames stack = selection_stack(selection, sample);

	return (by_own_code ? owners_nearest(selection, stack) : NULL) ?: stack.frames[0];
}

struct mpi_code mpi_code_tally(struct selection *selection, unsigned int index, bool by_own_code)
{
	g_autofree struct mpi_function **by_frame = g_new0(struct mpi_function *,
							   selection->frames->len);
	struct mpi_code code = { g_ptr_array_new_with_free_func(free_function),
				 g_hash_table_new(NULL, NULL) };

	for (unsigned int i = 0; i < selection->passing->len; i++) {
		const struct sample *sample = selection->passing->pdata[i];
		int64_t rank = mpi_label(sample, LABEL_RANK), weight = sample->values[index];
		const struct frame *entry, *frame;
		struct mpi_function *function;

		if (rank >= 0)
			g_hash_table_add(code.ranks, (void *)(intptr_t)rank);
		if (rank < 0 || weight <= 0)
			continue;
		entry = entry_to_mpi(selection, sample);
		frame = entry ?: charged_frame(selection, sample, by_own_code);
		function = by_frame[frame->index];
		if (!function) {
			function = by_frame[frame->index] = g_new(struct mpi_function, 1);
			*function = (struct mpi_function){ frame, entry, 0,
							   g_hash_table_new(NULL, NULL) };
			g_ptr_array_add(code.functions, function);
		}
		function->sum += weight;
		g_hash_table_insert(function->weights, (void *)(intptr_t)rank,
				    (void *)(intptr_t)(mpi_function_weight(function, rank) +
						       weight));
	}
	return code;
}

void mpi_code_clear(struct mpi_code *code)
{
	g_ptr_array_unref(code->functions);
	g_hash_table_unref(code->ranks);
}
