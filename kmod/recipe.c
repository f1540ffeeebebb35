// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A recipe's author may be any user who has a session. So no op can form an address in the memory of
 * whoever runs it, even on a mispredicted path: the number of an op is masked, each of its three
 * bytes is a register's number whatever the op, and a memo is found by a mask.
 */
#include "recipe.h"

#define WORD_SIZE 8
#define MAX_EXCERPT_NUMBER (2 * PROFCTL_EXCERPTS_PER_STORE - 1)

/* In ops. A run's includes its range and the frame that it leads to, and a frame's its node. */
#define COST_OF_RUN 17
#define COST_OF_FRAME 3
#define COST_OF_FAULT 40
#define COST_OF_EXCERPT 16

static const struct profctl_recipe_op *ops_of(const struct profctl_recipe *recipe)
{
	return (const struct profctl_recipe_op *)(recipe + 1);
}

static bool op_is_valid(const struct profctl_recipe_op *op, __u32 nr_ops)
{
	if (op->code > PROFCTL_OP_KEEP_REGISTERS || op->target >= nr_ops ||
	    op->a >= PROFCTL_RECIPE_REGISTERS || op->b >= PROFCTL_RECIPE_REGISTERS ||
	    op->c >= PROFCTL_RECIPE_REGISTERS || (op->code >= PROFCTL_OP_LOAD && !op->a) ||
	    (op->extra && op->code != PROFCTL_OP_MIX_STRING))
		return false;
	switch (op->code) {
	case PROFCTL_OP_END:
		return op->c <= PROFCTL_RECIPE_BROKEN;
	case PROFCTL_OP_LOAD_PART:
		return op->c && op->c < WORD_SIZE;
	case PROFCTL_OP_CPU_REGISTER:
		return op->c < PROFCTL_UNWIND_REGISTERS;
	case PROFCTL_OP_KEEP_REGISTERS:
		return op->b + op->c <= PROFCTL_RECIPE_REGISTERS;
	default:
		return true;
	}
}

bool profctl_recipe_validate(const void *bytes, size_t size)
{
	const __u32 known_flags = PROFCTL_RECIPE_AFTER_STEP | PROFCTL_RECIPE_GENERATED;
	const struct profctl_recipe *recipe = bytes;

	if (size <= sizeof(*recipe) || recipe->magic != PROFCTL_RECIPE_MAGIC ||
	    recipe->version != PROFCTL_RECIPE_VERSION ||
	    recipe->nr_ranges > PROFCTL_RECIPE_MAX_RANGES ||
	    recipe->nr_ops > PROFCTL_RECIPE_MAX_OPS || recipe->nr_ops & (recipe->nr_ops - 1) ||
	    size != sizeof(*recipe) + recipe->nr_ops * sizeof(struct profctl_recipe_op))
		return false;
	barrier_nospec();
	for (__u32 i = 0; i < recipe->nr_ranges; i++) {
		const struct profctl_recipe_range *range = &recipe->ranges[i];

		if (range->entry >= recipe->nr_ops || range->flags & ~known_flags ||
		    range->start + range->length < range->start)
			return false;
	}
	for (__u32 i = 0; i < recipe->nr_ops; i++) {
		if (!op_is_valid(&ops_of(recipe)[i], recipe->nr_ops))
			return false;
	}
	return true;
}

void profctl_machine_start(struct profctl_machine *machine, struct profctl_excerpts *excerpts,
			   __u64 space, __u32 thread, int ops)
{
	memset(machine->registers, 0, sizeof(machine->registers));
	machine->registers[PROFCTL_RECIPE_THREAD] = thread;
	machine->excerpts = excerpts;
	machine->space = excerpts ? profctl_mix(excerpts->seed, space) : 0;
	machine->ops_left = ops;
	machine->ops_kept = ops / 3;
}

/* It reads no word that the part is not in, since the next may be on another page. */
static __always_inline bool read_part(struct profctl_unwind_memory *memory, __u64 address,
				      unsigned int size, __u64 *value)
{
	unsigned int skip = address % WORD_SIZE + size <= WORD_SIZE ? address % WORD_SIZE : 0;

	if (!profctl_unwind_read(memory, address - skip, value))
		return false;
	*value = *value >> 8 * skip & ((1ULL << 8 * size % 64) - 1);
	return true;
}

