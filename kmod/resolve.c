// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>

#include "arch.h"
#include "resolve.h"
#include "session.h"
#include "witness.h"

/* Compilers that keep writing and executing apart map a nameless file twice, shared. */
static bool holds_file_code(const struct vm_area_struct *vma)
{
	const struct inode *inode = vma->vm_file ? file_inode(vma->vm_file) : NULL;

	return inode && S_ISREG(inode->i_mode) &&
	       (inode->i_nlink || !(vma->vm_flags & VM_MAYSHARE));
}

static bool identify_vdso(struct mm_struct *mm, unsigned long address,
			  struct profctl_mapping *mapping, struct profctl_key *key)
{
	struct profctl_vdso vdso;

	if (!profctl_arch_find_vdso(mm, address, &vdso))
		return false;
	*mapping = (struct profctl_mapping){ vdso.start, vdso.size, vdso.start };
	*key = (struct profctl_key){ 0, { vdso.compat } };
	return true;
}

/*
 * Fills in all of @mapping but its code module, and that module's @key. Anonymous code has the key
 * of its process, so for that @key is left alone.
 */
inline enum profctl_module_kind profctl_identify(const struct vm_area_struct *vma,
						 struct profctl_mapping *mapping,
						 struct profctl_key *key)
{
	mapping->start = vma->vm_start;
	mapping->length = vma->vm_end - vma->vm_start;
	if (holds_file_code(vma)) {
		mapping->bias = vma->vm_start - (vma->vm_pgoff << PAGE_SHIFT);
		*key = profctl_file_key(file_inode(vma->vm_file));
		return PROFCTL_MODULE_FILE;
	}
	mapping->bias = 0;
	return identify_vdso(vma->vm_mm, vma->vm_start, mapping, key) ? PROFCTL_MODULE_VDSO :
									PROFCTL_MODULE_ANON;
}

/* Completes @mapping. Only the worker can add a code module. */
static __always_inline int find_code(struct profctl_space *space, struct profctl_mapping *mapping,
				     const struct profctl_key *key)
{
	mapping->code = profctl_code_find(&space->session->codes, key);
	return mapping->code ? 0 : -EAGAIN;
}

/*
 * An anonymous page may be JIT code or a file's with a breakpoint in it, so it takes a scout, unless
 * the process's recipe knows better. That cannot wait: what it reads is soon gone.
 */
static int by_recipe(struct profctl_space *space, unsigned long address,
		     struct profctl_mapping *mapping)
{
	struct profctl_key key = profctl_anon_key(space->task);
	struct profctl_code *code = profctl_code_find(&space->session->codes, &key);
	const struct profctl_recipe_range *range;

	/* Pairs with the store that publishes the recipe. */
	if (!code || smp_load_acquire(&code->unwind_state) != PROFCTL_TABLE_READY)
		return -EAGAIN;
	range = profctl_recipe_find(code->recipe, address);
	if (!range || !(range->flags & PROFCTL_RECIPE_GENERATED))
		return -EAGAIN;
	*mapping = (struct profctl_mapping){ address & PAGE_MASK, PAGE_SIZE, 0, code };
	return 0;
}

static noinline int by_page(struct profctl_space *space, unsigned long address,
			    struct profctl_mapping *mapping)
{
	unsigned long start = address & PAGE_MASK;
	struct profctl_witness page;
	struct profctl_code *code;
	struct profctl_key key;
	u64 offset;

	if (identify_vdso(current->mm, address, mapping, &key))
		return find_code(space, mapping, &key);
	if (address >= TASK_SIZE_MAX)
		return -EFAULT;

	profctl_witness_take(&page, address);
	if (!page.inode)
		return page.anonymous ? by_recipe(space, address, mapping) : -EAGAIN;
	key = profctl_file_key(page.inode);
	code = profctl_code_find(&space->session->codes, &key);
	offset = (u64)page.index << PAGE_SHIFT;
	if (!code || offset < READ_ONCE(code->text_start) || offset >= READ_ONCE(code->text_end))
		return -EAGAIN;
	*mapping = (struct profctl_mapping){ start, PAGE_SIZE, start - offset, code };
	return 0;
}

static noinline int by_layout(struct profctl_space *space, unsigned long address)
{
	const struct profctl_mapping *mapping = profctl_layout_find(space->layout, address);

	if (!mapping || !mapping->code)
		return mapping ? -ENOSPC : -EFAULT;
	space->last = mapping;
	return 0;
}

/* For memory that may hold a copy of a file's text. */
static noinline int by_copy(struct profctl_space *space, const struct vm_area_struct *vma,
			    unsigned long address, struct profctl_mapping *mapping)
{
	struct profctl_key key = profctl_anon_key(current);
	struct file *origin = NULL;

	if (profctl_identify(vma, mapping, &key) != PROFCTL_MODULE_VDSO)
		origin = profctl_moved_recall(&space->session->moved, vma, address, mapping);
	if (IS_ERR(origin))
		return PTR_ERR(origin);
	if (origin) {
		key = profctl_file_key(file_inode(origin));
		/* Its bytes can change while the mappings do not. */
		profctl_recent_expire(space->recent);
	}
	return find_code(space, mapping, &key);
}

static int by_vma(struct profctl_space *space, unsigned long address,
		  struct profctl_mapping *mapping)
{
	const struct vm_area_struct *vma = vma_lookup(current->mm, address);
	struct profctl_key key __uninitialized;

	if (!vma || !(vma->vm_flags & VM_EXEC))
		return -EFAULT;
	if (unlikely(profctl_may_be_copy(vma)))
		return by_copy(space, vma, address, mapping);
	if (profctl_identify(vma, mapping, &key) == PROFCTL_MODULE_ANON)
		key = profctl_anon_key(current);
	return find_code(space, mapping, &key);
}

/*
 * Only a plain hard interrupt can release mmap_lock, which may have to wake a waiter. On
 * PREEMPT_RT not even that: the unlock would turn interrupts on.
 */
static bool try_lock_in_tick(struct profctl_space *space)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT) && space->session->source->in_hardirq && !in_nmi() &&
	       mmap_read_trylock(current->mm);
}

/* In a tick: whether it holds mmap_lock, which it tries for once and keeps until @space is closed. */
inline bool profctl_space_try_lock(struct profctl_space *space)
{
	if (space->method == PROFCTL_BY_RECENT)
		space->method = try_lock_in_tick(space) ? PROFCTL_BY_VMA : PROFCTL_BY_PAGE;
	return space->method == PROFCTL_BY_VMA;
}

/*
 * For an address that is in no recent mapping. Points space->last at its mapping and returns 0.
 * Otherwise -EFAULT: no code is there. -EAGAIN: the tick must be deferred to find out. -ENOSPC:
 * there is no room for its code module.
 */
int profctl_space_search(struct profctl_space *space, unsigned long address)
{
	struct profctl_mapping mapping __uninitialized;
	int err;

	if (space->method == PROFCTL_BY_LAYOUT)
		return by_layout(space, address);
	err = profctl_space_try_lock(space) ? by_vma(space, address, &mapping) :
					      by_page(space, address, &mapping);
	if (err)
		return err;
	profctl_code_touch(mapping.code, space->table);
	space->last = profctl_recent_add(space->recent, &mapping);
	return 0;
}
