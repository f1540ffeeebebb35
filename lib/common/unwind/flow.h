/* SPDX-License-Identifier: MIT */
/*
 * Works out rules for code that has no call frame information, from its instructions: linkers'
 * stubs, start-up code, assembly, and whole programs that were built without it.
 */
#ifndef UNWIND_FLOW_H
#define UNWIND_FLOW_H

#include "unwind/rule.h"
#include "unwind/vector.h"

/* The most code that one call may be given. It needs about fifteen times as much memory. */
#define FLOW_MAX_SIZE (4 << 20)

/* The most that flow_uses_stack() reads. */
#define FLOW_PROLOGUE_SIZE 128

struct flow_code {
	const uint8_t *bytes;
	uint64_t address;
	size_t size;
};

/* @rule holds from @address up to the next row. */
struct flow_row {
	uint64_t address;
	struct profctl_unwind_rule rule;
};

/*
 * Appends a struct flow_row to @rows for the start of each of @codes, and for each change within
 * it. What is not understood gets PROFCTL_UNWIND_UNKNOWN. @codes rise, and lie within 4 GiB; they
 * are taken together since a function's rare paths may be far from the rest. @entry is the file's
 * entry address. Returns false if memory ran out. It calls no library.
 */
bool flow_find_rules(const struct flow_code *codes, size_t count, uint64_t entry,
		     struct vector *rows);

/* Only on arm64: the same for one whole function, which starts at its first instruction. */
bool flow_trace_function(const struct flow_code *function, struct vector *rows);

/* For one function: how far the CFA is above the stack pointer at @address, or 0 if that varies. */
int32_t flow_find_height(const struct flow_code *function, uint64_t address);

/*
 * FDEs that are written by hand have two common faults: they say nothing at all, which is true only
 * of a function that leaves the stack alone; or they miss the epilogue's last step. Both of these
 * take a function's code. The second gives the position of its last instruction if that returns,
 * and else @size.
 */
bool flow_uses_stack(const uint8_t *bytes, size_t size);
size_t flow_find_final_return(const uint8_t *bytes, size_t size);

/*
 * Whether the space between two functions is so small that it need not be read. The rule of a leaf
 * mostly saves a row there, and is also right for a function of that size.
 */
static inline bool flow_is_padding(uint64_t start, uint64_t end)
{
	return end - start < ARCH_FUNCTION_ALIGNMENT && !(end % ARCH_FUNCTION_ALIGNMENT);
}

#endif