static __always_inline bool mix_string(struct profctl_unwind_memory *memory,
				       const struct profctl_recipe_op *op, __u64 place, __u64 *hash,
				       int *ops_left)
{
	__u64 string, length, end, word;

	if (!profctl_unwind_read(memory, place, &string) ||
	    !profctl_unwind_read(memory, string + op->c, &length))
		return false;
	length = (__u16)length;
	*hash = profctl_mix(*hash + length, string);
	end = string + op->extra + length;
	length = length < PROFCTL_RECIPE_MAX_MIXED ? length : PROFCTL_RECIPE_MAX_MIXED;
	*ops_left -= 2 + (int)length / 16;
	for (place = (end - length) & -WORD_SIZE; place < end; place += WORD_SIZE) {
		if (!profctl_unwind_read(memory, place, &word))
			return false;
		*hash = profctl_mix(*hash, word);
	}
	return true;
}

/*
 * The loop in which a run spends its time. It makes no call, so that the module can keep user memory
 * open throughout. Returns the first op that it does not know, or NULL if the run is cut.
 */
static __always_inline const struct profctl_recipe_op *run_plain_ops(
	struct profctl_machine *machine, const struct profctl_recipe *recipe,
	struct profctl_unwind_memory *memory)
{
	const size_t mask = (recipe->nr_ops - 1) * sizeof(struct profctl_recipe_op);
	size_t at = machine->at * sizeof(struct profctl_recipe_op);
	__u64 *registers = machine->registers;
	const struct profctl_recipe_op *op;
	int ops_left = machine->ops_left;

	while (likely(--ops_left >= 0)) {
		__u64 x, result;

		op = (const void *)((const char *)ops_of(recipe) + (at & mask));
		at += sizeof(*op);
		x = registers[op->b] + op->value;

		/* The kernel is built without jump tables, so the most frequent are tried first. */
		if (op->code == PROFCTL_OP_LOAD) {
			if (unlikely(!profctl_unwind_read(memory, x, &result)))
				goto fault;
			registers[op->a] = result;
			continue;
		}
		if (op->code == PROFCTL_OP_MIX_STRING) {
			result = registers[op->a];
			if (unlikely(!mix_string(memory, op, x, &result, &ops_left)))
				goto fault;
			registers[op->a] = result;
			continue;
		}

		switch (op->code) {
		case PROFCTL_OP_FRAME:
			if (unlikely(machine->next == machine->end))
				goto cut;
			*machine->next++ = (struct profctl_frame){
				machine->tag | (registers[op->a] & MAX_EXCERPT_NUMBER),
				x - registers[op->c],
			};
			ops_left -= COST_OF_FRAME;
			continue;
		case PROFCTL_OP_IF_EQUAL:
			if (registers[op->a] == x)
				goto jump;
			continue;
		case PROFCTL_OP_IF_UNEQUAL:
			if (registers[op->a] != x)
				goto jump;
			continue;
		case PROFCTL_OP_IF_BELOW:
			if (registers[op->a] < x)
				goto jump;
			continue;
		case PROFCTL_OP_IF_NOT_BELOW:
			if (registers[op->a] >= x)
				goto jump;
			continue;
		case PROFCTL_OP_LOAD_PART:
			ops_left--;
			if (unlikely(!read_part(memory, x, op->c, &result)))
				goto fault;
			break;
		case PROFCTL_OP_ADD:
			result = registers[op->c] + x;
			break;
		case PROFCTL_OP_SUBTRACT:
			result = registers[op->c] - x;
			break;
		case PROFCTL_OP_AND:
			result = registers[op->c] & x;
			break;
		case PROFCTL_OP_SHIFT_LEFT:
			result = registers[op->c] << x % 64;
			break;
		case PROFCTL_OP_SHIFT_RIGHT:
			result = registers[op->c] >> x % 64;
			break;
		case PROFCTL_OP_SHIFT_SIGNED:
			result = (__s64)registers[op->c] >> x % 64;
			break;
		case PROFCTL_OP_MIX:
			ops_left--;
			result = profctl_mix(profctl_mix(0, registers[op->c]), x);
			break;
		case PROFCTL_OP_RECALL:
			if (unlikely(!machine->excerpts))
				goto out;
			ops_left--;
			result = profctl_excerpts_recall(machine->excerpts,
							 profctl_mix(machine->space, x));
			if (unlikely(!result) && ops_left > machine->ops_kept)
				goto jump;
			break;
		default:
			goto out;
		}
		registers[op->a] = result;
		continue;
fault:
		ops_left -= COST_OF_FAULT;
jump:
		at = op->target * sizeof(*op);
	}
cut:
	op = NULL;
out:
	machine->ops_left = ops_left;
	machine->at = at / sizeof(*op);
	return op;
}

