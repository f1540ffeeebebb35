// SPDX-License-Identifier: MIT
#include "data/routine.h"

static void decode_all(struct routine *routine, csh capstone, const uint8_t *code)
{
	GArray *operations = g_array_new(false, false, sizeof(struct operation));
	cs_insn *decoded = cs_malloc(capstone);

	for (uint64_t address = routine->low; address < routine->high;) {
		const uint8_t *bytes = code + (address - routine->low), *next = bytes;
		size_t size = routine->high - address, left = size;
		uint64_t after = address;
		bool is_known = cs_disasm_iter(capstone, &next, &left, &after, decoded);
		struct operation operation = routine->isa->describe(bytes, size, address,
								    is_known ? decoded : NULL);

		g_array_append_val(operations, operation);
		address += operation.size;
	}
	cs_free(decoded, 1);
	routine->count = operations->len;
	routine->operations = (struct operation *)g_array_free(operations, false);
}

static void link_jumps(struct routine *routine)
{
	struct routine_links *links = routine->links;

	for (uint32_t i = 0; i < routine->count; i++)
		links[i].target = links[i].first_source = links[i].next_source = ROUTINE_NONE;
	for (uint32_t i = 0; i < routine->count; i++) {
		const struct operation *operation = &routine->operations[i];
		uint32_t target;

		routine->has_indirect_jump |= operation->control == CONTROL_JUMP_INDIRECT;
		if (operation->control != CONTROL_BRANCH && operation->control != CONTROL_JUMP)
			continue;
		target = routine_find(routine, operation->target);
		if (target == routine->count ||
		    routine->operations[target].address != operation->target)
			continue;
		links[i].target = target;
		links[i].next_source = links[target].first_source;
		links[target].first_source = i;
	}
}

static void link_neighbours(struct routine *routine)
{
	for (uint32_t i = 1; i < routine->count; i++) {
		struct routine_links *links = &routine->links[i];

		links->follows = routine->operations[i - 1].control < CONTROL_JUMP &&
				 !links[-1].is_padding;
		links->is_padding = !links->follows && links->first_source == ROUTINE_NONE &&
				    routine->operations[i].class == CLASS_NOP;
	}
}

/* Stops at what is marked already. Returns whether it has come to an indirect jump. */
static bool mark_reachable(const struct routine *routine, uint32_t start, bool *seen)
{
	g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint32_t));
	bool has_indirect_jump = false;

	g_array_append_val(pending, start);
	for (unsigned int next = 0; next < pending->len; next++) {
		for (uint32_t i = g_array_index(pending, uint32_t, next); !seen[i]; i++) {
			seen[i] = true;
			has_indirect_jump |= routine->operations[i].control ==
					     CONTROL_JUMP_INDIRECT;
			if (routine->links[i].target != ROUTINE_NONE)
				g_array_append_val(pending, routine->links[i].target);
			if (i + 1 == routine->count || !routine->links[i + 1].follows)
				break;
		}
	}
	return has_indirect_jump;
}

/* First those that nothing jumps to. What is left then is a case that starts with a loop. */
static void find_orphans(struct routine *routine)
{
	g_autofree bool *seen = g_new0(bool, routine->count);

	mark_reachable(routine, 0, seen);
	for (int takes_loops = 0; takes_loops <= 1; takes_loops++) {
		for (uint32_t i = 0; i < routine->count; i++) {
			struct routine_links *links = &routine->links[i];

			if (seen[i] || links->is_padding || links->follows ||
			    (links->first_source != ROUTINE_NONE && !takes_loops))
				continue;
			links->is_orphan = true;
			mark_reachable(routine, i, seen);
		}
	}
}

static struct operation stand_in(const char *mnemonic, enum operation_class class)
{
	return (struct operation){ .mnemonic = mnemonic, .class = class };
}

struct routine *routine_decode(const struct isa *isa, csh capstone, const uint8_t *code,
			       size_t size, uint64_t address)
{
	struct routine *routine = g_new(struct routine, 1);

	*routine = (struct routine){
		.isa = isa,
		.low = address,
		.high = address + size,
		.call = stand_in(isa->call_mnemonic, CLASS_BRANCH),
		.jump = stand_in(isa->jump_mnemonic, CLASS_BRANCH),
		.back = stand_in(isa->return_mnemonic, CLASS_BRANCH),
		.elsewhere = stand_in("[other block]", CLASS_UNKNOWN),
	};
	decode_all(routine, capstone, code);
	routine->links = g_new0(struct routine_links, routine->count);
	link_jumps(routine);
	link_neighbours(routine);
	find_orphans(routine);
	return routine;
}

void routine_free(struct routine *routine)
{
	if (!routine)
		return;
	g_free(routine->operations);
	g_free(routine->links);
	g_free(routine);
}

uint32_t routine_find(const struct routine *routine, uint64_t address)
{
	uint32_t low = 0, high = routine->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (routine->operations[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint32_t routine_index_of(const struct routine *routine, const struct operation *operation)
{
	return operation->size ? (uint32_t)(operation - routine->operations) : ROUTINE_NONE;
}

bool routine_is_entered_at(const struct routine *routine, uint32_t index)
{
	return !routine->links[index].follows || routine->links[index].first_source != ROUTINE_NONE;
}

bool routine_dominates(const struct routine *routine, uint32_t gate, uint32_t index)
{
	g_autofree bool *seen = g_new0(bool, routine->count);
	bool reaches_orphans;

	seen[gate] = true;
	reaches_orphans = mark_reachable(routine, 0, seen) || !routine->has_indirect_jump;
	for (uint32_t i = 0; reaches_orphans && i < routine->count; i++) {
		if (routine->links[i].is_orphan)
			mark_reachable(routine, i, seen);
	}
	return gate == index || !seen[index];
}
