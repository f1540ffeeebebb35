// SPDX-License-Identifier: MIT
#include "operands/operands.h"

#include <linux/profctl.h>

#include "operands/text.h"

#define MAX_OPERANDS (PROFCTL_MAX_TABLE_SIZE / sizeof(struct profctl_operand))

/* An instruction that leads straight to the one at hand. */
struct earlier {
	uint64_t offset;
	uint32_t changed;
	enum step_access access;
	struct step_address address;
	int32_t advance;
	guint operand; /* its index in the table plus 1, or 0 */
};

struct compiler {
	GArray *table;
	/* A ring; the newest is at @nr_earlier - 1. */
	struct earlier earlier[OPERANDS_LOOK_AHEAD];
	uint64_t nr_earlier;
	/* Ticks before this offset belong to earlier accesses, even those that have no address. */
	uint64_t vacant;
};

static struct earlier *earlier_by(struct compiler *compiler, unsigned int distance)
{
	if (distance > MIN(compiler->nr_earlier, OPERANDS_LOOK_AHEAD))
		return NULL;
	return &compiler->earlier[(compiler->nr_earlier - distance) % OPERANDS_LOOK_AHEAD];
}

static struct profctl_operand *operand_of(struct compiler *compiler, const struct earlier *earlier)
{
	return earlier->operand ? &g_array_index(compiler->table, struct profctl_operand,
						 earlier->operand - 1) :
				  NULL;
}

static bool uses(const struct step_address *address, uint32_t registers)
{
	return (address->base < PROFCTL_UNWIND_REGISTERS && registers >> address->base & 1) ||
	       (address->index < PROFCTL_UNWIND_REGISTERS && registers >> address->index & 1);
}

static bool is_same_address(const struct step_address *a, const struct step_address *b)
{
	return a->displacement == b->displacement && a->base == b->base && a->index == b->index &&
	       a->shift == b->shift && a->extension == b->extension;
}

/* The load of "counter++" is where its ticks fall, but what matters to other CPUs is the store. */
static void mark_updates(struct compiler *compiler, const struct step_address *written)
{
	const struct earlier *earlier;

	for (unsigned int i = 1; (earlier = earlier_by(compiler, i)); i++) {
		if (uses(written, earlier->changed))
			return;
		if (earlier->operand && is_same_address(&earlier->address, written))
			operand_of(compiler, earlier)->flags |= PROFCTL_OPERAND_WRITES;
	}
}

/* The first offset from which the registers give @address, and no other access comes first. */
static uint64_t find_start(struct compiler *compiler, const struct step_address *address,
			   uint64_t offset)
{
	const struct earlier *earlier;

	for (unsigned int i = 1; (earlier = earlier_by(compiler, i)); i++) {
		if (earlier->access != STEP_NO_ACCESS || uses(address, earlier->changed))
			break;
		offset = earlier->offset;
	}
	return MAX(offset, compiler->vacant);
}

/*
 * It ends where the instruction does, and takes in the next only once that is known to be no entry.
 * Returns what struct earlier keeps of it.
 */
static guint add_operand(struct compiler *compiler, const struct step *step,
			 const struct text_place *place)
{
	uint64_t start = find_start(compiler, &step->address, place->offset);
	uint64_t end = place->offset + step->length;
	uint64_t displacement = step->address.displacement;
	struct profctl_operand operand;

	if (step->address.base == PROFCTL_OPERAND_START)
		displacement -= place->address - place->offset + start;
	operand = (struct profctl_operand){
		.start = start,
		.displacement = (int32_t)displacement,
		.length = end - start,
		.base = step->address.base,
		.index = step->address.index,
		.flags = step->address.shift | step->address.extension |
			 (step->access == STEP_WRITES ? PROFCTL_OPERAND_WRITES : 0),
	};
	if (end >= UINT32_MAX || (uint64_t)(int64_t)operand.displacement != displacement ||
	    compiler->table->len > MAX_OPERANDS)
		return 0;
	return g_array_append_val(compiler->table, operand)->len;
}

/* A tick at @offset has waited for the instruction before it, if that is an access. */
static void charge_to_last(struct compiler *compiler, uint64_t offset)
{
	const struct earlier *last = earlier_by(compiler, 1);

	if (!last || last->access == STEP_NO_ACCESS)
		return;
	compiler->vacant = offset + 1;
	if (!last->operand)
		return;
	if (last->advance) {
		struct profctl_operand after = *operand_of(compiler, last);

		after.start = offset;
		after.length = 1;
		after.displacement -= last->advance;
		g_array_append_val(compiler->table, after);
	} else if (!uses(&last->address, last->changed)) {
		operand_of(compiler, last)->length++;
	}
}

/* An operand of no length is left by an instruction of one byte that follows an access. */
static void drop_empty(GArray *table)
{
	struct profctl_operand *operands = (void *)table->data;
	guint kept = 0;

	for (guint i = 0; i < table->len; i++) {
		if (operands[i].length)
			operands[kept++] = operands[i];
	}
	g_array_set_size(table, kept);
}

static void take_step(const struct step *step, const struct text_place *place, void *data)
{
	struct compiler *compiler = data;
	struct earlier now = { place->offset, step->changed, step->access,
			       step->address, step->advance, 0 };

	if (!place->is_entry && !step->repeats)
		charge_to_last(compiler, place->offset);
	if (step->access == STEP_WRITES)
		mark_updates(compiler, &step->address);
	if (step->access == STEP_READS || step->access == STEP_WRITES)
		now.operand = add_operand(compiler, step, place);
	compiler->earlier[compiler->nr_earlier++ % OPERANDS_LOOK_AHEAD] = now;
	if (!step->is_straight)
		compiler->nr_earlier = 0;
}

GBytes *operands_compile(int fd)
{
	g_autoptr(GArray) table = g_array_new(FALSE, FALSE, sizeof(struct profctl_operand));
	struct compiler compiler = { .table = table };
	size_t size;

	if (!text_visit(fd, take_step, &compiler) || table->len > MAX_OPERANDS)
		return NULL;
	drop_empty(table);
	size = table->len * sizeof(struct profctl_operand);
	return size ? g_bytes_new_take(g_array_steal(table, NULL), size) : NULL;
}
