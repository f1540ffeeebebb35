// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which words of a stack are return addresses is known only once the unwind tables are there, and
 * by then the process may not be. So every word that points into code is taken for one. That work
 * follows the size of the stack, whatever the number of mappings.
 */

#include <linux/mm.h>

#include "netlink.h"
#include "resolve.h"
#include "session.h"
#include "walk.h"

/* Searches of the process's tree for one tick. A stack breaks at code that comes after these. */
#define MAX_SEARCHES 512

/* New code modules for one tick, each of which takes a path and a build ID. Others find no room. */
#define MAX_NEW_CODES 16

/* Most words point into the same few mappings, or into the same gaps between them. */
#define KNOWN_RANGES 8

struct survey {
	struct profctl_deferred *tick;
	unsigned int searches;
	unsigned int new_codes;
	unsigned int comparisons;
	struct range known[KNOWN_RANGES];
};

const struct profctl_mapping *profctl_layout_find(const struct profctl_layout *layout,
						  unsigned long address)
{
	for (unsigned int i = 0; i < layout->count; i++) {
		if (profctl_mapping_holds(&layout->places[i].mapping, address))
			return &layout->places[i].mapping;
	}
	return NULL;
}

static const struct profctl_mapping *add_place(struct survey *survey,
					       const struct vm_area_struct *vma,
					       unsigned long address)
{
	struct profctl_deferred *tick = survey->tick;
	struct profctl_place *place = &tick->layout.places[tick->layout.count++];
	struct profctl_key key = tick->process.key;
	enum profctl_module_kind kind = profctl_identify(vma, &place->mapping, &key);
	struct file *origin = NULL;
	struct profctl_code *code;

	if (kind != PROFCTL_MODULE_VDSO && profctl_may_be_copy(vma))
		origin = profctl_moved_examine(&tick->session->moved, vma, address, &place->mapping,
					       &survey->comparisons);
	if (origin) {
		kind = PROFCTL_MODULE_FILE;
		key = profctl_file_key(file_inode(origin));
	} else if (profctl_moved_is_suspect(vma)) {
		tick->layout.in_doubt |= BIT_ULL(place - tick->layout.places);
	}

	rcu_read_lock();
	code = profctl_code_find(&tick->session->codes, &key);
	if (code)
		profctl_code_touch(code, tick->sample.table);
	rcu_read_unlock();

	place->mapping.code = code;
	place->sighting = NULL;
	if (!code && survey->new_codes++ < MAX_NEW_CODES)
		place->sighting = profctl_sighting_new(tick->session, kind, &key, vma,
						       origin ?: vma->vm_file);
	return &place->mapping;
}

static noinline void search(struct survey *survey, unsigned long address)
{
	struct profctl_layout *layout = &survey->tick->layout;
	const struct profctl_mapping *mapping;
	const struct vm_area_struct *vma;
	struct range *known;

	MA_STATE(state, &survey->tick->mm->mm_mt, address, address);

	if (survey->searches == MAX_SEARCHES || layout->count == layout->capacity)
		return;
	vma = mas_walk(&state);
	known = &survey->known[survey->searches++ % KNOWN_RANGES];
	*known = (struct range){ state.index, state.last };
	if (!vma || !(vma->vm_flags & VM_EXEC))
		return;
	/* Where text has been moved, this may be only a part of the mapping. */
	mapping = profctl_layout_find(layout, address) ?: add_place(survey, vma, address);
	*known = (struct range){ mapping->start, mapping->start + mapping->length - 1 };
}

/* A call may be the last instruction of its mapping, so this looks at the byte before. */
static void consider_words(struct survey *survey, const u64 *word, const u64 *end)
{
	const unsigned long span = TASK_SIZE_MAX - PAGE_SIZE;

	for (; word < end; word++) {
		const struct range *range = survey->known;
		unsigned long address = profctl_unwind_strip(*word) - 1;

		if (address - PAGE_SIZE >= span)
			continue;
		while (address < range->start || address > range->end) {
			if (++range == survey->known + KNOWN_RANGES) {
				search(survey, address);
				break;
			}
		}
	}
}

static void consider_stack(struct survey *survey, const struct profctl_copy *copy, unsigned long sp)
{
	/* What lies below the stack pointer was left by functions that have returned. */
	unsigned long skip = round_down(sp - PROFCTL_RED_ZONE - copy->start, sizeof(u64));

	for (unsigned int i = 0; i < copy->count; i++, skip = 0) {
		if (copy->pieces[i])
			consider_words(survey, copy->pieces[i] + skip,
				       copy->pieces[i] + PROFCTL_PIECE_SIZE);
	}
}

/* The tick holds only the mm_struct, but exit_mmap() takes the lock for writing to free a mapping. */
static void note_mappings(struct profctl_deferred *tick)
{
	const struct profctl_unwind_cursor *cursor = &tick->sample.cursor;
	unsigned long address = profctl_cursor_address(cursor);
	struct survey survey = { .tick = tick };

	mmap_assert_locked(tick->mm);

	if (!atomic_read(&tick->mm->mm_users) ||
	    !profctl_witness_agrees(&tick->witness, tick->mm, address))
		return;
	search(&survey, address);
	if (!tick->sample.walkable)
		return;
	tick->layout.heap = profctl_heap_of(tick->mm);
	consider_words(&survey, cursor->regs, cursor->regs + ARRAY_SIZE(cursor->regs));
	consider_stack(&survey, &tick->stack, profctl_cursor_sp(cursor));
}

/* With mmap_lock held for reading, and without waiting for anything. */
void profctl_layout_survey(struct profctl_deferred *tick)
{
	u64 start = ktime_get_ns(), end;

	note_mappings(tick);
	end = ktime_get_ns();
	profctl_cost_book_on(tick->stack.cpu, tick->session->source->account, end, end - start);
}

static struct profctl_code *code_of_sighting(struct profctl_deferred *tick,
					     struct profctl_sighting *sighting)
{
	struct profctl_session *session = tick->session;
	struct profctl_code *code = profctl_code_find(&session->codes, &sighting->key);
	bool is_new = !code;

	if (is_new)
		code = profctl_code_add_user(session, sighting, &tick->process);
	if (!code)
		return NULL;
	/* First, as a dump lists only what has been touched, and a subscriber asks for it at once. */
	profctl_code_touch(code, tick->sample.table);
	if (is_new)
		profctl_netlink_notify(session, PROFCTL_NOTICE_NEW_MODULE, code->info.id);
	return code;
}

/* In the worker. */
void profctl_layout_add_codes(struct profctl_deferred *tick)
{
	lockdep_assert_held(&tick->session->defer.lock);

	for (unsigned int i = 0; i < tick->layout.count; i++) {
		struct profctl_place *place = &tick->layout.places[i];
		struct profctl_mapping *mapping = &place->mapping;

		if (place->sighting) {
			mapping->code = code_of_sighting(tick, place->sighting);
			profctl_sighting_free(tick->session, place->sighting);
		}
		if (mapping->code && !(tick->layout.in_doubt & BIT_ULL(i)))
			profctl_code_note_text(mapping->code, mapping->start - mapping->bias,
					       mapping->length);
	}
}