#ifdef __KERNEL__
/* walk.c includes this file, and has the faster way to run them. */
static const struct profctl_recipe_op *run_ops(struct profctl_machine *machine,
					       const struct profctl_recipe *recipe,
					       struct profctl_unwind_memory *memory);
#else
#define run_ops run_plain_ops
#endif

/* Returns 0 if it cannot be read, or there is no room. */
static __u32 keep(struct profctl_machine *machine, const struct profctl_recipe_op *op,
		  struct profctl_unwind_memory *memory)
{
	const __u64 *registers = machine->registers;
	bool is_of_registers = op->code == PROFCTL_OP_KEEP_REGISTERS;
	__u64 length = is_of_registers ? (__u64)op->c * WORD_SIZE : registers[op->c];

	length = length < PROFCTL_MAX_EXCERPT ? length : PROFCTL_MAX_EXCERPT;
	machine->ops_left -= COST_OF_EXCERPT + (int)length / 12;
	if (!machine->excerpts || machine->ops_left < 0)
		return 0;
	barrier_nospec();
	if (is_of_registers)
		return profctl_excerpts_add(machine->excerpts, registers + op->b, length);
	if (length % WORD_SIZE)
		machine->buffer[length / WORD_SIZE] = 0;
	if (profctl_recipe_copy(memory, machine->buffer, registers[op->b] + op->value, length))
		return profctl_excerpts_add(machine->excerpts, machine->buffer, length);
	machine->ops_left -= COST_OF_FAULT;
	return 0;
}

static void run_rare_op(struct profctl_machine *machine, const struct profctl_recipe_op *op,
			const struct profctl_unwind_cursor *cursor,
			struct profctl_unwind_memory *memory)
{
	__u64 *registers = machine->registers;
	__u32 excerpt;

	machine->ops_left -= 3;
	switch (op->code) {
	case PROFCTL_OP_UNDO:
		machine->next = machine->first;
		break;
	case PROFCTL_OP_REMEMBER:
		if (machine->excerpts)
			profctl_excerpts_remember(machine->excerpts,
						  profctl_mix(machine->space,
							      registers[op->b] + op->value),
						  registers[op->a]);
		break;
	case PROFCTL_OP_RECALL:
		registers[op->a] = 0;
		break;
	case PROFCTL_OP_CPU_REGISTER:
		registers[op->a] = cursor->regs[op->c % PROFCTL_UNWIND_REGISTERS];
		break;
	default:
		excerpt = keep(machine, op, memory);
		if (excerpt)
			registers[op->a] = excerpt;
		else
			machine->at = op->target;
	}
}

unsigned int profctl_machine_run(struct profctl_machine *machine,
				 const struct profctl_recipe *recipe, unsigned int entry,
				 struct profctl_unwind_cursor *cursor,
				 struct profctl_unwind_memory *memory)
{
	__u64 *registers = machine->registers;
	const struct profctl_recipe_op *op;

	registers[PROFCTL_RECIPE_IP] = cursor->ip;
	registers[PROFCTL_RECIPE_SP] = profctl_cursor_recipe_sp(cursor);
	registers[PROFCTL_RECIPE_FP] = profctl_cursor_fp(cursor);
	machine->at = entry;
	machine->next = machine->first;
	machine->ops_left -= COST_OF_RUN;

	while ((op = run_ops(machine, recipe, memory)) && op->code != PROFCTL_OP_END)
		run_rare_op(machine, op, cursor, memory);
	if (!op)
		return PROFCTL_RECIPE_CUT;
	if (op->c != PROFCTL_RECIPE_CALLER)
		return op->c;
	if (!registers[PROFCTL_RECIPE_IP])
		return PROFCTL_RECIPE_BROKEN;
	profctl_cursor_move(cursor, registers[PROFCTL_RECIPE_IP], registers[PROFCTL_RECIPE_SP],
			    registers[PROFCTL_RECIPE_FP], registers[op->a]);
	return PROFCTL_RECIPE_CALLER;
}
