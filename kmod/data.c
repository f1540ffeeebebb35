// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module decodes no instruction. The loader hands in a file's operands with its unwind table,
 * and a tick that comes before them waits with its registers, as it does for its stack.
 */

#include <linux/dcache.h>
#include <linux/sched.h>

#include "data.h"
#include "operands.h"
#include "resolve.h"
#include "witness.h"

bool profctl_operands_validate(const void *table, size_t size)
{
	const struct profctl_operand *operand = table;
	u64 end = 0;

	if (size % sizeof(*operand))
		return false;
	for (size_t left = size / sizeof(*operand); left; left--, operand++) {
		if (operand->start < end || !profctl_operand_is_valid(operand))
			return false;
		end = (u64)operand->start + operand->length;
		cond_resched();
	}
	return true;
}

/*
 * The mapping holds the dentry. A rename can change its name meanwhile, but a long one is freed through
 * RCU and a short one always has a NUL in its last byte. The tick may have interrupted that rename, so it
 * does not try again.
 */
static void copy_file_name(char *to, size_t size, const struct file *file)
{
	struct dentry *dentry = file->f_path.dentry;
	unsigned int sequence = raw_seqcount_begin(&dentry->d_seq);
	const unsigned char *name = READ_ONCE(dentry->d_name.name);

	for (size_t i = 0; i < size; i++) {
		to[i] = READ_ONCE(name[i]);
		if (!to[i])
			break;
	}
	if (read_seqcount_retry(&dentry->d_seq, sequence))
		memset(to, 0, size);
}

static enum profctl_area area_by_vma(unsigned long address, struct profctl_label *label)
{
	const struct vm_area_struct *vma = vma_lookup(current->mm, address);

	if (!vma)
		return PROFCTL_AREA_UNKNOWN;
	if (!vma->vm_file)
		return vma->vm_flags & VM_GROWSDOWN ? PROFCTL_AREA_STACK : PROFCTL_AREA_ANONYMOUS;
	copy_file_name((char *)label->value, sizeof(label->value), vma->vm_file);
	return PROFCTL_AREA_FILE;
}

/* An anonymous page may be a private copy of a file's, which is as much as can be told. */
static enum profctl_area area_by_page(unsigned long address)
{
	struct profctl_witness page;

	profctl_witness_take_own(&page, address);
	if (page.anonymous)
		return PROFCTL_AREA_ANONYMOUS;
	return page.inode ? PROFCTL_AREA_FILE : PROFCTL_AREA_UNKNOWN;
}

static enum profctl_area find_area(struct profctl_space *space, unsigned long address,
				   struct profctl_label *label)
{
	bool is_deferred = space->method == PROFCTL_BY_LAYOUT;
	struct profctl_heap heap = is_deferred ? space->layout->heap : profctl_heap_of(current->mm);

	if (address >= heap.start && address < heap.end)
		return PROFCTL_AREA_HEAP;
	/* The worker has no process to ask. */
	if (is_deferred)
		return PROFCTL_AREA_UNKNOWN;
	return profctl_space_try_lock(space) ? area_by_vma(address, label) : area_by_page(address);
}

static void add_labels(struct profctl_sample *sample, struct profctl_space *space,
		       const struct profctl_operand *operand)
{
	unsigned long bias = space->last->bias;
	u64 address = profctl_operand_address(operand, sample->cursor.regs, bias);
	struct profctl_label *label = &sample->path.labels[sample->path.nr_labels];
	enum profctl_area area = PROFCTL_AREA_STACK;

	if (address >= TASK_SIZE_MAX)
		return;
	*label = (struct profctl_label){};
	if (operand->base != PROFCTL_UNWIND_SP)
		area = find_area(space, address, label);
	label[0].tag = profctl_tag(PROFCTL_NODE_AREA, area);
	label[1] = (struct profctl_label){
		profctl_tag(PROFCTL_NODE_DATA, !!(operand->flags & PROFCTL_OPERAND_WRITES)),
		{ address, bias },
	};
	sample->path.nr_labels += 2;
}

/*
 * The cursor is still where the tick came, and space->last is the mapping there. Returns false if the
 * tick has to wait for that code's tables.
 */
bool profctl_data_label(struct profctl_sample *sample, struct profctl_space *space)
{
	const struct profctl_code *code = space->last->code;
	/* Pairs with the store that publishes the tables. */
	enum profctl_unwind_state state = smp_load_acquire(&code->unwind_state);
	const struct profctl_operand *operand = NULL;

	if (state != PROFCTL_TABLE_READY && state != PROFCTL_TABLE_REFUSED)
		return false;
	sample->wants_data = false;
	if (state == PROFCTL_TABLE_READY && code->operands)
		operand = profctl_operand_find(code->operands->bytes, code->operands->size,
					       sample->cursor.ip - space->last->bias);
	if (operand)
		add_labels(sample, space, operand);
	return true;
}
