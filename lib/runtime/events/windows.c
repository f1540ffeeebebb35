// SPDX-License-Identifier: MIT
/*
 * Code that has no FDEs is followed a window at a time, so that a large program pays only for the
 * parts that it uses, and in little memory. What is on either side is followed too, for context.
 */
#include <sys/param.h>

#include "events/readable.h"
#include "events/rules.h"
#include "unwind/flow.h"

#define WINDOW_SIZE (256UL << 10)

/* Lives behind its own rows, in their vector. Never changes once it is in the list. */
struct window {
	struct window *next;
	uint64_t start;
	uint64_t end;
	const struct flow_row *rows;
	size_t nr_rows;
};

static bool add_code(struct vector *codes, uint64_t start, uint64_t end)
{
	struct flow_code *code;

	if (start >= end)
		return true;
	code = bytes_are_readable(start, end) ? vector_append(codes, sizeof(*code)) : NULL;
	if (code)
		*code = (struct flow_code){ (const uint8_t *)(uintptr_t)start, start, end - start };
	return code;
}

static bool find_gaps(const struct loaded_file *file, uint64_t start, uint64_t end,
		      struct vector *codes)
{
	uint32_t first = fdes_search(file, start), last = fdes_search(file, end - 1);
	struct found_fde found;

	for (uint32_t number = first ? first - 1 : 0; number < last; number++) {
		if (!fdes_read(file, number, &found))
			continue;
		if (!flow_is_padding(start, found.fde.start) &&
		    !add_code(codes, start, found.fde.start))
			return false;
		start = MAX(start, found.fde.end);
	}
	return add_code(codes, start, end);
}

static struct window *add_head(struct vector *rows, struct window head)
{
	size_t nr_rows = rows->count;
	struct window *window;

	while (rows->size < nr_rows * sizeof(struct flow_row) + sizeof(*window)) {
		if (!vector_grow(rows))
			return NULL;
	}
	head.rows = rows->items;
	head.nr_rows = nr_rows;
	window = (struct window *)(head.rows + nr_rows);
	*window = head;
	return window;
}

static struct window *follow(const struct loaded_file *file, uint64_t address)
{
	struct vector codes = { 0 }, rows = { 0 };
	struct window *window = NULL;

	for (const Elf64_Phdr *segment = file->first_segment; segment != file->end_of_segments;
	     segment++) {
		uint64_t base = file->bias + segment->p_vaddr, place = address - base;
		uint64_t start = place - place % WINDOW_SIZE, size = segment->p_filesz;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || place >= size)
			continue;
		if (find_gaps(file, base + start - MIN(start, WINDOW_SIZE),
			      base + MIN(start + 2 * WINDOW_SIZE, size), &codes) &&
		    flow_find_rules(codes.items, codes.count, file->entry, &rows))
			window = add_head(&rows,
					  (struct window){ .start = base + start,
							   .end = base +
								  MIN(start + WINDOW_SIZE, size) });
		break;
	}
	vector_free(&codes);
	if (!window)
		vector_free(&rows);
	return window;
}

/* Threads that meet the same new code at once each add a window for it, which does no harm. */
static const struct window *find_window(const struct loaded_file *file, uint64_t address)
{
	struct window **list = &file->cache->windows;
	struct window *first = __atomic_load_n(list, __ATOMIC_ACQUIRE), *window;

	for (window = first; window; window = window->next) {
		if (window->start <= address && address < window->end)
			return window;
	}
	window = follow(file, address);
	if (!window)
		return NULL;
	do {
		window->next = first;
	} while (!__atomic_compare_exchange_n(list, &first, window, false, __ATOMIC_ACQ_REL,
					      __ATOMIC_ACQUIRE));
	return window;
}

static bool is_in_padding(const struct loaded_file *file, uint64_t address)
{
	uint32_t next = fdes_search(file, address);
	struct found_fde before, after;

	return next && next < fdes_count(file) && fdes_read(file, next - 1, &before) &&
	       fdes_read(file, next, &after) && flow_is_padding(before.fde.end, after.fde.start);
}

struct profctl_unwind_rule windows_find_rule(const struct loaded_file *file, uint64_t address)
{
	const struct window *window;
	size_t low = 0, high;

	if (is_in_padding(file, address))
		return unwind_rule_at_call;
	window = find_window(file, address);
	for (high = window ? window->nr_rows : 0; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (window->rows[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? window->rows[low - 1].rule :
		     (struct profctl_unwind_rule){ .kind = PROFCTL_UNWIND_UNKNOWN };
}
