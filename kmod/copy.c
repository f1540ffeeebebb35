// SPDX-License-Identifier: GPL-2.0-only

#include <linux/nospec.h>
#include <linux/resource.h>
#include <linux/sched.h>

#include "arch.h"
#include "copy.h"

/* How much is copied of a stack whose top is not in sight, such as a coroutine's. */
#define UNKNOWN_STACK_PIECES (SZ_128K / PROFCTL_PIECE_SIZE)

static void *add_piece(struct profctl_copy *copy)
{
	void *piece;

	preempt_disable();
	piece = profctl_pool_take(copy->pool, false);
	preempt_enable();
	if (!piece)
		return NULL;
	copy->pieces[copy->count++] = piece;
	copy->held++;
	return piece;
}

static void drop_piece(struct profctl_copy *copy, unsigned int index)
{
	if (!copy->pieces[index])
		return;
	profctl_pool_give(copy->pool, copy->cpu, copy->pieces[index]);
	copy->held--;
	copy->pieces[index] = NULL;
}

/* The first thread's stack ends at start_stack. C libraries put another's below its own data. */
static unsigned int stack_pieces(const struct task_struct *task, unsigned long start)
{
	unsigned long to_top = min(task->mm->start_stack - start,
				   profctl_arch_thread_pointer(task) - start);

	if (to_top < PROFCTL_UNWIND_MAX_COPY)
		return to_top / PROFCTL_PIECE_SIZE + 1;
	return to_top < _STK_LIM ? PROFCTL_STACK_PIECES : UNKNOWN_STACK_PIECES;
}

/* In pieces. Each hole was a fault. */
static unsigned int time_taken(const struct profctl_copy *copy)
{
	return copy->held +
	       (copy->count - copy->held) * (PROFCTL_UNWIND_FAULT_AS_COPY / PROFCTL_PIECE_SIZE);
}

bool profctl_copy_user_stack(struct profctl_copy *copy, const struct task_struct *task,
			     unsigned long sp, unsigned int max_pieces)
{
	unsigned long address = round_down(sp - PROFCTL_RED_ZONE, PROFCTL_PIECE_SIZE);
	unsigned int pieces = min(stack_pieces(task, address), max_pieces);

	for (copy->start = address; copy->count < pieces && time_taken(copy) < PROFCTL_STACK_PIECES;
	     address += PROFCTL_PIECE_SIZE) {
		void *piece = add_piece(copy);

		if (!piece)
			return false;
		/* A large frame may have pages that were never touched, with callers above them. */
		if (!profctl_arch_copy_from_user(piece, address, PROFCTL_PIECE_SIZE))
			drop_piece(copy, copy->count - 1);
	}
	return true;
}

void profctl_copy_user_word(struct profctl_word *word, unsigned long address)
{
	bool is_read = profctl_arch_copy_from_user(&word->value, address, sizeof(word->value));

	word->address = is_read ? address : 0;
}

bool profctl_copy_buffer(struct profctl_copy *copy, const void *buffer, size_t size)
{
	for (size_t done = 0; done < size; done += PROFCTL_PIECE_SIZE) {
		void *piece = add_piece(copy);

		if (!piece)
			return false;
		memcpy(piece, buffer + done, min_t(size_t, size - done, PROFCTL_PIECE_SIZE));
	}
	return true;
}

bool profctl_copy_read(const struct profctl_copy *copy, unsigned long address, void *to,
		       size_t size)
{
	unsigned long offset = address - copy->start;

	while (size) {
		size_t within = offset % PROFCTL_PIECE_SIZE;
		size_t part = min(size, PROFCTL_PIECE_SIZE - within);
		unsigned long index = offset / PROFCTL_PIECE_SIZE;
		const void *piece;

		if (index >= copy->count)
			return false;
		piece = copy->pieces[array_index_nospec(index, copy->count)];
		if (!piece)
			return false;
		/* A walk reads words, for which the constant spares it a call. */
		if (likely(part == sizeof(u64)))
			memcpy(to, piece + within, sizeof(u64));
		else
			memcpy(to, piece + within, part);
		offset += part;
		to += part;
		size -= part;
	}
	return true;
}

void profctl_copy_release(struct profctl_copy *copy)
{
	while (copy->count)
		drop_piece(copy, --copy->count);
}
